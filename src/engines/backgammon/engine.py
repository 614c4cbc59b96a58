"""`bg_net`: a value network inside the expectimax search."""

import functools
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from ...errors import UserError, at_least, between, nearest
from ..inference.backends import choose_backend, open_evaluator
from ..inference.net_engine import NetEngine
from ..interface import Analysis, Budget, Choice, Player
from .formats.notation import write_move
from .game import BACKGAMMON, Backgammon, Position, stacked
from .rules.board import CHECKERS, OFF, OTHER
from .rules.moves import HALF_TURN, MAX_RESULTS, WHOLE_TURN, play_to
from .search.batches import Moves
from .search.expectimax import MAX_PLY, UNFILTERED, Filter, Search, joined, ranked
from .search.greedy_doubles import greedy_decision
from .search.values import EQUITY, NODES

_GPU_GAMES = 256
_TIME_SHARE = 0.9
"""Of a time budget, what the search may use. The rest covers the last batch and the answer."""


@dataclass(frozen=True, kw_only=True)
class BgNet(NetEngine[Position]):
    """Looks `ply` rolls ahead. With a budget it deepens while that lasts, to `ply` at most."""

    shipped: ClassVar[str] = "backgammon.safetensors"

    ply: int | None = None
    """0 unless there is a budget, and then 3."""
    keep: int | None = 8
    """The moves searched beyond ply 0, halved at each further ply; None for all."""
    margin: float | None = 0.16
    """How far behind the best such a move may be, halved at each further ply; None for any."""
    reply_keep: int | None = 1
    """`keep` for the turns below the root."""
    doubles: Literal["joint", "greedy"] = "joint"
    """Choose a double's four checker moves together, or two and then two."""
    batch: int | None = None
    """The games that it searches at once: unless set, 1 on the CPU and 256 on other back ends."""

    def __post_init__(self) -> None:
        between(0, MAX_PLY, ply=self.ply)
        at_least(1, keep=self.keep, reply_keep=self.reply_keep, batch=self.batch)
        at_least(0, margin=self.margin)
        if self.doubles not in (ways := ("joint", "greedy")):
            raise UserError(f"doubles cannot be {self.doubles}; {nearest(self.doubles, ways)}")
        if self.doubles == "greedy" and (self.batch or 1) > 1:
            raise UserError("batch must be 1 with doubles=greedy, which takes one game at a time")
        super().__post_init__()

    @property
    def name(self) -> str:
        return "bg_net"

    @property
    def game(self) -> Backgammon:
        return BACKGAMMON

    @property
    def batch_size(self) -> int:
        if self.batch or self.doubles == "greedy":
            return self.batch or 1
        return 1 if choose_backend(self.network, self.backend) == "cpu" else _GPU_GAMES

    def start(self) -> "NetPlayer":
        return NetPlayer(self)

    def for_single_positions(self) -> "BgNet":
        """With `auto` as the CPU: one position at a time leaves a GPU waiting."""
        return replace(self, backend="cpu") if self.backend == "auto" else self

    def filter(self, keep: int | None) -> Filter:
        margin = UNFILTERED.margin if self.margin is None else self.margin
        return Filter(min(keep or UNFILTERED.keep, UNFILTERED.keep), margin)


@functools.cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


class _Spent(Exception):
    """The budget ran out in the middle of a ply."""


class _Meter:
    def __init__(self, budget: Budget, now: Callable[[], float]) -> None:
        self.now = now
        self.deadline = self.now() + (budget.time_ms or np.inf) * _TIME_SHARE / 1000
        self.nodes, self.most_nodes = 0, budget.nodes or np.inf

    def __call__(self, nodes: int) -> None:
        self.nodes += nodes
        if self.nodes >= self.most_nodes or self.now() >= self.deadline:
            raise _Spent


class NetPlayer(Player[Position]):
    def __init__(self, engine: BgNet) -> None:
        self.engine = engine
        evaluator = open_evaluator(engine.network, engine.backend)
        self.search = Search(evaluator, engine.filter(engine.reply_keep))
        self.clock = evaluator.clock
        self._root = engine.filter(engine.keep)
        if engine.doubles == "greedy":
            greedy_decision(self.search, BACKGAMMON.initial().board, (1, 1))  # compiles

    def new_game(self, seed: int) -> None:
        self.search.cache.clear()

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        """With `doubles=greedy` and `top=1` a double is played in halves. Lists are joint."""
        if self.engine.doubles == "greedy" and top != 1:
            _warn_once("doubles=greedy needs top=1: a list of moves ranks whole turns")
        return self._analyze(position, budget, min(top, MAX_RESULTS), hasty=False)

    def _analyze(self, position: Position, budget: Budget, top: int, hasty: bool) -> Analysis:
        boards, dice = stacked([position])
        board, limit = boards[0], WHOLE_TURN
        if self.engine.doubles == "greedy" and top == 1 and dice[0, 0] == dice[0, 1]:
            first = greedy_decision(self.search, board, position.roll())
            if first.goes_on:
                boards, limit = first.board[None], HALF_TURN
        within = self._root if top == 1 else replace(self._root, always=top or MAX_RESULTS)
        if budget.nodes or budget.time_ms:
            moves, nodes, ply = self._within_budget(boards, dice, within, limit, budget, hasty)
        else:
            ply = self.engine.ply or 0
            moves = self.search.moves(boards, dice, ply, within, limit, hasty)
            nodes = int(moves.values[0, NODES])
        if limit == HALF_TURN:
            moves.plays[0] = play_to(board, position.roll(), moves.boards[0])
        listed = range(len(moves.plays))[: top or None]
        return Analysis([choice_of(board, moves, index) for index in listed], nodes, ply)

    def analyze_many(self, positions: Sequence[Position], budget: Budget) -> list[Analysis]:
        """For play: a move with no rival left is searched no further, so its value is shallower."""
        if budget.nodes or budget.time_ms or self.engine.doubles == "greedy":
            return [self._analyze(position, budget, 1, hasty=True) for position in positions]
        boards, dice = stacked(positions)
        ply = self.engine.ply or 0
        moves = self.search.moves(boards, dice, ply, self._root, hasty=True)
        return [
            Analysis([choice_of(board, moves, best)], int(moves.values[best, NODES]), ply)
            for board, best in zip(boards, moves.starts(), strict=True)
        ]

    def _within_budget(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        within: Filter,
        limit: int,
        budget: Budget,
        hasty: bool,
    ) -> tuple[Moves, int, int]:
        """The moves, nodes and ply. A ply that is cut short counts if it has compared two moves."""
        meter = _Meter(budget, self.seconds)
        moves = self.search.moves(boards, dice, 0, Filter(always=within.width(0)), limit)
        reached, meter.nodes = 0, int(moves.values[0, NODES])
        self.search.watch = meter
        try:
            for ply in range(1, (MAX_PLY if self.engine.ply is None else self.engine.ply) + 1):
                meter(0)
                candidates, deeper = within.apply(moves, ply - 1), []
                if hasty and len(candidates.plays) == 1:
                    break
                needed = min(len(candidates.plays), max(2, within.always))
                for index in range(len(candidates.plays)):
                    deeper.append(self.search.deepen(candidates.take(slice(index, index + 1)), ply))
                    if len(deeper) >= needed:
                        moves, reached = ranked(joined(deeper)), ply
        except _Spent:
            pass
        finally:
            self.search.watch = None
        return moves, meter.nodes, reached


def choice_of(board: np.ndarray, moves: Moves, index: int) -> Choice:
    """One of `moves` on `board`. It is proven if it ends the game."""
    move = write_move(board, moves.plays.item(index))
    wins = moves.boards.item(index, OTHER, OFF) == CHECKERS
    return Choice(move, moves.values.item(index, EQUITY), (move,), "win" if wins else None)
