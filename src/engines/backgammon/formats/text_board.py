"""A board as monospaced text."""

import numpy as np

from ..rules.board import BAR, MOVER, OFF, OTHER, pip_count
from ..rules.position import Position
from ..rules.stakes import Stakes

_HEIGHT = 5


def draw_position(position: Position) -> str:
    """The board, with the stakes and what is to be decided. X is the side on roll."""
    lines = [draw_board(position.board)]
    if stakes := position.stakes:
        mine, his = stakes.score[position.seat], stakes.score[1 - position.seat]
        score = f": X has {mine}, O has {his}" if stakes.length else ""
        owners = {None: "centred", position.seat: "owned by X", 1 - position.seat: "owned by O"}
        lines.append(f"{describe_rules(stakes)}{score}. Cube {stakes.cube}, {owners[stakes.owner]}")
    if position.dice:
        lines.append("X to play {}-{}".format(*position.dice))
    elif position.doubled:
        offer = ("X has doubled: O", "O has beavered: X", "X has raccooned: O")[position.redoubles]
        lines.append(f"{offer} to {' or '.join(position.answers)}")
    elif position.may_double:
        lines.append("X to roll or double")
    return "\n".join(lines)


def describe_rules(stakes: Stakes | None) -> str:
    """Such as `Match to 7, Crawford game` or `Money, Jacoby`."""
    if stakes is None:
        return "Cubeless money"
    if not stakes.length:
        return "Money" + ", Jacoby" * stakes.jacoby + ", beavers" * stakes.beavers
    if stakes.length > 1 and (stakes.crawford or stakes.post_crawford):
        return (
            f"Match to {stakes.length}, {'Crawford game' if stakes.crawford else 'post-Crawford'}"
        )
    return f"Match to {stakes.length}"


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
