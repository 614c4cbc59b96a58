"""A position between two rounds as network inputs, from the side that starts the next one.

Such positions are few and their values are cached, so these inputs can afford more than those that
the search needs at every move. The network gives what the rest of the game adds to `lead`.
"""

import numpy as np

from ...compiler.jit import (
    Record,
    address_of,
    array_at,
    copy_record,
    inline,
    int64,
    kernel,
    lowest_bit,
    subroutine,
)
from ...inference.cpu.simd import record_reader
from ..rules.moves import COLOUR_BONUS, COLUMN_BONUS, column_of, tile_points, with_tile
from ..rules.state import DEALT, SIZE, WALL, byte, total
from . import layout
from .layout import QUARTERS, ROW, SIDE, WIDTH
from .prospects import write_chances, write_leftovers, write_plan

_SIDE_SIZE = SIDE.itemsize
_row_at = record_reader(ROW)
_SALTS = np.random.default_rng(1).integers(-(2**63), 2**63, 3) | 1
CACHED_SIDE = np.dtype([("key", "i8"), ("side", SIDE)], align=True)
"""A search meets the same board beside many of the opponent's."""


@inline
def lead(state: Record) -> int:
    """The starter's lead in points, with the bonuses that the walls have already earned."""
    own, other = state.boards[state.to_move], state.boards[state.to_move ^ 1]
    return int64(own.score) + own.bonus - other.score - other.bonus


@inline
def next_deal(state: Record) -> int:
    """A pile of the expected tiles among the next `DEALT` that are drawn, in quarters."""
    in_bag, in_lid, expected = total(state.bag), total(state.lid), 0
    from_lid = max(0, DEALT - in_bag)
    for colour in range(SIZE):
        quarters = QUARTERS * DEALT * byte(state.bag, colour) // max(in_bag, DEALT)
        if from_lid:
            quarters += QUARTERS * from_lid * byte(state.lid, colour) // max(in_lid, from_lid)
        expected |= quarters << 8 * colour
    return expected


@inline
def missing_tiles(board: Record) -> int:
    """A pile of the tiles that would finish the lines that are begun."""
    missing = 0
    for line in range(1, SIZE):
        tiles = byte(board.counts, line)
        if tiles:
            missing += line + 1 - tiles << 8 * byte(board.colours, line)
    return missing


@inline
def _write_board(board: Record, side: Record) -> None:
    filled, empty = board.wall & WALL, ~board.wall & WALL
    while filled:
        side.wall[lowest_bit(filled)] = 1
        filled &= filled - 1
    while empty:
        cell = lowest_bit(empty)
        side.points[cell] = tile_points(board.wall, cell // SIZE, cell % SIZE)
        empty &= empty - 1
    for group in range(3 * SIZE):
        tiles = board.tally >> 4 * group & 15
        side.holds_3[group], side.holds_4[group] = tiles == 3, tiles == 4
    for colour in range(SIZE):
        side.room[colour] = byte(board.room, colour)


@inline
def _write_lines(board: Record, deal: int, side: Record) -> None:
    """The lines are tiled in turn, as if all were full."""
    wall, tally = board.wall, board.tally
    for line in range(1, SIZE):
        tiles, colour = byte(board.counts, line), byte(board.colours, line)
        if not tiles:
            continue
        column, missing, at = column_of(line, colour), line + 1 - tiles, line - 1
        tally += 1 << 4 * (SIZE + column) | 1 << 4 * (2 * SIZE + colour)
        in_column = tally >> 4 * (SIZE + column) & 15
        in_colour = tally >> 4 * (2 * SIZE + colour) & 15
        shortage = QUARTERS * (missing + 2) - byte(deal, colour)
        side.line[SIZE * at + colour] = 1
        side.line_tiles[line * at // 2 + tiles - 1] = 1
        side.line_points[at] = tile_points(board.wall, line, column)
        side.line_column[at], side.line_colour[at] = max(0, in_column - 2), max(0, in_colour - 2)
        side.line_shortage[at] = min(layout.MAX_SHORTAGE, max(0, shortage))
        side.lines_begun += 1
        side.lines_missing += missing
        side.lines_points += tile_points(wall, line, column)
        side.lines_bonus += COLUMN_BONUS * (in_column == SIZE) + COLOUR_BONUS * (in_colour == SIZE)
        wall = with_tile(wall, line, column)


@subroutine
def _write_side(board: Record, deal: int, round_number: int, side: Record) -> None:
    """The features that depend neither on the scores nor on the opponent."""
    array_at(address_of(side), _SIDE_SIZE, np.uint8)[:] = 0
    _write_board(board, side)
    _write_lines(board, deal, side)
    write_chances(board, deal, round_number, side)
    write_leftovers(board, deal, side)
    write_plan(board, deal, side)


@subroutine
def write_features(state: Record, cache: np.ndarray, row: np.ndarray) -> None:
    """Fill the first `WIDTH` of the uint8 `row`. `cache` has a power of two of `CACHED_SIDE`."""
    features, deal = _row_at(int64(row.ctypes.data), int64(0)), next_deal(state)
    for index in range(2):
        seat, side = state.to_move ^ index, features.sides[index]
        board, wanted = state.boards[seat], missing_tiles(state.boards[seat ^ 1])
        key = board.wall * _SALTS[0] + (board.counts | board.colours << 4) * _SALTS[1]
        key += (deal << 16 | state.round) * _SALTS[2]
        entry = cache[key >> 48 & len(cache) - 1]
        if entry.key != key:
            entry.key = key
            _write_side(board, deal, int64(state.round), entry.side)
        copy_record(side, entry.side)
        side.low_score = max(0, layout.LOW_SCORE - board.score)
        for line in range(1, SIZE):
            is_begun = byte(board.counts, line) > 0
            side.line_rivalry[line - 1] = byte(wanted, byte(board.colours, line)) * is_begun
    for index in range(len(features.round)):
        features.round[index] = min(state.round, layout.LAST_ROUND) == layout.FIRST_ROUND + index
    for colour in range(SIZE):
        features.next[colour] = byte(deal, colour)
    features.ahead = min(layout.MAX_LEAD, max(0, lead(state)))
    features.behind = min(layout.MAX_LEAD, max(0, -lead(state)))


@kernel
def _write_rows(states: np.ndarray, cache: np.ndarray, rows: np.ndarray, leads: np.ndarray) -> None:
    for i in range(len(states)):
        write_features(states[i], cache, rows[i])
        leads[i] = lead(states[i])


def encode(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The uint8 features [N, `WIDTH`] and the leads [N] of an array of N `STATE`."""
    rows, leads = np.empty((len(states), WIDTH), np.uint8), np.empty(len(states), np.int16)
    _write_rows(states, np.zeros(1, CACHED_SIDE), rows, leads)
    return rows, leads
