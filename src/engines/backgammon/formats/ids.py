"""GNU Backgammon's position ID, which holds the board, and its Match ID, which holds the rest."""

import base64
import re

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, MOVER, OTHER, check_dice, make_board
from ..rules.position import DOUBLE, Position
from ..rules.stakes import DEFAULT_CUBE_LIMIT, MAX_CUBE, Stakes

_KEY_BYTES, _MATCH_BYTES = 10, 9
_MATCH_BITS = {
    "log_cube": 4,
    "owner": 2,
    "on_roll": 1,
    "crawford": 1,
    "state": 3,
    "decider": 1,
    "doubled": 1,
    "resigned": 2,
    "die_1": 3,
    "die_2": 3,
    "length": 15,
    "score_0": 15,
    "score_1": 15,
    "no_jacoby": 1,
}
"""The fields of a Match ID and their widths, from the lowest bit of one little-endian number."""
_CENTRED = 3
_PLAYING, _OVER, _RESIGNED, _DROPPED = 1, 2, 3, 4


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


def gnubg_id(position: Position) -> str:
    """`position ID:Match ID`. It has no room for a cube limit, so cubeless play looks cubeful."""
    stakes = position.stakes or Stakes()
    die_1, die_2 = position.dice or (0, 0)
    fields = {
        "log_cube": stakes.cube.bit_length() - 1,
        "owner": _CENTRED if stakes.owner is None else stakes.owner,
        "on_roll": position.seat,
        "crawford": stakes.crawford,
        "state": _DROPPED if position.dropped else _OVER if position.is_over else _PLAYING,
        "decider": position.decider,
        "doubled": position.doubled,
        "resigned": 0,
        "die_1": die_1,
        "die_2": die_2,
        "length": stakes.length,
        "score_0": stakes.score[0],
        "score_1": stakes.score[1],
        "no_jacoby": not stakes.jacoby,
    }
    key = 0
    for name, width in reversed(_MATCH_BITS.items()):
        key = key << width | min(fields[name], (1 << width) - 1)  # a money score may not fit
    match_id = base64.b64encode(key.to_bytes(_MATCH_BYTES, "little")).decode()
    return f"{position_id(position.board)}:{match_id}"


def with_match_id(board: np.ndarray, text: str) -> Position:
    """`board` with the cube, score and dice of a Match ID; `UserError` names a wrong field."""
    if not re.fullmatch(r"[A-Za-z0-9+/]{12}", text):
        raise UserError(f"a Match ID is 12 base64 characters, not {text!r:.60}")
    key, fields = int.from_bytes(base64.b64decode(text), "little"), {}
    for name, width in _MATCH_BITS.items():
        key, fields[name] = divmod(key, 1 << width)
    try:
        return _match_position(board, fields)
    except UserError as error:
        raise UserError(f"Match ID {text}: {error}") from None


def _match_position(board: np.ndarray, fields: dict[str, int]) -> Position:
    if fields["owner"] not in (0, 1, _CENTRED):
        raise UserError("the cube owner is 2, and must be 0, 1, or 3 for a centred cube")
    if fields["state"] > _DROPPED:
        raise UserError(f"the game state is {fields['state']}, and must be from 0 to {_DROPPED}")
    if fields["resigned"] or fields["state"] == _RESIGNED:
        raise UserError("a player has resigned, so there is no move to make")
    cube = 1 << fields["log_cube"]
    stakes = Stakes(
        cube=cube,
        owner=None if fields["owner"] == _CENTRED else fields["owner"],
        length=fields["length"],
        score=(fields["score_0"], fields["score_1"]),
        crawford=bool(fields["crawford"]),
        jacoby=not fields["no_jacoby"] and not fields["length"],  # older IDs leave the bit 0
        cube_limit=DEFAULT_CUBE_LIMIT if cube <= DEFAULT_CUBE_LIMIT else MAX_CUBE,
    )
    dropped = fields["state"] == _DROPPED
    position = Position(board.tobytes(), seat=fields["on_roll"], stakes=stakes, dropped=dropped)
    if fields["state"] == _OVER and not position.is_over:
        raise UserError("the game state says that the game is over")
    dice = fields["die_1"], fields["die_2"]
    if any(dice):
        check_dice(dice)
        position = position.with_dice(*dice)
    return position.after_cube_move(DOUBLE) if fields["doubled"] else position
