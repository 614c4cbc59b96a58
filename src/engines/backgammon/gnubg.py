"""GNU Backgammon's networks, from the `gnubg` extra, as a player, a judge and a teacher.

The library checks nothing, so only valid boards and dice may reach `GnubgSearch`. It keeps global
state and holds the GIL: use processes, not threads.
"""

import functools
import importlib
import importlib.util
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
from pydantic import AfterValidator, NonNegativeInt

from ...errors import UserError
from ...settings import checked
from ..interface import Analysis, Budget, Choice, Engine
from .engine import BgNet
from .formats.notation import write_move
from .game import BACKGAMMON, Position, stacked
from .outside import BeforeRoll, OutsideEngine, OutsidePlayer, is_cubeless
from .rules.board import BAR, CHECKERS, OFF, ROLLS, SHAPE, finished, points_won
from .rules.moves import legal_results, play_to
from .search.answers import choice_of
from .search.batches import Moves
from .search.expectimax import ranked
from .search.values import EQUITY, VALUE_WIDTH, from_chances, named_chances, opposite

_MODULE = "gnubg_nn"
_MIN_LISTED = 8
_DEEP = 3


def is_installed() -> bool:
    return importlib.util.find_spec(_MODULE) is not None


def require_gnubg(purpose: str) -> None:
    if not is_installed():
        raise UserError(
            f"{purpose} needs GNU Backgammon's networks (GPL-3): "
            "pip install '.[gnubg]' in a checkout"
        )


def warn_if_deep(ply: int) -> int:
    if ply > _DEEP:
        message = "%d-ply is very slow: GNUBG takes about 20 times longer for each ply"
        logging.getLogger(__name__).warning(message, ply)
    return ply


GnubgPly: TypeAlias = Annotated[NonNegativeInt, AfterValidator(warn_if_deep)]


def library_boards(boards: np.ndarray) -> list[list[list[int]]]:
    """Boards as the library takes them: the side on roll last, and none borne off."""
    return boards[:, ::-1, 1 : BAR + 1].tolist()


class GnubgSearch:
    """What `Search` answers, by GNU Backgammon's networks and its own search. Shapes: N boards."""

    def __init__(self) -> None:
        require_gnubg("GnubgSearch")
        self.library: Any = importlib.import_module(_MODULE)

    def values(self, boards: np.ndarray, ply: int = 0) -> np.ndarray:
        """float32 [N, 8]: each board's value before the roll, for the side on roll."""
        over, chances = finished(boards), np.zeros((len(boards), 6))
        answers = [self.library.probabilities(one, ply) for one in library_boards(boards[~over])]
        win, gammon, backgammon, gammoned, backgammoned = np.reshape(answers, (-1, 5)).T
        wins = [win - gammon, gammon - backgammon, backgammon]
        losses = [1 - win - gammoned, gammoned - backgammoned, backgammoned]
        chances[~over] = np.column_stack(wins + losses)
        for index in np.flatnonzero(over):
            points = points_won(boards[index].copy())
            chances[index, abs(points) - 1 + 3 * (points < 0)] = 1
        return from_chances(chances)

    def roll_values(self, boards: np.ndarray, ply: int = 0) -> np.ndarray:
        """float32 [N, 21, 8]: the value at `ply` of the 0-ply move with each of `ROLLS`."""
        jobs = np.repeat(boards, len(ROLLS), axis=0), np.tile(ROLLS, (len(boards), 1))
        values = opposite(self.values(self.best_results(*jobs), ply))
        return values.reshape(len(boards), len(ROLLS), VALUE_WIDTH)

    def best_results(self, boards: np.ndarray, dice: np.ndarray, ply: int = 0) -> np.ndarray:
        """[N, 2, 32]: the result of its move on each unfinished board, opponent on roll."""
        jobs = zip(library_boards(boards), dice.tolist(), strict=True)
        return _from_keys([self.library.best_move(b, *roll, n=ply, b=1)[1] for b, roll in jobs])

    def top_results(
        self, boards: np.ndarray, dice: np.ndarray, top: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The jobs [M] and results [M, 2, 32] of each board's best `top` moves at ply 0."""
        keys, counts = [], []
        for board, roll in zip(library_boards(boards), dice.tolist(), strict=True):
            _, best, listed = self.library.best_move(board, *roll, n=0, b=1, list=1)
            found = [move[0] for move in listed[:top]] if len(listed) > 1 else [best]
            keys += found
            counts.append(len(found))
        return np.repeat(np.arange(len(boards)), counts), _from_keys(keys)


def _from_keys(keys: list[str]) -> np.ndarray:
    """A key has a position ID's 80 bits as 20 letters from A, the high half of each byte first."""
    halves = np.frombuffer("".join(keys).encode(), np.uint8).reshape(-1, 10, 2) - ord("A")
    packed = (halves[..., 0] << 4 | halves[..., 1]).astype(np.uint8)
    bits = np.unpackbits(packed, axis=1, bitorder="little")
    ends = np.argsort(bits, axis=1, kind="stable")[:, : 2 * BAR]  # a zero ends each place
    boards = np.zeros((len(keys), *SHAPE), np.uint8)
    boards[:, ::-1, 1 : BAR + 1] = (np.diff(ends, prepend=-1) - 1).reshape(-1, 2, BAR)
    boards[:, :, OFF] = CHECKERS - boards.sum(axis=2)
    return boards


@checked
class Gnubg(OutsideEngine):
    """Searches with the library's own move filters. It knows no cube and no score."""

    name = "gnubg"
    cubeful: ClassVar[bool] = False

    ply: GnubgPly = 0

    def __post_init__(self) -> None:
        require_gnubg("the gnubg engine")

    def start(self) -> "GnubgPlayer":
        return GnubgPlayer(self.ply)


def budget_warnings(engines: Iterable[Engine[Any]], budget: Budget) -> list[str]:
    """What a report must say of those `engines` on which a budget has no effect."""
    found = []
    for engine in engines if budget != Budget() else ():
        if isinstance(engine, OutsideEngine):
            found.append(f"{engine.name} takes no budget: it searched to {engine.ply}-ply")
        elif isinstance(engine, BgNet) and engine.ply == 0:
            found.append("bg_net with ply=0 makes no use of a budget")
    return found


@functools.cache
def _warn_of_stakes() -> None:
    logging.getLogger(__name__).warning("gnubg ignores the cube and the score; gnubg_cli does not")


class GnubgPlayer(OutsidePlayer):
    def __init__(self, ply: int) -> None:
        self.ply, self.search = ply, GnubgSearch()
        start = BACKGAMMON.initial().board
        legal_results(start, (3, 1)), points_won(start)  # compiles

    def roll_equities(self, positions: Sequence[Position], ply: int = 0) -> np.ndarray:
        """[N, 21]: the cubeless equity after the best play of each of `ROLLS`, at `ply`."""
        boards = np.stack([position.board for position in positions])
        return self.search.roll_values(boards, ply)[:, :, EQUITY]

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        if not is_cubeless(position):
            if position.dice is None:
                raise UserError("gnubg has no cube; use gnubg_cli, or the position ID alone")
            _warn_of_stakes()
        return super().analyze(replace(position, stakes=None), budget, top)

    def before_roll(self, position: Position) -> BeforeRoll:
        (value,) = self.search.values(position.board[None], self.ply)
        return BeforeRoll(list((named_chances(value) or {}).values()), float(value[EQUITY]))

    def ranked_moves(self, position: Position, top: int | None) -> list[Choice]:
        boards, dice = stacked([position])
        results, plays = legal_results(boards[0], position.roll())
        moves = Moves.empty(len(plays))._replace(boards=results, plays=plays)
        moves.jobs[:] = 0
        if top == 1:
            best = self.search.best_results(boards, dice, self.ply)
            moves = moves.take((results == best).all(axis=(1, 2)))
        elif top:
            order = np.argsort(self.search.values(results)[:, EQUITY], kind="stable")
            moves = moves.take(order[: max(top, _MIN_LISTED)])
        moves = ranked(moves._replace(values=opposite(self.search.values(moves.boards, self.ply))))
        return [choice_of(boards[0], moves, index) for index in range(len(moves.plays))]

    def analyze_many(self, positions: Sequence[Position], budget: Budget) -> list[Analysis]:
        """Moves without values, which would cost it searches that it does not need to play."""
        boards, dice = stacked(positions)
        results = self.search.best_results(boards, dice, self.ply)
        jobs = zip(boards, dice, results, strict=True)
        moves = [write_move(board, play_to(board, roll, result)) for board, roll, result in jobs]
        return [Analysis([Choice(move)], depth=self.ply) for move in moves]
