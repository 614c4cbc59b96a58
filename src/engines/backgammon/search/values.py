"""A board's value, and what the rules say about it without a network.

A value is a float32 row: the equity, the chances of winning 1, 2 and 3 points and of losing 1, 2
and 3, and the number of boards in the tree behind it. A scalar head leaves the chances NaN.
"""

import numpy as np

from ...inference.heads import OUTCOMES
from ...jit import inline, subroutine
from ..rules.board import HOME, MOVER, OFF, OTHER, points_won, rearmost
from .bearoff import BearoffTable, chance_sooner, home_index

EQUITY, WINS, LOSSES, NODES = 0, 1, 4, 7
CHANCES = slice(WINS, NODES)
VALUE_WIDTH = 8
_OPPOSITE = np.array([EQUITY, *range(LOSSES, NODES), *range(WINS, LOSSES), NODES])


def opposite(values: np.ndarray) -> np.ndarray:
    """The same values from the other side's point of view."""
    result = values[..., _OPPOSITE]
    result[..., EQUITY] *= -1
    return result


def from_chances(chances: np.ndarray) -> np.ndarray:
    """The values of [N, 6] chances."""
    return np.column_stack([chances @ OUTCOMES.points, chances, np.ones(len(chances))]).astype("f4")


@inline
def write_opposite(source: np.ndarray, target: np.ndarray) -> None:
    for column in range(VALUE_WIDTH):
        target[column] = source[_OPPOSITE[column]]
    target[EQUITY] = -source[EQUITY]


@inline
def _sum_equity(value: np.ndarray) -> None:
    equity = 0.0
    for kind in range(3):
        equity += (kind + 1) * (np.float64(value[WINS + kind]) - value[LOSSES + kind])
    value[EQUITY] = equity


@subroutine
def write_known(board: np.ndarray, table: BearoffTable, value: np.ndarray) -> bool:
    """Write the mover's value of a finished game or a bear-off; False if it is neither."""
    points = points_won(board)
    if points == 0 and max(rearmost(board[MOVER]), rearmost(board[OTHER])) > HOME:
        return False
    for column in range(NODES):
        value[column] = 0
    value[NODES] = 1
    if points:
        value[(WINS if points > 0 else LOSSES) + abs(points) - 1] = 1
    else:
        me, him = home_index(board[MOVER]), home_index(board[OTHER])
        win = chance_sooner(table.all_off[me], table.all_off[him], 1)
        value[WINS + 1] = min(win, chance_sooner(table.all_off[me], table.first_off[him], 1))
        value[LOSSES + 1] = min(1 - win, chance_sooner(table.all_off[him], table.first_off[me], 0))
        value[WINS], value[LOSSES] = win - value[WINS + 1], 1 - win - value[LOSSES + 1]
    _sum_equity(value)
    return True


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
    for column in range(WINS, NODES):
        value[column] = output[column]
    for loser, single in ((OTHER, WINS), (MOVER, LOSSES)):
        if board[loser, OFF]:
            value[single] += value[single + 1] + value[single + 2]
            value[single + 1] = value[single + 2] = 0
    _sum_equity(value)
