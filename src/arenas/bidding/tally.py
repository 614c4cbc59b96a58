"""From records to figures, with bootstrap intervals."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from statistics import NormalDist

import numpy as np

from ...runs.result import Metric
from .duplicate import SCORINGS, Record

_RESAMPLES = 10_000


class Resamples:
    """One bootstrap of the deals, from which a swing's mean can be taken over any denominator.

    `swings` has a value for each divergent board, and `totals` counts the boards of each wider
    class in turn, such as fired, played and dealt. Their other boards are zeros. Sharing the
    resamples makes all of a swing's intervals agree about its sign.

    A deal that was played more than once is drawn whole. Its boards are left out of `swings` and
    `totals`, and it has a row of `repeats`: its total swing, then its boards in each class.
    """

    def __init__(
        self,
        swings: Sequence[float],
        totals: Sequence[int],
        seed: int,
        repeats: Sequence[Sequence[float]] = (),
    ) -> None:
        from scipy.special import stdtrit  # slow to import, and workers have no use for it

        values, counts = np.unique(np.asarray(swings, float), return_counts=True)
        classes = 1 + len(totals)
        # A row for each kind of deal: its swing, then how many of its boards are in each class.
        repeated, times = np.unique(
            np.reshape(repeats, (-1, 1 + classes)), axis=0, return_counts=True
        )
        kinds = np.vstack(
            [
                np.column_stack([values, np.ones((len(values), classes))]),
                np.triu(np.ones((len(totals), 1 + classes)), 2),
                repeated,
            ]
        )
        observed = np.concatenate([counts, np.diff([len(swings), *totals]), times]).astype(np.int64)
        chances = observed / observed.sum() if observed.any() else np.ones(len(observed))
        drawn = np.random.default_rng(seed).multinomial(
            observed.sum(), chances / chances.sum(), _RESAMPLES
        )
        rows = np.vstack([observed, drawn])  # the data, then each resample
        self._sums, self._sizes = rows @ kinds[:, 0], (rows @ kinds[:, 1:]).T
        self._deals = observed @ (kinds[:, 1:] > 0)
        # The plain percentile interval is too narrow for few divergent boards; this widens it as
        # Student's does (the expanded percentile interval).
        n = max(self._deals[0], 2)
        self._tail = NormalDist().cdf(-stdtrit(n - 1, 0.975) * (n / (n - 1)) ** 0.5)

    def mean(self, level: int) -> Metric:
        """The swing a board of a class: 0 is the divergent boards, 1 the first of `totals`."""
        if self._deals[0] < 2:  # one swing says nothing of their spread
            return Metric(self._ratio(self._sums, level).value, None, self._deals[level], True)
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
        interval = (low, high) if low < high else None
        return Metric(sums[0] / sizes[0], interval, self._deals[level], True)


DIVERGENT, FIRED, PLAYED, DEALT = range(4)


def deal_key(deal: str) -> str:
    """What a deal in PBN notation has in common with its copies, however they are turned."""
    hands = deal[2:].split()
    return min(" ".join(hands[seat:] + hands[:seat]) for seat in range(4))


def resample(
    records: Iterable[Record], swing: str, played: int, dealt: int, seed: int
) -> Resamples:
    """The bootstrap of `played` boards. `records` has all that fired or that share a deal."""
    by_deal = defaultdict(list)
    for record in records:
        by_deal[deal_key(record["deal"])].append(record)
    single = [copies[0] for copies in by_deal.values() if len(copies) == 1]
    repeats = [
        [
            *(sum(r[key] for r in copies) for key in (swing, "divergent", "fired")),
            *[len(copies)] * 2,
        ]
        for copies in by_deal.values()
        if len(copies) > 1
    ]
    shared = sum(row[-1] for row in repeats)
    totals = (sum(r["fired"] for r in single), played - shared, dealt - shared)
    return Resamples([r[swing] for r in single if r["divergent"]], totals, seed, repeats)


class Tally:
    """The boards of a run so far. Those that fired or are of a `repeated` deal are kept whole."""

    def __init__(self, seed: int, filtered: bool = False, repeated: Collection[str] = ()) -> None:
        self.seed, self.filtered, self._repeated = seed, filtered, repeated
        self.whole: list[Record] = []
        self.fired: list[Record] = []
        self.divergent: list[Record] = []
        self.played: Counter[str] = Counter()  # by vulnerability
        self.dealt = 0

    def add(self, record: Record) -> None:
        self.played[record["vulnerability"]] += 1
        self.dealt = record["board"] if self.filtered else self.dealt + 1
        if record["fired"] or deal_key(record["deal"]) in self._repeated:
            self.whole.append(record)
        if record["fired"]:
            self.fired.append(record)
        if record["divergent"]:
            self.divergent.append(record)

    def resample(self, swing: str) -> Resamples:
        return resample(self.whole, swing, self.played.total(), self.dealt, self.seed)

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
