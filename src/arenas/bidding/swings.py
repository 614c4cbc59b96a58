"""Means of swings with their intervals, where most boards are zeros."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...runs.result import Metric
from ..stats import intervals

DIVERGENT, FIRED, PLAYED, DEALT = range(4)
LARGE_IMPS, LARGE_POINTS = 12, 500
"""A swing that is rare enough for a small sample to lack it. Intervals allow for one."""
MOST_IMPS = 24


class Swings:
    """The swings of some deals, whose mean can be taken over any class of boards.

    `swings` has a value for each divergent board, and `totals` counts the boards of each wider
    class in turn, such as fired, played and dealt. Their other boards are zeros. All of the
    intervals come from that of a divergent board, so they agree about the sign.

    A deal that was played more than once is one unit. Its boards are left out of `swings` and
    `totals`, and it has a row of `repeats`: its total swing, then its boards in each class.

    No swing can exceed `limit`, so no interval does.
    """

    def __init__(
        self,
        swings: Sequence[float] | np.ndarray,
        totals: Sequence[int] = (),
        repeats: Sequence[Sequence[float]] = (),
        outlier: float = LARGE_IMPS,
        limit: float = MOST_IMPS,
    ) -> None:
        self._limit = limit
        values, counts = np.unique(np.asarray(swings, float), return_counts=True)
        classes = 1 + len(totals)
        # A row for each kind of deal: its swing, then how many of its boards are in each class.
        kinds = np.vstack(
            [
                np.column_stack([values, np.ones((len(values), classes))]),
                np.triu(np.ones((len(totals), 1 + classes)), 2),
                np.reshape(repeats, (-1, 1 + classes)),
            ]
        )
        self._sums, self._boards, self._outlier = kinds[:, 0], kinds[:, 1:].T, outlier
        others = np.diff([len(swings), *totals])
        self._deals = np.concatenate([counts, others, np.ones(len(repeats))])

    def mean(self, level: int = DIVERGENT) -> Metric:
        """The swing a board of a class: 0 is the divergent boards, 1 the first of `totals`."""
        boards, deals = self._boards[DIVERGENT], self._deals_in(DIVERGENT)
        copies = boards @ deals / max(deals.sum(), 1)  # a repeated deal repeats a large swing too
        effect = intervals.ratio(self._sums, boards, repeats=deals, outlier=self._outlier * copies)
        if effect.ci95:
            low, high = effect.ci95
            effect = replace(effect, ci95=(max(low, -self._limit), min(high, self._limit)))
        if level == DIVERGENT:
            return effect
        mean = intervals.diluted(effect, self.rate(DIVERGENT, level))
        if mean.value:  # the same quotient, without the rounding of a product
            mean = replace(
                mean, value=self._sums @ self._deals / (self._boards[level] @ self._deals)
            )
        return mean

    def rate(self, part: int, level: int) -> Metric:
        """The share of one class in a wider one."""
        return intervals.rate(
            self._boards[part], self._boards[level], repeats=self._deals_in(level)
        )

    def _deals_in(self, level: int) -> np.ndarray:
        return self._deals * (self._boards[level] > 0)


def mean_of_boards(swings: np.ndarray, limit: float = MOST_IMPS) -> Metric:
    """The mean of one swing a deal."""
    return Swings(swings[swings != 0], [len(swings)], limit=limit).mean(1)


def mean_difference(first: np.ndarray, second: np.ndarray) -> Metric:
    """The mean of one arm's swing less another's, on the same deals."""
    return mean_of_boards(np.round(first - second, 9), 2 * MOST_IMPS)
