"""The search of one position: a compiled tree, and the game's positions that belong to its nodes.

Shapes: N rows, F features, K network outputs.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from .nodes import DECISION, NODE, TREE, Next, Node
from .rules import TreeGame

_FIRST_CAPACITY = 128
_node = partial(tuple.__new__, Node)  # twice as fast as `Node._make`


class Tree(ABC):
    """A search alternates `find_leaf` and `grow`. `exploration` is in points.

    With `evaluator`, `grow` evaluates the `waiting` rows itself, without leaving compiled code.
    """

    waiting: np.ndarray
    """uint8 [N, F]: the rows whose outputs `grow` needs."""
    _go_on: Callable[[int, float], Next]
    _next: Next

    def __init__(
        self,
        game: TreeGame[Any],
        exploration: float,
        evaluator: CpuEvaluator | None,
        root_noise: float = 0.0,
    ) -> None:
        self.game, self.won, self.nodes = game, game.max_points, 0
        self._evaluator = evaluator
        self._positions: list[Any] = []  # by slot
        self._kept_slots = 0  # how many slots were filled before the root last moved
        self._nodes, self._used, self._root = np.zeros(_FIRST_CAPACITY, NODE), 1, 0
        net = evaluator.net.ctypes.data if evaluator else 0
        fields = self._nodes.ctypes.data, net, exploration, self.won, root_noise, self._used
        self._header = np.array([fields + (0,) * (len(TREE.names or ()) - len(fields))], TREE)
        self._address = self._header.ctypes.data

    @abstractmethod
    def grow(self, outputs: np.ndarray | None = None) -> None:
        """Add the leaf, with float32 [N, K] for the `waiting` rows, and pass its value up."""

    @abstractmethod
    def find_leaf(self) -> bool:
        """Go down to the next position to expand; False if there is nothing left to decide."""

    def advance(self, steps: int, most_nodes: float) -> bool:
        """Expand up to `steps` leaves with the tree's own evaluator; whether the search goes on."""
        grow, find_leaf = self.grow, self.find_leaf
        for _ in range(steps):
            if self.nodes >= most_nodes or not find_leaf():
                return False
            grow()
        return True

    def move_root(self, move: int) -> None:
        """Make a move that leads to an expanded decision, which becomes the root.

        What was found below it is kept. `nodes` counts from 0 again.
        """
        self._header["root"] = self._root = self.root.first + move
        self.nodes, self._kept_slots = 0, len(self._positions)
        self._next = self._go_on(self._address, math.nan)

    def focus(self, move: int) -> None:
        """From now on, search only below this move of the root."""
        self._header["focus"] = self.root.first + move
        self._next = self._go_on(self._address, math.nan)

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
