"""The bits of an Azul position.

A *pile* is an int64 with one byte for each colour's count. A wall has bit `5 * row + column`, and
its transpose `COLUMNS` bits higher, so that a column is as quick to read as a row. A move has three
bits each for its source, colour and row.
"""

import numpy as np

from ...compiler.jit import inline

COLOURS = ("blue", "yellow", "red", "black", "white")
LETTERS = "BYRKW"
SIZE = 5  # colours, rows, columns and factories
CENTRE = 5  # as a source
FLOOR = 5  # as a row
FLOOR_SLOTS = 7
FACTORY_TILES = 4
DEALT = SIZE * FACTORY_TILES
TILES_OF_A_COLOUR = 20
MAX_MOVES = 160  # 5 factories of 4 colours and the centre's 5, to 6 places, rounded up
MAX_PLIES = 20  # in a round: each move takes a tile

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
STATE = np.dtype(
    [
        ("boards", BOARD, 2),
        ("sources", "i8", SIZE + 1),  # piles: the factories, then the centre
        ("table", "i8"),  # a pile: their sum
        ("bag", "i8"),
        ("lid", "i8"),
        ("round", "i4"),
        ("to_move", "u1"),
        ("next_first", "u1"),  # holds the token, or began the round while that is in the centre
        ("token_in_centre", "u1"),
        ("over", "u1"),
    ],
    align=True,
)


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
    return move >> 6 & 7, move >> 3 & 7, move & 7
