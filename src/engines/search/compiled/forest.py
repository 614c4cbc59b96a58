"""The policy search over compiled rules. No Python runs between two batches."""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....errors import UserError
from ...compiler.jit import Record, array_at, inline, int64, kernel, subroutine
from ...inference.evaluator import Evaluator
from ..policy import nodes, steps
from ..policy.forest import Forest, Rule, Shape
from ..policy.nodes import node_at, uniform
from ..policy.walked import MOST_PLIES
from . import calls
from .rules import CompiledRules, Rules

_GAME = np.dtype(
    [
        ("functions", calls.FUNCTIONS),
        *[(name, "i8") for name in ("words", "seat_offset")],  # `words`: of a state
        ("scratch", "i8"),  # the address of a state
    ]
)


@inline
def _state_at(tree: Record, game: Record, slot: int) -> int:
    return tree.states + 8 * game.words * slot


@inline
def _copy(game: Record, target: int, source: int) -> None:
    new, old = array_at(target, game.words, np.int64), array_at(source, game.words, np.int64)
    for index in range(game.words):
        new[index] = old[index]


@inline
def _seat(game: Record, state: int) -> int:
    return int64(array_at(state + game.seat_offset, 1, np.uint8)[0])


@subroutine
def _fill(tree: Record, game: Record, state: int, world: int) -> None:
    """Draw the hidden cards. One world always gets the same."""
    saved, tree.random = tree.random, tree.seed ^ (1 + world) * 0x2545F4914F6CDD1D
    draws = array_at(tree.numbers, tree.width, np.float64)
    for index in range(len(draws)):
        draws[index] = uniform(tree)
    calls.call_fill(game.functions.fill, state, (_seat(game, state), draws))
    tree.random = saved


@subroutine
def _is_over(tree: Record, game: Record, state: int) -> bool:
    """If so, it writes `tree.points`."""
    if math.isnan(calls.call_outcome(game.functions.outcome, state, ())):
        return False
    points = array_at(tree.points, tree.seats, np.float64)
    for seat in range(tree.seats):
        points[seat] = calls.call_points_of(game.functions, state, seat)
    return True


@subroutine
def _list_events(tree: Record, game: Record, state: int) -> int:
    if not game.functions.chances:
        return 0
    events = array_at(tree.actions, tree.width, np.int32)
    shares = array_at(tree.numbers, tree.width, np.float64)
    return calls.call_chances(game.functions.chances, state, events, shares)


@inline
def _drawn_event(tree: Record, count: int) -> int:
    shares, left = array_at(tree.numbers, count, np.float64), uniform(tree)
    for index in range(count - 1):
        left -= shares[index]
        if left < 0:
            return index
    return count - 1


@subroutine
def _play_out(tree: Record, game: Record, state: int) -> None:
    """Write `tree.points` after random moves, which are made in `state`."""
    rules, actions = game.functions, array_at(tree.actions, tree.width, np.int32)
    for _ in range(MOST_PLIES):
        if _is_over(tree, game, state):
            return
        count = _list_events(tree, game, state)
        if count:
            play, index = rules.play_chance, _drawn_event(tree, count)
        else:
            count = calls.call_moves(rules.legal_moves, state, actions)
            play, index = rules.play, int64(uniform(tree) * count)
        calls.call_play(play, state, (int64(actions[index]),))
    points = array_at(tree.points, tree.seats, np.float64)
    for seat in range(tree.seats):
        points[seat] = 0


@inline
def _reach_leaf(tree: Record, game: Record, state: int) -> None:
    leaf, rules = node_at(tree.nodes, tree.leaf), game.functions
    parent = node_at(tree.nodes, leaf.parent)
    if parent.kind == nodes.WORLDS:
        _copy(game, state, tree.states)
        _fill(tree, game, state, int64(leaf.action))
        calls.call_play(rules.play, state, (int64(parent.action),))
    else:
        _copy(game, state, _state_at(tree, game, parent.slot))
        play = rules.play_chance if parent.kind == nodes.CHANCE else rules.play
        calls.call_play(play, state, (int64(leaf.action),))


@inline
def _add_decision(tree: Record, game: Record, state: int) -> None:
    rules, seat = game.functions, _seat(game, state)
    if steps.wants_rollout(tree, seat):
        _copy(game, game.scratch, state)
        if tree.hides and tree.leaf == 0:
            _fill(tree, game, game.scratch, int64(0))
        _play_out(tree, game, game.scratch)
    lister = rules.candidate_moves if rules.candidate_moves and tree.leaf else rules.legal_moves
    count = calls.call_moves(lister, state, array_at(tree.actions, tree.width, np.int32))
    if tree.hides:  # so the network cannot see a card, whatever the features ask for
        _copy(game, game.scratch, state)
        state = game.scratch
        calls.call_hide(rules.hide, state, (seat,))
    row = array_at(tree.row, tree.features, np.uint8)
    row[:] = 0
    calls.call_write_features(rules.write_features, state, (row,))
    steps.add_moves(tree, seat, count)


@kernel
def _advance(trees: np.ndarray, count: int, games: np.ndarray) -> None:
    game = games[0]
    for tree in trees[:count]:
        if tree.status == nodes.WAITING:
            steps.take_outputs(tree)
        while steps.descend(tree):
            state = _state_at(tree, game, tree.slots)
            if tree.leaf:
                _reach_leaf(tree, game, state)
            if tree.leaf and _is_over(tree, game, state):
                steps.add_end(tree)
            elif events := tree.leaf and _list_events(tree, game, state):
                steps.add_events(tree, events)
            else:
                _add_decision(tree, game, state)


@kernel
def _roll_out(trees: np.ndarray, games: np.ndarray, seed: int) -> None:
    trees[0].random = seed
    _play_out(trees[0], games[0], games[0].scratch)


class CompiledForest(Forest):
    """A position has its state's bytes as `data`."""

    def __init__(
        self,
        rules: Rules,
        code: CompiledRules,
        shape: Shape,
        rule: Rule,
        evaluator: Evaluator | None,
    ) -> None:
        self._scratch = np.zeros(-(-rules.state.itemsize // 8), np.int64).view(np.uint8)
        sizes = len(self._scratch) // 8, rules.seat_offset
        fields = tuple(code.addresses.values()), *sizes, self._scratch.ctypes.data
        self._game, self._code = np.array([fields], _GAME), code
        super().__init__(shape, rule, evaluator)

    def _slot_bytes(self) -> dict[str, int]:
        return super()._slot_bytes() | {"states": len(self._scratch)}

    def _set_root(self, lane: int, position: Any, seed: int) -> None:
        self._memory[lane]["states"][: len(position.data)] = position.data

    def _advance(self, count: int) -> None:
        try:
            _advance(self.trees, count, self._game)
        except (ArithmeticError, LookupError, ValueError, AssertionError) as error:
            reason = f"{type(error).__name__}: {error}; check_game shows where"
            raise UserError(f"the game's rules failed with {reason}") from error

    def roll_out(self, position: Any, rng: random.Random) -> Sequence[float]:
        self._scratch[: len(position.data)] = position.data
        _roll_out(self.trees, self._game, rng.getrandbits(63))
        return self._points[0].tolist()
