"""Several hands that might sit in one position, each added to what the auction has shown.

Shapes: H hands. Suits and strains run from spades, with no-trump last.
"""

import numpy as np

from ..hand_sets.valuation import distribution
from ..laws.auction import STRAINS_FROM_SPADES
from ..laws.cards import SHAPE_INDEX, Hand
from ..rulebook.position import Position
from .holdings import HCP, LENGTH, holdings_of

NOTRUMP = 4
LOW, HIGH, MEAN, VARIANCE = 2, 3, 4, 5
"""Columns of a reading's `figures`."""
_DISTRIBUTION = np.array([distribution[strain].values for strain in STRAINS_FROM_SPADES]).T


class HandView:
    def __init__(self, position: Position, hands: list[Hand]) -> None:
        self.position, self.hands = position, hands
        self.holdings = holdings_of(hands)  # [H, suit]
        self.lengths, self.hcp = LENGTH[self.holdings], HCP[self.holdings].sum(axis=1)
        readings = (position.me, position.lho, position.partner, position.rho)
        self.shown = np.array([reading.figures for reading in readings])
        """[seat from the caller, points or suit, figure]"""
        own = np.column_stack([self.hcp, self.lengths])
        means, variances = self.shown[1:, :5, MEAN], self.shown[1:, :5, VARIANCE] + 0.05
        # What the hidden hands' averages leave over goes to each by how little is known of it.
        spare = (40, 13, 13, 13, 13) - own - means.sum(axis=0)
        partners = means[1] + spare * variances[1] / variances.sum(axis=0)
        self.our_hcp = self.hcp + partners[:, 0]
        self.trumps = self.lengths + partners[:, 1:]
        """[H, suit] our side's expected cards."""
        extras = _DISTRIBUTION[[SHAPE_INDEX[hand.shape] for hand in hands]] + self.shown[2, 5, :5]
        self.points = self.our_hcp[:, None] + extras
        """[H, strain] what the two hands are expected to be worth."""
