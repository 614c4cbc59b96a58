"""What the money and match arenas share: pairs on the same dice, luck, the verdict, the chart."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.features import GAME
from ...engines.backgammon.game import Backgammon, Position
from ...engines.backgammon.gnubg import Gnubg, budget_warnings
from ...engines.backgammon.matches.mat_writer import mat_lines
from ...engines.interface import Budget
from ...errors import UserError, between
from ...runs.files import replacing
from ...runs.result import Chart, Metric, Result, Section, Series
from ...runs.run import Run
from ..match.counts import ROLES
from ..match.forfeits import has_forfeit, withhold_if_changed
from ..match.naming import versus
from ..match.referee import Referee
from ..match.settings import MatchSettings
from ..match.totals import MatchTotals
from ..stats.intervals import FEW_UNITS, mean, verdict
from .luck import luck_of

_CHART_POINTS = 50


@dataclass(frozen=True, kw_only=True)
class PairedDiceArena(MatchSettings):
    """Shapes: `results` and `luck` are the candidate's, [pairs, 2]. The pair is the unit."""

    changeable = ("mat",)
    scorer: ClassVar[str]
    even: ClassVar[float]
    """The result that equal engines expect."""
    chart_title: ClassVar[str]
    unit: ClassVar[str]

    luck_ply: int = 0
    """Of the values that measure luck. 1 is slower, and gives narrower intervals."""
    mat: bool = False
    """Also write the games in the run folder, as `.mat`."""
    judge: Gnubg | BgNet = field(init=False, repr=False)
    """Whose values measure luck."""

    def __post_init__(self) -> None:
        super().__post_init__()
        between(0, 1, luck_ply=self.luck_ply)
        if self.candidate.game.name != GAME:
            raise UserError(f"this arena is for {GAME}, not {self.candidate.game.name}")
        for role, engine in zip(ROLES, (self.candidate, self.baseline), strict=True):
            if self.rules.stakes and isinstance(engine, Gnubg):
                raise UserError(
                    f"the {role} gnubg has no cube; choose another, "
                    f"such as engine@{role}=gnubg_cli, sage or bg_net"
                )
        object.__setattr__(self, "judge", self._luck_judge())

    @property
    @abstractmethod
    def rules(self) -> Backgammon:
        """What each half of a pair plays."""

    def _luck_judge(self) -> Gnubg | BgNet:
        return BgNet(backend="cpu")

    def _adjusted_mean(self, pairs: np.ndarray) -> Metric:
        """The mean of the pairs' luck-adjusted results, with its interval."""
        return mean(pairs)

    @abstractmethod
    def _result_of(self, seed: int, game: dict[str, Any]) -> float:
        """The candidate's result, from the referee's record of one game."""

    @abstractmethod
    def _metrics(self, results: np.ndarray, luck: np.ndarray) -> dict[str, Metric]:
        """The luck-adjusted estimate, then the raw one, then any others."""

    @abstractmethod
    def _describe(self, result: Result, results: np.ndarray) -> None:
        """Add what is particular to this arena."""

    @abstractmethod
    def _write_mat(self, folder: Path, records: Sequence[dict[str, Any]]) -> Path:
        """Write the games, and tell where."""

    def run(self, run: Run) -> Result:
        engines = self.candidate, self.baseline
        if self.timed:
            run.warn_if_busy()
        totals = MatchTotals.of_match(*engines)
        results, luck, forfeited, kept = [], [], [], []
        table = partial(self._table, run.seed)
        with closing(run.records(table, self.pairs, "pairs", batch=self.pairs_at_once)) as records:
            for done, record in enumerate(records, 1):
                totals.add(record["games"])
                results.append([self._result_of(record["seed"], game) for game in record["games"]])
                luck.append([game["luck"] for game in record["games"]])
                forfeited.append(has_forfeit(record))
                if self.mat:
                    kept.append(record)
                if done % (1 + done // _CHART_POINTS) == 0:
                    metrics = self._metrics(np.array(results), np.array(luck))
                    run.tracker.log({key: m.value for key, m in metrics.items()}, "pairs", done)
                    run.status = "{} ({})".format(*next(iter(metrics.values())).cells())
        warnings = totals.conclude(self.timed)
        result = self._result(np.array(results), np.array(luck), np.array(forfeited))
        result.warnings[:0] = warnings
        result.engines, result.details["capped_games"] = totals.engines, totals.capped
        if self.mat and run.folder:
            result.notes.append(f"Games: {self._write_mat(run.folder, kept)}")
        return result

    def _table(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        """Plays pairs by index: the referee's records, with the candidate's `luck` in each game."""
        rules, judge = self.rules, self.judge.start()
        referee = Referee(
            self.candidate, self.baseline, self.limits, seed, self.max_moves, game=rules
        )

        def play(indices: range) -> list[dict[str, Any]]:
            records = referee(indices)
            for record in records:
                first, second = record["games"]
                games = [rules.replay(record["seed"], one["moves"])[:-1] for one in (first, second)]
                in_seat_0, against_seat_0 = luck_of(games, judge, self.luck_ply)
                first["luck"], second["luck"] = in_seat_0, -against_seat_0
            return records

        return play

    def _result(self, results: np.ndarray, luck: np.ndarray, forfeited: np.ndarray) -> Result:
        engines, margins = (
            (self.candidate, self.baseline),
            (results - luck).mean(axis=1) - self.even,
        )
        result = Result(
            versus(*engines, self.limits),
            self._metrics(results, luck),
            verdict(self._adjusted_mean(margins)),
            notes=[f"The verdict is the luck-adjusted one, with luck by {self.judge.name}."],
            scorer=self.scorer,
            details={"luck": self.judge.name},
            sections=self._chart(results, luck),
        )
        withhold_if_changed(
            result, verdict(self._adjusted_mean(margins[~forfeited])), int(forfeited.sum())
        )
        for engine, limits in zip(engines, self.limits, strict=True):
            if limits:  # a clock is a budget too
                result.warnings += budget_warnings([engine], Budget(nodes=1))
        if self.pairs < FEW_UNITS:
            result.warnings.append(
                f"with fewer than {FEW_UNITS} pairs the interval may be too narrow"
            )
        self._describe(result, results)
        return result

    def _chart(self, results: np.ndarray, luck: np.ndarray) -> list[Section]:
        lengths = np.unique(np.linspace(len(results) / 10, len(results), _CHART_POINTS).astype(int))
        course = [list(self._metrics(results[:n], luck[:n]).values()) for n in lengths if n]
        series = []
        for label, index in (("raw", 1), ("luck-adjusted", 0)):
            estimates = (metrics[index] for metrics in course)
            if known := [(m.n, m.value, *m.ci95) for m in estimates if m.ci95]:
                series.append(Series(label, *zip(*known, strict=True)))
        title = f"{self.chart_title}, with 95% intervals"
        return [Chart(title, "pairs", self.unit, series, [self.even])] if series else []

    def _played(self, record: dict[str, Any], half: int) -> Iterator[tuple[Position, str]]:
        """The (position, move) pairs of one half of a pair, with the candidate in seat 0."""
        moves = record["games"][half]["moves"]
        for position, move in zip(self.rules.replay(record["seed"], moves), moves, strict=False):
            yield position.with_seats_swapped() if half else position, move


def write_mat(path: Path, games: Iterable[Sequence[tuple[Position, str]]]) -> None:
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in mat_lines(ROLES, games))
