"""The policy head that `MarginModel` adds for data with a `policy` column."""

import numpy as np
import pytest
import torch

from plyground.data.dataset import Dataset
from plyground.engines.inference.network import Network
from plyground.engines.openspiel.game import OpenSpielGame
from plyground.models.margin import MarginModel
from plyground.models.scratch.learner import Learner


def test_both_trainers_have_the_same_loss_and_gradient(cli, tmp_path):
    words = (
        "model=openspiel_mlp",
        "game=tic_tac_toe",
        "model.hidden=[16]",
        "match=null",
        "data.policy=true",
    )
    assert cli("train", *words, "selfplay.generations=2", "data.games=40", "out=run").status == 0
    network = Network.load(tmp_path / "run/net.safetensors")
    assert [(head.name, head.width) for head in network.heads] == [("scalar", 1), ("policy", 9)]

    data, game = Dataset.open(tmp_path / "run/generation-002/data"), OpenSpielGame("tic_tac_toe")
    model = MarginModel(game=game, features="observation", hidden=(16,), value_mix=1, init=network)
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
        assert parameter.grad.abs().max() > 0.003
