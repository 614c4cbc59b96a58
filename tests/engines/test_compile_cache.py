import subprocess
import sys

from plyground.engines.azul import engines  # noqa: F401  (imports the search)
from plyground.engines.compiler.cache import source_files

PROGRAM = """
import logging, sys
logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message)s")
from mine.kernels import answer
print(answer())
"""
KERNELS = """
from plyground.engines.compiler.jit import kernel
from .rules.sizes import SIZE

@kernel
def answer():
    return SIZE
"""


def test_a_constant_in_a_subfolder_recompiles_the_kernel_and_says_so(tmp_path):
    (tmp_path / "mine/rules").mkdir(parents=True)
    (tmp_path / "mine/kernels.py").write_text(KERNELS)
    outputs = []
    for size in (1, 1, 20):
        (tmp_path / "mine/rules/sizes.py").write_text(f"SIZE = {size}")
        output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
        outputs.append(("Compiling" in output, output.split()[-1]))
    assert outputs == [(True, "1"), (False, "1"), (True, "20")]


def test_a_search_watches_the_rules_and_the_quantisation():
    watched = {"/".join(p.parts[-2:]) for p in source_files("plyground.engines.azul.search.root")}
    assert watched >= {"rules/state.py", "cpu/quantise.py", "cpu/simd.py", "compiler/jit.py"}


def test_a_constant_in_another_package_of_the_users_recompiles_the_kernel(tmp_path):
    for package in ("mine", "shared"):
        (tmp_path / package).mkdir()
    source = KERNELS.replace("from .rules.sizes import SIZE", "if True: import shared.unused")
    (tmp_path / "mine/kernels.py").write_text(source.replace("SIZE", "shared.SIZE"))
    (tmp_path / "shared/unused.py").touch()
    for size in (1, 20):
        (tmp_path / "shared/__init__.py").write_text(f"SIZE = {size}")
        output = subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, text=True)
        assert output.split()[-1] == str(size)
