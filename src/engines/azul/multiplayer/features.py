"""One seat of a position as network inputs. The network gives what the game adds to `secured`."""

import numpy as np

from ...compiler.jit import Record, array_at, copy_record, inline, int64, subroutine
from ...inference.cpu.simd import record_reader
from ..features import holds_token
from ..outlook import colours_in, rows_of_4, takes_of, worths_of, write_side
from ..round_end.features import missing_tiles, next_deal
from ..round_end.layout import LAST_ROUND, LOW_SCORE
from ..rules.moves import column_of, score_now, would_end
from ..rules.state import CENTRE, MAX_SEATS, SIZE, byte
from .layout import MAX_TURNS, ROW, WALL_PART, WIDTH

_CACHE_BITS = 9
CACHE = np.dtype(
    [
        ("walls", [("key", "i8"), ("worths", "i8", SIZE), ("part", WALL_PART)], 1 << _CACHE_BITS),
        *((name, "i8") for name in ("bag", "lid", "deal")),
    ],
    align=True,
)
"""What depends only on a scored-now wall, and the next deal of the latest bag and lid."""
_HASH = 0x61C8864680B583EB  # 2**64 less 2**64 over the golden ratio
_USUAL_ROUNDS, _USUAL_POINTS, _LATE_POINTS = 5, 14, 24
_row_at = record_reader(ROW)


@inline
def secured(state: Record, seat: int) -> int:
    """A seat's scored-now points and bonuses, less what is usual for so many rounds.

    Without that allowance, a seat that looked only at its own points would never end a game.
    """
    board, rounds = state.boards[seat], state.round - (not (state.table or state.over))
    usual = _USUAL_POINTS * min(rounds, _USUAL_ROUNDS)
    usual += _LATE_POINTS * max(0, rounds - _USUAL_ROUNDS)
    return score_now(board, not state.over) - usual


@subroutine
def _cache_wall(board: Record, entry: Record) -> None:
    worths, part = worths_of(board), entry.part
    entry.key = ~board.now  # so that a blank entry is not taken for an empty wall
    for colour in range(SIZE):
        entry.worths[colour] = worths[colour]
    for cell in range(SIZE * SIZE):
        part.wall[cell] = board.now >> cell & 1
    for group in range(3 * SIZE):
        tiles = board.tally >> 4 * group & 15
        part.holds_2[group], part.holds_3[group] = tiles == 2, tiles == 3
        part.holds_4[group] = tiles == 4


@inline
def _write_rivals(state: Record, seat: int, row: Record) -> int:
    """Gives a pile of the tiles that their unfinished lines lack."""
    wanted = 0
    for rival in range(state.seats):
        if rival != seat:
            board = state.boards[rival]
            wanted += missing_tiles(board)
            fours = rows_of_4(board)
            if fours:
                row.rivals_near_end += 1
                row.rivals_can_end += _can_complete_row(board, fours, state.table)
    return wanted


@inline
def _can_complete_row(board: Record, fours: int, table: int) -> bool:
    for line in range(SIZE):
        if fours >> 4 * line & 1:
            for colour in range(SIZE):
                is_enough = byte(table, colour) > line - byte(board.counts, line)
                if is_enough and byte(board.accepts, colour) >> line & 1:
                    return True
    return False


@inline
def _write_lines(board: Record, piles: tuple[int, int, int, int], row: Record) -> None:
    table, most, deal, wanted = piles
    row.line_full[0] = byte(board.counts, int64(0))
    for line in range(1, SIZE):
        tiles, colour, at = byte(board.counts, line), byte(board.colours, line), line - 1
        is_open = int64(tiles > 0) & int64(tiles <= line)
        row.line_full[line], row.line[SIZE * at + colour] = tiles > line, is_open
        row.line_supply[at] = is_open * byte(table, colour)
        row.line_one_take[at] = is_open * byte(most, colour)
        row.line_next[at] = is_open * byte(deal, colour)
        row.line_rivalry[at] = is_open * byte(wanted, colour)
        row.line_column[at] = is_open * (board.tally >> 4 * (SIZE + column_of(line, colour)) & 7)


@inline
def _write_turns(state: Record, seat: int, row: Record) -> bool:
    """The turns are exact once the factories are empty. Gives whether the seat may have any."""
    factories = -int64(state.sources[CENTRE] != 0)
    for source in range(len(state.sources)):
        factories += state.sources[source] != 0
    wait = seat - state.to_move + state.seats * (seat < state.to_move)
    moves = colours_in(state.table) + factories + (factories >> 1)
    turns = 0
    for turn in range(MAX_TURNS):
        turns += wait + turn * state.seats < moves
    row.factories, row.wait[wait], row.turns[turns] = factories, 1, 1
    return turns > 0


@subroutine
def write_features(state: Record, seat: int, cache: Record, address: int) -> None:
    """Fill the `WIDTH` bytes at `address`, for a game that is not over."""
    board, row = state.boards[seat], _row_at(address, int64(0))
    array_at(address, WIDTH, np.uint8)[:] = 0
    wall = cache.walls[board.now * _HASH >> 40 & (1 << _CACHE_BITS) - 1]
    if wall.key != ~board.now:
        _cache_wall(board, wall)
    copy_record(row.now, wall.part)
    if (cache.bag, cache.lid) != (state.bag, state.lid):
        cache.bag, cache.lid, cache.deal = state.bag, state.lid, next_deal(state)
    most, row.takes = takes_of(state)
    moves_again = _write_turns(state, seat, row)
    table, centre = state.table * moves_again, state.sources[CENTRE] * moves_again
    worths = wall.worths[0], wall.worths[1], wall.worths[2], wall.worths[3], wall.worths[4]
    write_side(board, worths, table, centre, most * moves_again, int64(row.outlook.ctypes.data))
    wanted = _write_rivals(state, seat, row)
    _write_lines(board, (table, most * moves_again, cache.deal, wanted), row)
    for colour in range(SIZE):
        row.table[colour], row.centre[colour] = byte(table, colour), byte(centre, colour)
        row.next[colour] = byte(cache.deal, colour)
    row.floor, row.low_score = board.floor, max(0, LOW_SCORE - score_now(board, False))
    row.token, row.token_in_centre = holds_token(state, seat), state.token_in_centre
    row.four_seats, row.between_rounds = state.seats == MAX_SEATS, state.table == 0
    row.round[min(state.round, LAST_ROUND) - 1], row.ends = 1, would_end(state)
