"""Constraints on a hand: what rules are written in, and what readings are computed from.

A *cell* is a high-card count with one of the 560 shapes, and a set of cells is the bits of an int.
So "the hands that this rule takes and no earlier rule does" is exact, and costs a microsecond.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from ..laws.cards import SHAPE_INDEX, SUITS, Hand

Cells: TypeAlias = int
F = TypeVar("F", bound=Callable[..., Any])

SHAPES = np.array(list(SHAPE_INDEX))
"""[shape, suit] lengths, spades first."""
GRID = (38, len(SHAPES))
"""The dimensions of an array over cells: [high-card points, shape]."""
ALL: Cells = (1 << GRID[0] * GRID[1]) - 1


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
        cell = hand.cell
        return bool(self.must & cell or (self.test and self.may & cell and self.test(hand)))

    def __and__(self, other: "Constraint") -> "Constraint":
        if other is ANY or self is NEVER:
            return self
        may = self.may & other.may
        if not may:
            return NEVER
        if not self.test and not other.test:
            return Constraint(may, may)
        must = self.must & other.must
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
    return functools.reduce(operator.and_, constraints) if constraints else ANY


def some(*constraints: Constraint) -> Constraint:
    return functools.reduce(operator.or_, constraints) if constraints else NEVER


def _remembered(method: F) -> F:
    """Tables make the same comparisons in position after position, so keep the results."""
    return cast(F, functools.lru_cache(maxsize=1024)(method))


class Measure:
    """A number that each cell has. Comparing it with a number or a measure gives a constraint."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values.astype(np.float32)  # over `GRID`, or over shapes alone
        self._reaching: dict[int, Constraint] = {}

    @_remembered
    def __add__(self, other: "Measure") -> "Measure":
        return Measure(self.values + other.values)

    @_remembered
    def __mul__(self, factor: float) -> "Measure":
        return Measure(self.values * factor)

    def at_least(self, value: float) -> Constraint:
        quarters = round(value * 4)  # measures move in quarter points, which keeps this cache small
        if quarters not in self._reaching:
            self._reaching[quarters] = exactly(pack(self.values >= quarters / 4))
        return self._reaching[quarters]

    @_remembered
    def __ge__(self, other: "float | Measure") -> Constraint:
        if isinstance(other, Measure):
            return exactly(pack(self.values >= other.values))
        return self.at_least(other)

    @_remembered
    def __gt__(self, other: "float | Measure") -> Constraint:
        return ~(other >= self) if isinstance(other, Measure) else self >= other + 0.25

    @_remembered
    def __lt__(self, other: "float | Measure") -> Constraint:
        return ~(self >= other)

    @_remembered
    def __le__(self, other: "float | Measure") -> Constraint:
        return ~(self > other)

    @_remembered
    def between(self, low: float, high: float) -> Constraint:
        """From `low` to `high`, both included."""
        return (self >= low) & (self <= high)


hcp = Measure(np.broadcast_to(np.arange(GRID[0])[:, None], GRID))
length = {suit: Measure(SHAPES[:, index]) for index, suit in enumerate(SUITS)}
