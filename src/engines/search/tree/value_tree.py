"""The search for a network that gives only a value."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import minimax
from .nodes import LEAF, Node
from .rules import TreeGame
from .tree import Tree


class ValueTree(Tree):
    """Best-first expectiminimax. An expansion evaluates the position after each move."""

    _go_on = staticmethod(minimax.go_on)

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        keep_features: bool = False,
    ) -> None:
        super().__init__(game, exploration, evaluator)
        self._following: list[Any] = []  # by slot: a decision's moves, or an event's positions
        self.features: dict[int, np.ndarray] | None = {} if keep_features else None
        """By a decision's slot, the rows after its moves."""
        self._keeps_rows = keep_features or not evaluator
        self._leaf, self._for_mover = position, game.for_mover
        self._expand, self._follow = game.expand, game.follow

    def _add_leaf(self, position: Any) -> bool:
        """Whether it has moves, and so waits for `grow`. A result or a chance event does not."""
        if (expansion := self._expand(position)) and (count := len(expansion[1])):
            self._seat, moves, self.waiting, self._points = expansion
            if self._keeps_rows:  # the game may use its arrays again
                self.waiting, self._points = (
                    self.waiting[:count].copy(),
                    self._points[:count].copy(),
                )
            self._leaf, self._moves = position, moves
            return True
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
        return False

    def grow(self, outputs: np.ndarray | None = None) -> None:
        count, rows = len(self._moves), self.waiting
        if self.features is not None:
            self.features[len(self._positions)] = rows
        self._positions.append(self._leaf)
        self._following.append(self._moves)
        self._reserve(count)
        self.nodes += count
        if self._for_mover:
            outputs = self._for_seat_0(outputs)
        if outputs is None:
            self._next = minimax.expand(self._address, self._seat, count, self._points, rows)
        else:
            self._next = minimax.expand_by(self._address, self._seat, count, self._points, outputs)

    def _for_seat_0(self, outputs: np.ndarray | None) -> np.ndarray:
        if outputs is None:
            assert self._evaluator
            outputs = self._evaluator(self.waiting)
        seats = [self.game.to_move(self._follow(self._leaf, move)) for move in self._moves]
        return outputs * (1 - 2 * np.array(seats, np.float32))[:, None]

    def find_leaf(self) -> bool:
        if not self._positions:
            return self._add_leaf(self._leaf)
        while True:
            slot, index, seat = self._next
            if slot < 0:
                return False
            chosen = self._following[slot][index]
            if self._add_leaf(chosen if seat < 0 else self._follow(self._positions[slot], chosen)):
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
