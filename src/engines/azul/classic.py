"""The classic evaluation: the scored-now lead and fifteen terms, in hundredths of a point."""

from dataclasses import astuple, fields
from typing import Annotated

import numpy as np
from pydantic import Field

from ...settings import Settings, checked
from ..compiler.jit import Record, inline, int64, popcount
from .rules.moves import RUN, column_of, score_now, tile_points, would_end
from .rules.state import (
    COLUMNS,
    HIGH_BITS,
    LINE_SIZES,
    ONE_OF_EACH,
    SIZE,
    WALL,
    byte,
    nonzero,
    total,
)

_Weight = Annotated[float, Field(ge=-10_000, le=10_000)]


@checked(kw_only=False)
class Weights(Settings):
    """Hundredths of a point for each, own minus opponent's; rounded to whole numbers in use.

    The defaults come from `tune.py experiment=azul_classic_spsa`.
    """

    line_promise: _Weight = 64  # wall point that an unfinished line would earn, times its share
    unfinished_line: _Weight = -136
    missing_tile: _Weight = -29  # in those lines
    wall_neighbours: _Weight = -18  # pair of adjacent tiles
    open_points: _Weight = 50  # point that a tile would earn, summed over the empty cells
    row_of_4: _Weight = 46
    column_of_3: _Weight = -17
    column_of_4: _Weight = -9
    colour_of_3: _Weight = 6
    colour_of_4: _Weight = 56
    token: _Weight = 116
    lead_near_end: _Weight = -1  # point of lead, up to 20, times the rows of 4 on both walls
    excess_tile: _Weight = -72  # on the table, beyond the room in the lines for its colour
    fillable_line: _Weight = 43  # unfinished, and the table holds the rest
    on_move: _Weight = 2

    def record(self) -> tuple[int, ...]:
        """The value of a `WEIGHTS` record."""
        return tuple(round(weight) for weight in astuple(self))


WEIGHTS = np.dtype([(field.name, "i4") for field in fields(Weights)])
# The terms of one board that only its owner's moves change, and what they need.
STANDING = np.dtype([("wall", "i4"), ("lines", "i4"), ("rows_of_4", "i4")])

_OPEN_RUNS = (RUN * (1 - (np.arange(32) >> np.arange(SIZE)[:, None] & 1))).sum(axis=0)
_NOT_LAST_COLUMN = sum(0b01111 << SIZE * row for row in range(SIZE))
_NIBBLES = 0x111111111111111
_ROWS, _COLUMNS, _COLOURS = (0x11111 << 4 * SIZE * group for group in range(3))
_SHARES = 60  # divisible by every line's size
_MAX_LEAD = 20


@inline
def _nibbles_equal(tally: int, value: int) -> int:
    differs = tally ^ value * _NIBBLES
    return ~(differs | differs >> 1 | differs >> 2) & _NIBBLES


@inline
def rate_wall(board: Record, weights: Record, standing: Record) -> None:
    wall = board.now & WALL
    right, left = (wall & _NOT_LAST_COLUMN) << 1, wall >> 1 & _NOT_LAST_COLUMN
    open_points = popcount(WALL & ~(wall | right | left | wall << SIZE | wall >> SIZE))
    for i in range(SIZE):
        open_points += _OPEN_RUNS[wall >> SIZE * i & 31]
        open_points += _OPEN_RUNS[board.now >> COLUMNS + SIZE * i & 31]
    threes, fours = _nibbles_equal(board.tally, int64(3)), _nibbles_equal(board.tally, int64(4))
    standing.rows_of_4 = popcount(fours & _ROWS)
    standing.wall = (
        weights.wall_neighbours * (popcount(wall & right) + popcount(wall & wall >> SIZE))
        + weights.open_points * open_points
        + weights.row_of_4 * standing.rows_of_4
        + weights.column_of_3 * popcount(threes & _COLUMNS)
        + weights.column_of_4 * popcount(fours & _COLUMNS)
        + weights.colour_of_3 * popcount(threes & _COLOURS)
        + weights.colour_of_4 * popcount(fours & _COLOURS)
    )


@inline
def _unfinished(board: Record) -> int:
    return nonzero(board.counts) & nonzero(LINE_SIZES - board.counts)


@inline
def rate_lines(board: Record, weights: Record, standing: Record) -> None:
    unfinished, promise = _unfinished(board), 0
    counts = board.counts & unfinished * 0xFF
    for row in range(1, SIZE):  # the first line is never unfinished
        points = tile_points(board.now, row, column_of(row, byte(board.colours, row)))
        promise += points * byte(counts, row) * (_SHARES // (row + 1))
    standing.lines = (
        weights.line_promise * promise // _SHARES
        + weights.unfinished_line * popcount(unfinished)
        + weights.missing_tile * total((LINE_SIZES & unfinished * 0xFF) - counts)
    )


@inline
def rate_table(board: Record, table: int, weights: Record) -> int:
    surplus = (table | HIGH_BITS) - board.room
    excess = total(surplus & (surplus >> 7 & ONE_OF_EACH) * 0x7F)
    offered = 0
    for row in range(1, SIZE):
        offered |= byte(table, byte(board.colours, row)) << 8 * row
    enough = ((offered | HIGH_BITS) + board.counts - LINE_SIZES) >> 7
    fillable = popcount(enough & _unfinished(board))
    return weights.excess_tile * excess + weights.fillable_line * fillable


@inline
def evaluate(state: Record, weights: Record, standings: np.ndarray) -> int:
    """The value of an unfinished game for the side to move, given both seats' `STANDING`."""
    seat, ends = state.to_move, would_end(state)
    own, other = state.boards[seat], state.boards[seat ^ 1]
    lead = score_now(own, ends) - score_now(other, ends)
    value = 100 * lead
    if not ends:
        ours, theirs = standings[seat], standings[seat ^ 1]
        value += ours.wall + ours.lines - theirs.wall - theirs.lines
        near_end = ours.rows_of_4 + theirs.rows_of_4
        value += weights.lead_near_end * max(-_MAX_LEAD, min(_MAX_LEAD, lead)) * near_end
        # Between rounds the token is back in the centre, but the start is still its taker's.
        claimed = (state.token_in_centre == 0) | (state.table == 0)
        value += weights.token * claimed * (1 if state.next_first == seat else -1)
    if state.table:
        value += rate_table(own, state.table, weights) - rate_table(other, state.table, weights)
        value += weights.on_move
    return value
