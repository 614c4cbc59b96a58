"""The kinds of position and of score that a player's errors are sorted by."""

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np

from .rules.board import BAR, HOME, MOVER, OTHER, pip_count
from .rules.stakes import Stakes

Phase: TypeAlias = Literal[
    "opening", "blitz", "prime", "holding game", "back game", "middle game", "race", "bear-off"
]
_HIS_HOME = slice(BAR - HOME, BAR)
_HIGH_ANCHORS = slice(18, 22)  # his bar, six, five and four points
_ZONE = slice(1, 12)  # from where checkers can join an attack
_OPENING_PIPS, _BACK_GAME_DEFICIT, _BLITZ_CHECKERS, _PRIME_POINTS = 140, 50, 9, 4
_NAMED_AWAY = 5
"""Scores are named one by one once both players need no more than this."""


def phase_of(board: np.ndarray) -> Phase:
    """The first description that fits, whichever side has the plan."""
    if _rearmost(board[MOVER]) + _rearmost(board[OTHER]) <= BAR:
        return "bear-off" if _rearmost(board[MOVER]) <= HOME else "race"
    for name, fits in _CONTACT_PHASES:
        if fits(board[MOVER], board[OTHER]) or fits(board[OTHER], board[MOVER]):
            return name
    return "middle game"


def score_of(stakes: Stakes | None, seat: int) -> str:
    if stakes is None or not stakes.length:
        return "money"
    mine, his = stakes.away(seat), stakes.away(1 - seat)
    standing = "level" if mine == his else "leading" if mine < his else "trailing"
    if mine == his == 1:
        return "double match point"
    if 1 in (mine, his):
        return f"{'Crawford' if stakes.crawford else 'post-Crawford'}, {standing}"
    return f"{mine}-away, {his}-away" if max(mine, his) <= _NAMED_AWAY else f"early, {standing}"


def _rearmost(side: np.ndarray) -> int:
    return int(np.flatnonzero(side)[-1])


def _points(side: np.ndarray, places: slice = slice(1, HOME + 1)) -> int:
    return int((side[places] >= 2).sum())


def _is_opening(mine: np.ndarray, his: np.ndarray) -> bool:
    return all(pip_count(side) >= _OPENING_PIPS and _points(side) <= 2 for side in (mine, his))


def _plays_back_game(mine: np.ndarray, his: np.ndarray) -> bool:
    return _points(mine, _HIS_HOME) >= 2 and pip_count(mine) - pip_count(his) >= _BACK_GAME_DEFICIT


def _blitzes(mine: np.ndarray, his: np.ndarray) -> bool:
    is_exposed = bool(his[BAR]) and not _points(his, _HIS_HOME)
    return is_exposed and _points(mine) >= 2 and int(mine[_ZONE].sum()) >= _BLITZ_CHECKERS


def _holds_high(mine: np.ndarray, his: np.ndarray) -> bool:
    return _points(mine, _HIGH_ANCHORS) > 0 and _rearmost(his) < _HIGH_ANCHORS.start


def _primes(mine: np.ndarray, his: np.ndarray) -> bool:
    ahead_of_him = range(BAR - _rearmost(his) + 1, BAR - _PRIME_POINTS + 1)
    return any((mine[low : low + _PRIME_POINTS] >= 2).all() for low in ahead_of_him)


def _holds_deep(mine: np.ndarray, his: np.ndarray) -> bool:
    return _points(mine, _HIS_HOME) > 0 and _rearmost(his) < _HIGH_ANCHORS.start


_CONTACT_PHASES: tuple[tuple[Phase, Callable[[np.ndarray, np.ndarray], bool]], ...] = (
    ("back game", _plays_back_game),
    ("opening", _is_opening),
    ("blitz", _blitzes),
    ("holding game", _holds_high),
    ("prime", _primes),
    ("holding game", _holds_deep),
)
