"""What a player's calls have told the table about the hand."""

import functools
import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...jit import inline, kernel, lowest_bit
from ..laws.cards import SUITS, Hand
from .constraints import ALL, GRID, SHAPES, Cells, Constraint, every, hcp, length, pack
from .valuation import balanced, distribution, longest, second_longest


def _chances() -> np.ndarray:
    """[hcp, shape] the chance of being dealt each cell."""
    holdings = np.zeros((14, 11))  # [length, hcp] in one suit
    for held in range(16):
        honours = [value for value in (1, 2, 3, 4) if held >> (value - 1) & 1]
        for spots in range(10):
            holdings[len(honours) + spots, sum(honours)] += math.comb(9, spots)
    hands = [functools.reduce(np.convolve, holdings[shape])[: GRID[0]] for shape in SHAPES]
    return np.ascontiguousarray(np.transpose(hands)) / math.comb(52, 13)


CHANCES = _chances()
POSSIBLE: Cells = pack(CHANCES > 0)
_HCP_TAIL, _LENGTH_TAIL = 0.12, 0.17  # the share of hands below `low`, and above `high`
_DISTRIBUTION = np.array([extra.values for extra in distribution.values()], float)


class Spread(NamedTuple):
    """One quantity over the hands of a reading, each counted as often as it is dealt."""

    min: int
    max: int
    low: int  # few hands have less
    high: int  # few hands have more
    mean: float
    variance: float


@inline
def _spread(chances: np.ndarray, tail: float, out: np.ndarray) -> None:
    """Write the fields of a `Spread`, given the chance of each value."""
    least, most, low, high, below, mean, square = -1, 0, -1, -1, 0.0, 0.0, 0.0
    for value in range(len(chances)):
        if chances[value] > 0:
            below += chances[value]
            mean += chances[value] * value
            square += chances[value] * value * value
            most = value
            least = value if least < 0 else least
            low = value if low < 0 and below > tail else low
            high = value if high < 0 and below > 1 - tail else high
    out[0], out[1], out[2], out[3] = least, most, low, high
    out[4], out[5] = _six_places(mean), _six_places(square - mean * mean)


@inline
def _six_places(value: float) -> float:
    """Rounded, so that the order of a sum never decides a call."""
    return np.rint(value * 1e6) / 1e6


@kernel
def _summarise(
    words: np.ndarray, by_shape: np.ndarray, by_value: np.ndarray, out: np.ndarray
) -> None:
    """Rows 0 to 4 of `out` get the spreads of the points and the four lengths, and row 5 the mean
    distribution points of each strain. `by_shape` and `by_value` [5, value] must be zeros."""
    shapes, total = len(SHAPES), 0.0
    for points in range(len(CHANCES)):
        first, chance = points * shapes // 16, 0.0
        for word in range(shapes // 16):
            bits = np.int64(words[first + word]) if first + word < len(words) else 0
            while bits:
                shape = 16 * word + lowest_bit(bits)
                by_shape[shape] += CHANCES[points, shape]
                chance += CHANCES[points, shape]
                bits &= bits - 1
        by_value[0, points] = chance
        total += chance
    for points in range(len(CHANCES)):
        by_value[0, points] /= total
    for shape in range(shapes):
        if by_shape[shape]:
            chance = by_shape[shape] / total
            for suit in range(4):
                by_value[1 + suit, SHAPES[shape, suit]] += chance
            for strain in range(len(_DISTRIBUTION)):
                out[5, strain] += chance * _DISTRIBUTION[strain, shape]
    for row in range(5):
        _spread(by_value[row], _LENGTH_TAIL if row else _HCP_TAIL, out[row])
        out[5, row] = _six_places(out[5, row])


class Reading:
    """The hands that a player can hold. `hand in reading` says whether one is among them."""

    __slots__ = ("cells", "distribution", "figures", "hcp", "length", "lows")

    def __init__(self, cells: Cells) -> None:
        self.cells = cells & POSSIBLE
        data = self.cells.to_bytes((self.cells.bit_length() + 15) // 16 * 2, "little")
        self.figures = np.zeros((6, len(Spread._fields)))
        """The spreads of the points and of each suit's length, then `distribution`, as rows."""
        scratch = np.zeros(GRID[1]), np.zeros((5, GRID[0]))
        _summarise(np.frombuffer(data, "<u2"), *scratch, self.figures)
        *rows, extras = self.figures.tolist()
        self.hcp, *lengths = [
            Spread(int(least), int(most), int(low), int(high), mean, variance)
            for least, most, low, high, mean, variance in rows
        ]
        self.length = dict(zip(SUITS, lengths, strict=True))
        self.lows = [held.low for held in lengths]
        self.distribution: dict[str, float] = dict(zip(distribution, extras, strict=False))

    def __contains__(self, hand: Hand) -> bool:
        return bool(self.cells & hand.cell)

    @property
    def is_balanced(self) -> bool:
        return self._always(balanced)

    def __str__(self) -> str:
        low, high = self.hcp.min, self.hcp.max
        parts = [f"{low}+ HCP" if high >= 28 else f"{_range(low, high)} HCP"]
        if self.is_balanced:
            parts.append("balanced")
        two_suits = self._either_longer()
        for suit, held in self.length.items():
            if suit in two_suits[:2]:
                continue
            if held.min >= 3 and held.max >= 8:
                parts.append(f"{held.min}+ {suit}")
            elif held.min >= 3 or held.max <= 3:
                parts.append(f"{_range(held.min, held.max)} {suit}")
        return ", ".join([*parts, *two_suits[2:], *self._unnamed_suit()])

    def _always(self, constraint: Constraint) -> bool:
        return self.cells & constraint.may == self.cells

    def _either_longer(self) -> tuple[str, ...]:
        """Two suits and their description, if they add up to more than their least lengths do."""
        for first, second in itertools.combinations(SUITS, 2):
            least = self.length[first].min
            if least == self.length[second].min >= 4 and self._always(
                length[first] + length[second] > 2 * least
            ):
                return first, second, f"{least + 1}-{least} or longer in {first} and {second}"
        return ()

    def _unnamed_suit(self) -> list[str]:
        """Length that is promised in one of several suits, as in `6+ in S or H`."""
        for place, measure, fewest in ((0, longest, 5), (1, second_longest, 4)):
            promised = next((n for n in (7, 6, 5, 4) if self._always(measure >= n)), 0)
            known = [suit for suit in SUITS if self.length[suit].min >= min(promised, 4)]
            suits = [s for s in SUITS if s not in known and self.length[s].max >= promised]
            if promised >= fewest and len(known) == place and len(suits) > 1:
                return [f"{promised}+ in {' or '.join(suits)}"]
        return []


def _range(low: int, high: int) -> str:
    return str(low) if low == high else f"{low}-{high}"


@functools.lru_cache(maxsize=4096)
def reading(cells: Cells) -> Reading:
    """The reading of these cells, or of any hand at all if no hand fits them."""
    return Reading(cells if cells & POSSIBLE else ALL)


def ranges(points: tuple[int, int], lengths: Mapping[str, tuple[int, int]]) -> Reading:
    """The reading that is a range of high-card points and of each suit's length."""
    suits = (length[suit].between(*held) for suit, held in lengths.items())
    return reading(every(hcp.between(*points), *suits).may)
