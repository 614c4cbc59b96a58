"""Means with intervals, and the verdict that an interval gives."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from ...runs.result import Metric, Verdict

Numbers: TypeAlias = Sequence[float] | np.ndarray

Z95 = NormalDist().inv_cdf(0.975)
Z_SEQUENTIAL = NormalDist().inv_cdf(1 - 0.05 / 4)  # each of an SPRT's two bounds can err as often
_SIGN_TEST_UNITS = 6  # so many, all on one side, happen by chance less than once in 20
FEW_UNITS = 30
"""Below this many units, an interval may cover less than 93% of the time."""


def mean(values: Numbers, *, outlier: float = 0) -> Metric:
    """The mean of independent units. The interval is `ratio`'s."""
    return ratio(values, np.ones(len(values)), outlier=outlier)


def ratio(
    sums: Numbers,
    counts: Numbers,
    *,
    repeats: Numbers | None = None,
    outlier: float = 0,
    among: int = 1,
) -> Metric:
    """The mean of observations that come in independent clusters, such as the turns of games.

    Each cluster gives the sum and the count of its observations, and `repeats` says how many
    clusters are like it. The interval is Student's on the delta method's residuals, widened as
    `_margins` describes. `outlier` is the size of a rare, large sum that a sample can miss, such
    as a swing of 12 IMPs: the variance counts one more of them on each side. `among` is how many
    like figures this one was picked from; their intervals then hold all at once (Bonferroni).
    """
    y, x = np.asarray(sums, np.float64), np.asarray(counts, np.float64)
    weights = np.ones(len(y)) if repeats is None else np.asarray(repeats, np.float64)
    n, observations = round(weights.sum()), float(weights @ x)
    if not observations:
        return Metric(None, None, n, estimate=True)
    value = float(weights @ y) / observations
    residuals = y - value * x
    if n < 2 or np.abs(residuals[weights > 0]).max() <= 1e-12 * np.abs(y).max():
        return Metric(value, None, n, estimate=True)
    below, above = _margins(residuals, weights, outlier, among)
    return Metric(value, (value - below / observations, value + above / observations), n)


def rate(hits: Numbers, counts: Numbers, *, repeats: Numbers | None = None) -> Metric:
    """`ratio` for a share of the observations, whose interval stays within 0 and 1."""
    return as_share(ratio(hits, counts, repeats=repeats))


def as_share(share: Metric) -> Metric:
    return replace(share, ci95=share.ci95 and (max(0, share.ci95[0]), min(1, share.ci95[1])))


def diluted(effect: Metric, share: Metric) -> Metric:
    """The mean of all units, where a `share` of them have the mean `effect` and the rest are 0.

    An end of its interval has the sign of that end of `effect`'s, so their verdicts agree.
    """
    if effect.value is None or not share.value:
        return Metric(0.0 if share.value == 0 else None, None, share.n, estimate=True)
    value = effect.value * share.value
    if effect.ci95 is None:
        return Metric(value, None, share.n, estimate=True)
    fewest, most = share.ci95 or (share.value, share.value)
    low, high = effect.ci95
    share_for_low, share_for_high = fewest if low > 0 else most, most if high > 0 else fewest
    below = math.hypot(value - low * share.value, low * (share_for_low - share.value))
    above = math.hypot(value - high * share.value, high * (share_for_high - share.value))
    return Metric(value, (value - below, value + above), share.n)


def widened(metric: Metric) -> Metric:
    """The estimate of a match whose length an SPRT chose, with its interval widened for that."""
    if metric.value is None or metric.ci95 is None:
        return metric
    low, high = (metric.value + (end - metric.value) * Z_SEQUENTIAL / Z95 for end in metric.ci95)
    return replace(metric, ci95=(low, high))


def _margins(
    residuals: np.ndarray, weights: np.ndarray, outlier: float, among: int
) -> tuple[float, float]:
    """How far a 95% interval reaches below and above the sum of the units.

    Student's interval is too narrow for skewed or mostly zero data, in two ways. The variance
    rests on a few large units, so the degrees of freedom come from the kurtosis (Satterthwaite).
    And a sample that has missed the long tail has too small a variance, so on that side the
    variance grows with the distance from the mean, as in Wilson's interval for a proportion.
    """
    from scipy.special import stdtrit  # slow to import, and workers have no use for it

    n, squares = weights.sum(), residuals * residuals
    second, third, fourth = (weights @ (squares * factor) / n for factor in (1, residuals, squares))
    kurtosis = fourth / second**2
    quantile = stdtrit((n - 1) * 2 / max(2, kurtosis - 1), 1 - 0.025 / among)
    student = quantile * math.sqrt(n * n * second / (n - 1) + 2 * outlier**2)
    shift = quantile**2 * abs(third) / second / 2 * n / (n - 1)
    long_side = shift + math.hypot(shift, student)
    return (student, long_side) if third > 0 else (long_side, student)


def verdict(metric: Metric) -> Verdict:
    """Where an estimate stands against 0. With no variance, a sign test over its units decides."""
    if (metric.n or 0) < _SIGN_TEST_UNITS:
        return Verdict.WASH
    low, high = metric.ci95 or (metric.value or 0,) * 2
    return Verdict.WIN if low > 0 else Verdict.LOSS if high < 0 else Verdict.WASH
