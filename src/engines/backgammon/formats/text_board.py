"""A board as monospaced text."""

from collections.abc import Sequence

import numpy as np

from ..rules.board import BAR, MOVER, OFF, OTHER, pip_count

_HEIGHT, _COLUMN = 5, 46


def draw_board(board: np.ndarray) -> str:
    """X is the side on roll. The points have its numbers, so its home is at the bottom right."""
    top, bottom = range(13, 25), range(12, 0, -1)
    edge = "+" + "-" * 19 + "+" + "-" * 19 + "+"
    lines = [
        _summary("O", board[OTHER]),
        _line([f"{point:>2} " for point in top], " "),
        edge,
        *(_line([_cell(board, point, row) for point in top]) for row in range(_HEIGHT)),
        _line(["   "] * 12),
        *(_line([_cell(board, point, row) for point in bottom]) for row in range(_HEIGHT)[::-1]),
        edge,
        _line([f"{point:>2} " for point in bottom], " "),
        _summary("X", board[MOVER]),
    ]
    return "\n".join(line.rstrip() for line in lines)


def side_by_side(drawings: Sequence[str]) -> str:
    """Drawings of equal height, in columns."""
    rows = zip(*(drawing.splitlines() for drawing in drawings), strict=True)
    return "\n".join("".join(line.ljust(_COLUMN) for line in row).rstrip() for row in rows)


def _summary(mark: str, side: np.ndarray) -> str:
    return f"{mark}: {pip_count(side)} pips, {side[BAR]} on the bar, {side[OFF]} off"


def _line(cells: list[str], wall: str = "|") -> str:
    return f"{wall}{''.join(cells[:6])} {wall}{''.join(cells[6:])} {wall}"


def _cell(board: np.ndarray, point: int, row: int) -> str:
    mine, his = int(board[MOVER, point]), int(board[OTHER, BAR - point])
    count, mark = (mine, "X") if mine else (his, "O")
    if count > _HEIGHT and row == _HEIGHT - 1:
        return f"{count:>2} "
    return f" {mark} " if row < count else " . " if row == 0 else "   "
