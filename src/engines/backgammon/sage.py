"""`sage`: Open Sage, from the `sage` extra, as a player and a judge."""

import functools
import importlib
import importlib.util
import time
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ...errors import UserError
from ...settings import checked
from ..interface import Choice
from .formats.notation import write_move
from .game import BACKGAMMON, Position
from .outside import BeforeRoll, OutsideEngine, OutsidePlayer, by_name, is_cubeless
from .rules.board import BAR, turned
from .rules.moves import legal_results

_MODULE, _COMPILED_MODULE = "bgsage", "bgbot_cpp"
_MAX_PLY = 3


@checked
class Sage(OutsideEngine):
    """Sage itself counts from 1, so its "3ply" is `ply=2`."""

    name = "sage"

    ply: Annotated[int, Field(ge=0, le=_MAX_PLY)] = 0

    def __post_init__(self) -> None:
        if importlib.util.find_spec(_MODULE) is None:
            raise UserError("the sage engine needs Open Sage: pip install '.[sage]' in a checkout")

    def start(self) -> "SagePlayer":
        return SagePlayer(self.ply)


@functools.cache
def _analyzer(ply: int, cubeful: bool) -> Any:
    """One a process: it takes a while to load, and keeps nothing between positions."""
    library = importlib.import_module(_MODULE)
    return library.BgBotAnalyzer(eval_level=f"{ply + 1}ply", cubeful=cubeful, parallel_threads=1)


def _sage_board(board: np.ndarray) -> list[int]:
    """The opponent's bar, the points with his checkers negative, and the mover's bar."""
    mine, his = board.astype(int)
    return [int(his[BAR]), *(mine[1:BAR] - his[BAR - 1 : 0 : -1]).tolist(), int(mine[BAR])]


def _situation(position: Position) -> dict[str, Any]:
    stakes, seat = position.stakes, position.seat
    if stakes is None:
        return {"jacoby": False, "beaver": False}
    return {
        "cube_value": stakes.cube,
        "cube_owner": {None: "centered", seat: "player", 1 - seat: "opponent"}[stakes.owner],
        "away1": stakes.away(seat) if stakes.length else 0,
        "away2": stakes.away(1 - seat) if stakes.length else 0,
        "is_crawford": stakes.crawford,
        "jacoby": stakes.jacoby,
        "beaver": False,
    }


class SagePlayer(OutsidePlayer):
    def __init__(self, ply: int) -> None:
        self.ply = ply
        self._cubeless, self._cubeful = _analyzer(ply, False), _analyzer(ply, True)
        legal_results(BACKGAMMON.initial().board, (3, 1))  # compiles

    def seconds(self) -> float:
        """Sage searches on a thread of its own, which this thread's clock would miss."""
        return time.process_time()

    def ranked_moves(self, position: Position, top: int | None) -> list[Choice]:
        board, dice = position.board, position.roll()
        analyzer = self._cubeless if is_cubeless(position) else self._cubeful
        found = analyzer.checker_play(_sage_board(board), *dice, **_situation(position))
        results = legal_results(board, dice)
        boards = (tuple(_sage_board(after)) for after in turned(results.boards))
        plays = dict(zip(boards, results.plays, strict=True))
        return [
            Choice(
                write_move(board, plays[tuple(move.board)]),
                move.equity,
                chances=by_name(move.probs.to_list()),
            )
            for move in found.moves[: 1 if top is None else top or None]
        ]

    def before_roll(self, position: Position) -> BeforeRoll:
        if self.ply == 0:
            return self._static_before_roll(position)
        found = self._cubeful.cube_action(_sage_board(position.board), **_situation(position))
        chances = found.probs.to_list()
        if is_cubeless(position):
            return BeforeRoll(chances, found.cubeless_equity)
        return BeforeRoll(chances, found.equity_nd, found.equity_dt)

    def _static_before_roll(self, position: Position) -> BeforeRoll:
        """What `cube_action` gives at ply 0, without its loading the networks again each time."""
        sage, compiled = importlib.import_module(_MODULE), importlib.import_module(_COMPILED_MODULE)
        board = _sage_board(position.board)
        opponents = self._cubeless.post_move_analytics(sage.flip_board(board))
        chances = sage.invert_probs(opponents.probs.to_list())
        if is_cubeless(position):
            return BeforeRoll(chances, -opponents.cubeless_equity)
        situation = _situation(position)
        found = compiled.cube_decision_1ply(
            chances,
            owner=sage.analyzer.resolve_owner(situation["cube_owner"]),
            cube_x=compiled.cube_efficiency(
                chances, sage.is_race(board), *compiled.pip_counts(board)
            ),
            **{
                key: situation[key]
                for key in ("cube_value", "away1", "away2", "is_crawford", "jacoby")
            },
        )
        return BeforeRoll(chances, found.equity_nd, found.equity_dt)
