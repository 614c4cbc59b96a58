"""From records to figures, with bootstrap intervals."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from ...runs.result import Metric
from .tables import SCORINGS, Record

_RESAMPLES = 10_000


class Resamples:
    """One bootstrap of the deals, from which a swing's mean can be taken over any denominator.

    `swings` has a value for each divergent board, and `totals` counts the boards of each wider
    class in turn, such as fired, played and dealt. Their other boards are zeros. Sharing the
    resamples makes all of a swing's intervals agree about its sign.
    """

    def __init__(self, swings: Sequence[float], totals: Sequence[int], seed: int) -> None:
        from scipy.special import stdtrit  # slow to import, and workers have no use for it

        values, counts = np.unique(np.asarray(swings, float), return_counts=True)
        observed = np.concatenate([counts, np.diff([len(swings), *totals])]).astype(np.int64)
        chances = observed / observed.sum() if observed.any() else np.ones(len(observed))
        drawn = np.random.default_rng(seed).multinomial(
            observed.sum(), chances / chances.sum(), _RESAMPLES
        )
        rows = np.vstack([observed, drawn])  # the data, then each resample
        divergent, others = rows[:, : len(values)], rows[:, len(values) :]
        self._sums = divergent @ values
        self._sizes = np.column_stack([divergent.sum(axis=1), others]).cumsum(axis=1).T
        # The plain percentile interval is too narrow for few divergent boards; this widens it as
        # Student's does (the expanded percentile interval).
        n = max(len(swings), 2)
        self._tail = NormalDist().cdf(-stdtrit(n - 1, 0.975) * (n / (n - 1)) ** 0.5)

    def mean(self, level: int) -> Metric:
        """The swing a board of a class: 0 is the divergent boards, 1 the first of `totals`."""
        if self._sizes[0, 0] < 2:  # one swing says nothing of their spread
            return Metric(self._ratio(self._sums, level).value, None, self._sizes[level, 0], True)
        return self._ratio(self._sums, level)

    def rate(self, part: int, level: int) -> Metric:
        """The share of one class in a wider one."""
        return self._ratio(self._sizes[part], level, 0.025)

    def _ratio(self, sums: np.ndarray, level: int, tail: float | None = None) -> Metric:
        sizes, tail = self._sizes[level], tail or self._tail
        if not sizes[0]:
            return Metric(None, None, 0, estimate=True)
        ratios = sums[1:][sizes[1:] > 0] / sizes[1:][sizes[1:] > 0]
        low, high = np.quantile(ratios, [tail, 1 - tail])
        return Metric(sums[0] / sizes[0], (low, high) if low < high else None, sizes[0], True)


DIVERGENT, FIRED, PLAYED, DEALT = range(4)


class Tally:
    """The boards of a run so far. Only those that fired are kept whole; the rest are zeros."""

    def __init__(self, seed: int, filtered: bool = False) -> None:
        self.seed, self.filtered = seed, filtered
        self.fired: list[Record] = []
        self.divergent: list[Record] = []
        self.played: Counter[str] = Counter()  # by vulnerability
        self.dealt = 0

    def add(self, record: Record) -> None:
        self.played[record["vulnerability"]] += 1
        self.dealt = record["board"] if self.filtered else self.dealt + 1
        if record["fired"]:
            self.fired.append(record)
        if record["divergent"]:
            self.divergent.append(record)

    def resample(self, swing: str) -> Resamples:
        totals = (len(self.fired), self.played.total(), self.dealt)
        return Resamples([record[swing] for record in self.divergent], totals, self.seed)

    def metrics(self, blind: bool = False) -> dict[str, Metric]:
        """The headline comes first: a filtered run's is IMPs a divergent board."""
        levels = {"": PLAYED, "_per_fired": FIRED, "_per_divergent": DIVERGENT}
        if self.filtered:
            levels = {"_per_divergent": DIVERGENT} | levels | {"_unfiltered": DEALT}
        swings = {name: self.resample(f"imps_{name}") for name in SCORINGS}
        metrics = {
            f"imps_{name}{suffix}": swings[name].mean(level)
            for suffix, level in levels.items()
            for name in SCORINGS
        }
        extra = [f"points_{name}" for name in SCORINGS] + ["imps_double_dummy"] * blind
        metrics |= {swing: self.resample(swing).mean(PLAYED) for swing in extra}
        rates = {"fired_rate": (FIRED, PLAYED), "divergent_rate": (DIVERGENT, PLAYED)}
        if self.filtered:
            rates |= {f"{name}_unfiltered": (part, DEALT) for name, (part, _) in rates.items()}
            rates["kept_rate"] = (PLAYED, DEALT)
        return metrics | {name: swings["plain"].rate(*pair) for name, pair in rates.items()}
