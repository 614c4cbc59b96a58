"""`arena=elo`: each deal twice with the seats swapped, for a fixed length or until an SPRT ends."""

from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..engines.interface import Budget, Engine
from ..errors import at_least
from ..runs.result import Chart, Metric, Result, Section, Series, Table
from ..runs.run import Job, Run
from .match.naming import versus
from .match.referee import Referee, pair_up
from .match.totals import Conduct
from .stats.intervals import verdict
from .stats.pentanomial import elo_metrics
from .stats.sprt import Sprt

SCORER = "pentanomial/1"
_FEW_PAIRS = 30


@dataclass(frozen=True, kw_only=True)
class EloArena(Job):
    extendable = ("pairs",)

    candidate: Engine[Any]
    baseline: Engine[Any]
    pairs: int = 200
    """The length of the match, or the cap of an SPRT."""
    nodes: int | None = None
    time_ms: float | None = None
    sprt: Sprt = field(default_factory=Sprt)
    max_moves: int = 2000
    opening_moves: int | None = None
    """The random moves that begin a pair; by default, the game's own number."""

    def __post_init__(self) -> None:
        at_least(1, pairs=self.pairs, max_moves=self.max_moves)
        at_least(0, opening_moves=self.opening_moves)
        Budget(self.nodes, self.time_ms)
        pair_up(self)

    def check_alone(self) -> None:
        """Refuse what makes sense only as a training's match."""
        self.candidate.check_ready()
        self.baseline.check_ready()

    def run(self, run: Run) -> Result:
        engines, budget = (self.candidate, self.baseline), Budget(self.nodes, self.time_ms)
        if self.time_ms:
            run.warn_if_busy()
        referee = partial(Referee, *engines, budget, run.seed, self.max_moves, self.opening_moves)
        batch = (max(engine.batch_size for engine in engines) + 1) // 2
        counts, conduct = [0] * 5, Conduct.of_match(*engines)
        course: list[dict[str, Metric]] = []
        with closing(run.records(referee, self.pairs, "pairs", batch=batch)) as records:
            for n, record in enumerate(records, 1):
                counts[round(2 * sum(game["score"] for game in record["games"]))] += 1
                conduct.add(record["games"])
                metrics = elo_metrics(counts)
                decided = False
                if self.sprt:
                    metrics["llr"] = Metric(llr := self.sprt.llr(counts), n=n)
                    decided = self.sprt.verdict(llr) != "inconclusive"
                if decided or n == self.pairs or n % (1 + n // 50) == 0:
                    course.append(metrics)
                    run.tracker.log({key: m.value for key, m in metrics.items()}, "pairs", n)
                    run.status = "Elo {} ({})".format(*metrics["elo"].cells())
                if decided:
                    break
        result = Result(
            versus(*engines, budget),
            metrics,
            warnings=conduct.warnings(budget),
            scorer=SCORER,
            engines=conduct.engines,
            details={"pentanomial": counts, "capped_games": conduct.capped},
            sections=self._sections(course, counts),
        )
        self._judge(result)
        return result

    def _judge(self, result: Result) -> None:
        elo = result.metrics["elo"]
        if self.sprt:
            result.verdict = self.sprt.verdict(result.metrics["llr"].value or 0)
            lower, upper = self.sprt.thresholds
            result.notes.append(
                f"SPRT of {self.sprt.elo0:g} against {self.sprt.elo1:g} {self.sprt.bounds} Elo, "
                f"stopping at an LLR of {lower:.2f} or {upper:.2f}. A stopped test biases its Elo: "
                "to quote one, play a fixed length on a fresh seed."
            )
        else:
            result.verdict = verdict(elo)
        if elo.ci95 is None:
            result.notes.append("Every pair ended alike: not enough data for an interval.")
        elif (elo.n or 0) < _FEW_PAIRS:
            result.warnings.append(f"with fewer than {_FEW_PAIRS} pairs the interval is too narrow")
        if result.metrics["score"].value in (0, 1):
            result.notes.append("One engine won every game, so the Elo shown is only the cap.")

    def _sections(self, course: list[dict[str, Metric]], counts: list[int]) -> list[Section]:
        sections: list[Section] = []
        # The first few intervals are so wide that they would flatten the rest.
        early = sum(counts) // 20
        known = [
            (m.n, m.value, *m.ci95) for p in course if (m := p["elo"]).ci95 and (m.n or 0) > early
        ]
        if known:
            elo = Series("Elo", *zip(*known, strict=True))
            sections.append(
                Chart("Elo over pairs, with its 95% interval", "pairs", "Elo", [elo], [0])
            )
        if self.sprt:
            llr = Series("LLR", *zip(*((p["llr"].n, p["llr"].value) for p in course), strict=True))
            sections.append(Chart("SPRT", "pairs", "LLR", [llr], self.sprt.thresholds))
        header = ("candidate's points", "0", "½", "1", "1½", "2")
        return [*sections, Table("Pairs by result", header, [("pairs", *counts)])]
