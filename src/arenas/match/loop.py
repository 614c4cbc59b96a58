"""The loop of every match: play units in order, score them, and stop by a rule."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import closing
from typing import Any, Generic, Protocol, TypeVar

from ...runs.executor import Setup
from ...runs.result import Chart, Metric, Result, Series, Verdict
from ...runs.run import Run
from ..stats import intervals
from ..stats.sprt import Sprt

_RARE_FORFEITS = 0.1  # of the units
REPEATS_TO_STOP = 50
"""After so many repeats in a row, a match has run out of new units."""
_RARE_REPEATS = 0.01  # of the units played; so few are a note, not a warning
_COURSE_GROWTH = 1.02  # the figures are worked out again once the match has grown so much


class Unit(Protocol):
    """One piece of evidence, such as a deal with the candidate in each seat."""

    @property
    def key(self) -> Hashable | None:
        """The same for units that repeat each other. None is always new."""

    @property
    def forfeited(self) -> bool: ...


U = TypeVar("U", bound=Unit)


class Scorer(ABC, Generic[U]):
    """Turns a match's units into its figures."""

    @abstractmethod
    def add(self, unit: U) -> None: ...

    @abstractmethod
    def metrics(self) -> dict[str, Metric]:
        """The figures so far. The headline comes first."""

    def running_metrics(self) -> dict[str, Metric]:
        """Those that are followed during play: fewer or none, if they are slow to work out."""
        return self.metrics()

    def sequential_metrics(self) -> dict[str, Metric]:
        """The figures of a match whose length an SPRT chose."""
        return {name: intervals.widened(metric) for name, metric in self.metrics().items()}

    def llr(self, sprt: Sprt) -> float:
        """The log-likelihood ratio of the test's two hypotheses."""
        raise NotImplementedError(f"{type(self).__name__} has no sequential test")

    def verdict(self) -> Verdict | None:
        """That of a match of fixed length."""
        return intervals.verdict(next(iter(self.metrics().values())))

    def status(self, metrics: dict[str, Metric]) -> str:
        """For the progress line. `metrics` may be a few units old."""
        return "{} ({})".format(*next(iter(metrics.values())).cells())

    def counts(self) -> dict[str, Any]:
        """For the report's details, and for the web app while the match runs."""
        return {}


S = TypeVar("S", bound=Scorer[Any])


class Match(Generic[S]):
    """A match of fixed length, or one that `sprt` ends.

    A unit that repeats counts once, and no verdict may rest on forfeits.
    """

    def __init__(
        self,
        new_scorer: Callable[[], S],
        sprt: Sprt | None = None,
        label: str = "pairs",
        repeats_to_stop: int = REPEATS_TO_STOP,
    ) -> None:
        self.scorer, self.without_forfeits = new_scorer(), new_scorer()
        self.sprt, self.label = sprt or Sprt(), label
        self.played = self.units = self.forfeited_units = 0  # `units` are the distinct ones
        self._seen: set[Hashable] = set()
        self._repeats_in_a_row, self._repeats_to_stop = 0, repeats_to_stop
        self._course: list[tuple[int, dict[str, Metric]]] = []
        self._llr = 0.0
        self.heading: dict[str, Any] = {}
        """What the web app shows above the figures while it runs: its `title` and `engines`."""

    def play(
        self,
        run: Run,
        setup: Setup[dict[str, Any]],
        count: int,
        read: Callable[[dict[str, Any]], Unit],
        *,
        batch: int = 1,
        isolate: bool = False,
    ) -> None:
        """Play up to `count` of `Run.records`. `read` makes the scorer's unit of each record."""
        records = run.records(setup, count, self.label, batch=batch, isolate=isolate)
        with closing(records):
            for record in records:
                self.add(read(record))
                is_over = self.played == count or self.has_ended
                self._follow(run, is_over)
                if is_over:
                    break

    def add(self, unit: Unit) -> None:
        self.played += 1
        if (key := unit.key) in self._seen:
            self._repeats_in_a_row += 1
            return
        if key is not None:
            self._seen.add(key)
        self.units, self._repeats_in_a_row = self.units + 1, 0
        self.scorer.add(unit)
        if unit.forfeited:
            self.forfeited_units += 1
        else:
            self.without_forfeits.add(unit)
        if self.sprt:
            self._llr = self.scorer.llr(self.sprt)

    @property
    def has_ended(self) -> bool:
        """Whether a rule ends it before its full length."""
        return self._has_run_out() or self._sprt_has_ended()

    def _has_run_out(self) -> bool:
        return self._repeats_in_a_row >= self._repeats_to_stop

    def _sprt_has_ended(self) -> bool:
        """After a rare forfeit, the test goes on until the other units decide it too."""
        if not self.sprt or self.sprt.verdict(self._llr) == Verdict.INCONCLUSIVE:
            return False
        if 0 < self.forfeited_units <= _RARE_FORFEITS * self.units:
            return self._verdict(self.without_forfeits) != Verdict.INCONCLUSIVE
        return True

    def _follow(self, run: Run, is_over: bool) -> None:
        last = self._course[-1][0] if self._course else 0
        if self.units > (last if is_over else last * _COURSE_GROWTH):
            metrics = self._metrics() if self.sprt else self.scorer.running_metrics()
            self._course.append((self.units, metrics))
            run.tracker.log({name: m.value for name, m in metrics.items()}, self.label, self.units)
        if not (metrics := self._course[-1][1]):
            return
        name, headline = next(iter(metrics.items()))
        run.status = self.scorer.status(metrics)
        facts = {**self.heading, "metric": name, **headline.to_json(), **self.scorer.counts()}
        if self.sprt:
            lower, upper = bounds = self.sprt.thresholds
            run.status = f"LLR {self._llr:.2f} ({lower:.2f}, {upper:.2f})  {run.status}"
            hypotheses = self.sprt.elo0, self.sprt.elo1
            facts |= {"llr": self._llr, "llr_bounds": bounds, "hypotheses": hypotheses}
        run.live(facts)

    def _metrics(self) -> dict[str, Metric]:
        if not self.sprt:
            return self.scorer.metrics()
        return self.scorer.sequential_metrics() | {"llr": Metric(self._llr, n=self.units)}

    def _verdict(self, scorer: S) -> Verdict | None:
        return self.sprt.verdict(scorer.llr(self.sprt)) if self.sprt else scorer.verdict()

    def result(self, title: str, scorer_version: str) -> Result:
        """The figures and the verdict, for the arena to add what is particular to it."""
        result = Result(title, self._metrics(), self._verdict(self.scorer), scorer=scorer_version)
        result.details |= self.scorer.counts()
        fair = self._verdict(self.without_forfeits) if self.forfeited_units else result.verdict
        if result.verdict not in (fair, Verdict.INCONCLUSIVE):
            result.notes.append(
                f"The verdict rests on forfeits: it is {result.verdict} with the "
                f"{self.forfeited_units:,} {self.label} that had one, and {fair} without them."
            )
            result.verdict = Verdict.INCONCLUSIVE
        if self.played > self.units:
            stopped = "the match ran out of new games and stopped: " if self._has_run_out() else ""
            counted = (
                f"{self.units:,} of the {self.played:,} {self.label} played are distinct, "
                "and one that repeats counts once"
            )
            if stopped or self.played - self.units > _RARE_REPEATS * self.played:
                result.warnings.append(f"{stopped}only {counted}")
            else:
                result.notes.append(f"{counted}.")
        if self.sprt:
            result.notes.append(self.sprt.explanation)
            llr = Series("LLR", *zip(*((n, m["llr"].value) for n, m in self._course), strict=True))
            result.sections.append(Chart("SPRT", self.label, "LLR", [llr], self.sprt.thresholds))
        return result

    def charts(self, title: str, unit: str, even: float, labels: dict[str, str]) -> list[Chart]:
        """The course of the metrics that have `labels`; no chart if none has an interval."""
        # The first few intervals are so wide that they would flatten the rest.
        course = [(n, metrics) for n, metrics in self._course if n > self.units // 20]
        series = []
        for name, label in labels.items():
            if known := [(n, m.value, *m.ci95) for n, each in course if (m := each[name]).ci95]:
                series.append(Series(label, *zip(*known, strict=True)))
        return [Chart(title, self.label, unit, series, [even])] if series else []
