"""`arena=money`: two backgammon engines on mirrored dice, in points a game."""

import math
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.features import GAME
from ...engines.backgammon.formats.mat_writer import mat_lines
from ...engines.backgammon.gnubg import Gnubg, budget_warnings, is_installed
from ...engines.interface import Budget
from ...errors import UserError
from ...runs.files import write_atomically
from ...runs.result import Chart, Metric, Result, Section, Series, Table
from ...runs.run import Run
from ..match.counts import ROLES
from ..match.naming import versus
from ..match.referee import Referee
from ..match.settings import MatchSettings
from ..match.totals import MatchTotals
from ..stats.intervals import mean, verdict
from .luck import luck_of, positions_of

SCORER = "money/1"
_FORFEIT = 3
"""The most that a game can lose, so that no engine gains by crashing."""
_FEW_PAIRS = 30
_CHART_POINTS = 50


@dataclass(frozen=True, kw_only=True)
class MoneyArena(MatchSettings):
    pairs: int = 500
    luck: Literal["auto", "gnubg", "bg_net"] = "auto"
    """Whose 0-ply values measure luck: GNUBG's where it is installed, else the shipped net's."""
    mat: bool = False
    """Also write the games to games.mat in the run folder."""
    judge: Gnubg | BgNet = field(init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.candidate.game.name != GAME:
            raise UserError(f"the money arena is for {GAME}, not {self.candidate.game.name}")
        by_gnubg = self.luck == "gnubg" or (self.luck == "auto" and is_installed())
        object.__setattr__(self, "judge", Gnubg() if by_gnubg else BgNet(backend="cpu"))

    def run(self, run: Run) -> Result:
        engines, budget = (self.candidate, self.baseline), Budget(self.nodes, self.time_ms)
        if self.timed:
            run.warn_if_busy()
        batch = self.pairs_at_once
        totals, played = MatchTotals.of_match(*engines), []
        points, luck = np.zeros((2, self.pairs, 2))
        table = partial(self._table, run.seed)
        with closing(run.records(table, self.pairs, "pairs", batch=batch)) as records:
            for pair, record in enumerate(records):
                totals.add(record["games"])
                for seat, game in enumerate(record["games"]):
                    points[pair, seat], luck[pair, seat] = _points(game), game["luck"]
                    played += [(record["seed"], seat, game["moves"])] * self.mat
                if pair % (1 + pair // _CHART_POINTS) == 0:
                    metrics = _metrics(points[: pair + 1], luck[: pair + 1])
                    run.tracker.log({key: m.value for key, m in metrics.items()}, "pairs", pair + 1)
                    run.status = "{} ({})".format(*metrics["ppg_luck_adjusted"].cells())
        metrics = _metrics(points, luck)
        result = Result(
            versus(*engines, self.limits),
            metrics,
            verdict(metrics["ppg_luck_adjusted"]),
            notes=[f"The verdict is the luck-adjusted one, with luck by {self.judge.name}."],
            warnings=totals.conclude(self.timed) + budget_warnings(engines, budget),
            scorer=SCORER,
            engines=totals.engines,
            details={"luck": self.judge.name, "capped_games": totals.capped},
            sections=_sections(points, luck),
        )
        if self.pairs < _FEW_PAIRS:
            result.warnings.append(f"with fewer than {_FEW_PAIRS} pairs the interval is too narrow")
        if self.mat and run.folder:
            write_atomically(run.folder / "games.mat", "\n".join([*mat_lines(ROLES, played), ""]))
            result.notes.append(f"Games: {run.folder / 'games.mat'}")
        return result

    def _table(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        """The referee's records, with the candidate's `luck` in each game."""
        referee = Referee(self.candidate, self.baseline, self.limits, seed, self.max_moves)
        judge = self.judge.start().search

        def play(indices: range) -> list[dict[str, Any]]:
            records = referee(indices)
            for record in records:
                games = [positions_of(record["seed"], game["moves"]) for game in record["games"]]
                for game, sign, luck in zip(
                    record["games"], (1, -1), luck_of(games, judge), strict=True
                ):
                    game["luck"] = sign * luck
            return records

        return play


def _points(game: dict[str, Any]) -> float:
    return _FORFEIT * (2 * game["score"] - 1) if "forfeit" in game else game["points"]


def _metrics(points: np.ndarray, luck: np.ndarray) -> dict[str, Metric]:
    """From the candidate's [pairs, 2] results. The pair is the unit."""
    adjusted = (points - luck).mean(axis=1)
    spread = adjusted.std() * math.sqrt(2)  # of one game, had the pair's been independent
    return {
        "ppg_luck_adjusted": mean(adjusted),
        "ppg": mean(points.mean(axis=1)),
        "tightening": Metric(points.std() / spread if spread > 1e-9 else None, n=len(points)),
    }


def _sections(points: np.ndarray, luck: np.ndarray) -> list[Section]:
    outcomes = range(3, -4, -1)
    counts = [int((points == outcome).sum()) for outcome in outcomes]
    table = Table(
        "Games by result", ("candidate's points", *map(str, outcomes)), [("games", *counts)]
    )
    lengths = np.unique(np.linspace(len(points) / 10, len(points), _CHART_POINTS).astype(int))
    course = [_metrics(points[:length], luck[:length]) for length in lengths if length]
    series = [
        Series(label, *zip(*known, strict=True))
        for label, key in (("raw", "ppg"), ("luck-adjusted", "ppg_luck_adjusted"))
        if (known := [(m.n, m.value, *m.ci95) for step in course if (m := step[key]).ci95])
    ]
    chart = Chart("Points a game, with 95% intervals", "pairs", "points", series, [0])
    return [chart, table] if series else [table]
