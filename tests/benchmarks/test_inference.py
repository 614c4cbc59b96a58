import subprocess
import sys
from pathlib import Path

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
NOT_NEEDED = "endplay hydra jinja2 joblib lightning omegaconf pyspiel rich scipy wandb yaml"


def test_the_benchmark_runs_without_the_other_dependencies():
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({NOT_NEEDED.split()}));"
        "import inference; inference.main()"
    )
    words = "--only", "batches", "--models", "azul_32x16", "--rows", "300"
    printed = subprocess.check_output([sys.executable, "-c", program, *words], cwd=BENCHMARKS)
    errors = next(line for line in printed.splitlines() if line.startswith(b"| `azul_32x16`"))
    assert all(0 < float(error) < 0.005 for error in errors.split(b"|")[2:-2])
    assert b"300 rows" in printed
