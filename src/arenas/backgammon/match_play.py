"""`arena=match`: two backgammon engines play whole matches on mirrored dice."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...engines.backgammon.game import BackgammonMatch, Stakes
from ...engines.backgammon.rules.stakes import MAX_LENGTH
from ...errors import between
from ...runs.result import Metric, Result, Table
from ..stats.pentanomial import SCORES, elo_metrics
from .paired import PairedDiceArena, write_mat


@dataclass(frozen=True, kw_only=True)
class MatchArena(PairedDiceArena):
    scorer = "match/1"
    even, chart_title, unit = 0.5, "The candidate's share of the matches", "share"

    length: int = 7
    pairs: int = 100
    max_moves: int = 20_000
    """Of a whole match, cube decisions included. A longer one counts as half a win."""

    def __post_init__(self) -> None:
        between(1, MAX_LENGTH, length=self.length)
        super().__post_init__()

    @property
    def rules(self) -> BackgammonMatch:
        return BackgammonMatch(Stakes(length=self.length))

    def _result_of(self, seed: int, game: dict[str, Any]) -> float:
        return game["score"]

    def _metrics(self, results: np.ndarray, luck: np.ndarray) -> dict[str, Metric]:
        adjusted = self._adjusted_mean((results - luck).mean(axis=1))
        if adjusted.ci95:
            adjusted = replace(adjusted, ci95=tuple(np.clip(adjusted.ci95, 0, 1)))
        return {
            "match_win_rate_luck_adjusted": adjusted,
            "match_win_rate": elo_metrics(_pair_counts(results))["score"],
        }

    def _describe(self, result: Result, results: np.ndarray) -> None:
        result.title += f", in matches to {self.length}"
        header = ("matches won by the candidate", *(f"{2 * score:g}" for score in SCORES))
        result.sections.append(
            Table("Pairs by result", header, [("pairs", *_pair_counts(results))])
        )

    def _write_mat(self, folder: Path, records: Sequence[dict[str, Any]]) -> Path:
        """A file holds one match."""
        for record, half in itertools.product(records, (0, 1)):
            games = itertools.groupby(self._played(record, half), lambda pair: pair[0].game)
            path = folder / "matches" / f"pair{record['index']:04}{'ab'[half]}.mat"
            write_mat(path, (list(moves) for _, moves in games))
        return folder / "matches"


def _pair_counts(results: np.ndarray) -> list[int]:
    return [int((results.mean(axis=1) == score).sum()) for score in SCORES]
