"""The vector instructions that Numba compiles for. `NUMBA_CPU_FEATURES` can take some away."""

from llvmlite import binding
from numba.core import codegen, config

_SUM_OF_BYTES = """
declare i32 @llvm.vector.reduce.add.v16i32(<16 x i32>)
define i32 @probe(<16 x i8> %a, <16 x i8> %b) {
  %wide_a = sext <16 x i8> %a to <16 x i32>
  %wide_b = sext <16 x i8> %b to <16 x i32>
  %products = mul <16 x i32> %wide_a, %wide_b
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %products)
  ret i32 %sum
}
"""


def has_arm_dot(triple: str, cpu: str, features: str) -> bool:
    """LLVM may know it only from the processor's name, so this looks at what it makes of a sum."""
    if not triple.startswith(("aarch64", "arm64")):
        return False
    machine = binding.Target.from_triple(triple).create_target_machine(cpu, features)
    return "sdot" in machine.emit_assembly(binding.parse_assembly(_SUM_OF_BYTES))


binding.initialize_native_target()
binding.initialize_native_asmprinter()
_CPU = binding.get_host_cpu_name() if config.CPU_NAME is None else config.CPU_NAME
_LISTED = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
_FEATURES = {name[1:] for name in _LISTED.split(",") if name.startswith("+")}

AVX2, AVX512 = "avx2" in _FEATURES, "avx512bw" in _FEATURES
VNNI = ("avx512vnni" if AVX512 else "avxvnni") in _FEATURES
COMPRESS = "avx512vbmi2" in _FEATURES
ARM_DOT = has_arm_dot(binding.get_process_triple(), _CPU, _LISTED)
MULTIPLIES_BYTES = VNNI or ARM_DOT
"""AVX2's product of bytes saturates, so there an int8 layer's integers are held in 16 bits."""
REGISTER_LANES = 16 if AVX512 else 8
"""The int32 that are taken at once. Narrower registers go in twos."""


def instructions() -> str:
    """Their names, for a benchmark's report."""
    used = {"AVX-512": AVX512, "AVX2": AVX2 and not AVX512, "VNNI": VNNI, "Arm's sdot": ARM_DOT}
    return " with ".join(name for name, is_used in used.items() if is_used) or "portable vectors"
