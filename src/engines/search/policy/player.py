"""The policy search as a `Player`. Its answer depends on the position and the budget alone."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ...analysis import Proven
from ...interface import Analysis, Budget, Choice, Player
from .forest import Forest
from .results import best_move, write_line

_DEFAULT_BUDGET = Budget(nodes=2000)
_LEAST_MS = 0.001
_LONGEST_LINE = 100


class PolicyPlayer(Player[Any]):
    """`view_of` gives the mover's view of a position, and `move_text` the name of an action."""

    values_untried_moves = False
    """Whether the forest gives a value to a move that no simulation has taken."""

    def __init__(
        self, forest: Forest, view_of: Callable[[Any], Any], move_text: Callable[[int], str]
    ) -> None:
        self._forest, self._view_of, self._move_text = forest, view_of, move_text
        self.clock = forest.evaluator.clock if forest.evaluator else "cpu"
        self._line = np.empty(_LONGEST_LINE, np.int32)

    def analyze_many(self, positions: Sequence[Any], budget: Budget) -> list[Analysis]:
        self._search(positions, budget)
        addresses = self._forest.addresses[: len(positions)]
        return [self._report(lane, [best_move(at)]) for lane, at in enumerate(addresses)]

    def _search(self, positions: Sequence[Any], budget: Budget) -> None:
        began = self.seconds()
        self._forest.plant([*map(self._view_of, positions)], [0] * len(positions))
        self._forest.grow_within(_limited(budget), self.seconds, began)

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        if top == 1:
            return self.analyze_many([position], budget)[0]
        forest, began = self._forest, self.seconds()
        nodes, time_ms = _limited(budget).nodes, budget.time_ms
        self._search(
            [position],
            Budget(nodes and max(1, nodes // 2), time_ms and max(time_ms / 2, _LEAST_MS)),
        )
        best = best_move(forest.addresses[0])
        listed = sorted(self._ranking(), key=lambda move: move != best)[: top or None]
        # The search hardly looks at a poor move, so the listed ones share the other half.
        for left, move in zip(range(len(listed), 0, -1), listed, strict=True):
            done = int(forest.trees[0]["simulations"])
            more_nodes = nodes and done + (nodes - done) // left
            more_ms = time_ms and (time_ms - 1000 * (self.seconds() - began)) / left
            if more_ms is None or more_ms >= _LEAST_MS:
                forest.focus(move)
                forest.grow_within(Budget(more_nodes, more_ms), self.seconds, self.seconds())
        children = self._children(0)
        values = np.where(
            (children["visits"] > 0) | self.values_untried_moves, children["value"], -np.inf
        )
        return self._report(0, sorted(listed, key=lambda move: -values[move]))

    def _children(self, lane: int) -> np.ndarray:
        nodes = self._forest.nodes_of(lane)
        return nodes[1 : 1 + nodes["children"][0]]

    def _ranking(self) -> list[int]:
        """The first tree's moves: proven wins, then by visits, and last proven losses."""
        children = self._children(0)
        proven = children["exact"] * np.trunc(children["value"] / self._forest.shape.won)
        if self._forest.nodes_of(0)["exact"][0]:
            proven = np.where(children["exact"], children["value"], -np.inf)
        return np.lexsort((-children["share"], -children["visits"], -proven)).tolist()

    def _report(self, lane: int, listed: Sequence[int]) -> Analysis:
        children, choices = self._children(lane), []
        for place in listed:
            length = write_line(self._forest.addresses[lane], place, self._line)
            child, line = children[place], tuple(map(self._move_text, self._line[:length].tolist()))
            has_value = child["visits"] or self.values_untried_moves
            value = float(child["value"]) + 0.0 if has_value else None  # never -0.0
            choices.append(Choice(line[0], value, line, self._verdict(child)))
        simulations = int(self._forest.trees[lane]["simulations"])
        return Analysis(choices, simulations, len(choices[0].line))

    def _verdict(self, child: np.void) -> Proven | None:
        """An exact mean over chance events proves nothing, unless it is the most or the least.

        Nor does a lead among three sides, or a result on cards that were drawn.
        """
        shape, value = self._forest.shape, child["value"]
        if not child["exact"] or shape.hides or shape.seats > 2:
            return None
        if child["by_chance"] and abs(value) < shape.won:
            return None
        return "win" if value > 0 else "loss" if value < 0 else "draw"


def _limited(budget: Budget) -> Budget:
    return budget if budget.nodes or budget.time_ms else _DEFAULT_BUDGET
