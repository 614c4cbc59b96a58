"""What a player's calls have told the table about the hand."""

import functools
import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .cards import SUITS, Hand
from .hands import ALL, GRID, SHAPES, Cells, every, has, hcp, length, pack, unpack
from .valuation import balanced, distribution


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
_LENGTHS = (SHAPES[:, :, None] == np.arange(14)).reshape(len(SHAPES), -1).astype(float)
_DISTRIBUTION = np.array([extra.values for extra in distribution.values()], float)


class Spread(NamedTuple):
    """One quantity over the hands of a reading, each counted as often as it is dealt."""

    min: int
    max: int
    low: int  # few hands have less
    high: int  # few hands have more
    mean: float
    variance: float


def _spreads(weights: np.ndarray, tail: float) -> list[Spread]:
    """The spread of each row of [quantity, value] chances."""
    values, below = np.arange(weights.shape[1]), weights.cumsum(axis=1)
    means = weights @ values
    columns = (
        (weights > 0).argmax(axis=1),
        values[-1] - (weights[:, ::-1] > 0).argmax(axis=1),
        (below > tail).argmax(axis=1),
        (below > 1 - tail).argmax(axis=1),
        means.round(6),
        (weights @ values**2 - means**2).round(6),
    )
    return [Spread(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


class Reading:
    """The hands that a player can hold. `hand in reading` says whether one is among them."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells & POSSIBLE
        weights = CHANCES * unpack(cells)
        by_shape = weights.sum(axis=0)
        total = by_shape.sum()
        by_shape /= total
        [self.hcp] = _spreads(weights.sum(axis=1)[None] / total, 0.12)
        lengths = _spreads((by_shape @ _LENGTHS).reshape(4, 14), 0.17)
        self.length = dict(zip(SUITS, lengths, strict=True))
        extras = (_DISTRIBUTION @ by_shape).round(6).tolist()
        self.distribution: dict[str, float] = dict(zip(distribution, extras, strict=True))

    def __contains__(self, hand: Hand) -> bool:
        return has(self.cells, hand)

    @property
    def is_balanced(self) -> bool:
        return self.cells & balanced.may == self.cells

    def __str__(self) -> str:
        low, high = self.hcp.min, self.hcp.max
        parts = [f"{low}+ HCP" if high >= 28 else f"{_range(low, high)} HCP"]
        if self.is_balanced:
            parts.append("balanced")
        for suit, held in self.length.items():
            if held.min >= 3 and held.max >= 8:
                parts.append(f"{held.min}+ {suit}")
            elif held.min >= 3 or held.max <= 3:
                parts.append(f"{_range(held.min, held.max)} {suit}")
        return ", ".join(parts)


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
