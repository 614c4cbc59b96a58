"""The bits of an Azul position.

A *pile* is an int64 with one byte for each colour's count. A wall has bit `5 * row + column`, and
its transpose `COLUMNS` bits higher, so that a column is as quick to read as a row. A move has three
bits each for its row and colour, and its source above those.

Two players have a `STATE`, and three or four the larger `MULTIPLAYER_STATE`. The rules are compiled
for each, so that two players pay nothing for the others.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from ...compiler.jit import Record, inline, int64

COLOURS = ("blue", "yellow", "red", "black", "white")
LETTERS = "BYRKW"
SIZE = 5  # colours, rows, columns, and the factories of two players
CENTRE = 5  # as a source; those of the sixth to ninth factories follow it
FLOOR = 5  # as a row
FLOOR_SLOTS = 7
FACTORY_TILES = 4
DEALT = SIZE * FACTORY_TILES
TILES_OF_A_COLOUR = 20
MAX_MOVES = 160  # 5 factories of 4 colours and the centre's 5, to 6 places, rounded up
MAX_PLIES = 20  # in a round: each move takes a tile
MAX_SEATS, MAX_FACTORIES = 4, 9
MULTIPLAYER_MOVES = 256  # as `MAX_MOVES`, for nine factories
MULTIPLAYER_PLIES = MAX_FACTORIES * FACTORY_TILES

ONE_OF_EACH = 0x0101010101
HIGH_BITS = 0x80 * ONE_OF_EACH
LINE_SIZES = 0x0504030201
WALL = (1 << 25) - 1
COLUMNS = 32

BOARD = np.dtype(
    [
        ("wall", "i8"),
        ("now", "i8"),  # the scored-now wall: as tiling at this moment would leave it
        ("tally", "i8"),  # a nibble for each row, column and colour of `now`: its tiles
        ("counts", "i8"),  # a byte for each line: its tiles
        ("colours", "i8"),  # a byte for each line: its colour, 0 while it is empty
        ("accepts", "i8"),  # a byte for each colour: a bit for each line that takes it
        ("room", "i8"),  # a pile: the free places in those lines
        ("score", "i2"),
        ("gain", "i2"),  # the points for tiling the full lines
        ("bonus", "i2"),  # the end-of-game bonus of `now`
        ("floor", "u1"),  # used slots, the token's included
        ("rows", "u1"),  # complete rows of `now`
    ],
    align=True,
)


def _state_fields(seats: int) -> list[Any]:
    return [
        ("boards", BOARD, seats),
        ("sources", "i8", factories_for(seats) + 1),  # piles: the factories and the centre
        ("table", "i8"),  # a pile: their sum
        ("bag", "i8"),
        ("lid", "i8"),
        ("round", "i4"),
        ("to_move", "u1"),
        ("next_first", "u1"),  # holds the token, or began the round while that is in the centre
        ("token_in_centre", "u1"),
        ("over", "u1"),
    ]


def factories_for(seats: int) -> int:
    return 2 * seats + 1


STATE = np.dtype(_state_fields(2), align=True)
MULTIPLAYER_STATE = np.dtype([*_state_fields(MAX_SEATS), ("seats", "i8")], align=True)
"""With three seats, the last board and the last two factories stay zero."""


def blank_state(seats: int) -> np.ndarray:
    """An array of one state, with nothing in it."""
    if seats == 2:
        return np.zeros(1, STATE)
    states = np.zeros(1, MULTIPLAYER_STATE)
    states["seats"] = seats
    return states


def seats_of(state: Record) -> int:
    """Compiled for a `STATE`, it is a constant."""
    return 2 if state.dtype == STATE else int(state["seats"])


@overload(seats_of, jit_options={"forceinline": True}, strict=False)
def _compiled_seats_of(state: Any) -> Any:
    return (lambda state: state.seats) if "seats" in state.fields else (lambda state: int64(2))


def factory_sources(seats: int) -> list[int]:
    """The source of each factory."""
    return [source for source in range(factories_for(seats) + 1) if source != CENTRE]


def pile(counts: list[int]) -> int:
    """The pile with these counts, in the order of `COLOURS`."""
    return int.from_bytes(bytes(counts), "little")


def unpile(packed: int) -> list[int]:
    """The five bytes of a pile, or of a board's `counts` or `colours`."""
    return list(int(packed).to_bytes(SIZE, "little"))


@inline
def byte(packed: int, index: int) -> int:
    return packed >> 8 * index & 0xFF


@inline
def total(packed: int) -> int:
    """The tiles in a pile."""
    return byte(packed * ONE_OF_EACH, SIZE - 1)


@inline
def nonzero(packed: int) -> int:
    """1 in each byte that is not zero. None may be above 127."""
    return ((packed | HIGH_BITS) - ONE_OF_EACH & HIGH_BITS) >> 7


@inline
def pack_move(source: int, colour: int, row: int) -> int:
    return source << 6 | colour << 3 | row


@inline
def unpack_move(move: int) -> tuple[int, int, int]:
    """The source, colour and row."""
    return move >> 6, move >> 3 & 7, move & 7
