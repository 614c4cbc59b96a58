"""The features that say what each board can still make of the table.

Almost every move changes them, so they are worked out afresh, five rows or colours at a time: each
has a byte of an int64. A tile's *worth* is its points on the scored-now wall, plus a share of the
bonuses that it brings nearer.
"""

from typing import TypeAlias

import numpy as np

from ..compiler.jit import Record, inline, int64, popcount, subroutine
from .rules.moves import column_of, tile_points
from .rules.state import (
    CENTRE,
    HIGH_BITS,
    LINE_SIZES,
    ONE_OF_EACH,
    SIZE,
    byte,
    nonzero,
    pile,
    total,
)

Worths: TypeAlias = tuple[int, int, int, int, int]
"""For each colour, a byte for each row: the worth of that tile, or 0 if the wall has it."""

_COLUMN_SHARE = np.array([0, 0, 1, 3, 7, 0, 0, 0])  # by the tiles that it already has
_COLOUR_SHARE = np.array([0, 0, 0, 3, 10, 0, 0, 0])
_MAX_WORTH = 27
_ROW_BYTES = np.array(
    [pile([0xFF * (bits >> row & 1) for row in range(SIZE)]) for bits in range(32)]
)

_ROWS, _LINES = range(1, SIZE + 1), range(2, SIZE + 1)
_SIDE_INPUTS = [  # label, limit, typical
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
    *((f"own_{label}", limit, typical) for label, limit, typical in _SIDE_INPUTS),
    *((f"other_{label}", limit, typical) for label, limit, typical in _SIDE_INPUTS),
    ("centre_colours", SIZE, 3),
    ("table_colours", SIZE, 3),
    ("table_colours_odd", 1, 1),
    ("takes", 20, 10),
]
WIDTH, _SIDE_SIZE = len(INPUTS), len(_SIDE_INPUTS)
_ONE_TAKE_AT, _ROW_WORTH_AT, _MISSING_AT, _LINE_WORTH_AT, _TOTALS_AT = 5, 10, 15, 19, 23


@inline
def _at_least(first: int, second: int) -> int:
    """0xFF in each byte where `first` is at least `second`. No byte may be above 127."""
    return (((first | HIGH_BITS) - second & HIGH_BITS) >> 7) * 0xFF


@inline
def _greater_bytes(first: int, second: int) -> int:
    return second ^ (first ^ second) & _at_least(first, second)


@inline
def _surplus(first: int, second: int) -> int:
    """Each byte of `first` less that of `second`, and at least 0."""
    return _greater_bytes(first, second) - second


@inline
def _greatest(packed: int) -> int:
    greatest = 0
    for index in range(SIZE):
        greatest = max(greatest, byte(packed, index))
    return greatest


@inline
def _nonzero_count(packed: int) -> int:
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
def _write_side(state: Record, board: Record, worths: Worths, most: int, row: np.ndarray) -> None:
    """`most` is a pile of the most tiles that one take can give."""
    space, begun = LINE_SIZES - board.counts, _at_least(board.counts, int64(ONE_OF_EACH))
    reach = one_take = row_worth = line_worth = longest = 0
    for colour in range(SIZE):
        accepting = _ROW_BYTES[byte(board.accepts, colour) & 31]
        worth = worths[colour] & accepting
        by_table = _at_least(byte(state.table, colour) * ONE_OF_EACH, space)
        by_one_take = _at_least(byte(most, colour) * ONE_OF_EACH, space)
        reach = _greater_bytes(reach, worth & by_table)
        one_take = _greater_bytes(one_take, worth & by_one_take)
        row_worth += worths[colour]
        line_worth |= worth & begun
        longest |= _greatest(space & accepting) << 8 * colour
    rows_of_4 = 0
    for line in range(SIZE):
        row[line], row[_ONE_TAKE_AT + line] = byte(reach, line), byte(one_take, line)
        row[_ROW_WORTH_AT + line] = byte(row_worth, line)
        rows_of_4 += board.tally >> 4 * line & 15 == 4
    for line in range(1, SIZE):
        row[_MISSING_AT + line - 1] = byte(space & begun, line)
        row[_LINE_WORTH_AT + line - 1] = byte(line_worth, line)
    excess = _surplus(state.table, board.room)
    row[_TOTALS_AT], row[_TOTALS_AT + 1] = total(excess), _greatest(excess)
    row[_TOTALS_AT + 2] = total(_surplus(state.table, longest))
    row[_TOTALS_AT + 3] = _greatest(_surplus(state.sources[CENTRE], longest))
    row[_TOTALS_AT + 4] = _nonzero_count(state.table) - _nonzero_count(excess)
    row[_TOTALS_AT + 5], row[_TOTALS_AT + 6] = board.bonus, rows_of_4


@inline
def write_outlook(state: Record, seat: int, worths: tuple[Worths, Worths], row: np.ndarray) -> None:
    """Fill the first `WIDTH` of the uint8 `row` as `seat` sees it. `worths` has each seat's."""
    most = takes = 0
    for source in range(SIZE + 1):
        most = _greater_bytes(most, state.sources[source])
        takes += _nonzero_count(state.sources[source])
    for owner in range(2):
        own_row = row[(owner ^ seat) * _SIDE_SIZE :]
        _write_side(state, state.boards[owner], worths[owner], most, own_row)
    at, colours = 2 * _SIDE_SIZE, _nonzero_count(state.table)
    row[at], row[at + 1] = _nonzero_count(state.sources[CENTRE]), colours
    row[at + 2], row[at + 3] = colours & 1, takes
