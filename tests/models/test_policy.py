"""The policy head that `MarginModel` adds for data with a `policy` column."""

import numpy as np
import pytest
import torch

from plyground.data.dataset import Dataset
from plyground.engines.connect_four.game import ConnectFour
from plyground.engines.inference.network import Network
from plyground.engines.inference.torch_backend import TorchEvaluator
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.engines.search.tree import TreeNet
from plyground.models.margin import MarginModel
from plyground.models.scratch.learner import Learner


@pytest.mark.parametrize(
    ("name", "heads"),
    [
        ("tic_tac_toe", [("scalar", 1), ("policy", 9)]),
        ("pig(players=3,winscore=6)", [("seats", 3), ("policy", 2)]),
    ],
)
def test_both_trainers_have_the_same_loss_and_gradient(cli, tmp_path, name, heads):
    words = "model=openspiel_mlp", f"game={name}", "model.hidden=[16]", "match=null"
    assert cli("train", *words, "selfplay.generations=2", "data.games=40", "out=run").status == 0
    network = Network.load(tmp_path / "run/net.safetensors")
    assert [(head.name, head.width) for head in network.heads] == heads

    data, game = Dataset.open(tmp_path / "run/generation-002/data"), OpenSpielGame(name)
    model = MarginModel(game=game, hidden=(16,), value_mix=1, init=network)
    batch = next(data.training(64, seed=0))
    module, learner = model.module(data), Learner(model, model.task(data), seed=0)
    theirs = module.loss(
        {name: torch.tensor(batch[name]) for name in ("features", "eval", "policy")}
    )
    theirs.backward()
    loss, gradient = learner.loss_and_gradient(batch["features"], batch["eval"], batch["policy"])
    assert loss == pytest.approx(theirs.item(), rel=1e-3)
    for name, parameter in module.net.named_parameters():
        assert np.allclose(learner.by_name(gradient)[name], parameter.grad, atol=1e-3)
        assert parameter.grad.abs().max() > 0.002


@pytest.mark.parametrize("model", ["openspiel_resnet", "own_resnet"])
def test_a_resnet_learns_in_batches_and_its_file_needs_no_architecture(
    cli, tmp_path, monkeypatch, model
):
    sizes, forward = [], TorchEvaluator.forward
    monkeypatch.setattr(
        TorchEvaluator, "forward", lambda *a: sizes.append(len(a[1])) or forward(*a)
    )
    quick = "selfplay.generations=2", "data.games=24", "data.nodes=4", "model.hidden=[4,8]"
    match = "match.pairs=1", "match.time_ms=null", "match.nodes=4", "workers=1"
    run = cli("train", f"model={model}", "game=connect_four", *quick, *match, "out=run")
    assert run.status == 0, run.err
    assert max(sizes) > 12
    game = ConnectFour() if "own" in model else OpenSpielGame("connect_four")
    network = TreeNet(plays=game, net=tmp_path / "run/net.safetensors").network
    assert network.state["stem.weight"].shape == (4, game.features.board[0], 3, 3)


def test_a_resnet_needs_a_board(cli):
    run = cli("train", "model=openspiel_resnet", "game=mancala")
    assert run.status == 2 and "declare their board" in run.err
