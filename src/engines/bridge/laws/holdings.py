"""Cards as arrays. A holding is 13 bits, from the ace's, and indexes the tables here."""

import numpy as np

from ....errors import UserError
from .cards import RANKS, SHAPE_INDEX, Hand

HAS = (np.arange(2**13)[:, None] >> np.arange(13)) & 1
"""[holding, rank] from the ace."""
LENGTH = HAS.sum(axis=1)
HCP = HAS[:, :4] @ (4, 3, 2, 1)
ACES, CONTROLS = HAS[:, 0], HAS[:, :2] @ (2, 1)
TOP_RUN = HAS.cumprod(axis=1).sum(axis=1)
"""The cards in sequence from the ace."""
LOSERS = np.minimum(LENGTH, 3) - (HAS[:, :3] * (LENGTH[:, None] > np.arange(3))).sum(axis=1)
"""As in the losing-trick count."""
STOPS = (HAS[:, :4] * (LENGTH[:, None] > np.arange(4))).any(axis=1)
"""The ace, Kx, Qxx or Jxxx."""

SHAPE_AT = np.full((14, 14, 14), -1, np.int16)
"""A shape's number in `SHAPE_INDEX`, by its spades, hearts and diamonds."""
SHAPE_AT[tuple(np.transpose(list(SHAPE_INDEX))[:3])] = list(SHAPE_INDEX.values())

_TEXTS = [
    "".join(rank for rank, held in zip(RANKS, row, strict=True) if held) for row in HAS.tolist()
]
_BITS = {text: bits for bits, text in enumerate(_TEXTS)}


def holdings_of(hands: list[Hand]) -> np.ndarray:
    """[hand, suit] holdings."""
    return np.array([[_BITS[text] for text in hand.holdings] for hand in hands])


def hand_of(holdings: np.ndarray) -> Hand:
    """The hand with these four holdings."""
    return Hand(tuple([_TEXTS[bits] for bits in holdings.tolist()]))


def shape_indices(holdings: np.ndarray) -> np.ndarray:
    """The shape of each hand in an array whose last dimension is a hand's four holdings."""
    lengths = LENGTH[holdings]
    if (lengths.sum(axis=-1) != 13).any():
        raise UserError("a hand must have 13 cards")
    return SHAPE_AT[lengths[..., 0], lengths[..., 1], lengths[..., 2]]
