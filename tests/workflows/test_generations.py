import shlex
from pathlib import Path

from plyground.engines.azul.engines import AzulNet
from plyground.engines.azul.features import BAG
from plyground.engines.inference.network import Network
from plyground.runs.result import Metric, Result, Verdict

SELFPLAY = shlex.split(
    "train model=azul_32x16 data=azul_selfplay trainer=scratch trainer.batch_size=64 seed=1"
    " trainer.max_epochs=3 data.games=40 data.nodes=100 match.pairs=5 match.nodes=100"
    " selfplay.gate.nodes=100 selfplay.gate.pairs=60 selfplay.gate.sprt.elo1=100"
)


def fingerprint(path):
    return Network.load(path).fingerprint


def test_a_network_that_fails_the_gate_is_not_promoted(cli):
    report = cli(*SELFPLAY, "selfplay.generations=1", "out=run").report
    assert report["details"]["generations"][1]["gate"] == "accept_h0"
    assert fingerprint("run/net.safetensors") == AzulNet().network.fingerprint
    assert "no generation passed" in report["warnings"][-1]


def test_any_verdict_that_passes_promotes(cli, monkeypatch):
    shipped = Result("gate", {"imps": Metric(0.2, n=100)}, Verdict.SHIP)
    monkeypatch.setattr("plyground.arenas.elo.EloArena.run", lambda *_: shipped)
    report = cli(*SELFPLAY, "selfplay.generations=1", "match=null").report
    assert report["metrics"]["promotions"]["value"] == 1


def test_generations_fine_tune_their_parent_and_extend(cli, random_network):
    Path("weak").write_bytes(random_network(BAG, (32, 16)).to_bytes())
    words = (*SELFPLAY, "model.init=weak", "selfplay.lr=0.003")
    cli(*words, "selfplay.generations=1", "out=a")
    extended, whole = (cli(*words, "selfplay.generations=2", f"out={out}") for out in "ab")
    assert whole.report["details"]["generations"][1]["gate"] == "accept_h1"
    assert extended.report["details"] == whole.report["details"]
    first, second = (Network.load(f"a/generation-00{n}/net.safetensors") for n in (1, 2))
    assert second.training["model"]["parent"] == first.fingerprint
    assert second.training["data"]["engine"]["network"] == first.fingerprint
    assert second.training["rows"] > 1.5 * first.training["rows"]
    logged = Path("a/metrics.csv").read_text()
    assert "generation,2,promoted" in logged and "epoch,4,generation,2" in logged
    for name in ("train_loss", "val_loss", "lr", "samples_per_second"):
        assert [f"epoch,{epoch},{name}," in logged for epoch in range(1, 8)] == [True] * 6 + [False]
    assert "Strength by generation" in Path("a/report.html").read_text()


def test_azul_selfplay_takes_the_features_of_what_it_goes_on_from(cli):
    once = (*SELFPLAY, "selfplay.generations=0", "match=null")
    cli(*once, "out=a")
    cli(*once, "model.features=raw", "out=raw")
    cli(*once, "model.init=raw/net.safetensors", "out=b")
    cli("gendata", "data=azul_selfplay", "games=40", "nodes=100", "out=shards")
    cli(*once, "data.dir=shards", "out=c")
    found = [Network.load(f"{out}/net.safetensors").features for out in "abc"]
    assert found == ["outlook", "raw", "outlook"]


def test_the_round_end_network_trains_and_plays_its_match(cli):
    words = "model=azul_round_end model.hidden=[32,16] data.games=50 data.nodes=20 trainer=scratch"
    match = ("trainer.max_epochs=1", "match.pairs=8", "match.nodes=200", "seed=1")
    report = cli("train", *words.split(), *match, "selfplay.generations=2", "out=run").report
    assert Network.load("run/net.safetensors").features == "round_end"
    assert report["metrics"]["elo"]["value"] < 0  # 400 rows cannot match the shipped network


def test_backgammon_has_generations_too(cli):
    words = "model=backgammon_value data=backgammon_selfplay data.games=30 trainer.max_epochs=1"
    gate = ("selfplay.generations=1", "selfplay.gate.pairs=3", "match.pairs=2")
    report = cli("train", *words.split(), *gate).report
    assert report["details"]["generations"][1]["gate"] == "inconclusive"
