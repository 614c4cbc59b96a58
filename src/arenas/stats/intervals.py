"""Means with intervals, and the verdict that an interval gives."""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal

import numpy as np

from ...runs.result import Metric

Z95 = NormalDist().inv_cdf(0.975)
_SIGN_TEST_UNITS = 6  # so many, all on one side, happen by chance less than once in 20


def mean(values: Sequence[float] | np.ndarray) -> Metric:
    """The mean of independent units, with Student's interval."""
    return ratio(values, np.ones(len(values)))


def ratio(sums: Sequence[float] | np.ndarray, counts: Sequence[float] | np.ndarray) -> Metric:
    """The mean of observations that come in independent clusters, such as the turns of games.

    Each cluster gives the sum and the count of its observations. The interval is the delta
    method's, for a ratio of means.
    """
    from scipy.special import stdtrit  # slow to import, and workers have no use for it

    y, x = np.asarray(sums, np.float64), np.asarray(counts, np.float64)
    n = len(y)
    if not x.sum():
        return Metric(None, None, n, estimate=True)
    value = y.sum() / x.sum()
    residuals = y - value * x
    if n < 2 or np.abs(residuals).max() <= 1e-12 * np.abs(y).max():
        return Metric(value, None, n, estimate=True)
    half = stdtrit(n - 1, 0.975) * residuals.std(ddof=1) * math.sqrt(n) / x.sum()
    return Metric(value, (value - half, value + half), n)


def verdict(metric: Metric) -> Literal["win", "loss", "wash"]:
    """Where an estimate stands against 0. With no variance, a sign test over its units decides."""
    if (metric.n or 0) < _SIGN_TEST_UNITS:
        return "wash"
    low, high = metric.ci95 or (metric.value or 0,) * 2
    return "win" if low > 0 else "loss" if high < 0 else "wash"
