"""What the two hands of a side add up to, as constraints on the one that the caller can see."""

import functools
from collections.abc import Mapping

import numpy as np

from ...jit import kernel
from ..hand_sets.constraints import (
    ANY,
    GRID,
    SHAPES,
    Constraint,
    Measure,
    exactly,
    hcp,
    length,
)
from ..hand_sets.reading import Reading
from ..hand_sets.valuation import aces, points, stopper
from ..laws.auction import STRAINS_FROM_SPADES
from ..laws.cards import MAJORS
from .position import Position


@functools.cache
def _discounted(strain: str | None, share: float) -> Measure:
    return (points[strain] if strain else hcp) + hcp * -share


class Outlook:
    """The caller's hand added to partner's reading. A `strain` of None counts high cards alone."""

    def __init__(self, p: Position) -> None:
        self.p, self.partner = p, p.partner
        partner, left, right = p.partner.hcp, p.lho.hcp, p.rho.hcp
        # The pack has 40 points. Whatever the three averages leave over or short of that is
        # shared among the hidden hands by how little is known of each.
        unknown = partner.variance + left.variance + right.variance
        self._share = round(4 * partner.variance / (unknown + 1)) / 4
        self._mean = partner.mean + self._share * (40 - (partner.mean + left.mean + right.mean))

    def sure(self, strain: str, total: float) -> Constraint:
        """We have `total` points even if partner is near the bottom of the range."""
        return points[strain].at_least(
            total - self.partner.hcp.low - self.partner.distribution[strain]
        )

    def possible(self, strain: str, total: float) -> Constraint:
        """We have `total` points if partner is near the top of the range."""
        return points[strain].at_least(
            total - self.partner.hcp.high - self.partner.distribution[strain]
        )

    def likely(self, strain: str | None, total: float) -> Constraint:
        """We have `total` points on average."""
        shape = self.partner.distribution[strain] if strain else 0
        return _discounted(strain, self._share).at_least(total - self._mean - shape)

    def enough(self, strain: str, total: float) -> Constraint:
        """We have `total` points on average, and are not far short opposite a minimum."""
        return self.likely(strain, total) & self.sure(strain, total - 1.5)

    def trumps(self, suit: str, total: int = 8) -> Constraint:
        """We have `total` cards in `suit`, unless partner is unusually short."""
        return length[suit] >= total - self.partner.length[suit].low

    def supported(self, suit: str) -> bool:
        """Partner has shown length in `suit`, as opposed to not being short in it."""
        return self.partner.length[suit].low >= 3 and self.p.acted(2)

    @functools.cached_property
    def stopped(self) -> Constraint:
        """The caller stops the opponents' suits, or partner has bid no-trump over them."""
        for turns_ago, meaning in enumerate(reversed(self.p.meanings), 1):
            if turns_ago % 4 == 2 and meaning.call[1:] == "NT" and not meaning.alert:
                return ANY
            if turns_ago % 2 and meaning.call[1:] in self.p.their_suits:
                break
        return stopper(*self.p.their_suits)

    @property
    def aces_for_slam(self) -> Constraint:
        """Without asking, there is little room for the opponents to hold two aces."""
        least = self.partner.hcp.low
        return aces(*range(2 if least >= 14 else 3, 5)) | (hcp >= 33 - least)

    def best(self, bonus: Mapping[str, float]) -> Mapping[str, Constraint]:
        """For each strain of `bonus`, the shapes with which it is the best of them.

        A suit scores our expected trumps plus its bonus, and no-trump its bonus alone.
        """
        return best_strains(self.partner, tuple(bonus.items()))


@functools.lru_cache(maxsize=1024)
def best_strains(
    partner: Reading, bonus: tuple[tuple[str, float], ...]
) -> Mapping[str, Constraint]:
    rows = [
        (STRAINS_FROM_SPADES.index(strain), extra, _expected(partner, strain))
        for strain, extra in bonus
    ]
    if not rows:
        return {}
    winners = np.zeros((len(rows), len(SHAPES) // 8), np.uint8)
    _mark_winners(np.array(rows), winners)
    return {strain: _shapes(winners[row].tobytes()) for row, (strain, _) in enumerate(bonus)}


def _expected(partner: Reading, strain: str) -> float:
    """Partner's trumps, with a little more for a major."""
    return 0.0 if strain == "NT" else partner.length[strain].mean + 0.3 * (strain in MAJORS)


@kernel
def _mark_winners(rows: np.ndarray, winners: np.ndarray) -> None:
    """Set each shape's bit for the first best of `rows`: [strain, bonus, partner's trumps]."""
    for shape in range(len(SHAPES)):
        winner, best = 0, -np.inf
        for row in range(len(rows)):
            strain, score = int(rows[row, 0]), rows[row, 1]
            if strain < 4:
                score += np.float32(SHAPES[shape, strain]) + np.float32(rows[row, 2])
            if score > best:
                winner, best = row, score
        winners[winner, shape // 8] |= 1 << shape % 8


@functools.lru_cache(maxsize=4096)
def _shapes(bits: bytes) -> Constraint:
    return exactly(int.from_bytes(bits * GRID[0], "little"))
