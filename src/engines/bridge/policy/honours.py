"""What the policy knows of a hand beyond its cell: two grades for its honours."""

import numpy as np

from ..hand_sets.reading import MEAN
from ..laws.holdings import ACES, CONTROLS, HAS, HCP, LENGTH
from ..rulebook.position import Position

_LESSER_HCP = HCP - 4 * ACES
_SPARE_TENS = HAS[:, 4] + 0.4 * HAS[:, 5] - 1.4 * LENGTH / 13  # nines count a little
_USUAL = np.array([0.5, 2.2])  # about two hands in five are nearer to 0 than this


def honour_signs(p: Position, holdings: np.ndarray) -> np.ndarray:
    """[hand, 2] +1, 0 or -1 for [hand, suit] holdings. First, whether the hand has more aces and
    kings than is usual for its points. Then, whether its other honours lean to our side's long
    suits, and are backed by tens."""
    hcp, lengths, lesser = HCP[holdings].sum(axis=1), LENGTH[holdings], _LESSER_HCP[holdings]
    controls = CONTROLS[holdings].sum(axis=1) - np.maximum(0.39 * hcp - 0.9, 0.15 * hcp)
    surplus = lesser - lesser.sum(axis=1, keepdims=True) * lengths / 13
    fits = np.clip(lengths + p.partner.figures[1:5, MEAN] - 6.5, -2, 2)
    leaning = (surplus * fits + _SPARE_TENS[holdings] * (1.8 + 0.6 * fits)).sum(axis=1)
    grades = np.column_stack([controls, leaning])
    return (np.sign(grades) * (np.abs(grades) > _USUAL)).astype(np.int8)
