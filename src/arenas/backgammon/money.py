"""`arena=money`: two backgammon engines on mirrored dice, in points a game."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import numpy as np

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.game import Backgammon, Stakes
from ...engines.backgammon.gnubg import Gnubg, is_installed
from ...engines.backgammon.rules.stakes import DEFAULT_CUBE_LIMIT
from ...errors import SettingError
from ...runs.result import Metric, Result, Table
from ...settings import checked, loaded
from ..match.records import GameRecord, Pair
from ..match.settings import Length, PlayPairs
from ..stats.intervals import mean
from .device_pairs import plays_on_device, start_pairs
from .paired import LuckScorer, PairedDiceArena, write_mat

_FORFEIT = 3
"""Times the cube: the most that a game can lose, so that no engine gains by crashing."""
RARE_SWING, RARE_ADJUSTED_SWING = 4, 1
"""Points a game over a pair, from a high cube, which a short run may not have met."""


class MoneyScorer(LuckScorer):
    even = 0.0

    def __init__(self, rules: Backgammon) -> None:
        super().__init__(RARE_ADJUSTED_SWING if rules.stakes else 0)
        self._rules = rules

    def result_of(self, seed: int, game: GameRecord) -> float:
        if game.points is not None:
            return game.points
        stakes = self._rules.replay(seed, game.moves)[-1].stakes
        return _FORFEIT * (stakes.cube if stakes else 1) * (2 * game.score - 1)

    def metrics(self) -> dict[str, Metric]:
        results = np.array(self.results)
        spread = np.std(self.leads) * math.sqrt(2)  # of one game, had the pair's been independent
        return {
            "ppg_luck_adjusted": mean(self.leads, outlier=self.lead.outlier),
            "ppg": mean(results.mean(axis=1), outlier=RARE_SWING if self._rules.stakes else 0),
            "tightening": Metric(results.std() / spread if spread > 1e-9 else None, n=len(results)),
        }


@checked
class MoneyArena(PairedDiceArena):
    scorer = "money/2"
    chart_title, unit = "Points a game", "points"

    pairs: Length = 500
    cube: bool = False
    jacoby: bool = False
    beavers: bool = False
    cube_limit: int = DEFAULT_CUBE_LIMIT
    luck: Literal["auto", "gnubg", "bg_net"] = "auto"
    """`auto` is GNUBG's networks for cubeless play where they are installed, else our own.
    Games that are played on the device take our own."""

    def __post_init__(self) -> None:
        for name in ("jacoby", "beavers", "cube_limit"):
            if not self.cube and getattr(self, name) != getattr(MoneyArena, name):
                raise SettingError(name, "has no effect without cube=true")
        if self.cube_limit < 2:
            raise SettingError("cube_limit", "must be at least 2; for cubeless play say cube=false")
        if self.cube and self.luck == "gnubg":
            raise SettingError("luck", "=gnubg has no cube; use luck=bg_net")
        self.sprt.require("normalized", "points")
        super().__post_init__()

    @property
    def rules(self) -> Backgammon:
        stakes = Stakes(jacoby=self.jacoby, beavers=self.beavers, cube_limit=self.cube_limit)
        return Backgammon(stakes if self.cube else None, self.variation)

    @loaded
    def judge(self) -> Gnubg | BgNet:
        if self._plays_on_device():
            return BgNet(backend="cpu", search="device")
        by_default = self.luck == "auto" and not self.cube and is_installed()
        return Gnubg() if self.luck == "gnubg" or by_default else BgNet(backend="cpu")

    def _plays_on_device(self) -> bool:
        if self.cube:
            return plays_on_device(self, host_only="the cube")
        if self.variation != "backgammon":
            return plays_on_device(self, host_only=self.variation)
        if self.luck_ply:
            return plays_on_device(self, host_only="luck_ply=1")
        return plays_on_device(self, host_only="luck=gnubg" if self.luck == "gnubg" else None)

    def _table(self, seed: int) -> PlayPairs:
        if isinstance(self.judge, BgNet) and self._plays_on_device():
            return start_pairs(self, self.judge, seed)
        return super()._table(seed)

    def _new_scorer(self) -> MoneyScorer:
        return MoneyScorer(self.rules)

    def _describe(self, result: Result, results: np.ndarray) -> None:
        if self.cube:
            rules = {"the cube": True, "Jacoby": self.jacoby, "beavers": self.beavers}
            result.title += ", with " + " and ".join(name for name, on in rules.items() if on)
        outcomes = sorted({*range(-3, 4), *results.astype(int).ravel().tolist()}, reverse=True)
        counts = [int((results == outcome).sum()) for outcome in outcomes]
        header = ("candidate's points", *map(str, outcomes))
        result.sections.append(Table("Games by result", header, [("games", *counts)]))

    def _write_mat(self, folder: Path, pairs: Iterable[Pair]) -> Path:
        games = (list(self._played(pair, half)) for pair in pairs for half in (0, 1))
        write_mat(folder / "games.mat", games)
        return folder / "games.mat"
