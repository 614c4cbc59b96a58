"""The board: uint8 [2, 32], the side on roll and then the other.

Each side counts from its own end: place 0 holds the checkers borne off, 1 to 24 are the points
and 25 is the bar. The rest is zero, and makes a side one machine vector. My point p is his 25 - p.
"""

from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np

from ....errors import UserError
from ...compiler.jit import highest_bit, inline, kernel
from .vectors import LANES, holding

MOVER, OTHER = 0, 1
OFF, BAR = 0, 25
HOME = 6
"""The highest point of the home board."""
CHECKERS = 15
SHAPE = (2, LANES)
POINTS = (1 << BAR) - 2
"""The mask of places 1 to 24."""

Dice = tuple[int, int]
ROLLS = np.array([(high, low) for high in range(1, 7) for low in range(1, high + 1)], np.uint8)
"""The 21 rolls, higher die first."""
ROLL_CHANCES = np.where(ROLLS[:, 0] == ROLLS[:, 1], 1, 2) / 36


def make_board(mover: Mapping[int, int], other: Mapping[int, int]) -> np.ndarray:
    """A board from each side's {place: checkers}. Those not named are borne off."""
    board = np.zeros(SHAPE, np.uint8)
    for side, places in zip(board, (mover, other), strict=True):
        if any(not 1 <= place <= BAR or count < 0 for place, count in places.items()):
            raise UserError(f"checkers stand on places 1 to {BAR}, in numbers from 0")
        if (total := sum(places.values())) > CHECKERS:
            raise UserError(f"a side has {total} checkers, and may have {CHECKERS} at most")
        side[list(places)] = list(places.values())
        side[OFF] = CHECKERS - total
    check_boards(board[None])
    return board


def check_boards(boards: np.ndarray) -> None:
    """Refuse [N, 2, 32] unless every board could stand in a game."""
    if boards.dtype != np.uint8 or boards.shape[1:] != SHAPE:
        raise UserError(f"boards are uint8 [N, 2, {LANES}], not {boards.dtype} {boards.shape}")
    if (boards.sum(axis=2) != CHECKERS).any() or boards[:, :, BAR + 1 :].any():
        raise UserError(f"each side has {CHECKERS} checkers, counting those borne off")
    shared = (boards[:, MOVER, 1:BAR] > 0) & (boards[:, OTHER, BAR - 1 : 0 : -1] > 0)
    if shared.any():
        raise UserError(f"both sides have checkers on the mover's {np.argwhere(shared)[0, 1] + 1}")
    if (boards[:, :, OFF] == CHECKERS).all(axis=1).any():
        raise UserError("neither side has a checker on the board")
    closed = (boards[:, :, 1 : HOME + 1] >= 2).all(axis=2)
    if (closed & (boards[:, :, BAR] > 0)).all(axis=1).any():
        raise UserError("both sides are on the bar against a closed board")


def check_dice(dice: Dice) -> None:
    if len(dice) != 2 or not all(1 <= die <= 6 for die in dice):
        raise UserError(f"a roll is two dice from 1 to 6, not {''.join(map(str, dice))}")


def turned(boards: np.ndarray) -> np.ndarray:
    """The same boards with the other side on roll."""
    return boards[..., ::-1, :].copy()


def finished(boards: np.ndarray) -> np.ndarray:
    """Whether a side has borne off all its checkers, for each board."""
    return (boards[..., OFF] == CHECKERS).any(axis=-1)


def pip_count(side: np.ndarray) -> int:
    return int(side @ np.arange(LANES))


@inline
def rearmost(side: np.ndarray) -> int:
    """The place of the checker with the farthest to go; `OFF` once all are borne off."""
    return highest_bit(holding(side, 1))


@inline
def points_lost(loser: np.ndarray) -> int:
    """1, 2 for a gammon, or 3 with a checker still on the bar or in the winner's home."""
    if loser[OFF]:
        return 1
    return 3 if rearmost(loser) >= BAR - HOME else 2


@kernel
def points_won(board: np.ndarray) -> int:
    """The result for the side on roll, or 0 while the game goes on."""
    if board[OTHER, OFF] == CHECKERS:
        return -points_lost(board[MOVER])
    return points_lost(board[OTHER]) if board[MOVER, OFF] == CHECKERS else 0


_OPENING = {24: 2, 13: 5, 8: 3, 6: 5}
_NACK_OPENING = {24: 2, 23: 2, 13: 4, 8: 3, 6: 4}
START = make_board(_OPENING, _OPENING)
Variation: TypeAlias = Literal["backgammon", "nackgammon"]
STARTS = {"backgammon": START, "nackgammon": make_board(_NACK_OPENING, _NACK_OPENING)}
