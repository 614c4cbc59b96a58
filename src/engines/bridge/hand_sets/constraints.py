"""Constraints on a hand: what rules are written in, and what readings are computed from.

A *cell* is a high-card count with one of the 560 shapes. A set of cells is an array with an integer
for each shape, whose bits are the counts. So "the hands that this rule takes and no earlier rule
does" is exact, and costs a microsecond. These arrays are shared, and are never changed in place.
"""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np

from ....errors import UserError
from ....user_code import located, place_of
from ..laws.cards import SHAPE_INDEX, SUITS, Hand

Cells: TypeAlias = np.ndarray
F = TypeVar("F", bound=Callable[..., Any])

SHAPES = np.array(list(SHAPE_INDEX))
"""[shape, suit] lengths, spades first."""
GRID = (38, len(SHAPES))
"""The dimensions of an array over cells: [high-card points, shape]."""
_COUNT_BITS = 1 << np.arange(GRID[0])
ALL: Cells = np.full(GRID[1], _COUNT_BITS.sum())
NO_CELLS: Cells = np.zeros_like(ALL)


def pack(mask: np.ndarray) -> Cells:
    """The cells of a mask over `GRID`, or over shapes alone."""
    if mask.ndim == 1:
        return ALL * mask
    return (_COUNT_BITS @ mask.astype(float)).astype(np.int64)  # exact, and faster than in integers


def unpack(cells: Cells) -> np.ndarray:
    """The mask over `GRID` of some cells."""
    return cells & _COUNT_BITS[:, None] != 0


def has_hand(cells: Cells, hand: Hand) -> bool:
    return bool(cells.item(hand.shape_index) >> hand.hcp & 1)


def _remembered(method: F) -> F:
    """Tables write the same conditions in position after position, so keep the results."""
    return cast(F, functools.lru_cache(maxsize=4096)(method))


_SHARED: weakref.WeakValueDictionary[bytes, Cells] = weakref.WeakValueDictionary()


def _shared(cells: Cells) -> Cells:
    """One read-only array for all equal sets. Thousands of rules come to the same few."""
    data = np.asarray(cells, np.int64).reshape(GRID[1]).tobytes()
    return _SHARED.setdefault(data, np.frombuffer(data, np.int64))


class Constraint:
    """A condition on a hand. Combine them with `&`, `|` and `~`.

    Every hand of a cell in `must` meets it, and no hand outside `may`. Between the two, the answer
    depends on which honours the hand holds, and `test` gives it.
    """

    __slots__ = ("may", "must", "test")

    def __init__(self, may: Cells, must: Cells, test: Callable[[Hand], bool] | None = None) -> None:
        self.may, self.test = _shared(may), test
        self.must = self.may if must is may else _shared(must)

    @property
    def addresses(self) -> tuple[int, int]:
        """Where compiled code finds `may` and `must`, for as long as this constraint lives."""
        return self.may.ctypes.data, self.must.ctypes.data

    def holds(self, hand: Hand) -> bool:
        if has_hand(self.must, hand):
            return True
        return bool(self.test and has_hand(self.may, hand) and self.test(hand))

    @_remembered
    def __and__(self, other: "Constraint") -> "Constraint":
        if other is ANY or self is NEVER:
            return self
        may = self.may & other.may
        if not self.test and not other.test:
            return Constraint(may, may)
        must = self.must & other.must
        return Constraint(may, must, lambda hand: self.holds(hand) and other.holds(hand))

    @_remembered
    def __or__(self, other: "Constraint") -> "Constraint":
        if not self.test and not other.test:
            return exactly(self.may | other.may)
        may, must = self.may | other.may, self.must | other.must
        return Constraint(may, must, lambda hand: self.holds(hand) or other.holds(hand))

    @_remembered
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
    if not callable(test):
        raise UserError(f"honours() takes a function of a hand, not {test!r}")

    def meets(hand: Hand) -> bool:
        try:
            answer = test(hand)
            if isinstance(answer, Constraint):
                raise UserError("a function in honours() must give True or False, not a constraint")
            return bool(answer)
        except Exception as error:
            code = getattr(test, "__code__", None)
            place = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
            reason = located(error) if place_of(error) else place + located(error)
            raise UserError(f"{reason} (for the hand {hand})") from None

    return Constraint(ALL, NO_CELLS, meets)


ANY, NEVER = exactly(ALL), exactly(NO_CELLS)


def every(*constraints: Constraint) -> Constraint:
    return functools.reduce(operator.and_, constraints) if constraints else ANY


def some(*constraints: Constraint) -> Constraint:
    return functools.reduce(operator.or_, constraints) if constraints else NEVER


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

    def __eq__(self, other: "float | Measure") -> Constraint:  # type: ignore[override]
        return (self >= other) & (self <= other)

    def __ne__(self, other: "float | Measure") -> Constraint:  # type: ignore[override]
        return ~(self == other)

    __hash__ = object.__hash__

    @_remembered
    def between(self, low: float, high: float) -> Constraint:
        """From `low` to `high`, both included."""
        return (self >= low) & (self <= high)


hcp = Measure(np.broadcast_to(np.arange(GRID[0])[:, None], GRID))
length = {suit: Measure(SHAPES[:, index]) for index, suit in enumerate(SUITS)}
