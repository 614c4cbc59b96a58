"""The value search of one position: a compiled tree, and the positions that belong to its nodes.

Shapes: N rows, F features, K network outputs.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import minimax
from .nodes import DECISION, LEAF, NODE, TREE, Next, Node
from .rules import TreeGame

_FIRST_CAPACITY = 128
_NOTHING = np.empty(0)
_node = partial(tuple.__new__, Node)  # twice as fast as `Node._make`


class Tree:
    """Best-first expectiminimax. An expansion evaluates the position after each move.

    A search alternates `find_leaf` and `grow`. `exploration` is in points.

    With `evaluator`, `grow` evaluates the `waiting` rows itself, without leaving compiled code.
    """

    waiting: np.ndarray
    """uint8 [N, F]: the rows whose outputs `grow` needs."""
    _next: Next

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        keep_features: bool = False,
    ) -> None:
        self.game, self.won, self.nodes = game, game.max_points, 0
        self._evaluator = evaluator
        self._positions: list[Any] = []  # by slot
        self._kept_slots = 0  # how many slots were filled before the root last moved
        self._nodes, self._used, self._root = np.zeros(_FIRST_CAPACITY, NODE), 1, 0
        net = evaluator.net.ctypes.data if evaluator else 0
        fields = self._nodes.ctypes.data, net, exploration, self.won, self._used
        self._header = np.array([fields + (0,) * (len(TREE.names or ()) - len(fields))], TREE)
        self._address = self._header.ctypes.data
        self._following: list[Any] = []  # by slot: a decision's moves, or an event's positions
        self.features: dict[int, np.ndarray] | None = {} if keep_features else None
        """By a decision's slot, the rows after its moves."""
        self.waiting = self._points = _NOTHING
        self._leaf, self._for_mover = position, game.for_mover
        self._expand, self._follow = game.expand, game.follow

    def advance(self, steps: int, most_nodes: float) -> bool:
        """Expand up to `steps` leaves with the tree's own evaluator; whether the search goes on.

        It is `find_leaf` and `grow` in one loop on local names: a small game notices each call.
        """
        if self._for_mover:
            while steps and self.nodes < most_nodes and self.find_leaf():
                self.grow()
                steps -= 1
            return not steps
        positions, following, features = self._positions, self._following, self.features
        expand, follow, address, position = self._expand, self._follow, self._address, self._leaf
        for _ in range(steps):
            if self.nodes >= most_nodes:
                return False
            if positions:
                slot, index, seat = self._next
                if slot < 0:
                    return False
                position = following[slot][index]
                if seat >= 0:
                    position = follow(positions[slot], position)
            if not ((expansion := expand(position)) and (count := len(expansion[1]))):
                self._add_without_moves(position)
                continue
            seat, moves, rows, points = expansion
            if rows is not self.waiting or points is not self._points:
                self._read_from(rows, points)
            if features is not None:
                features[len(positions)] = rows[:count].copy()
            positions.append(position)
            following.append(moves)
            self._reserve(count)
            self.nodes += count
            self._next = minimax.expand(address, seat, count)
        return True

    def find_leaf(self) -> bool:
        """Go down to the next position to expand; False if there is nothing left to decide."""
        position = self._leaf
        while True:
            if self._positions:  # or else the leaf is the root
                slot, index, seat = self._next
                if slot < 0:
                    return False
                position = self._following[slot][index]
                if seat >= 0:
                    position = self._follow(self._positions[slot], position)
            if (expansion := self._expand(position)) and expansion[1]:
                break
            self._add_without_moves(position)
        self._leaf, (self._seat, self._moves, rows, points) = position, expansion
        count = len(self._moves)  # the game may use its arrays again before `grow`
        self._read_from(rows[:count].copy(), points[:count].copy())
        return True

    def _read_from(self, rows: np.ndarray, points: np.ndarray) -> None:
        self.waiting, self._points = rows, points
        minimax.read_from(self._address, rows, points)

    def _add_without_moves(self, position: Any) -> None:
        if outcome := self.game.outcome(position):
            self._next = minimax.go_on(self._address, float(outcome.points))
        elif chances := self.game.chances(position):
            self._positions.append(position)
            self._following.append(chances.positions)
            self._reserve(len(chances.probabilities))
            shares = np.array(chances.probabilities, np.float64)
            self._next = minimax.expand_chance(self._address, shares)
        else:
            raise ValueError("an unfinished game has neither a move nor a chance event")

    def grow(self, outputs: np.ndarray | None = None) -> None:
        """Add the leaf, with float32 [N, K] for the `waiting` rows, and pass its value up."""
        count = len(self._moves)
        if self.features is not None:
            self.features[len(self._positions)] = self.waiting
        self._positions.append(self._leaf)
        self._following.append(self._moves)
        self._reserve(count)
        self.nodes += count
        if self._for_mover:
            outputs = self._for_seat_0(outputs)
        if outputs is None:
            self._next = minimax.expand(self._address, self._seat, count)
        else:
            self._next = minimax.expand_by(self._address, self._seat, count, outputs)

    def _for_seat_0(self, outputs: np.ndarray | None) -> np.ndarray:
        if outputs is None:
            assert self._evaluator
            outputs = self._evaluator(self.waiting)
        seats = [self.game.to_move(self._follow(self._leaf, move)) for move in self._moves]
        return outputs * (1 - 2 * np.array(seats, np.float32))[:, None]

    def ranking(self, node: Node, children: list[Node]) -> list[int]:
        """A decision's moves, best first. Of equals, the one that took more search leads."""

        def merit(move: int) -> tuple[float, int]:
            child = children[move]
            value = node.sign * child.value
            is_certain = child.exact and abs(value) >= self.won  # a network can overshoot
            return value * np.inf if is_certain else value, child.visits

        return sorted(range(len(children)), key=merit, reverse=True)

    def labelled(self) -> Iterator[tuple[np.ndarray, float]]:
        """The features and searched value of each position after a move. Needs `keep_features`.

        Those that were expanded before the root last moved are left out.
        """
        assert self.features is not None
        found = self._nodes[1 : self._used]
        is_new = (found["kind"] != LEAF) & (found["slot"] >= self._kept_slots)
        searched = found[is_new & (found["visits"] > 0)]
        slots = self._nodes["slot"][searched["parent"]].tolist()
        moves, values = searched["action"].tolist(), searched["value"].tolist()
        for slot, move, value in zip(slots, moves, values, strict=True):
            if slot in self.features:
                yield self.features[slot][move], value

    def move_root(self, move: int) -> None:
        """Make a move that leads to an expanded decision, which becomes the root.

        What was found below it is kept. `nodes` counts from 0 again.
        """
        self._header["root"] = self._root = self.root.first + move
        self.nodes, self._kept_slots = 0, len(self._positions)
        self._next = minimax.go_on(self._address, math.nan)

    def focus(self, move: int) -> None:
        """From now on, search only below this move of the root."""
        self._header["focus"] = self.root.first + move
        self._next = minimax.go_on(self._address, math.nan)

    def _reserve(self, children: int) -> None:
        self._used += children
        if self._used > len(self._nodes):
            larger = np.zeros(4 * self._used, NODE)
            larger.view(np.uint8)[: self._nodes.nbytes] = self._nodes.view(np.uint8)
            self._nodes, self._header["nodes"] = larger, larger.ctypes.data

    @property
    def root(self) -> Node:
        return _node(self._nodes.item(self._root))

    def children(self, node: Node) -> list[Node]:
        return [*map(_node, self._nodes[node.first : node.first + node.children].tolist())]

    def line(self, move: int) -> tuple[str, ...]:
        """A root move and the moves that are expected after it, up to the next chance event."""
        node, line = self.root, list[str]()
        while node.kind == DECISION:
            children = self.children(node)
            move = self.ranking(node, children)[0] if line else move
            line.append(self.game.moves(self._positions[node.slot])[move])
            node = children[move]
        return tuple(line)
