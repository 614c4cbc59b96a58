"""The search of one position: a compiled tree, and the game's positions that belong to its nodes.

Shapes: N rows, F features, K network outputs.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import nodes
from .nodes import DECISION, NODE, TREE
from .rules import TreeGame

_FIRST_CAPACITY = 512


class Node(NamedTuple):
    """A `NODE`, read from Python."""

    value: float
    visits: int
    exact: bool
    by_chance: bool
    kind: int
    sign: int
    slot: int
    first: int
    children: int
    parent: int
    action: int
    share: float
    estimate: float


class Tree(ABC):
    """A search alternates `grow` and `find_leaf`. `exploration` is in points.

    With `evaluator`, `grow` evaluates the `waiting` rows itself, without leaving compiled code.
    """

    waiting: np.ndarray
    """uint8 [N, F]: the rows whose outputs `grow` needs."""

    def __init__(
        self,
        game: TreeGame[Any],
        exploration: float,
        evaluator: CpuEvaluator | None,
        has_policy: bool = False,
        root_noise: float = 0.0,
    ) -> None:
        self.game, self.won, self.nodes = game, game.max_points, 0
        self._evaluator, self._positions = evaluator, list[Any]()  # by slot
        self._nodes, self._used = np.zeros(_FIRST_CAPACITY, NODE), 1
        net = evaluator.net.ctypes.data if evaluator else 0
        fields = self._nodes.ctypes.data, net, has_policy, exploration, self.won, root_noise
        self._header = np.array([(*fields, self._used, 0, 0)], TREE)
        self._address = self._header.ctypes.data

    @abstractmethod
    def grow(self, outputs: np.ndarray | None = None) -> None:
        """Add the leaf, with float32 [N, K] for the `waiting` rows, and pass its value up."""

    @abstractmethod
    def find_leaf(self) -> bool:
        """Go down to the next position to expand; False if there is nothing left to decide."""

    @abstractmethod
    def ranking(self, node: Node, children: list[Node]) -> list[int]:
        """The indices of a decision's moves, best first."""

    def has_value(self, child: Node) -> bool:
        return True

    def _reserve(self, children: int) -> None:
        self._used += children
        if self._used > len(self._nodes):
            larger = np.zeros(4 * self._used, NODE)
            larger.view(np.uint8)[: self._nodes.nbytes] = self._nodes.view(np.uint8)
            self._nodes, self._header["nodes"] = larger, larger.ctypes.data

    @property
    def root(self) -> Node:
        return Node._make(self._nodes.item(0))

    def children(self, node: Node) -> list[Node]:
        return [*map(Node._make, self._nodes[node.first : node.first + node.children].tolist())]

    def line(self, move: int) -> tuple[str, ...]:
        """A root move and the moves that are expected after it, up to the next chance event."""
        node, line = self.root, list[str]()
        while node.kind == DECISION:
            children = self.children(node)
            move = self.ranking(node, children)[0] if line else move
            line.append(self.game.moves(self._positions[node.slot])[move])
            node = children[move]
        return tuple(line)


class ValueTree(Tree):
    """Best-first expectiminimax. An expansion evaluates the position after each move."""

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        keep_features: bool = False,
    ) -> None:
        super().__init__(game, exploration, evaluator)
        self._following: list[Any] = []  # by slot, the positions after each move or event
        self.features: dict[int, np.ndarray] | None = {} if keep_features else None
        """By a decision's slot, the rows after its moves."""
        self._set_leaf(position)

    def _set_leaf(self, position: Any) -> None:
        self._leaf, self._successors = position, self.game.successors(position)
        self.waiting = np.ascontiguousarray(self._successors.features)

    def grow(self, outputs: np.ndarray | None = None) -> None:
        rows, address = self.waiting, self._address
        if not len(rows):
            raise ValueError("successors() gave no move in an unfinished game")
        if outputs is None:
            assert self._evaluator
            self._evaluator.check(rows)
            outputs = np.empty((len(rows), self._evaluator.network.outputs), np.float32)
        if self.features is not None:
            self.features[len(self._positions)] = rows
        self._positions.append(self._leaf)
        self._following.append(self._successors.positions)
        self._reserve(len(rows))
        first = nodes.expand_with_values(address, int(self.game.to_move(self._leaf)), rows, outputs)
        for move, points in self._successors.finished.items():
            nodes.set_result(address, range(first, first + len(rows))[move], float(points))
        nodes.back_up(address)
        self.nodes += len(rows)

    def find_leaf(self) -> bool:
        game, address = self.game, self._address
        while True:
            slot, index, by_chance = nodes.select_leaf(address)
            if slot < 0:
                return False
            position = self._following[slot][index]
            if by_chance and (outcome := game.outcome(position)):
                nodes.set_result(address, -1, float(outcome.points))
                nodes.back_up(address)
            elif chances := game.chances(position):
                self._positions.append(position)
                self._following.append(chances.positions)
                self._reserve(len(chances.probabilities))
                nodes.expand_chance(address, np.array(chances.probabilities, np.float64))
            else:
                self._set_leaf(position)
                return True

    def ranking(self, node: Node, children: list[Node]) -> list[int]:
        """Of equals, the one that took more search to settle comes first."""

        def merit(move: int) -> tuple[float, int]:
            child = children[move]
            value = node.sign * child.value
            is_certain = child.exact and abs(value) >= self.won  # a network can overshoot
            return value * np.inf if is_certain else value, child.visits

        return sorted(range(len(children)), key=merit, reverse=True)

    def labelled(self) -> Iterator[tuple[np.ndarray, float]]:
        """The features and searched value of each position after a move. Needs `keep_features`."""
        assert self.features is not None
        found = self._nodes[1 : self._used]
        searched = found[(found["kind"] != nodes.LEAF) & (found["visits"] > 0)]
        slots = self._nodes["slot"][searched["parent"]].tolist()
        moves, values = searched["action"].tolist(), searched["value"].tolist()
        for slot, move, value in zip(slots, moves, values, strict=True):
            if slot in self.features:
                yield self.features[slot][move], value


class PolicyTree(Tree):
    """PUCT with proofs. An expansion evaluates one position, whose policy guides its moves."""

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        root_noise: float = 0.0,
    ) -> None:
        super().__init__(game, exploration, evaluator, has_policy=True, root_noise=root_noise)
        assert game.policy_rules
        self._step, size = game.policy_rules.step, game.policy_rules.actions
        self.waiting = np.zeros((1, len(game.features)), np.uint8)
        self._outputs, self._actions = np.empty((1, 1 + size), np.float32), np.empty(size, np.int32)
        self._leaf, self._seat = position, game.to_move(position)
        self._legal = game.policy_rules.observe(position, self.waiting)
        self.root_features = self.waiting.tobytes()

    def grow(self, outputs: np.ndarray | None = None) -> None:
        count, address = len(self._legal), self._address
        self.nodes += 1
        if count:
            self._positions.append(self._leaf)
            self._reserve(count)
            self._actions[:count] = self._legal
            outputs = self._outputs if outputs is None else outputs
            nodes.expand_with_policy(
                address, self._seat, self._actions, count, self.waiting, outputs
            )
        else:
            outcome = self.game.outcome(self._leaf)
            assert outcome
            nodes.set_result(address, -1, float(outcome.points))
        nodes.back_up(address)

    def find_leaf(self) -> bool:
        slot, action, _ = nodes.select_leaf(self._address)
        if slot < 0:
            return False
        self._leaf, self._seat, self._legal = self._step(
            self._positions[slot], action, self.waiting
        )
        return True

    def has_value(self, child: Node) -> bool:
        return child.visits > 0

    def ranking(self, node: Node, children: list[Node]) -> list[int]:
        """By visits. A proven move gets no more of them, so it goes by its value instead."""
        open_moves = [child for child in children if child.visits and not child.exact]
        most_visited = max(open_moves, key=lambda child: child.visits, default=None)
        bar = node.sign * most_visited.value if most_visited else -self.won

        def merit(move: int) -> tuple[float, ...]:
            child = children[move]
            value = node.sign * child.value
            if child.exact:
                return 1 if value >= bar and value > -self.won else -1, value, child.visits
            return 0, child.visits, value if child.visits else child.share

        return sorted(range(len(children)), key=merit, reverse=True)
