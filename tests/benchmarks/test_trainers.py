import re
import runpy
from pathlib import Path

import pytest

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.sources import AzulPositions
from plyground.runs.run import Run

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "training.py"


def test_the_benchmark_gives_both_trainers_one_task(tmp_path, capsys):
    source = AzulPositions(games=40, engine=AzulClassic(), nodes=50)
    compare = runpy.run_path(str(SCRIPT))["compare"]
    compare.__globals__["EPOCHS"] = 3
    compare((8,), 1, Dataset(generate(source, tmp_path, Run(0))))
    losses = [float(loss) for loss in re.findall(r"val_loss (\S+)", capsys.readouterr().out)]
    assert losses[1] == pytest.approx(losses[0], rel=0.005)
