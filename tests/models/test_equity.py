from types import SimpleNamespace

import numpy as np
import pytest
import torch

from plyground.engines.backgammon.engine import BgNet
from plyground.engines.backgammon.features import encode
from plyground.engines.backgammon.game import BACKGAMMON
from plyground.engines.backgammon.sources import Backups
from plyground.engines.inference.backends import open_evaluator
from plyground.engines.inference.network import Network
from plyground.errors import UserError
from plyground.models.backgammon.equity import EquityModel


@pytest.fixture(scope="module")
def rows():
    return Backups(games=1, backend="cpu").start()([1])[0]


def module_of(rows, **settings):
    data = SimpleNamespace(game="backgammon", features="boards", whole_columns=lambda: [rows])
    settings = {"hidden": (32, 16)} | settings
    return EquityModel(game=BACKGAMMON, features="handmade", **settings).module(data)


def figures_of(module, rows):
    batch = module.on_before_batch_transfer({k: torch.tensor(v) for k, v in rows.items()}, 0)
    return {name: value.item() for name, value in module.figures(batch).items()}


@pytest.mark.parametrize("head", ["outcomes", "scalar"])
def test_the_loss_is_the_fit_plus_the_sibling_error_of_the_exported_net(rows, head):
    module = module_of(rows, head=head, sibling_loss=0.25, equity_loss=0.5, sparsity=0)
    outputs = module.net.export().reference(encode(rows["boards"]).reshape(-1, 256))
    targets = rows["targets"].reshape(-1, 7)
    errors = (outputs[:, 0] - targets[:, 0]).reshape(-1, 4)
    fit = np.square(errors)
    if head == "outcomes":
        fit = -(targets[:, 1:] * np.log(outputs[:, 1:])).sum(axis=1)
    siblings = np.abs(errors - errors.mean(axis=1, keepdims=True)).mean()
    expected = fit.mean() + 0.25 * siblings + 0.5 * np.abs(errors).mean()
    assert figures_of(module, rows)["loss"] == pytest.approx(expected, 1e-4)


def test_the_trainer_and_the_quantised_engine_agree_on_the_shipped_net(rows):
    network = BgNet(backend="cpu").network
    module, features = (
        module_of(rows, hidden=network.hidden, init=network),
        encode(rows["boards"][:, 0]),
    )
    chances = module.net(torch.tensor(features)).softmax(-1).detach()
    errors = np.abs(open_evaluator(network, "cpu")(features)[:, 1:] - chances.numpy())
    assert errors.mean() < 5e-4
    assert errors.max() < 4e-3  # its int8 layers round their inputs


def test_a_scalar_nets_labels_cannot_train_six_outcomes(rows):
    with pytest.raises(UserError, match=r"model\.head=scalar"):
        module_of(rows | {"targets": rows["targets"] * [1, *[np.nan] * 6]})


def test_distilling_ends_with_a_net_and_a_money_match(cli, tmp_path):
    pytest.importorskip("gnubg_nn")
    small = "data.games=100", "model.hidden=[32,16]", "trainer.batch_size=64", "match.pairs=1"
    done = cli("train", "model=backgammon_value", *small, "seed=1", "out=t")
    metrics = done.report["metrics"]
    assert metrics["val_equity_error"]["value"] < 0.2 and metrics["ppg"]["n"] == 1
    assert Network.load(tmp_path / "t/net.safetensors").training["data"]["kind"] == "Distill"


def test_another_games_data_is_refused(cli):
    done = cli("train", "experiment=backgammon_td", "data=azul_positions")
    assert done.status == 2 and "azul" in done.err
