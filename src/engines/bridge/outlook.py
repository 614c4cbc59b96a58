"""What the two hands of a side add up to, as constraints on the one that the caller can see."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from .cards import MAJORS, SUITS
from .hands import ANY, GRID, Constraint, Measure, exactly, hcp, length, pack
from .valuation import aces, points, stopper

if TYPE_CHECKING:
    from .position import Position


@functools.cache
def _discounted(strain: str | None, share: float) -> Measure:
    return (points[strain] if strain else hcp) + hcp * -share


class Outlook:
    """The caller's hand added to partner's reading. A `strain` of None counts high cards alone."""

    def __init__(self, p: "Position") -> None:
        self.p, self.partner = p, p.partner
        others = [p.partner.hcp, p.lho.hcp, p.rho.hcp]
        # The pack has 40 points. Whatever the three averages leave over or short of that is
        # shared among the hidden hands by how little is known of each.
        self._share = round(4 * others[0].variance / (sum(h.variance for h in others) + 1)) / 4
        self._mean = others[0].mean + self._share * (40 - sum(h.mean for h in others))

    def sure(self, strain: str, total: float) -> Constraint:
        """We have `total` points even if partner is near the bottom of the range."""
        return points[strain] >= total - self.partner.hcp.low - self.partner.distribution[strain]

    def possible(self, strain: str, total: float) -> Constraint:
        """We have `total` points if partner is near the top of the range."""
        return points[strain] >= total - self.partner.hcp.high - self.partner.distribution[strain]

    def likely(self, strain: str | None, total: float) -> Constraint:
        """We have `total` points on average."""
        shape = self.partner.distribution[strain] if strain else 0
        return _discounted(strain, self._share) >= total - self._mean - shape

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

    def best(self, bonus: Mapping[str, float]) -> dict[str, Constraint]:
        """For each strain of `bonus`, the shapes with which it is the best of them.

        A suit scores our expected trumps plus its bonus, and no-trump its bonus alone.
        """
        scores = np.empty((len(bonus), GRID[1]))
        for row, (strain, extra) in enumerate(bonus.items()):
            scores[row] = extra
            if strain in SUITS:
                partners = self.partner.length[strain].mean + 0.3 * (strain in MAJORS)
                scores[row] += length[strain].values + partners
        winner = scores.argmax(axis=0) if bonus else scores
        return {strain: exactly(pack(winner == row)) for row, strain in enumerate(bonus)}
