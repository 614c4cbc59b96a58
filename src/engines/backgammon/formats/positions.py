"""A position from any of the texts that players copy, and back."""

import re

from ....errors import UserError
from ..rules.board import check_dice
from ..rules.position import Position
from ..rules.stakes import DEFAULT_CUBE_LIMIT
from .ids import board_from_id, gnubg_id, position_id, with_match_id
from .xgid import NO_CUBE, read_xgid, xgid

_LONGEST = 10_000
_LABEL = re.compile(r"(?i:gnubg[ _-]?id|gnu backgammon|(?:position|match)[ _-]?id) ?[:=]? ?")
_GNUBG = re.compile(
    r"(?P<board>[A-Za-z0-9+/]{14})"
    r"(?:(?: ?: ?| (?=\S{5}))(?P<match>[^ :]+))?"
    r"(?: (?P<first>[0-9])[ ,-]*(?P<second>[0-9]))?"
)
_XGID = re.compile(
    rf"(?:(?i:XGID) ?[=:]? ?|(?=[-A-Za-z]{{20,}}:))(?P<fields>.*?)(?P<no_cube> {NO_CUBE})?"
    r"(?: X: ?(?!.*XGID=).*)?"  # the diagram and the analysis that XG copies with it
)


def read_position(text: str) -> tuple[Position, list[str]]:
    """A position ID, alone or with a Match ID and with or without dice, or an XGID.

    It comes with warnings that say how anything ambiguous was taken.
    """
    if not isinstance(text, str) or len(text) > _LONGEST:
        raise UserError(f'a backgammon position is text like "4HPwATDgc/ABMA 31", not {text!r:.60}')
    text = " ".join(text.split())
    if found := _GNUBG.fullmatch(_LABEL.sub("", text)):
        board = board_from_id(found["board"])
        if found["match"]:
            position = with_match_id(board, found["match"])
        else:
            position = Position(board.tobytes())
        if found["first"]:
            position = _with_dice(position, int(found["first"]), int(found["second"]))
        return position, []
    if found := _XGID.fullmatch(text):
        return read_xgid(found["fields"], bool(found["no_cube"]))
    raise UserError(
        f"{text!r:.80} is neither a position ID of 14 characters, like "
        '"4HPwATDgc/ABMA 31" or "4HPwATDgc/ABMA:cAkFAAAAAAAA", nor an XGID'
    )


def _with_dice(position: Position, first: int, second: int) -> Position:
    check_dice((first, second))
    rolled = position.with_dice(first, second)
    if position.doubled:
        raise UserError("there are dice, but the Match ID has a double that waits for its answer")
    if position.dice not in (None, rolled.dice):
        raise UserError(f"the dice {first}{second} are not those in the Match ID")
    return rolled


def write_position(position: Position) -> str:
    """The text that `read_position` reads back: an XGID only for a cube limit or beavers."""
    if position.stakes is None:
        dice = " {}{}".format(*position.dice) if position.dice else ""
        return position_id(position.board) + dice
    fits = position.stakes.cube_limit == DEFAULT_CUBE_LIMIT and not position.stakes.beavers
    if fits or position.dropped:
        return gnubg_id(position)
    return text_to_copy(position)


def text_to_copy(position: Position) -> str:
    """The XGID, with a word more where its cube limit of 0 would be read as no limit."""
    stakes = position.stakes
    if stakes and stakes.cube_limit == 1 and (stakes.length or stakes.jacoby or stakes.beavers):
        return f"{xgid(position)} {NO_CUBE}"
    return xgid(position)
