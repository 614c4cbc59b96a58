from pathlib import Path

import pytest

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.sources import AzulPositions
from plyground.engines.inference.network import Network
from plyground.runs.run import Run


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    source = AzulPositions(games=120, engine=AzulClassic(), nodes=200)
    return Dataset(generate(source, tmp_path_factory.mktemp("shards"), Run(seed=0)))


@pytest.fixture
def train(cli, data):
    """Trains a small network for three epochs. Gives its `network` and `logged` figures."""

    def run(out, *words, load=Network.load):
        common = ("model=azul_32x16", f"data.dir={data.shards[0].path.parent}", "match=null")
        small = ("trainer.max_epochs=3", "trainer.batch_size=128", "seed=1")
        ran = cli("train", *common, *small, f"out={out}", *words)
        if ran.status == 0:
            ran.network, ran.logged = load(Path(out, "net.safetensors")), {}
            for line in Path(out, "metrics.csv").read_text().splitlines():
                if line.startswith("epoch,"):
                    *_, name, value = line.split(",")
                    ran.logged.setdefault(name, []).append(float(value))
        return ran

    return run
