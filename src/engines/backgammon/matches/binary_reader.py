"""eXtreme Gammon's `.xg` and BGBlitz's `.bgf`, through the `xg` extra. White is seat 0."""

import datetime
import importlib
import importlib.util
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ....errors import UserError
from ..rules.board import BAR, OFF, make_board, turned
from ..rules.position import DOUBLE, DROP, TAKE
from ..rules.stakes import DEFAULT_CUBE_LIMIT
from .played import next_row
from .written import Action, Entry, Setup, WrittenGame, WrittenMatch

_MODULE = "gvformat"
_XG, _XG_HEADER_BYTES, _XG_PICTURE_SIZE = b"RGMH", 8232, slice(20, 24)
_MOST_UNPACKED = 64 * 2**20
_CUBE_ACTIONS, _SET_POSITION = {21: DOUBLE, 22: TAKE, 23: DROP}, 31


def is_binary_match(data: bytes) -> bool:
    return data.startswith(_XG) or (data.startswith(b"{") and b'"BGF"' in data[:200])


def read_binary(data: bytes) -> WrittenMatch:
    """The file's own analysis is passed over."""
    if importlib.util.find_spec(_MODULE) is None:
        raise UserError(".xg and .bgf files need gammonview: pip install '.[xg]' in a checkout")
    library, is_xg = importlib.import_module(_MODULE), data.startswith(_XG)
    _check_unpacked_size(data, is_xg)
    try:
        return _match(library, (library.convert_xg if is_xg else library.convert_bgf)(data))
    except Exception as error:  # the library has no error of its own for a damaged file
        raise UserError(f"it is a damaged {'.xg' if is_xg else '.bgf'} file ({error})") from None


def _check_unpacked_size(data: bytes, is_xg: bool) -> None:
    """The library would unpack any amount."""
    picture = int.from_bytes(data[_XG_PICTURE_SIZE], "little")
    packed = data[_XG_HEADER_BYTES + picture :] if is_xg else data.partition(b"\n")[2]
    with suppress(zlib.error):  # it need not be packed
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # zlib's header or gzip's
        if len(unpacker.decompress(packed, _MOST_UNPACKED + 1)) > _MOST_UNPACKED:
            raise UserError(f"unpacked, it is longer than the limit of {_MOST_UNPACKED:,} bytes")


def _match(library: Any, found: dict[str, Any]) -> WrittenMatch:
    match = WrittenMatch(
        names=(found["player_white"], found["player_black"]),
        length=found["match_length"],
        crawford_rule=found["crawford"],
        jacoby=found["jacoby"],
        beavers=found["beaver"],
        cube_limit=found["cube_limit"] if found["cube_limit"] > 0 else DEFAULT_CUBE_LIMIT,
    )
    if found["timestamp"]:
        match.date = datetime.datetime.fromtimestamp(found["timestamp"], datetime.UTC).date()
    for game in (game for game in found["games"] if game["plies"]):
        first = library.parse_ogid(game["plies"][0]["ogid_before"])
        written = WrittenGame(game["game_index"] + 1, (first.score_white, first.score_black))
        written.entries = list(_entries(library, game["plies"]))
        written.crawford = game["is_crawford"] or None
        if game["points_won"]:
            written.winner, written.points = game["winner"], game["points_won"]
        match.games.append(written)
    return match


def _entries(library: Any, plies: list[dict[str, Any]]) -> Iterator[Entry]:
    """The file has the position before each action, so play goes on after an illegal one."""
    plies = [ply for ply in plies if ply["action_id"] in _CUBE_ACTIONS or ply.get("d1")]
    row = 0
    for ply in plies:
        seat, action = 1 - ply["color"], _CUBE_ACTIONS.get(ply["action_id"])
        row = next_row(row, seat)
        if action not in (TAKE, DROP):
            setup = _setup(row, library.parse_ogid(ply["ogid_before"]))
            yield setup if ply is plies[0] else Setup(row, setup.board)
        if action == DROP and ply is not plies[-1]:  # the library reports a beaver so
            yield Action(row, seat, None, DOUBLE)
        elif action:
            yield Action(row, seat, None, action)
        elif ply["action_id"] == _SET_POSITION:
            yield Action(row, seat, (ply["d1"], ply["d2"]), "Illegal play")
        else:
            steps = [(s["from"] if seat else BAR - s["from"], s["pips"]) for s in ply["moves"]]
            text = " ".join(f"{source}/{max(source - pips, OFF)}" for source, pips in steps)
            yield Action(row, seat, (ply["d1"], ply["d2"]), text)


def _setup(row: int, state: Any) -> Setup:
    """The board is the mover's, whose checkers are the positive ones, between the two bars."""
    his_bar, *points, my_bar = state.board
    mine = {point: count for point, count in enumerate(points, 1) if count > 0}
    his = {BAR - point: -count for point, count in enumerate(points, 1) if count < 0}
    board, seat = make_board(mine | {BAR: my_bar}, his | {BAR: his_bar}), 1 - state.mover_is_white
    owners = {"centered": None, "player": seat, "opponent": 1 - seat}
    cube = state.cube_value if state.cube_owner in owners else None  # a dead one stays as it was
    return Setup(row, turned(board) if seat else board, cube, owners.get(state.cube_owner))
