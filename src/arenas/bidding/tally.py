"""The bidding arena's scorer: from records to figures."""

from collections import defaultdict

from ...runs.result import Metric, Verdict
from ..match.loop import Scorer
from ..stats.sprt import RunningMean, Sprt
from .misreading import OutsideRates
from .record import BoardRecord
from .scales import IMPS, Scale
from .swings import DEALT, DIVERGENT, FIRED, PLAYED, Swings
from .verdict import FEWEST_DIVERGENT, judge


class Tally(Scorer[BoardRecord]):
    """The boards of a run so far. Those that fired are kept whole."""

    def __init__(self, filtered: bool = False, additive: bool = False, scale: Scale = IMPS) -> None:
        self.filtered, self._additive, self._scale = filtered, additive, scale
        self.fired: list[BoardRecord] = []
        self.dealt = self._divergent_deals = 0
        self.by_vulnerability: dict[str, list[Swings]] = defaultdict(
            lambda: [Swings(name) for name in scale.swings]
        )
        self._swings: dict[str, Swings] = {}
        self._leads = {name: RunningMean(scale.large) for name in scale.swings}
        self._repeated: set[str | None] = set()
        self._outside = OutsideRates()

    def add(self, unit: BoardRecord) -> None:
        dropped, self.dealt = unit.dealt - self.dealt - 1, unit.dealt
        self._swings = self._swings or {name: Swings(name) for name in unit.swings}
        for swings in (*self._swings.values(), *self.by_vulnerability[unit.vulnerability]):
            swings.add(unit)
            swings.add_deals(dropped, DEALT)
        if unit.fired:
            self.fired.append(unit)
        if not unit.copy_of or unit.copy_of not in self._repeated:
            self._repeated.add(unit.copy_of)
            self._divergent_deals += unit.divergent
            self._outside.add(unit.outside)
            for name, lead in self._leads.items():
                lead.add(unit.swings[name])

    def metrics(self) -> dict[str, Metric]:
        """A filtered run's headline is the swing a divergent board."""
        levels = {"": PLAYED, "_per_fired": FIRED, "_per_divergent": DIVERGENT}
        rates = {"fired_rate": (FIRED, PLAYED), "divergent_rate": (DIVERGENT, PLAYED)}
        if self.filtered:
            levels = {"_per_divergent": DIVERGENT} | levels | {"_unfiltered": DEALT}
            rates |= {f"{name}_unfiltered": (part, DEALT) for name, (part, _) in rates.items()}
            rates["kept_rate"] = (PLAYED, DEALT)
        swings, own = self._swings, self._scale.swings
        return (
            {name + end: swings[name].mean(level) for end, level in levels.items() for name in own}
            | {name: swings[name].mean(PLAYED) for name in swings if name not in own}
            | {name: swings[own[0]].rate(*classes) for name, classes in rates.items()}
            | self._outside.metrics()
        )

    def running_metrics(self) -> dict[str, Metric]:
        end, level = ("_per_divergent", DIVERGENT) if self.filtered else ("", PLAYED)
        return {name + end: self._swings[name].mean(level) for name in self._scale.swings}

    def llr(self, sprt: Sprt) -> float:
        """The lower of the two scorings', so that a gain from undoubled overbids does not pass."""
        llr = min(map(sprt.llr_of_mean, self._leads.values()))
        return llr if self._divergent_deals >= FEWEST_DIVERGENT else min(llr, 0)

    def verdict(self) -> Verdict:
        return judge(self.metrics(), self._additive, self._scale)[0]
