"""The policy search against mctx 0.0.71, on a made-up game without an end.

The fixture has what `gumbel_muzero_policy` and `muzero_policy` gave. The first ran with its
defaults but for the `epsilon` of its `qtransform`. The second had `pb_c_init=1.4`, no noise, and a
`qtransform` that values an untried move as ours does.
"""

import ctypes
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from plyground.engines.search.policy.forest import Rule, Shape
from plyground.engines.search.policy.nodes import FOR_MOVER
from plyground.engines.search.policy.results import best_move, teach
from plyground.engines.search.policy.selection import LEAST_SPREAD
from plyground.engines.search.policy.walked import Walk, WalkedForest

LINES = (Path(__file__).parents[2] / "fixtures/mctx_searches.jsonl").read_text().splitlines()


class Waves:
    """As an `Evaluator`, of rows that hold a position's number."""

    def __init__(self, moves):
        self.moves, self.network = np.arange(moves), SimpleNamespace(scale=1, outputs=1 + moves)

    def __call__(self, rows):
        n = rows.astype(float)
        logits = 1.5 * np.cos(0.9 * n + 2.1 * self.moves * (1 + n % 3))
        return np.hstack([0.8 * np.sin(1.7 * n), logits])


@pytest.mark.parametrize("wanted", [*map(json.loads, LINES)])
def test_visits_move_and_policy_target_are_those_of_mctx(wanted):
    moves = len(wanted["visits"])
    walk = Walk(  # a position is its number and the seat to move
        after=lambda position, action: ((7 * position[0] + action + 1) % 251, 1 - position[1]),
        seat=lambda position: position[1],
        actions=lambda position: range(moves),
        events=None,
        points=None,
        write=lambda position, moved, seat, row: ctypes.memset(row, position[0], 1),
        worlds=lambda position, seed: (0, iter([position])),
    )
    rule = Rule(wanted["rule"], exploration=wanted["epsilon"] / LEAST_SPREAD)
    forest = WalkedForest(walk, Shape(2, moves, 1, False, FOR_MOVER, 1.0), rule, Waves(moves))
    forest.plant([(wanted["root"], 0)], [0])
    if wanted["noise"]:
        forest.noise[0], forest.trees["root_noise"] = wanted["noise"], 1
    forest.grow([1 + wanted["simulations"]])  # the root is one of ours
    policy = np.zeros(moves, np.float32)
    teach(forest.addresses[0], 1.0, policy, np.zeros((1 + moves, 2), np.float32))
    assert forest.nodes_of(0)["visits"][1 : 1 + moves].tolist() == wanted["visits"]
    assert best_move(forest.addresses[0]) == wanted["action"]
    assert policy == pytest.approx(wanted["policy"], abs=2e-4)
