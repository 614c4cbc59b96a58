"""Calls or cards ranked by their scores over the same sampled layouts."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..interface import Choice
from .scoring import imps

_UNSEEN_SWING = 6  # IMPs. The variance counts one more such layout, which a sample can miss


def ranked(
    moves: Sequence[str],
    own: int,
    points: np.ndarray,
    weights: np.ndarray,
    figures: Mapping[str, np.ndarray],
) -> list[Choice]:
    """Each move with the IMPs that it gains over the engine's `own`, best first.

    `points` is [layout, move] for the mover. So is each of `figures`, whose means are the details.
    """
    gains = np.vectorize(imps)(points - points[:, [own]])
    shares = weights / weights.sum()
    means = shares @ gains
    errors = np.sqrt(shares**2 @ (gains - means) ** 2 + _UNSEEN_SWING**2 * (shares**2).mean())
    errors[own] = 0
    averages = {
        name: (shares @ each).round(3) for name, each in {"points": points, **figures}.items()
    }
    return [
        Choice(
            moves[place],
            float(means[place]),
            standard_error=float(errors[place]),
            details={"own": bool(place == own)} | {k: float(v[place]) for k, v in averages.items()},
        )
        for place in sorted(range(len(moves)), key=lambda place: (-means[place], place != own))
    ]
