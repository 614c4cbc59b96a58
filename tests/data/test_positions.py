"""Shards of positions, whose features and symmetries are made while loading."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch

from plyground.data.dataset import Dataset
from plyground.data.shards import record_layout, shard_path, write_shard
from plyground.engines.azul.game import Azul
from plyground.engines.inference.features import FeatureSet
from plyground.errors import UserError
from plyground.models.margin import MarginModel
from plyground.models.scratch.learner import Learner

PILES = FeatureSet("piles", "piles", ("left", "right"), (99, 99), (30, 30))
PHASED = FeatureSet("piles", "phased", ("left", "right", "phase"), (99, 99, 2), (30, 30, 1), 2)


@dataclass(frozen=True)
class Piles(Azul):
    name = "piles"
    state_type = np.dtype([("left", "u1"), ("right", "i4")], align=True)

    def feature_sets(self):
        return PILES, PHASED

    def features_of(self, states, features):
        columns = [states["left"], states["right"], states["right"] % 3]
        return np.stack(columns[: len(features)], 1).astype(np.uint8)

    def training_rows(self, states, labels, features):
        return labels | {"features": self.features_of(states, features)}

    def symmetries_of(self, features):
        return [(1, 0)] if features == PILES else []


@pytest.fixture
def data(tmp_path):
    """Row i has the piles divmod(i, 100), and its value is i."""
    ids, states = np.arange(2000), np.zeros(2000, Piles.state_type)
    states["left"], states["right"] = np.divmod(ids, 100)
    rows = {"position": states.view(np.uint8).reshape(2000, -1), "eval": ids.astype(np.float32)}
    rows["game"] = ids.astype(np.uint32) // 10
    write_shard(shard_path(tmp_path, 0), rows, PILES, range(200), None, record_layout(Piles()))
    return Dataset.open(tmp_path)


def test_an_epoch_has_each_position_once_in_each_symmetry(data):
    data.use_features(PILES, Piles())
    assert (data.games, data.training_rows, data.validation_rows) == (200, 3800, 200)
    batches = [*data.training(100, 0), *data.validation(64)]
    found = [(*row, i) for b in batches for row, i in zip(b["features"], b["eval"], strict=True)]
    plain = [(*divmod(i, 100), i) for i in range(2000)]
    assert sorted(found) == sorted([*plain, *((right, left, i) for left, right, i in plain)])


def test_shards_of_features_and_of_positions_train_together(data, tmp_path):
    old = {"features": np.array([[7, 8, 2]], np.uint8), "eval": np.zeros(1), "game": np.array([0])}
    write_shard(shard_path(tmp_path, 1), old, PHASED, range(1))
    both = Dataset.open(tmp_path)
    both.use_features(PILES, Piles())
    (rows,) = both.validation(1000)
    assert len(rows["eval"]) == both.validation_rows == 201 and [*rows["features"][-1]] == [7, 8]


def test_a_new_feature_set_with_buckets_has_one_gradient_in_both_trainers(data):
    model = MarginModel(game=Piles(), features="phased", hidden=(16,), value_mix=1)
    model = replace(model, init=Learner(model, model.task(data), seed=0).export())
    module, learner = model.module(data), Learner(model, model.task(data), seed=0)
    batch = next(data.training(64, seed=0))
    assert (batch["features"][:, 2] == batch["eval"] % 100 % 3).all()
    theirs = module.loss({name: torch.tensor(batch[name]) for name in ("features", "eval")})
    theirs.backward()
    loss, gradient = learner.loss_and_gradient(batch["features"], batch["eval"])
    assert loss == pytest.approx(theirs.item(), rel=1e-4)
    for name, parameter in module.net.named_parameters():
        assert np.allclose(learner.by_name(gradient)[name], parameter.grad, rtol=1e-3, atol=5)
    assert module.net.layers[1].bias.grad.count_nonzero() == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"state_type": np.dtype([("right", "i4"), ("left", "i4")])}, "play the games again"),
        ({"features_of": lambda *_: np.zeros((1, 2))}, r"must give uint8 \[2000, 2\]"),
        ({"feature_sets": lambda _: [replace(PILES, limits=(99, 9))]}, "right is 99 .* limit is 9"),
    ],
)
def test_a_game_that_no_longer_fits_its_data_is_refused(data, change, message):
    game = type("Changed", (Piles,), change)()
    with pytest.raises(UserError, match=message):
        MarginModel(game=game, features="piles", hidden=(4,), value_mix=1).task(data)
