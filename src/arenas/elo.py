"""`arena=elo`: each deal twice with the seats swapped, for a fixed length or until an SPRT ends."""

from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import at_least
from ..runs.result import Chart, Metric, Result, Section, Series, Table
from ..runs.run import Run
from .match.book import book_warnings, read_book, shuffled
from .match.forfeits import has_forfeit, withhold_if_changed
from .match.naming import versus
from .match.referee import Referee
from .match.settings import MatchSettings
from .match.totals import MatchTotals
from .stats.intervals import FEW_UNITS, verdict
from .stats.pentanomial import elo_metrics
from .stats.sprt import Sprt

SCORER = "pentanomial/2"
_RARE_FORFEITS = 0.1  # of the pairs


class _Score:
    """The results so far. Pairs are counted by the candidate's points: 0, ½, 1, 1½ and 2."""

    def __init__(self) -> None:
        self.pairs = [0] * 5
        self.pairs_without_forfeits = [0] * 5
        self.games = {"wins": 0, "draws": 0, "losses": 0}

    def add(self, record: dict[str, Any]) -> None:
        scores = [game["score"] for game in record["games"]]
        self.pairs[round(2 * sum(scores))] += 1
        if not has_forfeit(record):
            self.pairs_without_forfeits[round(2 * sum(scores))] += 1
        for score in scores:
            self.games["wins" if score > 0.5 else "losses" if score < 0.5 else "draws"] += 1

    @property
    def forfeited_pairs(self) -> int:
        return sum(self.pairs) - sum(self.pairs_without_forfeits)


@dataclass(frozen=True, kw_only=True)
class EloArena(MatchSettings):
    """`pairs` is the length of the match, or the cap of an SPRT."""

    sprt: Sprt = field(default_factory=Sprt)
    opening_moves: int | None = None
    """The random moves that begin a pair; by default the game's own number, or 0 from a book."""
    book: Path | None = None
    openings: list[Any] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, opening_moves=self.opening_moves)
        openings = read_book(self.book, self.candidate.game) if self.book else []
        object.__setattr__(self, "openings", openings)

    def check_alone(self) -> None:
        """Refuse what makes sense only as a training's match."""
        self.candidate.check_ready()
        self.baseline.check_ready()

    def run(self, run: Run) -> Result:
        if self.timed:
            run.warn_if_busy()
        engines = self.candidate, self.baseline
        referee = partial(
            Referee,
            *engines,
            self.limits,
            run.seed,
            self.max_moves,
            opening_moves=self.opening_moves,
            book=shuffled(self.openings, run.seed),
        )
        score, totals = _Score(), MatchTotals.of_match(*engines)
        course: list[dict[str, Metric]] = []
        records = run.records(referee, self.pairs, "pairs", batch=self.pairs_at_once)
        with closing(records):
            for n, record in enumerate(records, 1):
                totals.add(record["games"])
                score.add(record)
                llr = self.sprt.llr(score.pairs) if self.sprt else None
                decided = llr is not None and self._sprt_has_ended(llr, score)
                if decided or n == self.pairs or n % (1 + n // 50) == 0:
                    course.append(metrics := self._metrics(score.pairs, llr))
                    run.tracker.log({key: m.value for key, m in metrics.items()}, "pairs", n)
                run.status = self._status(score, metrics["elo"], llr)
                if decided:
                    break
        result = Result(
            versus(*engines, self.limits),
            metrics,
            warnings=totals.conclude(self.timed) + book_warnings(self.openings, n),
            scorer=SCORER,
            engines=totals.engines,
            details={"pentanomial": score.pairs, **score.games, "capped_games": totals.capped},
            sections=self._sections(course, score),
        )
        self._judge(result, score)
        return result

    def _metrics(self, counts: list[int], llr: float | None) -> dict[str, Metric]:
        if llr is None:
            return elo_metrics(counts)
        return elo_metrics(counts, sequential=True) | {"llr": Metric(llr, n=sum(counts))}

    def _sprt_has_ended(self, llr: float, score: _Score) -> bool:
        """After a rare forfeit, the test goes on until the other pairs decide it too."""
        if self.sprt.verdict(llr) == "inconclusive":
            return False
        if 0 < score.forfeited_pairs <= _RARE_FORFEITS * sum(score.pairs):
            return self._verdict(score.pairs_without_forfeits) != "inconclusive"
        return True

    def _verdict(self, counts: list[int]) -> str:
        if self.sprt:
            return self.sprt.verdict(self.sprt.llr(counts))
        return verdict(elo_metrics(counts)["elo"])

    def _status(self, score: _Score, elo: Metric, llr: float | None) -> str:
        parts = ["+{wins} ={draws} -{losses}".format(**score.games)]
        if llr is not None:
            parts.insert(0, "LLR {:.2f} ({:.2f}, {:.2f})".format(llr, *self.sprt.thresholds))
        return "  ".join([*parts, "Elo {} ({})".format(*elo.cells())])

    def _judge(self, result: Result, score: _Score) -> None:
        result.verdict = self._verdict(score.pairs)
        without_forfeits = self._verdict(score.pairs_without_forfeits)
        withhold_if_changed(result, without_forfeits, score.forfeited_pairs)
        if self.sprt:
            lower, upper = self.sprt.thresholds
            result.notes.append(
                f"SPRT of {self.sprt.elo0:g} against {self.sprt.elo1:g} {self.sprt.bounds} Elo, "
                f"stopping at an LLR of {lower:.2f} or {upper:.2f}. A stopped test biases its Elo, "
                "so its intervals are widened: to quote one, play a fixed length on a fresh seed."
            )
        if result.metrics["elo"].ci95 is None:
            result.notes.append("Every pair ended alike: not enough data for an interval.")
        elif sum(score.pairs) < FEW_UNITS:
            result.warnings.append(f"with fewer than {FEW_UNITS} pairs the interval is only rough")
        if result.metrics["score"].value in (0, 1):
            result.notes.append("One engine won every game, so the Elo shown is only the cap.")

    def _sections(self, course: list[dict[str, Metric]], score: _Score) -> list[Section]:
        sections: list[Section] = []
        # The first few intervals are so wide that they would flatten the rest.
        early = sum(score.pairs) // 20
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
        games: list[str | float] = ["games", *score.games.values()]
        points = ("candidate's points", "0", "½", "1", "1½", "2")
        return [
            *sections,
            Table("Games by result", ("candidate's", *score.games), [games], printed=True),
            Table("Pairs by result", points, [("pairs", *score.pairs)], printed=True),
        ]
