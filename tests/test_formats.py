"""What earlier releases stored. These fixtures never change; a new format version adds its own."""

import json
import shutil
import struct
from pathlib import Path

import pytest
import safetensors.numpy

from plyground.data.shards import Shard
from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import SCORED
from plyground.engines.azul.game import Azul
from plyground.engines.inference.backends import choose_backend
from plyground.engines.inference.cpu.backend import CpuEvaluator
from plyground.engines.inference.module_network import load_network
from plyground.engines.inference.network import Network
from plyground.errors import UserError

TRAIN = "model=azul_32x16 model.hidden=[2] data.dir=shards trainer.max_epochs=2 match=null"


@pytest.fixture
def stored(cli, fixtures):
    shutil.copytree(fixtures / "format-1", Path.cwd(), dirs_exist_ok=True)


def reopening(folder):
    return f"out={folder}", "allow_code_change=true"


def evaluate_as_the_docs_say(content, x):
    (size,) = struct.unpack_from("<Q", content)
    header = json.loads(content[8 : 8 + size])

    def floats(name):
        begin, end = header[name]["data_offsets"]
        return struct.unpack_from(f"<{(end - begin) // 4}f", content, 8 + size + begin)

    layers = sum(name.endswith(".bias") for name in header)
    for k in range(layers):
        w, biases = floats(f"layers.{k}.weight"), floats(f"layers.{k}.bias")
        x = [b + sum(w[o * len(x) + i] * v for i, v in enumerate(x)) for o, b in enumerate(biases)]
        x = x if k == layers - 1 else [min(max(v, 0), 6) for v in x]
    return json.loads(header["__metadata__"]["plyground"])["scale"] * x[0]


def test_a_network_and_a_shard(stored):
    rows = Shard.open(Path("shards/shard-000000.safetensors")).columns()
    assert set(rows) == {"features", "eval", "margin", "result", "game"}
    assert set(rows["game"]) == {0, 1}
    path = Path("scratch/net.safetensors")
    expected = [evaluate_as_the_docs_say(path.read_bytes(), x) for x in rows["features"].tolist()]
    assert AzulNet(net=path).network.reference(rows["features"])[:, 0] == pytest.approx(expected)


@pytest.fixture
def raw_rows(fixtures):
    shard = Shard.open(fixtures / "format-1/shards/shard-000000.safetensors")
    return shard.columns()["features"][:, Azul().feature_set("raw").columns_in(SCORED)]


def test_a_network_with_two_heads(fixtures, raw_rows):
    path = fixtures / "network-2/two_heads.safetensors"
    network = Network.load(path)
    assert [(head.name, head.width) for head in network.heads] == [("scalar", 1), ("policy", 3)]
    expected = [evaluate_as_the_docs_say(path.read_bytes(), x) for x in raw_rows.tolist()]
    assert network.reference(raw_rows)[:, 0] == pytest.approx(expected)


def test_an_int8_network(fixtures, raw_rows):
    path = fixtures / "network-3/int8.safetensors"
    expected = [evaluate_as_the_docs_say(path.read_bytes(), x) for x in raw_rows.tolist()]
    assert (network := Network.load(path)).int8
    assert network.reference(raw_rows)[:, 0] == pytest.approx(expected)
    assert CpuEvaluator(network)(raw_rows)[:, 0] == pytest.approx(expected, abs=0.05)


def test_a_network_of_a_users_module(fixtures, raw_rows):
    import torch

    def one_layer(inputs, outputs):
        return torch.nn.Linear(inputs, outputs)

    path = fixtures / "module-network-1/one_layer.safetensors"
    stored = safetensors.numpy.load_file(path)
    sums = (raw_rows / stored["typical"]) @ stored["module.weight"].T + stored["module.bias"]
    values = load_network(path, one_layer).reference(raw_rows)
    assert values == pytest.approx(2.5 * sums, abs=1e-5)
    engine = AzulNet(net=path, architecture=one_layer)
    assert choose_backend(engine.network, engine.backend) == "torch"
    with pytest.raises(UserError, match="batch=2 or more"):
        AzulNet(net=path, architecture=one_layer, batch=1)


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("trainer", ["lightning", "scratch"])
def test_a_checkpoint_of_the_first_epoch_resumes(stored, cli, fixtures, trainer, version):
    if version == 2:
        shutil.rmtree(f"{trainer}/checkpoints")
        shutil.copytree(fixtures / "checkpoint-2" / trainer, f"{trainer}/checkpoints")
    words = (*TRAIN.split(), f"trainer={trainer}", *reopening(trainer))
    metrics = cli("train", *words).report["metrics"]
    assert not Path(trainer, "checkpoints/epoch-001.safetensors").exists()
    assert Network.load(f"{trainer}/checkpoints/epoch-002.safetensors").hidden == (2,)
    whole = cli("train", *TRAIN.split(), f"trainer={trainer}", "seed=1").report["metrics"]
    assert metrics["val_loss"]["value"] == pytest.approx(whole["val_loss"]["value"], rel=1e-5)


def test_an_arenas_folder_and_its_ledger(stored, cli):
    before = json.loads(Path("arena/report.json").read_text())
    words = ("engine@candidate=azul_classic", "candidate.depth=1", "pairs=1", "nodes=500")
    after = cli("arena", *words, *reopening("arena"), "ledger=null").report
    engines = {role: counts | {"time_losses": 0} for role, counts in before["engines"].items()}
    assert (after["metrics"], after["engines"]) == (before["metrics"], engines)
    assert before["title"] in cli("ledger", "ledger=ledger.jsonl").out


def test_a_sweep_of_the_second_release_resumes_on_its_own_settings(cli, fixtures):
    shutil.copytree(fixtures / "sweep-1", "sweep")
    before = json.loads(Path("sweep/0/report.json").read_text())
    words = ("engine@candidate=azul_classic", "pairs=1", "nodes=200,300", "-m")
    assert cli("arena", *words, *reopening("sweep")).status == 0
    after, added = (json.loads(Path(f"sweep/{n}/report.json").read_text()) for n in range(2))
    assert (after["metrics"], after["code_changed"]) == (before["metrics"], True)
    assert added["seed"] == before["seed"]
