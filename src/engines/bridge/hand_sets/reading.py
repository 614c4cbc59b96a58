"""What a player's calls have told the table about the hand."""

import functools
import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, inline, kernel, lowest_bit, subroutine
from ..laws.cards import SUITS, Hand
from .constraints import GRID, SHAPES, Cells, Constraint, every, has_hand, hcp, length, pack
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
_EXTRAS = np.array([extra.values for extra in distribution.values()], float).T.copy()
# Shapes with the same four lengths, such as all the 4-4-3-2s, have the same chances.
_, _FIRST_SHAPES, _PATTERNS = np.unique(
    np.sort(SHAPES), axis=0, return_index=True, return_inverse=True
)
_PATTERN_CHANCES = CHANCES[:, _FIRST_SHAPES].copy()
_AT_LEAST = np.pad(_PATTERN_CHANCES, ((0, 1), (0, 0)))[::-1].cumsum(axis=0)[::-1].T.copy()
"""[pattern, hcp] the chance of one shape of the pattern with so many points or more."""
_COUNTS, _SHAPE_COUNT = GRID
_PATTERN_COUNT = len(_FIRST_SHAPES)

SUMS = np.dtype(
    [
        ("by_value", np.float64, (5, _COUNTS)),  # the chances of each count, and of each length
        ("extras", np.float64, 5),
        # How many more shapes of each pattern have this count than have the one below.
        ("steps", np.int8, (_COUNTS + 1, _PATTERN_COUNT)),
    ],
    align=True,
)
"""Scratch space for `summarise`."""

FIGURES_SHAPE = (6, 6)
POINTS, DISTRIBUTION = 0, 5
"""Rows of a reading's `figures`. Those between are the suits' lengths, from spades."""
MIN, MAX, LOW, HIGH, MEAN, VARIANCE = range(6)
"""Its columns. In the row `DISTRIBUTION` they are the strains instead, from spades."""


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


@subroutine
def summarise(cells: np.ndarray, sums: Record, out: np.ndarray) -> None:
    """Write a reading's `figures`, taking each shape's counts a run at a time.

    `sums` must be zeros, and is left so.
    """
    steps, by_value, extras = sums.steps, sums.by_value, sums.extras
    total = 0.0
    for shape in range(_SHAPE_COUNT):
        if not cells[shape]:
            continue
        edges, pattern, chance = cells[shape] ^ cells[shape] << 1, _PATTERNS[shape], 0.0
        while edges:
            first = lowest_bit(edges)
            edges &= edges - 1
            end = lowest_bit(edges)
            edges &= edges - 1
            steps[first, pattern] += 1
            steps[end, pattern] -= 1
            chance += _AT_LEAST[pattern, first] - _AT_LEAST[pattern, end]
        total += chance
        for suit in range(4):
            by_value[1 + suit, SHAPES[shape, suit]] += chance
        for strain in range(5):
            extras[strain] += chance * _EXTRAS[shape, strain]
    for count in range(_COUNTS):
        chance = 0.0
        for pattern in range(_PATTERN_COUNT):
            chance += steps[count, pattern] * _PATTERN_CHANCES[count, pattern]
            steps[count + 1, pattern] += steps[count, pattern]
            steps[count, pattern] = 0
        by_value[POINTS, count] = chance
    for row in range(5):
        values = by_value[row] if row == POINTS else by_value[row, :14]
        for value in range(len(values)):
            values[value] /= total
        _spread(values, _HCP_TAIL if row == POINTS else _LENGTH_TAIL, out[row])
        out[DISTRIBUTION, row] = _six_places(extras[row] / total)
        for value in range(len(values)):
            values[value] = 0
        extras[row] = 0
    out[DISTRIBUTION, 5] = 0


@kernel
def _find_figures(cells: np.ndarray, sums: np.ndarray, out: np.ndarray) -> None:
    summarise(cells, sums[0], out)


def _as_spread(row: list[float]) -> Spread:
    least, most, low, high, mean, variance = row
    return Spread(int(least), int(most), int(low), int(high), mean, variance)


def partners_points(figures: np.ndarray) -> tuple[float, float]:
    """A share and a mean, from the figures of the four readings, the caller's first. Partner is
    expected to hold the mean less that share of the caller's points.

    The pack has 40 points. Whatever the three averages leave over or short of that is shared among
    the hidden hands by how little is known of each.
    """
    lho, partner, rho = figures[1, POINTS], figures[2, POINTS], figures[3, POINTS]
    unknown = partner[VARIANCE] + lho[VARIANCE] + rho[VARIANCE]
    share = round(float(4 * partner[VARIANCE] / (unknown + 1))) / 4
    return share, float(partner[MEAN] + share * (40 - (partner[MEAN] + lho[MEAN] + rho[MEAN])))


class Reading:
    """The hands that a player can hold. `hand in reading` says whether one is among them.

    Make one with `reading`, unless `cells` is sure to be a part of `POSSIBLE` and not empty.
    """

    def __init__(self, cells: Cells, figures: np.ndarray | None = None) -> None:
        if figures is None:
            figures = np.empty(FIGURES_SHAPE)
            _find_figures(cells, np.zeros(1, SUMS), figures)
        self.cells, self.figures = cells, figures

    @functools.cached_property
    def hcp(self) -> Spread:
        return _as_spread(self.figures[POINTS].tolist())

    @functools.cached_property
    def length(self) -> dict[str, Spread]:
        return dict(zip(SUITS, map(_as_spread, self.figures[1:DISTRIBUTION].tolist()), strict=True))

    @property
    def distribution(self) -> dict[str, float]:
        """The mean points for distribution in each strain."""
        return dict(zip(distribution, self.figures[DISTRIBUTION].tolist(), strict=False))

    def __contains__(self, hand: Hand) -> bool:
        return has_hand(self.cells, hand)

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
        return not (self.cells & ~constraint.may).any()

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


def reading(cells: Cells) -> Reading:
    """The reading of these cells, or of any hand at all if no hand fits them."""
    cells = cells & POSSIBLE
    return Reading(cells if cells.any() else POSSIBLE)


def ranges(points: tuple[int, int], lengths: Mapping[str, tuple[int, int]]) -> Reading:
    """The reading that is a range of high-card points and of each suit's length."""
    suits = (length[suit].between(*held) for suit, held in lengths.items())
    return reading(every(hcp.between(*points), *suits).may)
