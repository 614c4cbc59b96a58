"""The vector instructions that Numba compiles for. `NUMBA_CPU_FEATURES` can take some away."""

from numba.core import codegen, config

_LISTED = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_FEATURES = {name[1:] for name in _LISTED.split(",") if name.startswith("+")}

AVX2, AVX512 = "avx2" in _FEATURES, "avx512bw" in _FEATURES
VNNI = ("avx512vnni" if AVX512 else "avxvnni") in _FEATURES
COMPRESS = "avx512vbmi2" in _FEATURES
ARM_DOT = "dotprod" in _FEATURES
MULTIPLIES_BYTES = VNNI or ARM_DOT
"""AVX2's product of bytes saturates, so there an int8 layer's integers are held in 16 bits."""
REGISTER_LANES = 16 if AVX512 else 8
"""The int32 that are taken at once. Narrower registers go in twos."""


def instructions() -> str:
    """Their names, for a benchmark's report."""
    used = {"AVX-512": AVX512, "AVX2": AVX2 and not AVX512, "VNNI": VNNI, "Arm's sdot": ARM_DOT}
    return " with ".join(name for name, is_used in used.items() if is_used) or "portable vectors"
