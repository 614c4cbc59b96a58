"""The trees of some positions, which grow side by side so that they share each batch."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from ...compiler.jit import array_at, kernel
from ...inference.cpu.backend import CpuEvaluator
from ...inference.evaluator import Evaluator
from ...interface import Budget
from . import nodes, steps
from .nodes import NODE, TREE

RuleName: TypeAlias = Literal["gumbel", "puct"]
_SEARCH_SHARE = 0.96  # of a time budget; the answer takes the rest
_FEWEST_NODES = 2  # the first gives no move a value
_MOST_UNTIMED = 256  # simulations between two looks at the clock
_MOST_BYTES = 2**30  # of one tree, or of 16 in a batch; a search that has filled them ends
_CONSIDERED = 16
_DIRICHLET_SHARE, _DIRICHLET_WEIGHT = 0.25, 10.0  # each of M moves has alpha = this / M


class Shape(NamedTuple):
    """What a tree needs to know of its game."""

    seats: int
    width: int  # the most moves or chance events, and more than any move's number
    features: int
    hides: bool
    layout: int  # of the network's values
    won: float  # the most that a seat's points can be above the mean


class Rule(NamedTuple):
    name: RuleName = "gumbel"
    exploration: float = 0.4
    """As a share of the network's usual value."""
    rollouts: float = 0.0
    """The weight in a leaf's value of one random game from there."""


@kernel
def _begin(trees: np.ndarray, seeds: np.ndarray) -> None:
    for lane in range(len(seeds)):
        steps.begin(trees[lane], seeds[lane])


@kernel
def _allow(trees: np.ndarray, more: int, planned: int, most: np.ndarray) -> int:
    """Let each tree make `more` simulations; gives how many trees will."""
    going = 0
    for lane in range(len(most)):
        tree = trees[lane]
        tree.limit = min(tree.simulations + more, most[lane])
        tree.planned = min(planned, most[lane])
        going += tree.status == nodes.GROWING and tree.simulations < tree.limit
    return going


class Forest(ABC):
    """A subclass holds the positions. Without an evaluator, only rollouts and proofs guide it."""

    def __init__(self, shape: Shape, rule: Rule, evaluator: Evaluator | None) -> None:
        self.shape, self.rule, self.evaluator = shape, rule, evaluator
        self.scale = abs(evaluator.network.scale) if evaluator else shape.won / 4
        """The usual size of a value, in points."""
        self._make_lanes(1)

    def _make_lanes(self, count: int) -> None:
        shape, rule, evaluator = self.shape, self.rule, self.evaluator
        self.trees = trees = np.zeros(count, TREE)
        self.addresses: list[int] = _addresses(trees).tolist()
        self.rows = np.zeros((count, shape.features), np.uint8)
        self.root_rows = self.rows.copy()
        self._outputs = np.zeros((count, shape.seats + shape.width), np.float32)
        self.noise, self._points = np.zeros((count, shape.width)), np.zeros((count, shape.seats))
        self._actions, self._numbers = np.zeros(shape.width, np.int32), np.zeros(shape.width)
        trees["row"], trees["outputs"] = _addresses(self.rows), _addresses(self._outputs)
        trees["root_row"], trees["features"] = _addresses(self.root_rows), shape.features
        trees["noise"], trees["points"] = _addresses(self.noise), _addresses(self._points)
        trees["actions"], trees["numbers"] = self._actions.ctypes.data, self._numbers.ctypes.data
        for name in ("seats", "width", "hides", "layout", "won"):
            trees[name] = getattr(shape, name)
        trees["net"] = evaluator.net.ctypes.data if isinstance(evaluator, CpuEvaluator) else 0
        trees["has_network"], trees["scale"] = evaluator is not None, self.scale
        trees["is_gumbel"], trees["considered"] = rule.name == "gumbel", _CONSIDERED
        trees["exploration"], trees["rollouts"] = rule.exploration, rule.rollouts
        self._status = trees["status"]
        self._memory: list[dict[str, np.ndarray]] = [{} for _ in range(count)]
        for lane in range(count):
            self._make_room(lane)

    def _slot_bytes(self) -> dict[str, int]:
        """The arrays with an entry for each slot, by the field of `TREE` that has the address."""
        return {"vectors": 2 * 4 * self.shape.seats}

    def _make_room(self, lane: int) -> None:
        tree, memory, width = self.trees[lane], self._memory[lane], self.shape.width
        room = max(tree["room"], 3 * (tree["used"] + width + nodes.MOST_WORLDS))
        slots = max(tree["slot_room"], 3 * (tree["slots"] + width + 1))
        sizes = {name: slots * size for name, size in self._slot_bytes().items()}
        sizes["nodes"] = room * NODE.itemsize
        if memory and sum(sizes.values()) > _MOST_BYTES // min(len(self.trees), 16):
            tree["status"] = nodes.FINISHED
            return
        for name, size in sizes.items():
            old, memory[name] = memory.get(name, np.empty(0, np.uint8)), np.zeros(size, np.uint8)
            memory[name][: len(old)] = old
            tree[name] = memory[name].ctypes.data
        tree["room"], tree["slot_room"], tree["status"] = room, slots, nodes.GROWING

    def nodes_of(self, lane: int) -> np.ndarray:
        """Its `NODE`s, the root first."""
        return self._memory[lane]["nodes"].view(NODE)

    @abstractmethod
    def _set_root(self, lane: int, position: Any, seed: int) -> None:
        """`position` is the mover's view, and `seed` decides what is drawn to fit it."""

    @abstractmethod
    def _advance(self, count: int) -> None:
        """Grow each of the first `count` trees until it waits for outputs, or has to stop."""

    def _evaluate(self, lanes: np.ndarray) -> None:
        """Bring these trees the outputs that they wait for."""
        assert self.evaluator
        self._outputs[lanes, : self.evaluator.network.outputs] = self.evaluator(self.rows[lanes])

    def roll_out(self, position: Any, rng: random.Random) -> Sequence[float]:
        """Each seat's points after random moves from a whole position."""
        raise NotImplementedError

    def plant(
        self, positions: Sequence[Any], seeds: Sequence[int], moves: Sequence[int] = ()
    ) -> None:
        """Begin a tree for each position. Those whose `moves` are counted get noise at the root."""
        if len(positions) > len(self.trees):
            self._make_lanes(len(positions))
        self._count = len(positions)
        _begin(self.trees, np.array(seeds, np.int64))
        for lane, (position, seed) in enumerate(zip(positions, seeds, strict=True)):
            self._set_root(lane, position, seed)
        if moves and self.rule.name == "gumbel":
            _draw_gumbels(self.trees, np.array(moves, np.int64))
        elif moves:
            for lane in np.flatnonzero(moves).tolist():
                alphas = np.full(moves[lane], _DIRICHLET_WEIGHT / moves[lane])
                self.noise[lane, : len(alphas)] = np.random.default_rng(seeds[lane]).dirichlet(
                    alphas
                )
                self.trees[lane]["root_noise"] = _DIRICHLET_SHARE

    def grow(self, most: Sequence[int]) -> None:
        """Until each tree has made its number of simulations, or has nothing left to decide."""
        limits = np.maximum(most, _FEWEST_NODES)
        _allow(self.trees, 2**62, 2**62, limits)
        self._run()

    def grow_within(self, budget: Budget, clock: Callable[[], float], began: float) -> None:
        """The trees pool their time. The pace so far tells the halving how many visits to share."""
        most = np.full(self._count, max(budget.nodes or 2**62, _FEWEST_NODES))
        if not budget.time_ms:
            return self.grow(most.tolist())
        seconds = _SEARCH_SHARE * self._count * budget.time_ms / 1000
        done, more, planned = 0, _FEWEST_NODES, 2**62
        while more > 0 and _allow(self.trees, more, planned, most):
            self._run()
            done, spent = done + more, max(clock() - began, 1e-9)
            planned = int(done * seconds / spent)
            more = min((planned - done + 1) // 2, 3 * done, _MOST_UNTIMED)

    def _run(self) -> None:
        status = self._status[: self._count]
        while True:
            self._advance(self._count)
            found = status.tolist()
            if nodes.WAITING in found:
                self._evaluate(np.flatnonzero(status == nodes.WAITING))
            elif nodes.FULL not in found:
                return
            for lane in range(self._count) if nodes.FULL in found else ():
                if found[lane] == nodes.FULL:
                    self._make_room(lane)

    def focus(self, move: int) -> None:
        """From now on, the first tree searches only below this child of its root."""
        tree = self.trees[0]
        tree["focus"], tree["status"] = 1 + move, nodes.GROWING


@kernel
def _draw_gumbels(trees: np.ndarray, moves: np.ndarray) -> None:
    for lane in range(len(moves)):
        trees[lane].root_noise = moves[lane] > 0
        noise = array_at(trees[lane].noise, moves[lane], np.float64)
        for index in range(len(noise)):
            noise[index] = -math.log(-math.log(max(nodes.uniform(trees[lane]), 1e-300)))


def _addresses(rows: np.ndarray) -> np.ndarray:
    return rows.ctypes.data + rows.strides[0] * np.arange(len(rows))
