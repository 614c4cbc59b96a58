"""`arena=money`: two backgammon engines on mirrored dice, in points a game."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.game import Backgammon, Stakes
from ...engines.backgammon.gnubg import Gnubg, is_installed
from ...engines.backgammon.gnubg_cli import GnubgCli, find_gnubg
from ...engines.backgammon.rules.stakes import DEFAULT_CUBE_LIMIT
from ...errors import UserError
from ...runs.result import Metric, Result, Table
from ..stats.intervals import mean
from .device_pairs import plays_on_device, start_pairs
from .paired import PairedDiceArena, write_mat

_FORFEIT = 3
"""Times the cube: the most that a game can lose, so that no engine gains by crashing."""
RARE_SWING, RARE_ADJUSTED_SWING = 4, 1
"""Points a game over a pair, from a high cube, which a short run may not have met."""


@dataclass(frozen=True, kw_only=True)
class MoneyArena(PairedDiceArena):
    scorer = "money/2"
    even, chart_title, unit = 0.0, "Points a game", "points"

    pairs: int = 500
    cube: bool = False
    jacoby: bool = False
    cube_limit: int = DEFAULT_CUBE_LIMIT
    luck: Literal["auto", "gnubg", "bg_net"] = "auto"
    """`auto` is GNUBG's networks for cubeless play where they are installed, else our own.
    Games that are played on the device take our own."""

    def __post_init__(self) -> None:
        for name in ("jacoby", "cube_limit"):
            if not self.cube and getattr(self, name) != getattr(MoneyArena, name):
                raise UserError(f"{name} has no effect without cube=true")
        if self.cube_limit < 2:
            raise UserError("cube_limit must be at least 2; for cubeless play say cube=false")
        if self.cube and self.luck == "gnubg":
            raise UserError("luck=gnubg has no cube; use luck=bg_net")
        if self.cube and isinstance(self.baseline, Gnubg) and find_gnubg():
            logging.getLogger(__name__).warning("gnubg has no cube, so the baseline is gnubg_cli")
            object.__setattr__(self, "baseline", GnubgCli(ply=self.baseline.ply))
        super().__post_init__()

    @property
    def rules(self) -> Backgammon:
        stakes = Stakes(jacoby=self.jacoby, cube_limit=self.cube_limit)
        return Backgammon(stakes if self.cube else None)

    def _luck_judge(self) -> Gnubg | BgNet:
        if self._plays_on_device():
            return BgNet(backend="cpu", search="device")
        by_default = self.luck == "auto" and not self.cube and is_installed()
        return Gnubg() if self.luck == "gnubg" or by_default else super()._luck_judge()

    def _plays_on_device(self) -> bool:
        if self.cube:
            return plays_on_device(self, host_only="the cube")
        if self.luck_ply:
            return plays_on_device(self, host_only="luck_ply=1")
        return plays_on_device(self, host_only="luck=gnubg" if self.luck == "gnubg" else None)

    def _table(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        if isinstance(self.judge, BgNet) and self._plays_on_device():
            return start_pairs(self, self.judge, seed)
        return super()._table(seed)

    def _result_of(self, seed: int, game: dict[str, Any]) -> float:
        if "forfeit" not in game:
            return game["points"]
        stakes = self.rules.replay(seed, game["moves"])[-1].stakes
        return _FORFEIT * (stakes.cube if stakes else 1) * (2 * game["score"] - 1)

    def _adjusted_mean(self, pairs: np.ndarray) -> Metric:
        return mean(pairs, outlier=RARE_ADJUSTED_SWING if self.cube else 0)

    def _metrics(self, results: np.ndarray, luck: np.ndarray) -> dict[str, Metric]:
        adjusted = (results - luck).mean(axis=1)
        spread = adjusted.std() * math.sqrt(2)  # of one game, had the pair's been independent
        return {
            "ppg_luck_adjusted": self._adjusted_mean(adjusted),
            "ppg": mean(results.mean(axis=1), outlier=RARE_SWING if self.cube else 0),
            "tightening": Metric(results.std() / spread if spread > 1e-9 else None, n=len(results)),
        }

    def _describe(self, result: Result, results: np.ndarray) -> None:
        if self.cube:
            result.title += ", with the cube and Jacoby" if self.jacoby else ", with the cube"
        outcomes = sorted({*range(-3, 4), *results.astype(int).ravel().tolist()}, reverse=True)
        counts = [int((results == outcome).sum()) for outcome in outcomes]
        header = ("candidate's points", *map(str, outcomes))
        result.sections.append(Table("Games by result", header, [("games", *counts)]))

    def _write_mat(self, folder: Path, records: Sequence[dict[str, Any]]) -> Path:
        games = (list(self._played(record, half)) for record in records for half in (0, 1))
        write_mat(folder / "games.mat", games)
        return folder / "games.mat"
