"""The features that say what each board can still make of the table.

Almost every move changes them, so they are worked out afresh, all rows and colours at once, in
`grids`. A tile's *worth* is its points on the scored-now wall, plus a share of the bonuses that it
brings nearer.
"""

from typing import TypeAlias

import numpy as np

from ..compiler.jit import Record, inline, int64, popcount, subroutine
from ..inference.cpu.simd import load
from .grids import (
    by_colour,
    by_row,
    cells_at_least,
    greatest,
    greatest_by_colour,
    greatest_by_row,
    grid_of,
    only,
    store_word,
    surplus,
)
from .rules.moves import column_of, tile_points
from .rules.state import (
    CENTRE,
    LINE_SIZES,
    ONE_OF_EACH,
    SIZE,
    nonzero,
    total,
)

Worths: TypeAlias = tuple[int, int, int, int, int]
"""For each colour, a byte for each row: the worth of that tile, or 0 if the wall has it."""

_COLUMN_SHARE = np.array([0, 0, 1, 3, 7, 0, 0, 0])  # by the tiles that it already has
_COLOUR_SHARE = np.array([0, 0, 0, 3, 10, 0, 0, 0])
_MAX_WORTH = 27
_ROW_NIBBLES = 0x11111  # in a tally

_ROWS, _LINES = range(1, SIZE + 1), range(2, SIZE + 1)
SIDE_INPUTS = [  # label, limit, typical
    *((f"reach_{row}", _MAX_WORTH, 5) for row in _ROWS),
    *((f"one_take_{row}", _MAX_WORTH, 5) for row in _ROWS),
    *((f"row_worth_{row}", SIZE * _MAX_WORTH, 10) for row in _ROWS),
    *((f"missing_{line}", line - 1, 1.5) for line in _LINES),
    *((f"line_worth_{line}", _MAX_WORTH, 5) for line in _LINES),
    ("excess", 20, 4),
    ("greatest_excess", 20, 3),
    ("overflow", 20, 4),
    ("centre_overflow", 20, 2),
    ("colours_that_fit", SIZE, 2),
    ("bonus", 95, 4),
    ("rows_of_4", SIZE, 1),
]
INPUTS: list[tuple[str, int, float]] = [
    *((f"own_{label}", limit, typical) for label, limit, typical in SIDE_INPUTS),
    *((f"other_{label}", limit, typical) for label, limit, typical in SIDE_INPUTS),
    ("centre_colours", SIZE, 3),
    ("table_colours", SIZE, 3),
    ("table_colours_odd", 1, 1),
    ("takes", 20, 10),
]
WIDTH, _SIDE_SIZE = len(INPUTS), len(SIDE_INPUTS)
_ONE_TAKE_AT, _ROW_WORTH_AT, _MISSING_AT, _LINE_WORTH_AT, _TOTALS_AT = 5, 10, 15, 19, 23


@inline
def colours_in(packed: int) -> int:
    return popcount(nonzero(packed))


@inline
def tile_worth(wall: int, tally: int, row: int, colour: int) -> int:
    """For a tile that the wall lacks. `tally` is as a board has it."""
    column = column_of(row, colour)
    for_column = _COLUMN_SHARE[tally >> 4 * (SIZE + column) & 7]
    for_colour = _COLOUR_SHARE[tally >> 4 * (2 * SIZE + colour) & 7]
    return tile_points(wall, row, column) + for_column + for_colour


@inline
def _colour_worths(board: Record, colour: int) -> int:
    worths = 0
    for row in range(SIZE):
        lacks = ~board.now >> SIZE * row + column_of(row, colour) & 1
        worths |= lacks * tile_worth(board.now, board.tally, row, colour) << 8 * row
    return worths


@subroutine
def worths_of(board: Record) -> Worths:
    """They depend on `board.now` alone."""
    return (
        _colour_worths(board, int64(0)),
        _colour_worths(board, int64(1)),
        _colour_worths(board, int64(2)),
        _colour_worths(board, int64(3)),
        _colour_worths(board, int64(4)),
    )


@inline
def rows_of_4(board: Record) -> int:
    """Bit `4 * row` for each row of the scored-now wall that lacks one tile."""
    return board.tally >> 2 & ~board.tally & _ROW_NIBBLES


@inline
def write_side(board: Record, worths: Worths, table: int, centre: int, most: int, at: int) -> None:
    """Write the `SIDE_INPUTS` at an address, and a zero after them. `most` is a pile of the most
    tiles that one take can give."""
    space, begun, accepts = LINE_SIZES - board.counts, nonzero(board.counts) * 0xFF, board.accepts
    spaces, open_worths = by_row(space), only(grid_of(worths), accepts)
    by_table = only(open_worths, cells_at_least(by_colour(table), spaces))
    by_one_take = only(open_worths, cells_at_least(by_colour(most), spaces))
    longest, excess = greatest_by_colour(only(spaces, accepts)), surplus(table, board.room)
    # Each word runs over into features that are written next.
    store_word(at, greatest_by_row(by_table))
    store_word(at + _ONE_TAKE_AT, greatest_by_row(by_one_take))
    store_word(at + _ROW_WORTH_AT, worths[0] + worths[1] + worths[2] + worths[3] + worths[4])
    store_word(at + _MISSING_AT, (space & begun) >> 8)
    store_word(at + _LINE_WORTH_AT, (greatest_by_row(open_worths) & begun) >> 8)
    totals = total(excess) | greatest(excess) << 8 | total(surplus(table, longest)) << 16
    totals |= greatest(surplus(centre, longest)) << 24
    totals |= colours_in(table) - colours_in(excess) << 32
    store_word(at + _TOTALS_AT, totals | board.bonus << 40 | popcount(rows_of_4(board)) << 48)


@inline
def takes_of(state: Record) -> tuple[int, int]:
    """A pile of the most tiles that one take can give, and the number of possible takes."""
    count, address = len(state.sources), int64(state.sources.ctypes.data)
    sources = only(load(address, 16), -1 if count >= 8 else (1 << 8 * count) - 1)
    most = greatest_by_row(sources)
    takes = popcount(cells_at_least(sources, by_row(ONE_OF_EACH | -1 << 8 * SIZE)))
    for source in range(8, count):  # those that a grid has no room for
        most += surplus(state.sources[source], most)
        takes += colours_in(state.sources[source])
    return most, takes


@inline
def write_outlook(state: Record, seat: int, own: Worths, other: Worths, row: np.ndarray) -> None:
    """Fill the first `WIDTH` of the uint8 `row` as `seat` sees it, whose worths are `own`."""
    most, takes = takes_of(state)
    table, centre, address = state.table, state.sources[CENTRE], int64(row.ctypes.data)
    write_side(state.boards[seat], own, table, centre, most, address)
    write_side(state.boards[seat ^ 1], other, table, centre, most, address + _SIDE_SIZE)
    at, colours = 2 * _SIDE_SIZE, colours_in(table)
    row[at], row[at + 1] = colours_in(centre), colours
    row[at + 2], row[at + 3] = colours & 1, takes
