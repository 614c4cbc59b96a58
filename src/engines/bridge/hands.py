"""Constraints on a hand: what rules are written in, and what readings are computed from.

A *cell* is a high-card count with one of the 560 shapes, and a set of cells is the bits of an int.
So "the hands that this rule takes and no earlier rule does" is exact, and costs a microsecond.
"""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .cards import SUITS, Hand

Cells: TypeAlias = int

SHAPES = np.array([s for s in itertools.product(range(14), repeat=4) if sum(s) == 13])
"""[shape, suit] lengths, spades first."""
GRID = (38, len(SHAPES))
"""The dimensions of an array over cells: [high-card points, shape]."""
ALL: Cells = (1 << GRID[0] * GRID[1]) - 1

_SHAPE_INDEX = {tuple(shape): index for index, shape in enumerate(SHAPES.tolist())}


def has(cells: Cells, hand: Hand) -> bool:
    return bool(cells >> (hand.hcp * GRID[1] + _SHAPE_INDEX[hand.shape]) & 1)


def pack(mask: np.ndarray) -> Cells:
    """The cells of a mask over `GRID`, or over shapes alone."""
    data = np.packbits(mask, bitorder="little").tobytes()
    return int.from_bytes(data * GRID[0] if mask.ndim == 1 else data, "little")


def unpack(cells: Cells) -> np.ndarray:
    """The mask over `GRID` of some cells."""
    data = np.frombuffer(cells.to_bytes(GRID[0] * GRID[1] // 8, "little"), np.uint8)
    return np.unpackbits(data, bitorder="little").view(bool).reshape(GRID)


class Constraint:
    """A condition on a hand. Combine them with `&`, `|` and `~`.

    Every hand of a cell in `must` meets it, and no hand outside `may`. Between the two, the answer
    depends on which honours the hand holds, and `test` gives it.
    """

    __slots__ = ("may", "must", "test")

    def __init__(self, may: Cells, must: Cells, test: Callable[[Hand], bool] | None = None) -> None:
        self.may, self.must, self.test = may, must, test

    def holds(self, hand: Hand) -> bool:
        return has(self.may, hand) and (not self.test or has(self.must, hand) or self.test(hand))

    def __and__(self, other: "Constraint") -> "Constraint":
        if not self.test and not other.test:
            return exactly(self.may & other.may)
        may, must = self.may & other.may, self.must & other.must
        return Constraint(may, must, lambda hand: self.holds(hand) and other.holds(hand))

    def __or__(self, other: "Constraint") -> "Constraint":
        if not self.test and not other.test:
            return exactly(self.may | other.may)
        may, must = self.may | other.may, self.must | other.must
        return Constraint(may, must, lambda hand: self.holds(hand) or other.holds(hand))

    def __invert__(self) -> "Constraint":
        if not self.test:
            return exactly(ALL ^ self.may)
        return Constraint(ALL ^ self.must, ALL ^ self.may, lambda hand: not self.holds(hand))

    def __bool__(self) -> bool:
        raise TypeError("combine constraints with &, | and ~, and put comparisons in brackets")


def exactly(cells: Cells) -> Constraint:
    return Constraint(cells, cells)


def honours(test: Callable[[Hand], bool]) -> Constraint:
    """A constraint that looks at the cards themselves, and so adds nothing to a reading."""
    return Constraint(ALL, 0, test)


ANY, NEVER = exactly(ALL), exactly(0)


def every(*constraints: Constraint) -> Constraint:
    return functools.reduce(operator.and_, constraints, ANY)


def some(*constraints: Constraint) -> Constraint:
    return functools.reduce(operator.or_, constraints, NEVER)


class Measure:
    """A number that each cell has. Comparing it with a number or a measure gives a constraint."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values.astype(np.float32)  # over `GRID`, or over shapes alone
        self._reaching: dict[int, Constraint] = {}

    def __add__(self, other: "Measure") -> "Measure":
        return Measure(self.values + other.values)

    def __mul__(self, factor: float) -> "Measure":
        return Measure(self.values * factor)

    def __ge__(self, other: "float | Measure") -> Constraint:
        if isinstance(other, Measure):
            return exactly(pack(self.values >= other.values))
        quarters = round(other * 4)  # measures move in quarter points, which keeps this cache small
        if quarters not in self._reaching:
            self._reaching[quarters] = exactly(pack(self.values >= quarters / 4))
        return self._reaching[quarters]

    def __gt__(self, other: "float | Measure") -> Constraint:
        return ~(other >= self) if isinstance(other, Measure) else self >= other + 0.25

    def __lt__(self, other: "float | Measure") -> Constraint:
        return ~(self >= other)

    def __le__(self, other: "float | Measure") -> Constraint:
        return ~(self > other)

    def between(self, low: float, high: float) -> Constraint:
        """From `low` to `high`, both included."""
        return (self >= low) & (self <= high)


hcp = Measure(np.broadcast_to(np.arange(GRID[0])[:, None], GRID))
length = {suit: Measure(SHAPES[:, index]) for index, suit in enumerate(SUITS)}
