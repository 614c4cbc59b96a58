"""What the money and match arenas share: pairs on the same dice, and results less their luck."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.features import GAME
from ...engines.backgammon.game import Backgammon, Position
from ...engines.backgammon.gnubg import Gnubg, budget_warnings
from ...engines.backgammon.matches.mat_writer import mat_lines
from ...engines.backgammon.rules.board import Variation
from ...engines.interface import Budget
from ...errors import UserError
from ...runs import records
from ...runs.files import replacing
from ...runs.result import Result, Verdict
from ...runs.run import Run
from ...settings import checked, loaded
from ..match.counts import ROLES
from ..match.loop import Match, Scorer
from ..match.openings import Openings
from ..match.records import GameRecord, Pair
from ..match.referee import Referee
from ..match.settings import MatchSettings, PlayPairs
from ..stats.intervals import mean, verdict
from ..stats.sprt import RunningMean, Sprt
from .luck import luck_of


class LuckScorer(Scorer[Pair]):
    """Its metrics are the luck-adjusted estimate, then the raw one, then any others."""

    even: ClassVar[float]
    """The result that equal engines expect."""

    def __init__(self, outlier: float = 0) -> None:
        self.results: list[list[float]] = []  # the candidate's, [pairs, 2]
        self.leads: list[float] = []  # each pair's mean result, less its luck and less `even`
        self.lead = RunningMean(outlier)

    def result_of(self, seed: int, game: GameRecord) -> float:
        return game.score

    def add(self, unit: Pair) -> None:
        self.results.append([self.result_of(unit.seed, game) for game in unit.games])
        luck = [game.luck for game in unit.games]
        self.leads.append(float(np.subtract(self.results[-1], np.array(luck)).mean()) - self.even)
        self.lead.add(self.leads[-1])

    def llr(self, sprt: Sprt) -> float:
        return sprt.llr_of_mean(self.lead)

    def verdict(self) -> Verdict:
        return verdict(mean(self.leads, outlier=self.lead.outlier))


@checked
class PairedDiceArena(MatchSettings):
    changeable = ("mat",)
    scorer: ClassVar[str]
    chart_title: ClassVar[str]
    unit: ClassVar[str]

    variation: Variation = "backgammon"
    luck_ply: Annotated[int, Field(ge=0, le=1)] = 0
    """Of the values that measure luck. 1 is slower, and gives narrower intervals."""
    mat: bool = False
    """Also write the games in the run folder, as `.mat`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if (game := self.engines[0].game.name) != GAME:
            raise UserError(f"this arena is for {GAME}, not {game}")
        for role, engine in zip(ROLES, self.engines, strict=True):
            if self.rules.stakes and isinstance(engine, Gnubg):
                raise UserError(
                    f"the {role} gnubg has no cube; choose another, "
                    f"such as engine@{role}=gnubg_cli, sage or bg_net"
                )

    @property
    @abstractmethod
    def rules(self) -> Backgammon:
        """What each half of a pair plays."""

    @loaded
    def judge(self) -> Gnubg | BgNet:
        """Whose values measure luck."""
        return BgNet(backend="cpu")

    @abstractmethod
    def _new_scorer(self) -> LuckScorer: ...

    @abstractmethod
    def _describe(self, result: Result, results: np.ndarray) -> None:
        """Add what is particular to this arena. `results` are the candidate's, [pairs, 2]."""

    @abstractmethod
    def _write_mat(self, folder: Path, pairs: Iterable[Pair]) -> Path:
        """Write the games, and tell where."""

    def run(self, run: Run) -> Result:
        match, judge = Match(self._new_scorer, self.sprt), self.judge.name
        result = self.play(match, self._table, run, self.scorer)
        result.notes.append(f"The verdict is the luck-adjusted one, with luck by {judge}.")
        result.details["luck"] = judge
        for engine, limits in zip(self.engines, self.limits, strict=True):
            if limits:  # a clock is a budget too
                result.warnings += budget_warnings([engine], Budget(nodes=1))
        adjusted, raw, *_ = result.metrics
        title = f"{self.chart_title}, with 95% intervals"
        labels = {raw: "raw", adjusted: "luck-adjusted"}
        result.sections[:0] = match.charts(title, self.unit, match.scorer.even, labels)
        if self.variation != "backgammon":
            result.title += f", at {self.variation}"
        self._describe(result, np.array(match.scorer.results))
        if self.mat and run.folder:
            stored = islice(records.read(run.folder / "records.jsonl"), match.played)
            written = self._write_mat(run.folder, map(Pair.from_json, stored))
            result.notes.append(f"Games: {written}")
        return result

    def _table(self, seed: int) -> PlayPairs:
        """The referee's pairs, with the candidate's `luck` in each game."""
        rules, judge = self.rules, self.judge.start()
        referee = Referee(self.engines, self.limits, seed, self.max_moves, Openings(rules))

        def play(indices: range) -> list[Pair]:
            pairs = referee(indices)
            for pair in pairs:
                games = [rules.replay(pair.seed, game.moves)[:-1] for game in pair.games]
                in_seat_0, against_seat_0 = luck_of(games, judge, self.luck_ply)
                pair.games[0].luck, pair.games[1].luck = in_seat_0, -against_seat_0
            return pairs

        return play

    def _played(self, pair: Pair, half: int) -> Iterator[tuple[Position, str]]:
        """The (position, move) pairs of one half of a pair, with the candidate in seat 0."""
        moves = pair.games[half].moves
        for position, move in zip(self.rules.replay(pair.seed, moves), moves, strict=False):
            yield position.with_seats_swapped() if half else position, move


def write_mat(path: Path, games: Iterable[Sequence[tuple[Position, str]]]) -> None:
    with replacing(path) as file:
        file.writelines(f"{line}\n".encode() for line in mat_lines(ROLES, games))
