"""What a user of Lightning expects to be able to change."""

import math
import os
import re
import shutil
from functools import partial
from pathlib import Path

import lightning
import numpy as np
import pytest
import torch
from lightning.pytorch.tuner import Tuner

from plyground.datamodules.shards import ShardDataModule
from plyground.engines.azul.game import Azul
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.module_network import load_network
from plyground.engines.inference.network import Network
from plyground.errors import UserError
from plyground.models.lightning_trainer import build_trainer
from plyground.models.margin import MarginModel
from plyground.models.margin_module import MarginModule

PARTS = """
import lightning, torch
from plyground.models.margin import MarginModel
from plyground.models.margin_module import MarginModule

class Absolute(MarginModule):
    def loss_of(self, outputs, batch):
        return (outputs[:, 0] - self.targets(batch)).abs().mean()

class OwnModel(MarginModel):
    def module_class(self):
        return Absolute

class Watcher(lightning.Callback):
    def __init__(self, stop_at=None):
        self.stop_at = stop_at

    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        module.log("rows", float(len(batch["features"])), on_step=False, on_epoch=True)
        if trainer.current_epoch == self.stop_at and not open("go").read():
            raise KeyboardInterrupt

class Residual(torch.nn.Module):
    def __init__(self, inputs, outputs, width=8):
        super().__init__()
        self.entry, self.last = torch.nn.Linear(inputs, width), torch.nn.Linear(width, outputs)
        self.block = torch.nn.Sequential(
            torch.nn.BatchNorm1d(width), torch.nn.Dropout(0.1), torch.nn.Linear(width, width)
        )

    def forward(self, x):
        x = self.entry(x).relu()
        return self.last(x + self.block(x))
"""
OWN = ("+model.architecture._target_=my_parts.Residual", "+model.architecture._partial_=true")


@pytest.fixture
def my_parts(cli, tmp_path, monkeypatch):
    (tmp_path / "my_parts.py").write_text(PARTS)
    monkeypatch.syspath_prepend(tmp_path)
    return __import__("my_parts")


def checkpoint(folder):
    return torch.load(f"{folder}/checkpoints/last.ckpt", weights_only=True)


def test_a_step_is_one_batch_and_the_rate_follows_the_cosine(train, data, my_parts):
    ran = train("a", "+callbacks.mine._target_=my_parts.Watcher")
    assert checkpoint("a")["global_step"] == 3 * (data.training_rows // 128)
    assert ran.logged["rows"] == [128] * 3
    expected = [0.008 * (0.02 + 0.98 * (1 + math.cos(math.pi * n / 3)) / 2) for n in (1, 2, 3)]
    assert ran.logged["lr"] == pytest.approx(expected)
    assert "val_loss" in Path("a/lightning/metrics.csv").read_text()
    assert "arning" not in ran.err and "INFO" not in ran.err


def test_trainer_arguments_and_groups_reach_lightning(train, data):
    words = "optimizer=sgd scheduler=constant +trainer.gradient_clip_val=1.0"
    ran = train("a", *words.split(), "+trainer.accumulate_grad_batches=4", "model.lr=0.05")
    saved = checkpoint("a")
    assert saved["global_step"] == 3 * math.ceil(data.training_rows // 128 / 4)
    assert "momentum_buffer" in saved["optimizer_states"][0]["state"][0]
    assert ran.logged["lr"] == [0.05] * 3
    assert ran.logged["val_loss"][-1] < ran.logged["val_loss"][0]
    assert ran.network.training["optimizer"]["kind"] == "SGD"


@pytest.mark.parametrize(
    "words",
    [
        "+trainer.precision=bf16-mixed +trainer.gradient_clip_val=1 +trainer.limit_train_batches=3",
        "trainer.precision=64-true +trainer.max_steps=3",
        "+trainer.check_val_every_n_epoch=2 +trainer.limit_train_batches=3 optimizer=soap",
        "+trainer.barebones=true +trainer.limit_train_batches=3",
        "+trainer.fast_dev_run=true",
    ],
)
def test_other_ordinary_arguments_end_with_a_network(train, words):
    ran = train("a", *words.split())
    assert ran.status == 0, ran.err
    assert ran.logged["samples"][0] == (128 if "fast_dev" in words else 3 * 128)


@pytest.mark.parametrize("strategy", ["auto", "ddp_spawn", "ddp_find_unused_parameters_true"])
def test_no_form_of_ddp_starts_processes_inside_ours(strategy, monkeypatch):
    monkeypatch.setenv("LOCAL_RANK", "0")
    trainer = build_trainer({"accelerator": "cpu", "devices": 2, "strategy": strategy})
    assert trainer.strategy.launcher.launch(os.getpid) == os.getpid()


def test_soap_learns_in_sixteen_bits(train):
    ran = train("a", "optimizer=soap", "trainer.precision=bf16-true", "trainer.max_epochs=1")
    assert ran.logged["val_loss"][0] < ran.logged["train_loss"][0], ran.err


def test_any_torch_scheduler_steps_by_epoch(train):
    Path("mine/scheduler").mkdir(parents=True)
    Path("mine/scheduler/halving.yaml").write_text(
        "{_target_: torch.optim.lr_scheduler.ExponentialLR, _partial_: true, gamma: 0.5}"
    )
    ran = train("a", "scheduler=halving", "+trainer.limit_train_batches=2", "--config-dir", "mine")
    assert ran.logged["lr"] == pytest.approx([0.004, 0.002, 0.001])


def test_steps_alone_can_end_a_run_and_val_loss_stays_the_headline(train, data):
    steps = data.training_rows // 128 + 2
    ran = train("a", "trainer.max_epochs=-1", f"trainer.max_steps={steps}")
    assert checkpoint("a")["global_step"] == steps
    assert next(iter(ran.report["metrics"])) == "val_loss"
    assert "not validated" in ran.report["warnings"][-1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("logger=tensorboard +logger.nmae=x", "logger cannot be built"),
        ("trainer.val_check_interval=1000", "Lightning refuses"),
        ("callbacks=early_stopping callbacks.early_stopping.monitor=x", "Lightning refuses"),
    ],
)
def test_what_lightning_refuses_only_later_is_no_traceback(train, words, message):
    ran = train("a", *words.split())
    assert ran.status == 2 and message in ran.err


def test_early_stopping_exports_the_best_epoch(train):
    first_is_best = "+callbacks.early_stopping={monitor:train_loss,mode:max}"
    ran = train("a", "callbacks=early_stopping", first_is_best, "trainer.batch_size=1024")
    losses = ran.logged["val_loss"]
    assert ran.report["metrics"]["val_loss"]["value"] == losses[0] != losses[-1]
    best = Network.load("a/checkpoints/epoch-001.safetensors")
    assert ran.network.fingerprint == best.fingerprint and "epoch 1," in ran.out


def test_the_scratch_trainer_refuses_a_subclass_with_its_own_module(train, my_parts):
    ran = train("a", "trainer=scratch", "model._target_=my_parts.OwnModel")
    assert ran.status == 2 and "cannot honour OwnModel.module_class" in ran.err


@pytest.mark.parametrize(
    "hook", ["+model.loss._target_=torch.nn.L1Loss", "model._target_=my_parts.OwnModel"]
)
def test_a_loss_of_ones_own_is_the_one_reported(train, data, my_parts, hook):
    ran = train("a", hook, "model.value_mix=1", "model.features=bag", "trainer.batch_size=2048")
    data.use_features(Azul().feature_set("bag"))
    (rows,) = data.validation(10**6)
    errors = ran.network.reference(rows["features"])[:, 0] - rows["eval"]
    assert ran.logged["val_loss"][-1] == pytest.approx(np.abs(errors).mean(), rel=1e-4)


def test_a_run_that_stopped_early_stays_stopped(train):
    words = (
        "callbacks=early_stopping",
        "callbacks.early_stopping.patience=1",
        "model.lr=0",
        "trainer.batch_size=2048",
    )
    assert [len(train("a", *words).logged["val_loss"]) for _ in range(2)] == [2, 2]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("+trainer.precison=16", "did you mean trainer.precision?"),
        (
            "+trainer.strategy={_target_:lightning.pytorch.strategies.DDPStrategy,start_method:fork}",
            "trainer.strategy cannot take a start_method",
        ),
        ("+trainer.precision=17", "Lightning refuses"),
        ("optimizer=sgd +optimizer.momentun=1", "optimizer cannot be built"),
        ("optimizer=sgd optimizer._partial_=false", "optimizer needs _partial_: true"),
        ("+model.architecture._target_=torch.nn.Linear", "architecture needs _partial_: true"),
        ("+callbacks.mine.patience=1", "callbacks.mine needs the _target_"),
        ("optimizer.lr=1", "did you mean model.lr?"),
        ("trainer.max_epochs=-1", "only beside max_steps"),
        (
            "+model.architecture={_target_:torch.nn.Linear,_partial_:true,widht:3}",
            "architecture Linear got an unexpected keyword argument 'widht'",
        ),
        ("+optimizer.lr=1", "such as optimizer=adamw"),
        ("trainer=scratch +trainer.precision=16", "scratch cannot honour trainer.precision"),
        ("trainer=scratch optimizer=sgd", "scratch cannot honour this optimizer"),
        ("trainer=scratch callbacks=early_stopping", "scratch cannot honour callbacks"),
        ("trainer=scratch +model.loss._target_=torch.nn.L1Loss", "cannot honour model.loss"),
        ("model.hidden=[1000000,1000000]", "at most 16384"),
        ("model.hidden=[16000,16000]", "the limit is 67,108,864"),
        ("trainer.threads=100000", "trainer.threads must be at most 256"),
        ("trainer=scratch trainer.threads=100000", "trainer.threads must be at most 256"),
        ("trainer.devices=100000", "trainer.devices must be at most 64"),
        ("data.games=1000000000000", "data.games must be "),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(train, words, message):
    ran = train("a", *words.split())
    assert (ran.status, Path("a").exists()) == (2, False)
    assert message in ran.err


def test_the_scratch_trainer_honours_adamw_and_a_constant_rate(train):
    ran = train(
        "a", "trainer=scratch", "optimizer=adamw", "optimizer.lr=0.01", "scheduler=constant"
    )
    assert ran.logged["lr"] == [0.01] * 3


@pytest.mark.parametrize(
    ("first", "second", "limit"),
    [
        ("scratch", "scratch", []),
        ("lightning", "scratch", []),
        ("lightning", "lightning", ["+trainer.max_steps=30"]),
    ],
)
def test_either_trainer_resumes_a_checkpoint(train, monkeypatch, first, second, limit):
    small = ["trainer.batch_size=512", *limit]
    whole = train("whole", f"trainer={first}", *small)

    def stop_in_epoch_2(files, network, epoch):
        if epoch == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("plyground.models.checkpoint.Checkpoints.write_network", stop_in_epoch_2)
        train("half", f"trainer={first}", *small)
    shutil.copytree("half/checkpoints", "other/checkpoints")
    ran = train("other", f"trainer={second}", *small)
    assert "Resuming after epoch 1" in ran.err
    for name in ("lr", "val_loss"):
        assert ran.logged[name] == pytest.approx(whole.logged[name], rel=0.002)


def test_a_module_of_ones_own_trains_resumes_and_plays(train, cli, data, my_parts):
    load = partial(load_network, architecture=my_parts.Residual)
    watcher = ("+callbacks.a._target_=my_parts.Watcher", "+callbacks.a.stop_at=1")
    words = (*OWN, *watcher, "trainer.batch_size=1024")
    Path("go").write_text("")
    assert train("a", *words, load=load).status != 0
    Path("go").write_text("yes")
    resumed, whole = (train(out, *words, load=load) for out in "ab")
    assert resumed.network.fingerprint == whole.network.fingerprint
    assert b"my_parts" not in Path("a/net.safetensors").read_bytes()

    (rows,) = data.validation(10**6)
    features = rows["features"][:, : len(whole.network.limits)]
    values = open_evaluator(whole.network)(features)[:, 0]
    error = whole.report["metrics"]["val_mse_margin"]["value"]
    assert np.mean((values - rows["margin"]) ** 2) == pytest.approx(error, rel=1e-4)
    assert whole.network.reference(features)[:, 0] == pytest.approx(values, abs=1e-3)

    with pytest.raises(UserError, match="needs that `architecture`"):
        Network.load("a/net.safetensors")
    with pytest.raises(UserError, match="do not fit the architecture"):
        load_network(Path("a/net.safetensors"), partial(my_parts.Residual, width=9))
    engine = [word.replace("model.", "candidate.") for word in OWN]
    match = ("arena", "candidate.net=a/net.safetensors", *engine, "pairs=1", "nodes=20")
    assert cli(*match).report["engines"]["candidate"]["moves"] > 20
    assert "cannot run an architecture of your own" in cli(*match, "candidate.backend=cpu").err


@pytest.mark.parametrize(
    ("words", "game"),
    [
        ("model=openspiel_mlp game=tic_tac_toe", "tic_tac_toe"),
        ("model=connect_four selfplay.gate=null", "connect_four"),
    ],
)
def test_a_module_of_ones_own_plays_its_own_generations(cli, my_parts, words, game):
    small = "data.games=25 data.nodes=10 match.pairs=2 match.time_ms=null match.nodes=10 seed=2"
    twice = "trainer=lightning", "selfplay.generations=2"
    ran = cli("train", *words.split(), *small.split(), *twice, *OWN)
    assert ran.report["title"].startswith(f"Trained {game}_Residual"), ran.err
    assert ran.report["metrics"]["elo"]["n"] == 2


def test_a_module_of_ones_own_bids(cli, my_parts):
    small = "data.games=3 data.layouts=2 trainer.max_epochs=1 match.boards=2 seed=1"
    ran = cli("train", "model=bridge_policy", *small.split(), *OWN)
    assert ran.report["title"].startswith("Trained bridge_Residual; bridge_net"), ran.err


def test_the_documented_example_fits_under_a_plain_trainer(cli, data):
    page = (Path(__file__).parents[2] / "docs/lightning.md").read_text()
    (example,) = [
        code for code in re.findall(r"```python\n(.*?)```", page, re.S) if ".fit(" in code
    ]
    shutil.copytree(data.shards[0].path.parent, "data/azul")
    names = {}
    exec(example, names)
    (rows,) = data.validation(10**6)
    network = Network.load("net.safetensors")
    values = network.reference(rows["features"][:, : len(network.limits)])[:, 0]
    logged = names["trainer"].callback_metrics["val_mse_margin"].item()
    assert np.mean((values - rows["margin"]) ** 2) == pytest.approx(logged, rel=1e-4)


def small_module(data, **settings):
    model = MarginModel(game=Azul(), features="raw", hidden=(8,), lr=0.008, **settings)
    return model.module(data.dataset, partial(torch.optim.SGD, lr=0.001))


def plain_trainer(**arguments):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
    return lightning.Trainer(max_epochs=1, accelerator="cpu", **quiet | arguments)


def test_a_checkpoint_loads_tests_and_predicts(train, data):
    ran = train("a", "trainer.batch_size=2048")
    module = MarginModule.load_from_checkpoint("a/checkpoints/last.ckpt")
    assert module.net.export().fingerprint == ran.network.fingerprint
    shards = ShardDataModule(data.shards[0].path.parent)
    (figures,) = plain_trainer().test(module, shards, verbose=False)
    assert figures["test_loss"] == pytest.approx(ran.logged["val_loss"][-1])
    (rows,) = shards.dataset.validation(10**6)
    predicted = torch.cat(plain_trainer().predict(module, shards))
    assert predicted.numpy() == pytest.approx(ran.network.reference(rows["features"]), abs=1e-3)


def test_a_checkpoint_of_ones_own_module_asks_for_its_class(data, my_parts):
    shards, trainer = ShardDataModule(data.shards[0].path.parent), plain_trainer(max_steps=1)
    trainer.fit(module := small_module(shards, architecture=my_parts.Residual), shards)
    trainer.save_checkpoint("own.ckpt")
    with pytest.raises(UserError, match="with an architecture="):
        MarginModule.load_from_checkpoint("own.ckpt")
    again = MarginModule.load_from_checkpoint("own.ckpt", architecture=my_parts.Residual)
    assert again.net.export().fingerprint == module.net.export().fingerprint


def test_the_tuner_finds_the_rate_that_fit_then_uses(data, tmp_path):
    shards = ShardDataModule(data.shards[0].path.parent, batch_size=64)
    module, trainer = small_module(shards), plain_trainer(default_root_dir=tmp_path, max_steps=30)
    rate = Tuner(trainer).lr_find(module, shards, max_lr=0.01, num_training=25).suggestion()
    trainer.fit(module, shards)
    assert trainer.optimizers[0].param_groups[0]["initial_lr"] == rate != 0.001
