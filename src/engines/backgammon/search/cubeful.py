"""Cubeful equities from cubeless chances, and the cube decision.

The model is Rick Janowski's ("Take-Points in Money Games", 1993): equity lies between that with a
dead cube and that with a fully live one, which can be turned exactly at the opponent's take point.
The take points come from the payoffs, so one formula serves money, the cube limit and matches.
Everything is normalised, and from the point of view of the side on roll.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel
from ..cube.payoffs import LEVELS
from ..rules.board import BAR, CHECKERS, HOME, MOVER, OFF, OTHER, rearmost
from ..rules.vectors import pips_to
from .values import DOUBLED, EQUITY, KEPT_LEVELS, LOSSES, WINS

_SINGLE_WIN, _SINGLE_LOSS = 0, 3
_TINY = 1e-9
_TIE = 1e-5


class CubeEquities(NamedTuple):
    """The doubler's three equities."""

    no_double: float
    double_take: float
    double_pass: float = 1.0

    @classmethod
    def of(cls, value: np.ndarray) -> "CubeEquities":
        """From a cubeful value before the cube decision."""
        return cls(float(value[EQUITY]), float(value[DOUBLED + OTHER]))

    @property
    def double(self) -> float:
        """The equity of doubling, against the better answer."""
        return min(self.double_take, self.double_pass)

    @property
    def takes(self) -> bool:
        return self.double_take <= self.double_pass

    @property
    def doubles(self) -> bool:
        """A double that costs nothing is made, as by the trailer after the Crawford game."""
        return self.double > self.no_double - _TIE

    @property
    def action(self) -> str:
        if self.doubles:
            return "double, take" if self.takes else "double, pass"
        return "no double" if self.takes else "too good"


@inline
def _efficiency(board: np.ndarray) -> float:
    """The weight of the live cube.

    The figures are GNU Backgammon's, but for the last few rolls of a bear-off, where the cube has
    little time left. That slope was fitted to exact values of up to five checkers a side.
    """
    mine, his = rearmost(board[MOVER]), rearmost(board[OTHER])
    if mine + his > BAR:
        return 0.68
    pips = pips_to(board[MOVER], OFF)
    if max(mine, his) > HOME:
        return min(max(0.55 + 0.00125 * pips, 0.6), 0.7)
    checkers = 2 * CHECKERS - int64(board[MOVER, OFF]) - int64(board[OTHER, OFF])
    length = pips + pips_to(board[OTHER], OFF) + 2 * checkers
    return min(max(0.02 * (length - 12), 0.0), 0.6)


@inline
def _mean_payoff(value: np.ndarray, first: int, payoffs: Record, level: int) -> float:
    """The mean equity of the wins, for `first` = `WINS`, or of the losses."""
    column = first - WINS
    total, weight = _TINY * payoffs.equities[level, column], _TINY
    for kind in range(3):
        total += value[first + kind] * payoffs.equities[level, column + kind]
        weight += value[first + kind]
    return total / weight


@inline
def _live(
    chance: float, loss: float, low: tuple[float, float], high: tuple[float, float], win: float
) -> float:
    """The broken line through (0, `loss`), `low`, `high` and (1, `win`), at `chance`."""
    if chance < low[0]:
        low, high = (0.0, loss), low
    elif chance > high[0]:
        low, high = high, (1.0, win)
    return low[1] + (high[1] - low[1]) * (chance - low[0]) / max(high[0] - low[0], _TINY)


@inline
def _write_cubeful(board: np.ndarray, payoffs: Record, value: np.ndarray) -> None:
    chance = min(np.float64(value[WINS] + value[WINS + 1] + value[WINS + 2]), 1.0)
    live_share = _efficiency(board)
    # Each is a chance of winning and the equity there: where the other side cashes, and where the
    # mover does. They follow from the next level's, so the levels are taken from the top.
    low, high, win, loss = (0.0, 0.0), (1.0, 0.0), 0.0, 0.0
    for level in range(LEVELS - 1, -1, -1):
        next_low, next_high, next_win, next_loss = low, high, win, loss
        win = _mean_payoff(value, WINS, payoffs, level)
        loss = _mean_payoff(value, LOSSES, payoffs, level)
        cash, drop = payoffs.equities[level, _SINGLE_WIN], payoffs.equities[level, _SINGLE_LOSS]
        low, high = (0.0, loss), (1.0, win)
        if payoffs.may_double[level, MOVER]:
            share = (cash - next_low[1]) / (next_win - next_low[1])
            high = (next_low[0] + (1 - next_low[0]) * share, cash)
        if payoffs.may_double[level, OTHER]:
            low = (next_high[0] * (drop - next_loss) / (next_high[1] - next_loss), drop)
        if level > KEPT_LEVELS:
            continue
        dead = (1 - live_share) * (chance * win + (1 - chance) * loss)
        if level == 0:
            value[EQUITY] = dead + live_share * _live(chance, loss, low, high, win)
        else:
            mine = _live(chance, loss, (0.0, loss), high, win)
            his = _live(chance, loss, low, (1.0, win), win)
            value[cube_column(level, MOVER)] = dead + live_share * mine
            value[cube_column(level, OTHER)] = dead + live_share * his
        if level < KEPT_LEVELS and _doubles_for_free(payoffs, level):
            doubled = max(value[cube_column(level + 1, MOVER)], drop)
            value[cube_column(level, OTHER)] = min(value[cube_column(level, OTHER)], doubled)


@inline
def cube_column(level: int, owner: int) -> int:
    """Where a value has its equity after `level` doubles, the last taken by `owner`."""
    return DOUBLED + 2 * (level - 1) + owner if level else EQUITY


@inline
def _doubles_for_free(payoffs: Record, level: int) -> bool:
    """Whether the other side may double, and loses the match anyway if it loses this game."""
    equities = payoffs.equities
    is_free = equities[level, _SINGLE_WIN] == equities[level + 1, _SINGLE_WIN]
    return is_free and payoffs.may_double[level, OTHER] != 0


@kernel
def write_cubeful(
    boards: np.ndarray, table: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    """From the chances in `values`, write their equities if the side on roll does not double."""
    for index in range(len(values)):
        _write_cubeful(boards[index], table[rows[index]], values[index])


@kernel
def decide_cube(table: np.ndarray, rows: np.ndarray, values: np.ndarray) -> None:
    """Raise the equities in `values` wherever the side on roll does better to double."""
    for index in range(len(values)):
        payoffs, value = table[rows[index]], values[index]
        for level in range(KEPT_LEVELS):
            if payoffs.may_double[level, MOVER]:
                cash = payoffs.equities[level, _SINGLE_WIN]
                doubled = min(value[cube_column(level + 1, OTHER)], cash)
                value[cube_column(level, MOVER)] = max(value[cube_column(level, MOVER)], doubled)
