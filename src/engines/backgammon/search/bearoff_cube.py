"""Money equities with the cube in a bear-off, where Janowski's formula is up to 0.17 off."""

import numpy as np

from ...compiler.jit import inline, int64, kernel
from ..rules.board import HOME, MOVER, OTHER, points_won, rearmost
from .cubeful import cube_column
from .exact_bearoffs import AGAINST, CENTRED, OWNED, ExactTable, find_pair
from .values import EQUITY, KEPT_LEVELS, LOSSES, WINS

_CUBE_WORTH = np.zeros((4, 11))
"""What the cube adds to the cubeless equity, at winning chances of 0, 10% and so on. It is a least
squares fit to `exact_bearoffs.solve` for seven to nine checkers a side."""
_CUBE_WORTH[OWNED] = [0, 0.018, 0.038, 0.062, 0.094, 0.139, 0.198, 0.27, 0.278, 0.159, 0]
_CUBE_WORTH[CENTRED] = [0, -0.145, -0.297, -0.311, -0.146, -0.009, 0.112, 0.231, 0.261, 0.151, 0]
_CUBE_WORTH[AGAINST] = [0, -0.153, -0.312, -0.338, -0.217, -0.147, -0.1, -0.064, -0.038, -0.017, 0]


@inline
def _equity(board: np.ndarray, exact: ExactTable, chance: float, cube: int) -> float:
    mine, his = find_pair(board, exact)
    if mine >= 0:
        return exact.equities[mine, his, cube]
    tenth = min(int64(10 * chance), 9)
    low, high = _CUBE_WORTH[cube, tenth], _CUBE_WORTH[cube, tenth + 1]
    return 2 * chance - 1 + low + (high - low) * (10 * chance - tenth)


@kernel
def write_bearoff_cube(
    boards: np.ndarray, exact: ExactTable, table: np.ndarray, rows: np.ndarray, values: np.ndarray
) -> None:
    """Replace what `write_cubeful` wrote, for each money bear-off that cannot end in a gammon."""
    for index in range(len(values)):
        board, payoffs, value = boards[index], table[rows[index]], values[index]
        is_bearoff = max(rearmost(board[MOVER]), rearmost(board[OTHER])) <= HOME
        may_gammon = value[WINS + 1] + value[LOSSES + 1] > 0
        if may_gammon or not (is_bearoff and payoffs.is_unlimited_money) or points_won(board):
            continue
        chance, may_double = value[WINS], payoffs.may_double[0]
        cube = AGAINST if not may_double[MOVER] else CENTRED if may_double[OTHER] else OWNED
        value[EQUITY] = _equity(board, exact, chance, cube)
        owned = _equity(board, exact, chance, OWNED)
        against = _equity(board, exact, chance, AGAINST)
        for level in range(1, KEPT_LEVELS + 1):
            value[cube_column(level, MOVER)] = owned * (1 << level)
            value[cube_column(level, OTHER)] = against * (1 << level)
