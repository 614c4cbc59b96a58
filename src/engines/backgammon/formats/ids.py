"""Boards as text: GNU Backgammon's position IDs, and eXtreme Gammon's XGIDs."""

import base64
import re

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, MOVER, OTHER, Dice, check_dice, make_board

_KEY_BYTES = 10
_POSITION = re.compile(r"([A-Za-z0-9+/]{14})(?:\s+([0-9])[\s,-]*([0-9]))?")
_XGID = re.compile(r"(?:(?i:XGID)=)?([-A-Oa-o]{26}):[^:]*:[^:]*:(-?1):([0-9]{2})(?::[-0-9]+)*")


def position_id(board: np.ndarray) -> str:
    """A one bit for each checker and a zero after each place, the side on roll last."""
    counts = board[OTHER, 1 : BAR + 1].tolist() + board[MOVER, 1 : BAR + 1].tolist()
    key = 0
    for count in reversed(counts):
        key = key << count + 1 | (1 << count) - 1
    return base64.b64encode(key.to_bytes(_KEY_BYTES, "little")).decode().rstrip("=")


def board_from_id(text: str) -> np.ndarray:
    """The board of a position ID; `UserError` if it is malformed or impossible."""
    if not isinstance(text, str) or not re.fullmatch(r"[A-Za-z0-9+/]{14}", text):
        raise UserError(f"a position ID is 14 base64 characters, not {text!r:.60}")
    key = int.from_bytes(base64.b64decode(text + "=="), "little")
    counts = [len(run) for run in f"{key:080b}"[::-1].split("0")]
    try:
        if len(counts) <= 2 * BAR or any(counts[2 * BAR :]):
            raise UserError("it holds more checkers than two sides have")
        other, mover = (dict(enumerate(counts[at : at + BAR], 1)) for at in (0, BAR))
        return make_board(mover, other)
    except UserError as error:
        raise UserError(f"position {text}: {error}") from None


def parse_position(text: str) -> tuple[np.ndarray, Dice | None]:
    """The board and any dice of `ID`, `ID 31` or an XGID, whose cube and score are ignored."""
    if not isinstance(text, str):
        raise UserError(f'a backgammon position is text like "4HPwATDgc/ABMA 31", not {text!r:.60}')
    text = text.strip()
    if found := _POSITION.fullmatch(text):
        board, dice = board_from_id(found[1]), found[2] and found[2] + found[3]
    elif found := _XGID.fullmatch(text):
        board, dice = _xgid_board(found[1], int(found[2])), found[3].replace("00", "")
    elif text.upper().startswith("XGID"):
        raise UserError(
            f"{text!r:.80} is not the XGID of a checker play: it needs 26 characters of board, "
            "then cube, owner, a turn of 1 or -1, and two dice"
        )
    else:
        raise UserError(
            f'{text!r:.80} is neither a position ID with dice, like "4HPwATDgc/ABMA 31", '
            "nor an XGID"
        )
    if not dice:
        return board, None
    roll = int(dice[0]), int(dice[1])
    check_dice(roll)
    return board, roll


def _xgid_board(letters: str, turn: int) -> np.ndarray:
    """Capitals are the bottom player's (turn 1), and the letters run from his ace point."""
    bottom = {p: ord(c) - ord("A") + 1 for p, c in enumerate(letters) if c.isupper()}
    top = {BAR - p: ord(c) - ord("a") + 1 for p, c in enumerate(letters) if c.islower()}
    if 0 in bottom or 0 in top:
        raise UserError(f"the XGID board {letters} has a checker on its opponent's bar")
    return make_board(bottom, top) if turn == 1 else make_board(top, bottom)
