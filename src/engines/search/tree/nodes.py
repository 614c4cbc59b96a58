"""The two kinds of node. `value` is in points for seat 0, and `exact` once it is proven."""

import math
import operator
from typing import Any, TypeAlias

import numpy as np

from .rules import Chances, Successors

_CLOSED = -1e30  # the novelty of a move that is proven, and so never searched again


class Decision:
    """A position with a move to make. Its `values`, one a move, are for the mover."""

    __slots__ = (
        *("children", "exact", "features", "novelty", "position", "positions", "proven"),
        *("sign", "total", "value", "values", "visits", "won"),
    )

    def __init__(
        self, position: Any, seat: int, successors: Successors, values: list[float], won: float
    ) -> None:
        """`values` are for seat 0, and `won` is the most that a move can be worth."""
        self.position, self.positions, self.won = position, successors.positions, won
        self.features: np.ndarray | None = None
        self.sign = 1 - 2 * seat
        self.values = [-value for value in values] if seat else values
        self.children: dict[int, Node] = {}
        self.visits, self.novelty, self.total = [0] * len(values), [1.0] * len(values), 0
        self.proven: set[int] = set()
        self.exact = False
        self.value = self.sign * max(self.values)
        for move, points in successors.finished.items():
            self.hear(move, float(points), exact=True)

    def select(self, exploration: float) -> int:
        """The best move, with a bonus for those that were searched little."""
        weight = exploration * math.sqrt(math.log(self.total + 2))
        scores = [v + weight * new for v, new in zip(self.values, self.novelty, strict=False)]
        return scores.index(max(scores))

    def hear(self, move: int, value: float, exact: bool) -> None:
        """Take the new value of the position after `move`."""
        self.values[move] = own = self.sign * value
        self.visits[move] += 1
        self.total += 1
        self.novelty[move] = _CLOSED if exact else (1 + self.visits[move]) ** -0.5
        if exact:
            self.proven.add(move)
            self.exact |= own >= self.won or len(self.proven) == len(self.values)
        best = max(self.values)
        self.value = self.sign * (min(best, self.won) if self.exact else best)

    def ranking(self) -> list[int]:
        """The moves, best first. Of equals, the one that took more search to settle comes first."""

        def merit(move: int) -> tuple[float, int]:
            value = self.values[move]
            certain = move in self.proven and abs(value) >= self.won  # a network can overshoot
            return value * math.inf if certain else value, self.visits[move]

        return sorted(range(len(self.values)), key=merit, reverse=True)


class Chance:
    """A chance event. It has no value until each of its ways has one: a part would be luck."""

    __slots__ = ("children", "exact", "positions", "probabilities", "urgency", "value", "values")

    def __init__(self, chances: Chances) -> None:
        self.positions, self.probabilities = chances
        self.children: dict[int, Node] = {}
        self.values: list[float] = []
        self.urgency: list[float] = []  # a way's probability over its visits
        self.value: float | None = None
        self.exact = False

    def select(self, exploration: float) -> int:
        """Each way in turn, and from then on in proportion to its probability."""
        return len(self.values) if self.value is None else self.urgency.index(max(self.urgency))

    def hear(self, way: int, value: float, exact: bool) -> None:
        """Take the new value of the position after `way`."""
        if way == len(self.values):
            self.values.append(value)
            self.urgency.append(self.probabilities[way])
        else:
            self.values[way], probability = value, self.probabilities[way]
            self.urgency[way] /= 1 + self.urgency[way] / (probability or 1)
        if exact:
            self.urgency[way] = _CLOSED
        if len(self.values) == len(self.probabilities):
            self.exact = max(self.urgency) == _CLOSED
            if self.exact and min(self.values) == max(self.values):
                self.value = value  # rounding must not spoil a certain win
            else:
                self.value = sum(map(operator.mul, self.values, self.probabilities))


Node: TypeAlias = Decision | Chance
