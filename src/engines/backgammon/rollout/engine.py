"""`bg_rollout`: each candidate is played out many times by `bg_net`, on the same dice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from ....errors import SettingError, UserError
from ....settings import checked, loaded
from ...inference.backends import Backend
from ...inference.heads import SCALAR
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from ...search.sampling import SamplingEngine
from ..device.choice import SearchPlace
from ..engine import BgNet
from ..game import BACKGAMMON, Position
from ..search.expectimax import MAX_PLY
from ..search.player import NetPlayer
from .decision import Rollout
from .games import MAX_TURNS, play_out, stratified_dice

MAX_GAMES = 10**6
_BLOCK = 36
"""The games that have every first roll once."""
_FIRST_LOOK = 4 * _BLOCK
"""The games before a candidate may be stopped. With fewer, its standard error is too unsure."""
_DEVICE_BLOCK = 108 * _BLOCK
"""The games that `search=device` plays at once."""
_CANDIDATES_PLY, _FEWEST_CANDIDATES = 2, 4
_AT_ONCE = 600
"""The games of all candidates that the host plays side by side."""


@checked
class BgRollout(SamplingEngine[Position]):
    name = "bg_rollout"
    game = BACKGAMMON

    games: Annotated[int, Field(ge=_BLOCK, le=MAX_GAMES)] = 1296
    """For each candidate, unless it is stopped early."""
    candidates: PositiveInt | None = None
    """The moves that are rolled out, the best at 2-ply. None is `top`, and at least 4."""
    include: tuple[str, ...] = ()
    """Moves that are rolled out and listed too, however they rank."""
    truncate: Annotated[int, Field(ge=1, le=MAX_TURNS)] | None = None
    """The turns after which a game takes the network's value; None plays it to the end."""
    stop_z: Annotated[float, Field(ge=1)] | None = 4.0
    """A candidate stops once it is so many standard errors behind the best; None for never."""
    ply: Annotated[int, Field(ge=0, le=MAX_PLY)] = 0
    """Of the moves and cube decisions in the games. This and the rest are as in `BgNet`."""
    cubeful: bool = True
    net: Path | Network | None = None
    picker: Literal["auto"] | Path | Network | None = "auto"
    backend: Backend = "auto"
    search: SearchPlace = "auto"

    @loaded
    def bg_net(self) -> BgNet:
        shared = ("ply", "cubeful", "net", "picker", "backend", "search")
        bg_net = BgNet(**{name: getattr(self, name) for name in shared})
        if bg_net.network.heads == (SCALAR,):
            raise SettingError("net", "has a scalar head, and a rollout needs its chances")
        return bg_net

    def start(self) -> "RolloutPlayer":
        return RolloutPlayer(self)


class RolloutPlayer(Player[Position]):
    def __init__(self, engine: BgRollout) -> None:
        self.engine, self._player, self._seed = engine, engine.bg_net.start(), 0
        self.clock = self._player.clock

    def new_game(self, seed: int) -> None:
        self._seed = seed

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        """A budget ends the rollout at the next multiple of 36 games."""
        return self._analyze(position, budget, top, self.engine.include)

    def compare(self, position: Position, move: str, budget: Budget, top: int = 1) -> Analysis:
        return self._analyze(position, budget, top, [move])

    def deepen(self, position: Position, top: int = 1) -> Iterator[Analysis]:
        """One answer every 36 games."""
        included = _standard(position, self.engine.include)
        rollout = self._begin(position, self._candidates(position, top, included))
        for _ in self._rounds(rollout, in_blocks=True):
            yield rollout.analysis(top, included)

    def _analyze(
        self, position: Position, budget: Budget, top: int, moves: Sequence[str]
    ) -> Analysis:
        included = _standard(position, moves)
        candidates = self._candidates(position, top, included)
        return self.roll_out(position, candidates, budget).analysis(top, included)

    def roll_out(self, position: Position, moves: Sequence[Choice], budget: Budget) -> Rollout:
        """Of just these moves, or without dice of the cube decision."""
        deadline = self.seconds() + (budget.time_ms or np.inf) / 1000
        rollout = self._begin(position, moves)
        for _ in self._rounds(rollout, in_blocks=bool(budget.nodes or budget.time_ms)):
            if rollout.nodes >= (budget.nodes or np.inf) or self.seconds() >= deadline:
                break
        return rollout

    def _candidates(self, position: Position, top: int, included: Sequence[str]) -> list[Choice]:
        if not position.dice:
            return []
        count = self.engine.candidates or (max(top, _FEWEST_CANDIDATES) if top else 0)
        ply = max(self.engine.ply, _CANDIDATES_PLY)
        moves = self._player.analyze_at(position, ply, count).choices
        if missing := {*included} - {choice.move for choice in moves}:
            every = self._player.analyze_at(position, 0, 0).choices
            moves += [choice for choice in every if choice.move in missing]
        return moves

    def _begin(self, position: Position, moves: Sequence[Choice]) -> Rollout:
        if position.is_over:
            raise UserError("the game is over")
        return Rollout(position, moves, self.engine.cubeful, self.engine.truncate)

    def _rounds(self, rollout: Rollout, in_blocks: bool) -> Iterator[None]:
        """Add games, a block at a time in this process, or else as many as the next look needs."""
        engine = self.engine
        next_look = _FIRST_LOOK if engine.stop_z else MAX_GAMES
        while rollout.running and rollout.games < engine.games:
            end = min(rollout.games + _BLOCK if in_blocks else next_look, engine.games)
            starts = [rollout.starts[candidate] for candidate in rollout.running]
            job = _Round(starts, self._seed, rollout.games, engine.truncate)
            units = range(end - rollout.games)
            if engine.spread and not in_blocks:
                setup = partial(_start_worker, engine.bg_net, job)
                # The host is nearly as fast on a few games as on many, so every worker gets some.
                least = _DEVICE_BLOCK if engine.search == "device" else 1
                records = engine.spread(f"from-game-{rollout.games}", setup, len(units), least)
            else:
                records = job.play(self._player, units)
            rollout.add(np.array([np.array(record["values"]) for record in records]))
            if engine.stop_z and rollout.games == next_look:
                rollout.stop_what_is_clear(engine.stop_z)
                next_look += max(_FIRST_LOOK, next_look // (2 * _BLOCK) * _BLOCK)
            yield


def _standard(position: Position, moves: Sequence[str]) -> list[str]:
    """`UserError` if one is not legal."""
    for move in moves:
        BACKGAMMON.play(position, move)
    return [BACKGAMMON.standard_text(position, move) for move in moves]


@dataclass(frozen=True)
class _Round:
    """Games of some candidates. Unit n is game `first_game` + n of each."""

    starts: list[Position]
    seed: int
    first_game: int
    truncate: int | None

    def play(self, player: NetPlayer, units: range) -> list[dict[str, Any]]:
        records = []
        step = _DEVICE_BLOCK if player.search.offload else max(1, _AT_ONCE // len(self.starts))
        for part in (units[first : first + step] for first in range(0, len(units), step)):
            games = range(self.first_game + part.start, self.first_game + part.stop)
            dice = [one for one in stratified_dice(self.seed, games) for _ in self.starts]
            values = play_out(player, self.starts * len(games), dice, self.truncate)
            records += [{"values": game.tolist()} for game in np.split(values, len(games))]
        return records


def _start_worker(bg_net: BgNet, job: _Round) -> Callable[[range], list[dict[str, Any]]]:
    return partial(job.play, bg_net.start())
