"""eXtreme Gammon's XGID. Its bottom player, with the capital letters and turn 1, is seat 1."""

import re

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, MOVER, OTHER, check_dice, make_board
from ..rules.position import DOUBLE, REDOUBLES, Position
from ..rules.stakes import MAX_CUBE, Stakes

_BOTTOM, _TOP = 1, 0
_SEATS = {1: _BOTTOM, -1: _TOP, 0: None}
_FIELDS = (
    "board",
    "cube",
    "cube owner",
    "turn",
    "dice",
    "bottom score",
    "top score",
    "Crawford or Jacoby flag",
    "match length",
    "cube limit",
)
_DEFAULTS = ("0", "0", "0", "0", "10")
"""For the fields after the dice, which may be left out."""
_MAX_LOG_CUBE = MAX_CUBE.bit_length() - 1
_JACOBY, _BEAVERS = 1, 2
_DOUBLED = ("D", "B", "R")
"""The dice field after a double, a beaver and a raccoon. The cube field is as before them."""
NO_CUBE = "no cube"
_USUAL_LIMIT = _DEFAULTS[-1]


def xgid(position: Position) -> str:
    """A cubeless position is written as money play with a cube limit of 1."""
    stakes = position.stakes or Stakes(cube_limit=1)
    signs = {seat: sign for sign, seat in _SEATS.items()}
    die_1, die_2 = position.dice or (0, 0)
    fields = (
        _letters(position),
        stakes.cube.bit_length() - 1,
        signs[stakes.owner],
        signs[position.seat],
        _DOUBLED[position.redoubles] if position.doubled else f"{die_1}{die_2}",
        stakes.score[_BOTTOM],
        stakes.score[_TOP],
        int(stakes.crawford or stakes.jacoby) + _BEAVERS * stakes.beavers,
        stakes.length,
        stakes.cube_limit.bit_length() - 1,
    )
    return "XGID=" + ":".join(map(str, fields))


def _letters(position: Position) -> str:
    sides = (MOVER, OTHER) if position.seat == _BOTTOM else (OTHER, MOVER)
    bottom, top = position.board[list(sides)].tolist()
    letters = ["-"] * (BAR + 1)
    for place in range(1, BAR + 1):
        if bottom[place]:
            letters[place] = chr(ord("A") + bottom[place] - 1)
        if top[place]:
            letters[BAR - place] = chr(ord("a") + top[place] - 1)
    return "".join(letters)


def read_xgid(text: str, no_cube: bool = False) -> tuple[Position, list[str]]:
    """The position of an XGID, given without its `XGID=`, and how any ambiguous field was taken.

    `UserError` names a wrong field. `no_cube` says that a cube limit of 0 means just that.
    """
    try:
        values = text.split(":")
        fields = _named(values)
        warnings = [_settle_cube(fields) if len(values) == len(_FIELDS) - 1 else None]
        warnings.append(None if no_cube else _settle_limit(fields))
        return _position(fields), list(filter(None, warnings))
    except UserError as error:
        raise UserError(f"XGID={text:.80}: {error}") from None


def _named(values: list[str]) -> dict[str, str]:
    required = len(_FIELDS) - len(_DEFAULTS)
    if len(values) < required:
        raise UserError(f"the {_FIELDS[len(values)]} is missing")
    if len(values) > len(_FIELDS):
        raise UserError(f"it has {len(values)} fields, and an XGID has {len(_FIELDS)}")
    return dict(zip(_FIELDS, [*values, *_DEFAULTS[len(values) - required :]], strict=True))


def _settle_cube(fields: dict[str, str]) -> str | None:
    """Some programs that write nine fields give the cube's value, and not its logarithm."""
    written = _number(fields, "cube", 0, MAX_CUBE)
    if written.bit_count() != 1 or (written == 1 and fields["cube owner"] != "0"):
        return None
    logarithm = str(written.bit_length() - 1)
    if written == 1 or written > int(_USUAL_LIMIT):
        fields["cube"] = logarithm
        return f"this XGID has nine fields, and its cube field was taken as a {written}-cube"
    return (
        f"this XGID has nine fields, and its cube field of {written} was taken as XG writes it, "
        f"for a {1 << written}-cube; if a {written}-cube is meant, write {logarithm} there"
    )


def _settle_limit(fields: dict[str, str]) -> str | None:
    """A limit of 0 is a cube that cannot be turned, but some programs write it for no limit."""
    if fields["cube limit"] != "0":
        return None
    of_the_cube = ("cube", "Crawford or Jacoby flag", "match length")
    if fields["dice"].upper() not in _DOUBLED and all(fields[name] == "0" for name in of_the_cube):
        return (
            "this XGID's cube limit of 0 was taken as money play without the cube; "
            f"for play with the cube, end it in :{_USUAL_LIMIT}"
        )
    fields["cube limit"] = _USUAL_LIMIT
    return (
        "this XGID's cube limit of 0 was taken as no limit; "
        f'for play without the cube, write "{NO_CUBE}" after it'
    )


def _position(fields: dict[str, str]) -> Position:
    seat = _SEATS[_number(fields, "turn", -1, 1)]
    if seat is None:
        raise UserError("the turn must be 1 or -1, not 0")
    board = board_from_letters(fields["board"], seat)
    position = Position(board.tobytes(), seat=seat, stakes=_stakes(fields))
    dice = fields["dice"].upper()
    if dice in _DOUBLED:
        for move in (DOUBLE, *REDOUBLES[: _DOUBLED.index(dice)]):
            position = position.after_cube_move(move)
        return position
    if not re.fullmatch("[0-9]{2}", dice):
        raise UserError(
            f"the dice must be two digits, or D, B or R after a double, not {dice!r:.20}"
        )
    if dice == "00":
        return position
    roll = int(dice[0]), int(dice[1])
    check_dice(roll)
    return position.with_dice(*roll)


def _stakes(fields: dict[str, str]) -> Stakes:
    length = _number(fields, "match length", 0, 99_999)
    flags = _number(fields, "Crawford or Jacoby flag", 0, 1 if length else _JACOBY | _BEAVERS)
    cube_limit = 1 << _number(fields, "cube limit", 0, _MAX_LOG_CUBE)
    return Stakes(
        cube=1 << _number(fields, "cube", 0, _MAX_LOG_CUBE),
        owner=_SEATS[_number(fields, "cube owner", -1, 1)],
        length=length,
        score=(_number(fields, "top score", 0, 99_999), _number(fields, "bottom score", 0, 99_999)),
        crawford=bool(length and flags),
        jacoby=bool(not length and flags & _JACOBY and cube_limit > 1),
        beavers=bool(not length and flags & _BEAVERS and cube_limit > 1),
        cube_limit=cube_limit,
    )


def _number(fields: dict[str, str], name: str, low: int, high: int) -> int:
    text = fields[name]
    if not re.fullmatch("-?[0-9]{1,5}", text) or not low <= int(text) <= high:
        raise UserError(f"the {name} field must be from {low} to {high}, not {text!r:.20}")
    return int(text)


def board_from_letters(letters: str, seat: int) -> np.ndarray:
    """An XGID's board with `seat` on roll. The letters run from the top player's bar."""
    if not re.fullmatch("[-A-Oa-o]{26}", letters):
        raise UserError("the board must be 26 characters, each - or a letter from A to O")
    bottom = {p: ord(c) - ord("A") + 1 for p, c in enumerate(letters) if c.isupper()}
    top = {BAR - p: ord(c) - ord("a") + 1 for p, c in enumerate(letters) if c.islower()}
    if 0 in bottom or 0 in top:
        raise UserError("the board has a checker on its opponent's bar")
    return make_board(bottom, top) if seat == _BOTTOM else make_board(top, bottom)
