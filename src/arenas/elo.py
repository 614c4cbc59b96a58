"""`arena=elo`: each deal twice with the seats swapped, for a fixed length or until an SPRT ends."""

from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from ..runs.result import Metric, Result, Table
from ..runs.run import Run
from ..settings import checked, loaded
from .match.loop import Match, Scorer
from .match.openings import Openings
from .match.records import Pair
from .match.referee import Referee
from .match.settings import MatchSettings
from .stats.pentanomial import elo_metrics
from .stats.sprt import Sprt

SCORER = "pentanomial/3"


class EloScorer(Scorer[Pair]):
    def __init__(self) -> None:
        self.pairs = [0] * 5  # by the candidate's points: 0, ½, 1, 1½ and 2
        self.games = {"wins": 0, "draws": 0, "losses": 0}

    def add(self, unit: Pair) -> None:
        self.pairs[round(4 * unit.score)] += 1
        for game in unit.games:
            self.games[{1.0: "wins", 0.0: "losses"}.get(game.score, "draws")] += 1

    def metrics(self) -> dict[str, Metric]:
        return elo_metrics(self.pairs)

    def sequential_metrics(self) -> dict[str, Metric]:
        return elo_metrics(self.pairs, sequential=True)

    def llr(self, sprt: Sprt) -> float:
        return sprt.llr(self.pairs)

    def status(self, metrics: dict[str, Metric]) -> str:
        return "+{} ={} -{}  Elo {}".format(*self.games.values(), super().status(metrics))

    def counts(self) -> dict[str, Any]:
        return {"pentanomial": self.pairs, **self.games}


@checked
class EloArena(MatchSettings):
    opening_moves: NonNegativeInt | None = None
    """The random moves that begin a pair; by default enough to make it new, or 0 from a book."""
    book: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sprt.require("normalized", "logistic")

    @loaded
    def openings(self) -> Openings:
        return Openings(self.engines[0].game, self.opening_moves, self.book)

    def _referee(self, seed: int) -> Referee:
        return Referee(self.engines, self.limits, seed, self.max_moves, self.openings)

    def run(self, run: Run) -> Result:
        match = Match(EloScorer, self.sprt)
        result = self.play(match, self._referee, run, SCORER)
        result.warnings[:0] = self.openings.warnings(match.played)
        if result.metrics["elo"].ci95 is None:
            result.notes.append("Every pair ended alike: not enough data for an interval.")
        if result.metrics["score"].value in (0, 1):
            result.notes.append("One engine won every game, so the Elo shown is only the cap.")
        pairs, games = match.scorer.pairs, match.scorer.games
        title = "Elo over pairs, with its 95% interval"
        result.sections[:0] = match.charts(title, "Elo", 0, {"elo": "Elo"})
        points = ("candidate's points", "0", "½", "1", "1½", "2")
        result.sections += [
            Table("Games by result", ("candidate's", *games), [("games", *games.values())], True),
            Table("Pairs by result", points, [("pairs", *pairs)], printed=True),
        ]
        return result
