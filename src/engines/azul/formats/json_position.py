"""Positions to and from JSON, refusing those that no game can reach."""

from collections import Counter
from typing import Annotated, Any

import numpy as np
import pydantic
from pydantic import BeforeValidator, Field

from ....errors import UserError, nearest
from ...files.position_json import refuse_unknown_keys
from ..rules import moves as rules
from ..rules.state import (
    CENTRE,
    COLOURS,
    FACTORY_TILES,
    FLOOR_SLOTS,
    LETTERS,
    MAX_FACTORIES,
    MAX_SEATS,
    SIZE,
    TILES_OF_A_COLOUR,
    blank_state,
    factories_for,
    factory_sources,
    pile,
    seats_of,
    unpile,
)

# Some JSON writers give 3 as 3.0.
_Int = Annotated[
    int, BeforeValidator(lambda n: int(n) if type(n) is float and n.is_integer() else n)
]
_Seat = Annotated[_Int, Field(ge=0, lt=MAX_SEATS)]
_Tiles = Annotated[list[str], BeforeValidator(lambda tiles: [] if tiles is None else tiles)]
_Counts = dict[str, Annotated[_Int, Field(ge=0)]]


class _Line(pydantic.BaseModel, strict=True, extra="forbid"):
    color: str | None = None
    count: _Int = Field(0, ge=0)


class _Player(pydantic.BaseModel, strict=True, extra="forbid"):
    score: _Int = Field(ge=0, le=255)
    wall: list[str] = Field(min_length=SIZE, max_length=SIZE)
    lines: list[_Line | None] = Field(min_length=SIZE, max_length=SIZE)
    floor: _Int = Field(ge=0, le=FLOOR_SLOTS)


class _Position(pydantic.BaseModel, strict=True, extra="forbid"):
    round: _Int = Field(ge=1, le=10_000)
    toMove: _Seat
    nextFirst: _Seat
    tokenInCenter: bool
    factories: list[_Tiles] = Field(max_length=MAX_FACTORIES)
    center: _Tiles
    players: list[_Player] = Field(min_length=2, max_length=MAX_SEATS)
    bag: _Counts | None = None
    lid: _Counts | None = None
    gameOver: bool = False


_MODELS_BY_DEPTH: dict[int, type[pydantic.BaseModel]] = {1: _Position, 3: _Player, 5: _Line}


def parse(data: Any) -> np.ndarray:
    """An array of one state from the JSON object."""
    given = _validated(data)
    _check_seats(given)
    states = blank_state(len(given.players))
    state = states[0]
    state["round"], state["over"] = given.round, given.gameOver
    state["to_move"], state["next_first"] = given.toMove, given.nextFirst
    state["token_in_centre"] = given.tokenInCenter
    seen = _read_table(given, state)
    for seat, player in enumerate(given.players):
        seen += _read_board(player, states, seat)
    state["bag"], state["lid"] = _read_unseen(given, seen)
    _check_progress(given, states)
    return states


def dump(states: np.ndarray) -> dict[str, Any]:
    """The JSON object of an array of one state."""
    state = states[0]
    seats = seats_of(state)
    sources = [
        [name for name, count in zip(COLOURS, unpile(source), strict=True) for _ in range(count)]
        for source in state["sources"]
    ]
    return {
        "round": int(state["round"]),
        "toMove": int(state["to_move"]),
        "nextFirst": int(state["next_first"]),
        "tokenInCenter": bool(state["token_in_centre"]),
        "factories": [sources[source] for source in factory_sources(seats)],
        "center": sources[CENTRE],
        "players": [_dump_board(board) for board in state["boards"][:seats]],
        **{key: dict(zip(COLOURS, unpile(state[key]), strict=True)) for key in ("bag", "lid")},
        "gameOver": bool(state["over"]),
    }


def _dump_board(board: np.void) -> dict[str, Any]:
    wall = int(board["wall"])
    lines = zip(unpile(board["colours"]), unpile(board["counts"]), strict=True)
    return {
        "score": int(board["score"]),
        "wall": [
            "".join(LETTERS[c - row] if wall >> SIZE * row + c & 1 else "." for c in range(SIZE))
            for row in range(SIZE)
        ],
        "lines": [{"color": COLOURS[colour], "count": n} if n else {} for colour, n in lines],
        "floor": int(board["floor"]),
    }


def _validated(data: Any) -> _Position:
    if not isinstance(data, dict):
        raise UserError("an Azul position is a JSON object")
    try:
        return _Position.model_validate(data)
    except pydantic.ValidationError as error:
        # An unknown key comes first, as it may be why another is missing.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        steps = [f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"]]
        if first["type"] == "extra_forbidden":
            model = _MODELS_BY_DEPTH[len(steps)]
            refuse_unknown_keys(
                first["loc"][-1:], model.model_fields, "position" + "".join(steps[:-1])
            )
        where = "".join(steps)
        problem = "Input should be an object" if first["type"] == "model_type" else first["msg"]
        raise UserError(f"position{where}: {problem.lower()}") from None


def _check_seats(given: _Position) -> None:
    seats = len(given.players)
    if (count := len(given.factories)) != factories_for(seats):
        raise UserError(f"{seats} players have {factories_for(seats)} factories, not {count}")
    for key, seat in (("toMove", given.toMove), ("nextFirst", given.nextFirst)):
        if seat >= seats:
            raise UserError(f"position.{key}: the players are 0 to {seats - 1}, not {seat}")


def _colour(name: str | None) -> int:
    name = (name or "").strip().lower()
    if name not in COLOURS:
        raise UserError(f"'{name}' is not a colour; {nearest(name, COLOURS)}")
    return COLOURS.index(name)


def _pile(tiles: Counter[int]) -> int:
    return pile([tiles[colour] for colour in range(SIZE)])


def _is_short(factory: list[str]) -> bool:
    return 0 < len(factory) < FACTORY_TILES


def _read_table(given: _Position, state: np.void) -> Counter[int]:
    for number, tiles in enumerate(given.factories, 1):
        if len(tiles) > FACTORY_TILES or (_is_short(tiles) and len(given.players) == 2):
            raise UserError(f"factory {number} holds {len(tiles)} tiles")
        if _is_short(tiles) and (any(given.factories[number:]) or any((given.bag or {}).values())):
            raise UserError(
                f"factory {number} holds {len(tiles)} tiles, as only a short deal leaves it: "
                "the bag and the later factories must then be empty"
            )
    if len(given.center) > (FACTORY_TILES - 1) * (used := given.factories.count([])):
        raise UserError(
            f"the centre holds {len(given.center)} tiles, more than {used} used factories can leave"
        )
    sources = [Counter(map(_colour, tiles)) for tiles in (*given.factories, given.center)]
    table = sum(sources, Counter[int]())
    state["sources"][[*factory_sources(len(given.players)), CENTRE]] = [*map(_pile, sources)]
    state["table"] = _pile(table)
    return table


def _read_board(player: _Player, states: np.ndarray, seat: int) -> Counter[int]:
    wall, counts, colours, seen = 0, [0] * SIZE, [0] * SIZE, Counter[int]()
    for row, (cells, line) in enumerate(zip(player.wall, player.lines, strict=True)):
        where = f"player {seat}, row {row + 1}"
        if len(cells) != SIZE:
            raise UserError(f"{where}: the wall has {len(cells)} cells, not {SIZE}")
        for column, cell in enumerate(cells.upper()):
            if cell not in f".X{LETTERS[column - row]}":
                letter = LETTERS[column - row]
                raise UserError(f"{where}: wall column {column + 1} takes {letter}, not {cell}")
            if cell != ".":
                wall |= 1 << SIZE * row + column
                seen[(column - row) % SIZE] += 1
        if line and line.count:
            counts[row], colours[row] = line.count, _colour(line.color)
            if line.count > row + 1:
                raise UserError(f"{where}: the line holds {line.count} tiles")
            if cells[(row + colours[row]) % SIZE] != ".":
                raise UserError(f"{where}: the line holds {line.color}, which is on the wall there")
            seen[colours[row]] += line.count
    rules.set_board(states, seat, wall, pile(counts), pile(colours))
    states["boards"]["score"][0, seat] = player.score
    states["boards"]["floor"][0, seat] = player.floor
    return seen


def _read_unseen(given: _Position, seen: Counter[int]) -> tuple[int, int]:
    bag, lid = Counter[int](), Counter[int]()
    for tiles, counts in ((bag, given.bag), (lid, given.lid)):
        for name, count in (counts or {}).items():
            tiles[_colour(name)] += count
    knows_bag = given.bag is not None or any(map(_is_short, given.factories))
    for colour, name in enumerate(COLOURS):
        known = seen[colour] + bag[colour] + lid[colour]
        complete = knows_bag and given.lid is not None
        if known > TILES_OF_A_COLOUR or (complete and known < TILES_OF_A_COLOUR):
            raise UserError(f"there are {known} {name} tiles, and the game has {TILES_OF_A_COLOUR}")
        (lid if knows_bag else bag)[colour] += TILES_OF_A_COLOUR - known
    return _pile(bag), _pile(lid)


def _check_progress(given: _Position, states: np.ndarray) -> None:
    complete_row = any("." not in row for player in given.players for row in player.wall)
    if complete_row and not given.gameOver:
        raise UserError("a wall row is complete, but gameOver is not true")
    all_placed = not any(states[key][0] for key in ("table", "bag", "lid"))
    if all_placed and not given.gameOver:
        raise UserError("no tile is left to deal, but gameOver is not true")
    if given.gameOver and (states["table"][0] or not (complete_row or all_placed)):
        raise UserError("gameOver needs a complete wall row and an empty table")
    if not states["table"][0]:
        boards = states["boards"][0]
        if boards["floor"].any() or (boards["now"] != boards["wall"]).any():
            raise UserError("the table is empty, but a full line or a floor has not been scored")
        states["token_in_centre"], states["next_first"] = True, given.toMove
    elif not given.tokenInCenter:
        if all(given.factories):
            raise UserError("the token is taken, but no factory has been used")
        if not given.players[given.nextFirst].floor:
            raise UserError(f"player {given.nextFirst} holds the token, but has no floor slot used")
