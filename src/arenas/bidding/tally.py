"""From records to figures."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from ...runs.result import Metric
from .duplicate import SCORINGS, Record
from .swings import DEALT, DIVERGENT, FIRED, LARGE_POINTS, PLAYED, Swings


def deal_key(deal: str) -> str:
    """What a deal in PBN notation has in common with its copies, however they are turned."""
    hands = deal[2:].split()
    return min(" ".join(hands[seat:] + hands[:seat]) for seat in range(4))


def swings_of(records: Iterable[Record], swing: str, played: int, dealt: int) -> Swings:
    """The swings of `played` boards. `records` has all that fired or that share a deal."""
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
    swings = [r[swing] for r in single if r["divergent"]]
    if swing.startswith("points"):
        return Swings(swings, totals, repeats, LARGE_POINTS, limit=math.inf)
    return Swings(swings, totals, repeats)


class Tally:
    """The boards of a run so far. Those that fired or are of a `repeated` deal are kept whole."""

    def __init__(self, filtered: bool = False, repeated: Collection[str] = ()) -> None:
        self.filtered, self._repeated = filtered, repeated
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

    def swings(self, swing: str) -> Swings:
        return swings_of(self.whole, swing, self.played.total(), self.dealt)

    def metrics(self, blind: bool = False) -> dict[str, Metric]:
        """The headline comes first: a filtered run's is IMPs a divergent board."""
        levels = {"": PLAYED, "_per_fired": FIRED, "_per_divergent": DIVERGENT}
        if self.filtered:
            levels = {"_per_divergent": DIVERGENT} | levels | {"_unfiltered": DEALT}
        swings = {name: self.swings(f"imps_{name}") for name in SCORINGS}
        metrics = {
            f"imps_{name}{suffix}": swings[name].mean(level)
            for suffix, level in levels.items()
            for name in SCORINGS
        }
        extra = [f"points_{name}" for name in SCORINGS]
        if blind:
            extra.append("imps_double_dummy")
        metrics |= {swing: self.swings(swing).mean(PLAYED) for swing in extra}
        rates = {"fired_rate": (FIRED, PLAYED), "divergent_rate": (DIVERGENT, PLAYED)}
        if self.filtered:
            rates |= {f"{name}_unfiltered": (part, DEALT) for name, (part, _) in rates.items()}
            rates["kept_rate"] = (PLAYED, DEALT)
        return metrics | {name: swings["plain"].rate(*pair) for name, pair in rates.items()}
