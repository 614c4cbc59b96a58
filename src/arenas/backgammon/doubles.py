"""`arena=doubles`: what it costs to choose a double's four checker moves two at a time."""

from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.gnubg import require_gnubg
from ...engines.inference.backends import Backend, choose_backend
from ...engines.inference.network import Network
from ...errors import RunError, SettingError, UserError, nearest
from ...runs.executor import Executor
from ...runs.result import Result
from ...runs.run import Run
from ...runs.seeds import fresh_seed
from ...settings import checked
from ...validation import convert
from ..match.settings import Length
from .doubles_games import DoublesSettings, DoublesTable
from .doubles_report import DoublesTurns, control_fault, doubles_result

_BACKENDS: dict[str, Backend] = {"cpu": "cpu", "cuda": "auto", "cuda:0": "auto", "auto": "auto"}


@checked
class DoublesArena(DoublesSettings):
    extendable = ("games",)

    games: Length = 1500

    def __post_init__(self) -> None:
        if self.candidate.ply:
            raise SettingError("candidate.ply", "must be 0: both arms choose by static value")
        if self.candidate.doubles != "joint":
            raise SettingError("candidate.doubles", "is not for this arena, which has play_joint")
        for name in ("keep", "margin", "reply_keep", "picker_keep", "picker_margin", "batch"):
            if getattr(self.candidate, name) != getattr(BgNet, name):
                raise SettingError(f"candidate.{name}", "has no effect here: there is no search")
        require_gnubg("the doubles arena")

    def run(self, run: Run) -> Result:
        title = f"Doubles: bg_net against gnubg at {self.gnubg_ply}-ply"
        return doubles_result(f"{title}, judged at {self.judge_ply}-ply", self.records(run))

    def records(self, run: Run) -> list[dict[str, Any]]:
        """Each game's record."""
        return list(run.records(partial(DoublesTable, self, run.seed), self.games, "games"))


def doubles_concession_arena(
    net: str | Path | Network | None = None,
    device: Any = "cpu",
    games: int = 1500,
    *,
    seed: int | None = None,
    workers: int = 1,
    **settings: Any,
) -> DoublesTurns:
    """Play the games of `arena=doubles`, and give every turn of the net. It writes no files.

    `net` is a network or its file, or None for the shipped one. `device` is `cpu`, `cuda` or
    `auto`, as text or a `torch.device`. `settings` are the arena's other ones.
    """
    if str(device) not in _BACKENDS:
        raise UserError(f"there is no device {device}; {nearest(str(device), _BACKENDS)}")
    if not isinstance(games, Integral):
        raise UserError(f"games must be a whole number, not {games!r}")
    if (play_joint := settings.get("play_joint", False)) not in (True, False):
        raise UserError(f"play_joint must be True or False, not {play_joint!r}")
    workers, seed = convert("workers", workers, PositiveInt), convert("seed", seed, int | None)
    engine = BgNet(net=convert("net", net, Path | Network | None), backend=_BACKENDS[str(device)])
    if str(device).startswith("cuda"):
        engine = replace(engine, backend=choose_backend(engine.network))
        if engine.backend == "cpu":
            raise UserError(f"device {device}: there is no GPU that torch can use")
    arena = DoublesArena(candidate=engine, games=games, **settings)
    with Executor(workers) as executor:
        run = Run(fresh_seed() if seed is None else seed, executor=executor)
        records = arena.records(run)
    if fault := control_fault(records):
        raise RunError(fault)
    return DoublesTurns.of(records, run.seed)
