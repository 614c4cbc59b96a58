"""`arena=elo`: each deal with the candidate on each side, for a fixed length or an SPRT."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

from ..errors import SettingError, UserError
from ..runs.result import Metric, Result, Table
from ..runs.run import Run
from ..settings import checked, loaded
from .match.loop import Match, Scorer
from .match.openings import Openings
from .match.records import Pair
from .match.referee import Referee
from .match.settings import MatchSettings
from .stats.pentanomial import SCORES, Scale, elo_metrics
from .stats.sprt import RunningMean, Sprt

SCORER = "pentanomial/3"


class EloScorer(Scorer[Pair]):
    """`share` is its name for the candidate's share of the games."""

    def __init__(self, sides: int = 2, share: str = "score") -> None:
        self.sides, self._share = sides, share
        scores = SCORES if sides == 2 else [round(won / sides, 12) for won in range(sides + 1)]
        self.pairs = Counter(dict.fromkeys(scores, 0))  # by the candidate's share of their games
        self.games = {"wins": 0, "draws": 0, "losses": 0}
        self._lead = RunningMean(outlier=1 / sides)

    def add(self, unit: Pair) -> None:
        score = unit.score
        self.pairs[round(4 * score) / 4 if self.sides == 2 else round(score, 12)] += 1
        self._lead.add(score - 1 / self.sides)
        for game in unit.games:
            self.games[{1.0: "wins", 0.0: "losses"}.get(game.score, "draws")] += 1

    def metrics(self, sequential: bool = False) -> dict[str, Metric]:
        scale = Scale(list(self.pairs), self.sides)
        found = elo_metrics(list(self.pairs.values()), sequential=sequential, scale=scale)
        return {self._share if name == "score" else name: m for name, m in found.items()}

    def sequential_metrics(self) -> dict[str, Metric]:
        return self.metrics(sequential=True)

    def llr(self, sprt: Sprt) -> float:
        if self.sides == 2:
            return sprt.llr(list(self.pairs.values()))
        return sprt.llr_of_mean(self._lead, self.sides)

    def status(self, metrics: dict[str, Metric]) -> str:
        return "+{} ={} -{}  Elo {}".format(*self.games.values(), super().status(metrics))

    def counts(self) -> dict[str, Any]:
        pentanomial = {"pentanomial": list(self.pairs.values())} if self.sides == 2 else {}
        return {**pentanomial, **self.games}


@checked
class EloArena(MatchSettings):
    opening_moves: NonNegativeInt | None = None
    """The random moves that begin a pair; by default enough to make it new, or 0 from a book."""
    book: Path | None = None
    players: int | None = None
    """The seats, in a game that may have several numbers of them."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.sprt.require("normalized", "logistic")

    @loaded
    def openings(self) -> Openings:
        game = self.engines[0].game
        try:
            seated = game if self.players is None else game.with_seats(self.players)
        except UserError as error:
            raise SettingError("players", f"={self.players}: {error}") from None
        for engine in self.engines:
            engine.check_seats(seated.seats)
        return Openings(seated, self.opening_moves, self.book)

    def _referee(self, seed: int) -> Referee:
        return Referee(self.engines, self.limits, seed, self.max_moves, self.openings)

    def run(self, run: Run) -> Result:
        sides = len(set(self.openings.game.sides))
        share = "win_share" if sides > 2 or self.players else "score"
        match = Match(partial(EloScorer, sides, share), self.sprt)
        result = self.play(match, self._referee, run, SCORER)
        result.warnings[:0] = self.openings.warnings(match.played)
        if sides > 2:
            result.title += f", one against {sides - 1}"
        if result.metrics["elo"].ci95 is None:
            result.notes.append("Every pair ended alike: not enough data for an interval.")
        self._describe(result, match.scorer, result.metrics[share].value or 0)
        title = "Elo over pairs, with its 95% interval"
        result.sections[:0] = match.charts(title, "Elo", 0, {"elo": "Elo"})
        return result

    def _describe(self, result: Result, scorer: EloScorer, share: float) -> None:
        games, (candidate, baseline) = scorer.games, self.engines
        result.notes.append(
            f"The candidate {candidate.name} took {share:.1%} of the {sum(games.values()):,} games "
            f"against the baseline {baseline.name}, where an equal takes {1 / scorer.sides:.1%}."
        )
        if share in (0, 1):
            result.notes.append("Every game went one way, so the Elo is too large to measure.")
        scores, counts = zip(*sorted(scorer.pairs.items()), strict=True)
        points = [f"{score * scorer.sides:.3g}" for score in scores]
        result.sections += [
            Table("Games by result", ("candidate's", *games), [("games", *games.values())], True),
            Table("Pairs by result", ("candidate's points", *points), [("pairs", *counts)], True),
        ]
