"""What the two hands of a side add up to, as constraints on the one that the caller can see."""

import functools
from collections.abc import Mapping

import numpy as np

from ..hand_sets.constraints import ANY, GRID, Constraint, Measure, exactly, hcp, length, pack
from ..hand_sets.reading import partners_points
from ..hand_sets.valuation import aces, points, stopper
from ..laws.cards import MAJORS
from .position import Position


@functools.cache
def _discounted(strain: str | None, share: float) -> Measure:
    return (points[strain] if strain else hcp) + hcp * -share


class Outlook:
    """The caller's hand added to partner's reading. A `strain` of None counts high cards alone."""

    def __init__(self, p: Position) -> None:
        self.p, self.partner = p, p.partner
        self._share, self._mean = partners_points(p.figures)
        self._distribution = p.partner.distribution

    def sure(self, strain: str, total: float) -> Constraint:
        """We have `total` points even if partner is near the bottom of the range."""
        return points[strain].at_least(total - self.partner.hcp.low - self._distribution[strain])

    def possible(self, strain: str, total: float) -> Constraint:
        """We have `total` points if partner is near the top of the range."""
        return points[strain].at_least(total - self.partner.hcp.high - self._distribution[strain])

    def likely(self, strain: str | None, total: float) -> Constraint:
        """We have `total` points on average."""
        shape = self._distribution[strain] if strain else 0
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

    @property
    def stopped(self) -> Constraint:
        """The caller stops the opponents' suits, or partner has bid no-trump over them."""
        return stopper(*self.p.their_suits) if self.p.facts.needs_stopper else ANY

    @property
    def aces_for_slam(self) -> Constraint:
        """Without asking, there is little room for the opponents to hold two aces."""
        least = self.partner.hcp.low
        return aces(*range(2 if least >= 14 else 3, 5)) | (hcp >= 33 - least)

    def best(self, bonus: Mapping[str, float]) -> Mapping[str, Constraint]:
        """For each strain of `bonus`, the shapes with which it is the best of them.

        A suit scores our expected trumps plus its bonus, and no-trump its bonus alone.
        """
        scores = np.zeros((len(bonus), GRID[1]))
        for row, (strain, extra) in enumerate(bonus.items()):
            if strain != "NT":
                partners = self.partner.length[strain].mean + 0.3 * (strain in MAJORS)
                scores[row] = length[strain].values + np.float32(partners)
            scores[row] += extra
        if not bonus:
            return {}
        best = scores.argmax(axis=0)
        return {strain: _shapes((best == row).tobytes()) for row, strain in enumerate(bonus)}


@functools.lru_cache(maxsize=256)
def _shapes(mask: bytes) -> Constraint:
    """One constraint for equal masks, so that what is made from it is remembered."""
    return exactly(pack(np.frombuffer(mask, bool)))
