"""A board's value, and what the rules say about it without a network.

A value is a float32 row: the equity, the chances of winning 1, 2 and 3 points and of losing 1, 2
and 3, and the number of boards in the tree behind it. A scalar head leaves the chances NaN.

A cubeful value has six more columns: the equities after one, two and three further doubles, each
with the mover owning the cube and then with the other side owning it. All are normalised.
"""

import math
from typing import NamedTuple

import numpy as np

from ...compiler.jit import inline, subroutine
from ...inference.heads import CUMULATIVE, OUTCOMES
from ..rules.board import HOME, MOVER, OFF, OTHER, points_won, rearmost
from .bearoff import chance_sooner, home_index, rolls_to_bear_off_all, rolls_to_bear_off_one
from .exact_bearoffs import CUBELESS, ExactTable, exact_table, find_pair

EQUITY, WINS, LOSSES, NODES = 0, 1, 4, 7
CHANCES = slice(WINS, NODES)
VALUE_WIDTH = 8
DOUBLED, KEPT_LEVELS = VALUE_WIDTH, 3
CUBEFUL_WIDTH = DOUBLED + 2 * KEPT_LEVELS
_OTHER_OWNER = [column ^ 1 for column in range(DOUBLED, CUBEFUL_WIDTH)]
_OPPOSITE = np.array([EQUITY, *range(LOSSES, NODES), *range(WINS, LOSSES), NODES, *_OTHER_OWNER])
_SIGNS = np.array([-1] + [1] * (DOUBLED - 1) + [-1] * len(_OTHER_OWNER), np.float32)
_CUMULATIVE_OUTPUTS = CUMULATIVE.outputs


class BearoffTable(NamedTuple):
    """All that is known of boards with both sides home."""

    all_off: np.ndarray
    first_off: np.ndarray
    exact: ExactTable


def bearoff_table() -> BearoffTable:
    return BearoffTable(rolls_to_bear_off_all(), rolls_to_bear_off_one(), exact_table())


def opposite(values: np.ndarray) -> np.ndarray:
    """The same values from the other side's point of view."""
    width = values.shape[-1]
    return values.take(_OPPOSITE[:width], axis=-1) * _SIGNS[:width]


def named_chances(value: np.ndarray) -> dict[str, float] | None:
    """The cumulative chances of one value; None if it has none."""
    win, win_gammon, win_backgammon, _, lose_gammon, lose_backgammon = value[CHANCES].tolist()
    if math.isnan(win):
        return None
    return {
        "win": min(win + win_gammon + win_backgammon, 1.0),
        "win_gammon": min(win_gammon + win_backgammon, 1.0),
        "win_backgammon": win_backgammon,
        "lose_gammon": min(lose_gammon + lose_backgammon, 1.0),
        "lose_backgammon": lose_backgammon,
    }


def from_chances(chances: np.ndarray) -> np.ndarray:
    """The values of [N, 6] chances."""
    return np.column_stack([chances @ OUTCOMES.points, chances, np.ones(len(chances))]).astype("f4")


@inline
def write_opposite(source: np.ndarray, target: np.ndarray) -> None:
    for column in range(CUBEFUL_WIDTH):
        target[column] = source[_OPPOSITE[column]] * _SIGNS[column]


@inline
def _sum_equity(value: np.ndarray) -> None:
    equity = 0.0
    for kind in range(3):
        equity += (kind + 1) * (np.float64(value[WINS + kind]) - value[LOSSES + kind])
    value[EQUITY] = equity


@inline
def is_known(board: np.ndarray) -> bool:
    """Whether the game is over, or both sides are home."""
    mine, his = rearmost(board[MOVER]), rearmost(board[OTHER])
    return (min(mine, his) == OFF) | (max(mine, his) <= HOME)


@subroutine
def write_known(board: np.ndarray, table: BearoffTable, value: np.ndarray) -> None:
    """Write the mover's value of a board that `is_known`."""
    points = points_won(board)
    for column in range(NODES):
        value[column] = 0
    value[NODES] = 1
    mine, his = find_pair(board, table.exact)
    if points:
        value[(WINS if points > 0 else LOSSES) + abs(points) - 1] = 1
    elif mine >= 0:
        value[WINS] = (1 + table.exact.equities[mine, his, CUBELESS]) / 2
        value[LOSSES] = 1 - value[WINS]
    else:
        me, him = home_index(board[MOVER]), home_index(board[OTHER])
        win = chance_sooner(table.all_off[me], table.all_off[him], 1)
        value[WINS + 1] = min(win, chance_sooner(table.all_off[me], table.first_off[him], 1))
        value[LOSSES + 1] = min(1 - win, chance_sooner(table.all_off[him], table.first_off[me], 0))
        value[WINS], value[LOSSES] = win - value[WINS + 1], 1 - win - value[LOSSES + 1]
    _sum_equity(value)


@inline
def _write_from_cumulative(output: np.ndarray, value: np.ndarray) -> None:
    """A cumulative head may give a gammon more chance than a win, so each is held to the last."""
    win = output[1]
    for first, total, at in ((WINS, win, 2), (LOSSES, np.float32(1) - win, 4)):
        gammon = min(output[at], total)
        backgammon = min(output[at + 1], gammon)
        value[first], value[first + 1] = total - gammon, gammon - backgammon
        value[first + 2] = backgammon


@inline
def write_estimate(board: np.ndarray, output: np.ndarray, value: np.ndarray) -> None:
    """Write a network's output as the mover's value, without gammons that cannot happen."""
    value[NODES] = 1
    if len(output) == 1:
        highest, lowest = 1 if board[OTHER, OFF] else 3, -1 if board[MOVER, OFF] else -3
        value[EQUITY] = min(max(output[0], lowest), highest)
        for column in range(WINS, NODES):
            value[column] = np.nan
        return
    if len(output) == _CUMULATIVE_OUTPUTS:
        _write_from_cumulative(output, value)
    else:
        for column in range(WINS, NODES):
            value[column] = output[column]
    for loser, single in ((OTHER, WINS), (MOVER, LOSSES)):
        if board[loser, OFF]:
            value[single] += value[single + 1] + value[single + 2]
            value[single + 1] = value[single + 2] = 0
    _sum_equity(value)
