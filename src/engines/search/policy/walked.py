"""Trees over rules that only Python can call, such as OpenSpiel's."""

import functools
import random
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ...compiler.jit import Record, inline, int64, kernel
from ...inference.evaluator import Evaluator
from . import nodes, steps
from .forest import Forest, Rule, Shape
from .nodes import node_at, tree_at

CHANCE_DUE = -1
MOST_PLIES = 1000  # of a rollout, which then counts as a draw
_STOP, _ROOT, _FIRST_WORLD = -1, -2, -3
Next: TypeAlias = tuple[int, int, int]
"""The next leaf: its parent's slot, the action that leads from there, and the seat that takes it.

In place of a slot there may be `_STOP`, `_ROOT`, or `_FIRST_WORLD` less the number of a world.
"""
Rollout: TypeAlias = Callable[[Any], Sequence[float]]
"""From a position to each seat's points after random moves, which differ with each call."""


class Walk(NamedTuple):
    """A game's rules as plain functions. The search calls them for each node, so they are bare."""

    after: Callable[[Any, int], Any]
    """The position after a move or a chance event."""
    seat: Callable[[Any], int]
    """To move; `CHANCE_DUE`, or any lower number if the game is over."""
    actions: Callable[[Any], Sequence[int]]
    events: Callable[[Any], Sequence[tuple[int, float]]]
    """Each chance event that is due, with its probability."""
    points: Callable[[Any], Sequence[float]]
    """Each seat's, in a finished game."""
    write: Callable[[Any, int | None, int, int], None]
    """From a position, the seat that just moved (if known) and the mover, to a row's address."""
    worlds: Callable[[Any, int], tuple[int, Iterator[Any]]]
    """From the mover's view and a seed: the mover, and ever more whole positions that fit."""
    rollouts: Callable[[int], Rollout] | None = None
    """From a seed, a quicker way than these to play at random."""


@inline
def _next(tree: Record) -> Next:
    if not steps.descend(tree):
        return int64(_STOP), int64(0), int64(0)
    if tree.leaf == 0:
        return int64(_ROOT), int64(0), int64(0)
    leaf = node_at(tree.nodes, tree.leaf)
    parent = node_at(tree.nodes, leaf.parent)
    if parent.kind == nodes.WORLDS:
        return _FIRST_WORLD - int64(leaf.action), int64(parent.action), int64(0)
    return int64(parent.slot), int64(leaf.action), max(int64(parent.seat), 0)


@kernel
def _resume(address: int) -> Next:
    tree = tree_at(address, 0)
    if tree.status == nodes.WAITING:
        steps.take_outputs(tree)
    return _next(tree)


@kernel
def _add(address: int, seat: int, count: int) -> Next:
    tree = tree_at(address, 0)
    if seat >= 0:
        steps.add_moves(tree, seat, count)
    elif seat == CHANCE_DUE:
        steps.add_events(tree, count)
    else:
        steps.add_end(tree)
    return _next(tree)


@functools.cache
def _packer(code: str, count: int) -> Callable[..., None]:
    """It writes numbers to an array several times faster than NumPy takes a list."""
    return struct.Struct(f"{count}{code}").pack_into


class _Root(NamedTuple):
    positions: list[Any]  # by slot
    seat: int
    worlds: list[Any]
    more_worlds: Iterator[Any]
    roll_out: Rollout | None


class WalkedForest(Forest):
    def __init__(self, walk: Walk, shape: Shape, rule: Rule, evaluator: Evaluator | None) -> None:
        super().__init__(shape, rule, evaluator)
        self._walk, self._roots = walk, dict[int, _Root]()
        self._rollouts = walk.rollouts or functools.partial(_rollouts, walk, shape.seats)

    def _set_root(self, lane: int, position: Any, seed: int) -> None:
        seat, worlds = self._walk.worlds(position, seed)
        roll_out = self._rollouts(seed) if self.rule.rollouts else None
        self._roots[lane] = _Root([], seat, [next(worlds)], worlds, roll_out)

    def roll_out(self, position: Any, rng: random.Random) -> Sequence[float]:
        return self._rollouts(rng.getrandbits(62))(position)

    def _advance(self, count: int) -> None:
        after, seat_of, actions_of, events_of, points_of, write, *_ = self._walk
        actions, numbers = self._actions.data, self._numbers.data
        pack_points = _packer("d", self.shape.seats)
        rolls_for_all = not (self.shape.hides and self.evaluator)  # as `steps.wants_rollout`
        first_row, moved = self.rows.ctypes.data, None
        for lane, address in enumerate(self.addresses[:count]):
            slot, action, moved = _resume(address)
            if slot == _STOP:
                continue
            positions, own_seat, worlds, more_worlds, roll_out = self._roots[lane]
            row, points = first_row + lane * self.shape.features, self._points[lane].data
            while slot != _STOP:
                if slot >= 0:
                    position = after(positions[slot], action)
                elif slot == _ROOT:
                    position, moved = worlds[0], None
                else:
                    if _FIRST_WORLD - slot == len(worlds):
                        worlds.append(next(more_worlds))
                    position = after(worlds[_FIRST_WORLD - slot], action)
                positions.append(position)
                if (seat := seat_of(position)) >= 0:
                    listed = actions_of(position)
                    _packer("i", len(listed))(actions, 0, *listed)
                    write(position, moved, seat, row)
                    if roll_out and (rolls_for_all or seat == own_seat):
                        pack_points(points, 0, *roll_out(position))
                    if slot == _ROOT and self.shape.hides:  # the slots of its `WORLDS` nodes
                        positions += [None] * len(listed)
                elif seat == CHANCE_DUE:
                    listed, shares = zip(*events_of(position), strict=True)
                    _packer("i", len(listed))(actions, 0, *listed)
                    _packer("d", len(listed))(numbers, 0, *shares)
                else:
                    listed = ()
                    pack_points(points, 0, *points_of(position))
                slot, action, moved = _add(address, seat, len(listed))


def drawn_event(events: Sequence[tuple[int, float]], left: float) -> int:
    """The event on which a number from 0 to 1 falls."""
    for event, share in events:
        if (left := left - share) < 0:
            return event
    return events[-1][0]


def _rollouts(walk: Walk, seats: int, seed: int) -> Rollout:
    return functools.partial(_play_out, walk, seats, random.Random(seed).random)


def _play_out(
    walk: Walk, seats: int, uniform: Callable[[], float], position: Any
) -> Sequence[float]:
    for _ in range(MOST_PLIES):
        if (seat := walk.seat(position)) >= 0:
            actions = walk.actions(position)
            position = walk.after(position, actions[int(uniform() * len(actions))])
        elif seat == CHANCE_DUE:
            position = walk.after(position, drawn_event(walk.events(position), uniform()))
        else:
            return walk.points(position)
    return [0.0] * seats
