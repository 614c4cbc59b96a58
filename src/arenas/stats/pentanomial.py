"""Elo from pairs of games. Counts are the pairs in which the candidate scored 0, ½, 1, 1½ and 2.

The pair is the unit because its two games share a deal. The values are fishtest's, and so are
the intervals of a long, even match. docs/statistics.md has the method and its measured coverage.
With more sides, a `Scale` says what the counts are of.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from ...runs.result import ELO_CAP, Metric
from .intervals import FEW_UNITS, Z95, Z_SEQUENTIAL

SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
NELO_PER_T = 800 / math.log(10) / math.sqrt(2)
"""Normalized Elo for each standard deviation of a pair's score that its mean lies above ½."""
_FILL = 1e-3  # stands in for an empty cell, so that no likelihood is zero
_ROUNDING = 1e-6  # Elo
_TANGENT_STEPS = 3
_Z_WITH_HALF_A_STEP = 1.9  # errs 5.7% of the time at worst; from 279 pairs on, Z95 is larger


class Scale(NamedTuple):
    """The score of each count, for a unit of one game on each of `sides`."""

    scores: Sequence[float]
    sides: int


PAIRS = Scale(SCORES, 2)


def filled(counts: Sequence[int]) -> tuple[float, list[float]]:
    """The number of pairs and each cell's share of them, with no cell empty."""
    cells = [count or _FILL for count in counts]
    total = sum(cells)
    return total, [cell / total for cell in cells]


def moments(shares: Sequence[float], scale: Scale = PAIRS) -> tuple[float, float]:
    """The mean and standard deviation of a pair's score, as a fraction."""
    cells = list(zip(shares, scale.scores, strict=True))
    mean = sum(p * score for p, score in cells)
    return mean, math.sqrt(sum(p * (score - mean) ** 2 for p, score in cells))


def elo_of(score: float, sides: int = 2) -> float:
    """The candidate's odds of a win over those of any one opponent, on Elo's scale."""
    if not 0 < score < 1:
        return math.copysign(ELO_CAP, score - 0.5)
    return min(max(400 * math.log10(score * (sides - 1) / (1 - score)), -ELO_CAP), ELO_CAP)


def score_of(elo: float, sides: int = 2) -> float:
    return 1 / (1 + (sides - 1) * 10 ** (-elo / 400))


def nelo_of(shares: Sequence[float], scale: Scale = PAIRS) -> float:
    mean, deviation = moments(shares, scale)
    return NELO_PER_T * math.sqrt(2 / scale.sides) * (mean - 1 / scale.sides) / deviation


def elo_metrics(
    counts: Sequence[int], *, sequential: bool = False, scale: Scale = PAIRS
) -> dict[str, Metric]:
    """`elo`, `nelo`, `score` and `los`. At zero variance only the score and its Elo are known.

    `sequential` widens the intervals for a match whose length an SPRT chose.
    """
    n, (scores, sides) = sum(counts), scale
    score = sum(c * s for c, s in zip(counts, scores, strict=True)) / n if n else None
    if sum(count > 0 for count in counts) < 2:
        elo = None if score is None else elo_of(score, sides)
        if elo and abs(elo) < _ROUNDING:  # its sign would be the verdict
            elo = 0.0
        return {
            "elo": Metric(elo, None, n, estimate=True, cap=ELO_CAP),
            "nelo": Metric(None, None, n, estimate=True),
            "score": Metric(score, None, n, estimate=True),
            "los": Metric(None, n=n),
        }
    total, shares = filled(counts)
    mean, deviation = moments(shares, scale)
    # A few pairs move the score in coarse steps, each of at most 2 / √n standard errors.
    quantile = max(Z95, _Z_WITH_HALF_A_STEP + 1 / math.sqrt(n))
    if sequential:
        quantile += Z_SEQUENTIAL - Z95
    reach = quantile / math.sqrt(total)
    ends = (_lowest(shares, [end * s for s in scores], reach) for end in (1, -1))
    low, high = (moments(fitted, scale)[0] for fitted in ends)
    nelo_interval = _nelo_bound(shares, 1, reach, scale), _nelo_bound(shares, -1, reach, scale)
    lead = mean - 1 / sides
    if n < FEW_UNITS:  # their own deviation may be far too small, so take that of equal engines
        deviation = math.hypot(deviation, lead)
    elo_interval = elo_of(low, sides), elo_of(high, sides)
    return {
        "elo": Metric(elo_of(mean, sides), elo_interval, n, cap=ELO_CAP),
        "nelo": Metric(nelo_of(shares, scale), nelo_interval, n),
        "score": Metric(score, (low, high), n),
        "los": Metric(NormalDist().cdf(lead * math.sqrt(total) / deviation), n=n),
    }


def _lowest(shares: Sequence[float], values: Sequence[float], reach: float) -> list[float]:
    """The distribution at the lower end of the score interval for the mean of `values`.

    That interval is Wilson's, for more than two outcomes. The most likely distribution with a
    lower mean has the form share / (value + offset). At the end, Pearson's χ² a pair is `reach`².
    """
    from scipy.optimize import brentq  # slow to import, and workers have no use for it

    heights = [value - min(values) for value in values]

    def tilted(log_offset: float) -> list[float]:
        offset = math.exp(log_offset)
        cells = [share / (height + offset) for share, height in zip(shares, heights, strict=True)]
        total = sum(cells)
        return [cell / total for cell in cells]

    def excess(log_offset: float) -> float:
        cells = zip(shares, tilted(log_offset), strict=True)
        return math.log(sum((seen - p) ** 2 / p for seen, p in cells) / reach**2 + 1e-12)

    return tilted(brentq(excess, -60, 30, xtol=1e-9))


def _nelo_bound(shares: Sequence[float], side: int, reach: float, scale: Scale) -> float:
    """The lower (`side` 1) or upper (-1) end. nElo is not a mean, so follow its tangent."""
    fitted, found = shares, []
    for _ in range(_TANGENT_STEPS):
        mean, deviation = moments(fitted, scale)
        curvature = (mean - 1 / scale.sides) / deviation**2 / 2
        tangent = [side * (score - curvature * (score - mean) ** 2) for score in scale.scores]
        fitted = _lowest(shares, tangent, reach)
        found.append(side * nelo_of(fitted, scale))
    return side * min(found)
