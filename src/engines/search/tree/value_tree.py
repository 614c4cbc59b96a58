"""The search for a network that gives only a value."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import kernels
from .nodes import LEAF
from .rules import TreeGame
from .tree import Node, Tree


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
        rows, address, count = self.waiting, self._address, len(self.waiting)
        if not count:
            raise ValueError("successors() gave no move in an unfinished game")
        if self.features is not None:
            self.features[len(self._positions)] = rows
        self._positions.append(self._leaf)
        self._following.append(self._successors.positions)
        self._reserve(count)
        first = kernels.expand_moves(address, int(self.game.to_move(self._leaf)), count)
        for move, points in self._successors.finished.items():
            kernels.set_result(address, range(first, first + count)[move], float(points))
        if outputs is None:
            assert self._evaluator
            self._evaluator.check(rows)
            kernels.evaluate_moves(address, rows)
        else:
            kernels.set_values(address, outputs)
        kernels.back_up(address)
        self.nodes += count

    def find_leaf(self) -> bool:
        while True:
            slot, index, by_chance = kernels.select_leaf(self._address)
            if slot < 0:
                return False
            position = self._position_after(slot, index, by_chance)
            if not self._add_without_moves(position, may_be_over=by_chance):
                self._set_leaf(position)
                return True

    def _position_after(self, slot: int, index: int, by_chance: bool) -> Any:
        return self._following[slot][index]

    def _add_without_moves(self, position: Any, may_be_over: bool) -> bool:
        """Add the leaf if the game is over there or chance is due; whether it was either."""
        if may_be_over and (outcome := self.game.outcome(position)):
            kernels.set_result(self._address, -1, float(outcome.points))
            kernels.back_up(self._address)
        elif chances := self.game.chances(position):
            self._positions.append(position)
            self._following.append(chances.positions)
            self._reserve(len(chances.probabilities))
            kernels.expand_chance(self._address, np.array(chances.probabilities, np.float64))
        else:
            return False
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


class BufferedValueTree(ValueTree):
    """The same search for a game with a `move_writer`, in one call to the tree for each expansion.

    It needs an evaluator, and grows by `advance` alone. `_following` has a decision's actions.
    """

    def _set_leaf(self, position: Any) -> None:
        self._leaf = position

    def _position_after(self, slot: int, index: int, by_chance: bool) -> Any:
        assert self.game.move_writer
        chosen = self._following[slot][index]
        return chosen if by_chance else self.game.move_writer.play(self._positions[slot], chosen)

    def advance(self, steps: int, most_nodes: float) -> bool:
        writer, positions, following = self.game.move_writer, self._positions, self._following
        assert writer
        address, leaf = self._address, self._leaf
        for _ in range(steps):
            seat, actions = writer.write(leaf)
            if count := len(actions):
                if self.features is not None:
                    self.features[len(positions)] = writer.rows[:count].copy()
                positions.append(leaf)
                following.append(actions)
                self._reserve(count)
                slot, index, by_chance = kernels.expand_and_select(
                    address, seat, count, writer.rows_address, writer.points_address
                )
                self.nodes += count
            elif self._add_without_moves(leaf, may_be_over=True):
                slot, index, by_chance = kernels.select_leaf(address)
            else:
                raise ValueError("an unfinished game has neither a move nor a chance event")
            if slot < 0 or self.nodes >= most_nodes:
                return False
            leaf = self._position_after(slot, index, by_chance)
        self._leaf = leaf
        return True
