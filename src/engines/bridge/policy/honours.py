"""What the policy knows of a hand beyond its cell: two yes-or-no questions about its honours."""

import numpy as np

from ..hand_sets.reading import MEAN
from ..laws.holdings import ACES, CONTROLS, HCP, LENGTH
from ..rulebook.position import Position

_LESSER_HCP = HCP - 4 * ACES


def honour_signs(p: Position, holdings: np.ndarray) -> np.ndarray:
    """[hand, 2] +1 or -1 for [hand, suit] holdings. First, whether the hand has more aces and kings
    than is usual for its points. Then, whether its other honours lean to our side's long suits."""
    hcp, lengths, lesser = HCP[holdings].sum(axis=1), LENGTH[holdings], _LESSER_HCP[holdings]
    controls = CONTROLS[holdings].sum(axis=1) - np.maximum(0.39 * hcp - 0.9, 0.15 * hcp)
    surplus = lesser - lesser.sum(axis=1, keepdims=True) * lengths / 13
    fits = np.clip(lengths + p.partner.figures[1:5, MEAN] - 6.5, -2, 2)
    leaning = (surplus * fits).sum(axis=1)
    return np.where(np.column_stack([controls, leaning]) > 1e-6, 1, -1).astype(np.int8)
