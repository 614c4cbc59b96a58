"""Cards as arrays. A holding is 13 bits, from the ace's, and indexes the tables here."""

import numpy as np

from ..laws.cards import RANKS, Hand

HAS = (np.arange(2**13)[:, None] >> np.arange(13)) & 1
"""[holding, rank] from the ace."""
LENGTH = HAS.sum(axis=1)
HCP = HAS[:, :4] @ (4, 3, 2, 1)
TOP_RUN = HAS.cumprod(axis=1).sum(axis=1)
"""The cards in sequence from the ace."""
LOSERS = np.minimum(LENGTH, 3) - (HAS[:, :3] * (LENGTH[:, None] > np.arange(3))).sum(axis=1)
"""As in the losing-trick count."""
STOPS = (HAS[:, :4] * (LENGTH[:, None] > np.arange(4))).any(axis=1)
"""The ace, Kx, Qxx or Jxxx."""

_TEXTS = [
    "".join(rank for rank, held in zip(RANKS, row, strict=True) if held) for row in HAS.tolist()
]
_BITS = {text: bits for bits, text in enumerate(_TEXTS)}


def holdings_of(hands: list[Hand]) -> np.ndarray:
    """[hand, suit] holdings."""
    return np.array([[_BITS[text] for text in hand.holdings] for hand in hands])


def hands_of(holdings: np.ndarray) -> list[Hand]:
    """The inverse of `holdings_of`."""
    return [Hand(tuple([_TEXTS[bits] for bits in hand])) for hand in holdings.tolist()]
