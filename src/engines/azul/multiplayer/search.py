"""The shared tree search, to the end of the round, with each seat playing for its own lead.

There is no policy head: a move's logit comes from the mover's prospect after it.
"""

import math
from typing import Any

import numpy as np

from ...compiler.jit import Record, array_at, copy_record, inline, int64, kernel
from ...inference.cpu.simd import aligned, record_reader
from ...inference.network import Network
from ...search.policy import nodes, steps
from ...search.policy.forest import Forest, Rule, Shape
from ..classic import Weights
from ..formats.notation import MOVE_TEXT
from ..rules.moves import make_move, would_end
from ..rules.state import MAX_SEATS, MULTIPLAYER_STATE
from .evaluation import EVALUATOR, attach, prospect, rate_moves

# In points:
_SOFTNESS = 6.0  # of the maximum over a seat's rivals
_WIN = 6.0  # what winning adds to a lead, and losing takes
_TEMPERATURE = 1.5  # a move that rates so much lower has e times less prior
_NOISE = 1.5  # the search does not tell values apart that are much closer than this
_BEYOND_ANY_LEAD = 1000.0

_CHILDREN = 12  # the most moves that are searched in a position below the root
_SHAPE = Shape(MAX_SEATS, max(MOVE_TEXT) + 1, 0, False, nodes.FROM_MOVER, _BEYOND_ANY_LEAD)
_state_at = record_reader(MULTIPLAYER_STATE)


@inline
def _final_value(state: Record, seat: int) -> float:
    own, best = state.boards[seat], (int64(-1), int64(-1))
    for rival in range(state.seats):
        result = int64(state.boards[rival].score), int64(state.boards[rival].rows)
        if rival != seat and result > best:
            best = result
    lead = own.score - best[0]
    return lead + _WIN * np.sign(lead or own.rows - best[1])


@inline
def _lead(state: Record, prospects: np.ndarray, seat: int) -> float:
    """Over a soft maximum of the rivals, since any of them may yet come first."""
    total = 0.0
    for rival in range(state.seats):
        if rival != seat:
            total += math.exp((prospects[rival] - prospects[seat]) / _SOFTNESS)
    lead = -_SOFTNESS * math.log(total / (state.seats - 1))
    return lead + _WIN * lead / (abs(lead) + 2) if would_end(state) else lead


@inline
def _write_values(
    tree: Record, evaluator: Record, state: Record, values: np.ndarray, first: int
) -> None:
    """One for each seat, beginning with the seat `first`."""
    prospects = array_at(tree.points, tree.seats, np.float64)
    for seat in range(tree.seats):
        prospects[seat] = prospect(evaluator, state, seat)
    for index in range(tree.seats):
        seat = (first + index) % tree.seats
        values[index] = _final_value(state, seat) if state.over else _lead(state, prospects, seat)


@inline
def _add_decision(tree: Record, evaluator: Record, state: Record, leaf: Record) -> None:
    outputs = array_at(tree.outputs, tree.seats + tree.width, np.float32)
    _write_values(tree, evaluator, state, outputs, int64(state.to_move))
    ratings = evaluator.ratings[: rate_moves(evaluator, state)]
    count = min(len(ratings), _CHILDREN) if tree.leaf else len(ratings)
    actions, best = array_at(tree.actions, count, np.int32), ratings[ratings.argmax()]
    for rank in range(count):
        index = ratings.argmax()
        actions[rank] = move = evaluator.moves[index]
        outputs[tree.seats + move], ratings[index] = (ratings[index] - best) / _TEMPERATURE, -np.inf
    steps.add_moves(tree, int64(state.to_move), count)
    for rank in range(count):  # for a list of moves, until each is tried
        child = nodes.child_of(tree, leaf, rank)
        child.value = outputs[0] + _TEMPERATURE * child.logit


@kernel
def _advance(trees: np.ndarray, evaluators: np.ndarray) -> None:
    evaluator = evaluators[0]
    for tree in trees:
        while steps.descend(tree):
            leaf, state = nodes.node_at(tree.nodes, tree.leaf), _state_at(tree.states, tree.slots)
            if tree.leaf:
                copy_record(
                    state, _state_at(tree.states, nodes.node_at(tree.nodes, leaf.parent).slot)
                )
                make_move(state, int64(leaf.action))
            if state.table:
                _add_decision(tree, evaluator, state, leaf)
            else:  # the search ends with the round
                nodes.take_slot(tree, leaf, nodes.OVER, -1)
                _write_values(tree, evaluator, state, nodes.values_of(tree, leaf), int64(0))
                leaf.exact = True
                nodes.back_up(tree)


class MultiplayerForest(Forest):
    def __init__(self, evaluation: Network | Weights) -> None:
        self._evaluators = aligned(np.zeros(1, EVALUATOR))
        self._network_memory = attach(self._evaluators, evaluation)
        super().__init__(_SHAPE, Rule("gumbel", _NOISE), evaluator=None)

    def _slot_bytes(self) -> dict[str, int]:
        return super()._slot_bytes() | {"states": MULTIPLAYER_STATE.itemsize}

    def _set_root(self, lane: int, position: Any, seed: int) -> None:
        self.trees["seats"][lane], self.trees["scale"][lane] = position["seats"][0], 1
        self._memory[lane]["states"][: position.itemsize] = position.view(np.uint8)

    def _advance(self, count: int) -> None:
        _advance(self.trees[:count], self._evaluators)
