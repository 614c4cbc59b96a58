"""Elo from pairs of games. Counts are the pairs in which the candidate scored 0, ½, 1, 1½ and 2.

The pair is the unit because its two games share a deal. The conventions are fishtest's.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from ...runs.result import Metric
from .intervals import Z95

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
NELO_PER_T = 800 / math.log(10) / math.sqrt(2)
"""Normalized Elo for each standard deviation of a pair's score that its mean lies above ½."""
_FILL = 1e-3  # stands in for an empty cell, so that no likelihood is zero
_CLAMP = 1e-3  # keeps Elo within ±1200


def filled(counts: Sequence[int]) -> tuple[float, list[float]]:
    """The number of pairs and each cell's share of them, with no cell empty."""
    cells = [count or _FILL for count in counts]
    total = sum(cells)
    return total, [cell / total for cell in cells]


def moments(shares: Sequence[float]) -> tuple[float, float]:
    """The mean and standard deviation of a pair's score, as a fraction."""
    mean = sum(p * score for p, score in zip(shares, SCORES, strict=True))
    variance = sum(p * (score - mean) ** 2 for p, score in zip(shares, SCORES, strict=True))
    return mean, math.sqrt(variance)


def elo_of(score: float) -> float:
    score = min(max(score, _CLAMP), 1 - _CLAMP)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_metrics(counts: Sequence[int]) -> dict[str, Metric]:
    """`elo`, `nelo`, `score` and `los`. At zero variance only the score and its Elo are known."""
    n = sum(counts)
    score = sum(c * s for c, s in zip(counts, SCORES, strict=True)) / n if n else None
    if sum(count > 0 for count in counts) < 2:
        elo = None if score is None else elo_of(score)
        values = {"elo": elo, "nelo": None, "score": score, "los": None}
        return {name: Metric(value, None, n, name != "los") for name, value in values.items()}
    total, shares = filled(counts)
    mean, deviation = moments(shares)
    error = deviation / math.sqrt(total)
    low, high = mean - Z95 * error, mean + Z95 * error
    nelo, nelo_error = NELO_PER_T * (mean - 0.5) / deviation, NELO_PER_T * Z95 / math.sqrt(total)
    return {
        "elo": Metric(elo_of(mean), (elo_of(low), elo_of(high)), n),
        "nelo": Metric(nelo, (nelo - nelo_error, nelo + nelo_error), n),
        "score": Metric(score, (max(0.0, low), min(1.0, high)), n),
        "los": Metric(NormalDist().cdf((mean - 0.5) / error), n=n),
    }
