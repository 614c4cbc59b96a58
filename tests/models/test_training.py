import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground.engines.azul.game import Azul
from plyground.models.margin import MarginModel
from plyground.models.scratch.learner import Learner

TRAINERS = ["lightning", "scratch"]


@pytest.mark.parametrize("trainer", TRAINERS)
@pytest.mark.parametrize("features", ["raw", "scored"])
def test_the_exported_network_has_the_reported_error(train, data, trainer, features):
    ran = train("a", f"trainer={trainer}", f"model.features={features}", "model.hidden=[20,9,5]")
    (rows,) = data.validation(10**6)
    columns = Azul().feature_set(features).columns_in(Azul().feature_set("scored"))
    values, metrics = (
        ran.network.reference(rows["features"][:, columns])[:, 0],
        ran.report["metrics"],
    )
    mixed = (rows["eval"] + rows["margin"]) / 2
    for name, labels in (("val_mse_margin", rows["margin"]), ("val_loss", mixed)):
        assert metrics[name]["value"] == pytest.approx(np.mean((values - labels) ** 2), rel=1e-4)
    assert metrics["val_loss"]["value"] < np.mean(mixed**2)


@pytest.mark.parametrize("trainer", TRAINERS)
def test_the_seed_decides_the_weights(train, trainer):
    a, b, c = (train(out, f"trainer={trainer}", f"seed={seed}") for out, seed in ("a0", "b0", "c1"))
    assert a.network.fingerprint == b.network.fingerprint != c.network.fingerprint


@pytest.mark.parametrize("trainer", TRAINERS)
def test_a_nan_loss_stops_and_keeps_the_last_good_checkpoint(train, trainer, monkeypatch):
    def schedule(factor):
        for module in ("optimization", "scratch.fit"):
            monkeypatch.setattr(f"plyground.models.{module}.cosine_factor", factor)

    schedule(lambda step, steps, _: 0.1 if step < steps / 2 else 1e40)
    ran = train("a", f"trainer={trainer}")
    assert ran.status == 1
    assert "NaN or infinite in epoch 2; the last good checkpoint is a/checkpoints/last" in ran.err
    assert not Path("a/net.safetensors").exists()
    schedule(lambda *_: 0.1)
    resumed, whole = (train(out, f"trainer={trainer}").network for out in "ab")
    assert resumed.fingerprint == whole.fingerprint


@pytest.mark.parametrize("trainer", TRAINERS)
def test_an_altered_checkpoint_is_named(train, trainer):
    train("a", f"trainer={trainer}")
    (path,) = Path("a/checkpoints").glob("last.*")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert f"{path}: not a whole checkpoint" in train("a", f"trainer={trainer}").err


def test_export_refuses_weights_that_could_overflow(train):
    ran = train("a", "trainer=scratch", "model.lr=1000", "model.weight_decay=0")
    assert "not exported: layer 0 of the network could overflow" in ran.err
    assert not Path("a/net.safetensors").exists()


def test_both_trainers_take_the_same_steps_from_the_same_weights(train):
    train("parent", "trainer=scratch", "trainer.max_epochs=1")
    ours, theirs = (train(t, f"trainer={t}", "model.init=parent/net.safetensors") for t in TRAINERS)
    loss = ours.report["metrics"]["val_loss"]["value"]
    assert theirs.report["metrics"]["val_loss"]["value"] == pytest.approx(loss, rel=0.005)


def test_two_ddp_processes_learn_what_one_does(train):
    words = "trainer.accelerator=cpu", "trainer.enable_checkpointing=false", "trainer.max_epochs=2"
    strategy = "+trainer.strategy._target_=lightning.pytorch.strategies.DDPStrategy"
    one, two = train("one", *words), train("two", *words, "trainer.devices=2", strategy)
    loss = one.report["metrics"]["val_loss"]["value"]
    assert two.report["metrics"]["val_loss"]["value"] == pytest.approx(loss, rel=0.005)
    assert two.logged["train_loss"] == pytest.approx(one.logged["train_loss"], rel=0.005)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_scratch_gradient_is_the_numerical_one(data, threads):
    model = MarginModel(game=Azul(), features="bag", hidden=(120, 19, 7))
    learner, batch = Learner(model, model.task(data), 0, threads), next(data.training(50, 0))
    rows, targets, parameters = batch["features"], batch["eval"], learner.state[0]
    parameters *= 4  # so that some neurons meet the ceiling
    gradient = learner.loss_and_gradient(rows, targets)[1]

    def loss_at(index, value):
        parameters[index] = value
        return np.mean((learner.export().reference(rows)[:, 0] - targets) ** 2)

    moving = np.flatnonzero(gradient)
    for index in [*moving[::401], *moving[-300::7]]:
        value = parameters[index]
        slope = (loss_at(index, value + 1e-4) - loss_at(index, value - 1e-4)) / 2e-4
        parameters[index] = value
        assert gradient[index] == pytest.approx(
            slope, rel=0.02, abs=float(np.abs(gradient).max()) / 500
        )


def test_a_win_counts_as_the_mean_winning_margin(data):
    model = MarginModel(
        game=Azul(), features="scored", hidden=(4,), value_mix=0.25, outcome="winner"
    )
    (rows,) = data.whole_columns()
    games = zip(rows["game"], rows["margin"], rows["result"], strict=True)
    margins = {game: abs(int(margin)) for game, margin, result in games if result}
    expected = {"eval": 0.25, "result": 0.75 * np.mean([*margins.values()])}
    assert model.task(data).target == pytest.approx(expected)
    assert replace(model, value_mix=1).task(data).target == {"eval": 1}


def test_features_that_the_closing_match_could_not_play_are_refused_at_once(cli):
    features = "{game:azul,name:mine,labels:[round],limits:[255],typical:[3]}"
    ran = cli("train", "~model.features", f"+model.features={features}", "out=a")
    assert "match.candidate could not play this model's network" in ran.err
    assert (ran.status, Path("a").exists()) == (2, False)


def test_the_documented_feature_set_trains_on_old_games(train, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/training.md").read_text()
    Path("my_azul.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    monkeypatch.syspath_prepend(tmp_path)
    ran = train("a", "trainer=scratch", "model.game._target_=my_azul.MyAzul", "model.features=lid")
    assert ran.network.training["inputs"][-1] == "lid_is_empty", ran.err
    assert ran.logged["train_loss"][-1] < ran.logged["train_loss"][0]


def test_the_report_says_what_it_learnt_from(train):
    ran = train("a", "trainer=scratch")
    page = Path("a/report.html").read_text()
    assert (
        ran.report["metrics"]["training_games"]["value"] == 120
        and "from 120 games in 3 epochs" in page
    )
    assert ">Loss<" not in page


def test_a_near_miss_of_a_data_folder_is_not_generated(cli):
    cli("gendata", "games=2", "nodes=9", "out=data/azul")
    assert "did you mean data/azul?" in cli("train", "data.dir=data/azlu").err
