"""Means of swings with their intervals, where most boards are zeros."""

import operator
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...runs.result import Metric
from ..stats import intervals
from .record import BoardRecord
from .scales import SCALES, Scale

DIVERGENT, FIRED, PLAYED, DEALT = range(4)
"""Classes of boards, each inside the next."""
_IN_CLASSES = [tuple(int(level <= other) for other in range(4)) for level in range(4)]


class Swings:
    """One swing of some boards, whose mean can be taken over any class of them.

    All of the intervals come from that of a divergent board, so they agree about the sign. None
    goes beyond the scale. A deal that was played more than once is one unit.
    """

    def __init__(self, name: str, records: Iterable[BoardRecord] = ()) -> None:
        self.name, self.scale = name, SCALES[name.partition("_")[0]]
        self._deals: Counter[tuple[float, ...]] = Counter()
        """By their total swing, and then their boards in each class."""
        self._repeated: dict[str, tuple[float, ...]] = {}
        for record in records:
            self.add(record)

    def add(self, record: BoardRecord) -> None:
        level = DIVERGENT if record.divergent else FIRED if record.fired else PLAYED
        kind: tuple[float, ...] = (record.swings[self.name], *_IN_CLASSES[level])
        if record.copy_of:
            if earlier := self._repeated.get(record.copy_of):
                self._deals[earlier] -= 1
                kind = tuple(map(operator.add, earlier, kind))
            self._repeated[record.copy_of] = kind
        self._deals[kind] += 1

    def add_deals(self, count: int, level: int, swing: float = 0) -> None:
        """Different deals, whose narrowest class is `level`."""
        self._deals[swing, *_IN_CLASSES[level]] += count

    def mean(self, level: int = DIVERGENT, among: int = 1) -> Metric:
        """The swing a board of a class. The interval allows for its being the pick of `among`."""
        sums, boards, deals = self._in(DIVERGENT)
        copies = boards[DIVERGENT] @ deals / max(deals.sum(), 1)  # they repeat a large swing too
        outlier = self.scale.large * copies
        effect = intervals.ratio(
            sums, boards[DIVERGENT], repeats=deals, outlier=outlier, among=among
        )
        if effect.ci95:
            low, high = effect.ci95
            effect = replace(effect, ci95=(max(low, -self.scale.most), min(high, self.scale.most)))
        if level == DIVERGENT:
            return effect
        mean = intervals.diluted(effect, self.rate(DIVERGENT, level))
        if mean.value:  # the same quotient, without the rounding of a product
            sums, boards, deals = self._in(level)
            mean = replace(mean, value=sums @ deals / (boards[level] @ deals))
        return mean

    def rate(self, part: int, level: int) -> Metric:
        """The share of one class in a wider one."""
        _, boards, deals = self._in(level)
        return intervals.rate(boards[part], boards[level], repeats=deals)

    def _in(self, level: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each kind of deal in a class: its swing, its [class] boards, and how many it is."""
        rows = [(*kind, count) for kind, count in self._deals.items() if count and kind[1 + level]]
        columns = np.array(rows, float).reshape(-1, 6).T
        return columns[0], columns[1:5], columns[5]


def mean_of_boards(values: np.ndarray, scale: Scale, among: int = 1) -> Metric:
    """The mean of one swing a deal."""
    swings = Swings(scale.plain)
    swings.scale = scale
    for swing, count in Counter(values.tolist()).items():
        swings.add_deals(count, DIVERGENT if swing else PLAYED, swing)
    return swings.mean(PLAYED, among)


def mean_difference(first: np.ndarray, second: np.ndarray, scale: Scale, among: int = 1) -> Metric:
    """The mean of one arm's swing less another's, on the same deals."""
    return mean_of_boards(np.round(first - second, 9), scale._replace(most=2 * scale.most), among)
