"""`arena=match`: two backgammon engines play whole matches on mirrored dice."""

import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from ...engines.backgammon.game import BackgammonMatch, Stakes
from ...engines.backgammon.rules.stakes import MAX_LENGTH
from ...runs.result import Metric, Result, Table
from ...settings import checked
from ..match.records import Pair
from ..match.settings import Length
from ..stats.intervals import as_share, mean, widened
from ..stats.pentanomial import SCORES, elo_metrics
from .paired import LuckScorer, PairedDiceArena, write_mat


class MatchScorer(LuckScorer):
    even = 0.5

    def metrics(self, sequential: bool = False) -> dict[str, Metric]:
        adjusted = mean(np.add(self.leads, self.even))
        raw = elo_metrics(_pair_counts(np.array(self.results)), sequential=sequential)["score"]
        return {
            "match_win_rate_luck_adjusted": as_share(widened(adjusted) if sequential else adjusted),
            "match_win_rate": raw,
        }

    def sequential_metrics(self) -> dict[str, Metric]:
        return self.metrics(sequential=True)


@checked
class MatchArena(PairedDiceArena):
    scorer = "match/1"
    chart_title, unit = "The candidate's share of the matches", "share"

    length: Annotated[int, Field(ge=1, le=MAX_LENGTH)] = 7
    pairs: Length = 100
    max_moves: PositiveInt = 20_000
    """Of a whole match, cube decisions included. A longer one counts as half a win."""

    def __post_init__(self) -> None:
        self.sprt.require("normalized", "logistic")
        super().__post_init__()

    @property
    def rules(self) -> BackgammonMatch:
        return BackgammonMatch(Stakes(length=self.length), self.variation)

    def _new_scorer(self) -> MatchScorer:
        return MatchScorer()

    def _describe(self, result: Result, results: np.ndarray) -> None:
        result.title += f", in matches to {self.length}"
        header = ("matches won by the candidate", *(f"{2 * score:g}" for score in SCORES))
        result.sections.append(
            Table("Pairs by result", header, [("pairs", *_pair_counts(results))])
        )

    def _write_mat(self, folder: Path, pairs: Iterable[Pair]) -> Path:
        """A file holds one match."""
        for (index, pair), half in itertools.product(enumerate(pairs), (0, 1)):
            games = itertools.groupby(self._played(pair, half), lambda turn: turn[0].game)
            path = folder / "matches" / f"pair{index:04}{'ab'[half]}.mat"
            write_mat(path, (list(moves) for _, moves in games))
        return folder / "matches"


def _pair_counts(results: np.ndarray) -> list[int]:
    return [int((results.mean(axis=1) == score).sum()) for score in SCORES]
