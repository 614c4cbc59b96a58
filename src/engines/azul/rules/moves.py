"""The rules, compiled. Each board keeps its scored-now form up to date, move by move."""

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, subroutine
from .state import (
    CENTRE,
    COLUMNS,
    FACTORY_TILES,
    FLOOR,
    FLOOR_SLOTS,
    MAX_SEATS,
    ONE_OF_EACH,
    SIZE,
    byte,
    pack_move,
    pile,
    seats_of,
    total,
    unpack_move,
)


def _run(bits: int, place: int) -> int:
    left, right = f"{bits:05b}"[::-1][:place], f"{bits:05b}"[::-1][place + 1 :]
    length = len(left) - len(left.rstrip("1")) + 1 + len(right) - len(right.lstrip("1"))
    return length if length > 1 else 0


PENALTY = np.cumsum([0, 1, 1, 2, 2, 2, 3, 3])
RUN = np.array([[_run(bits, place) for bits in range(32)] for place in range(SIZE)], np.int8)
"""[place, a row's or column's bits]: the length of the run through a new tile, 0 if it is alone."""
_COLUMN = np.arange(2 * SIZE) % SIZE  # by row + colour
_ABSENT = np.array(  # [row, its bits]: a pile with one of each colour that the row lacks
    [
        [pile([1 - (bits >> (row + c) % SIZE & 1) for c in range(SIZE)]) for bits in range(32)]
        for row in range(SIZE)
    ]
)
_FIRST_COLUMN = sum(1 << SIZE * row for row in range(SIZE))
ROW_BONUS, COLUMN_BONUS, COLOUR_BONUS = 2, 7, 10


@inline
def column_of(row: int, colour: int) -> int:
    return _COLUMN[(row + colour) & 15]


@inline
def tile_points(wall: int, row: int, column: int) -> int:
    """What a tile in this empty cell would earn."""
    across = RUN[column & 7, wall >> SIZE * row & 31]
    down = RUN[row & 7, wall >> COLUMNS + SIZE * column & 31]
    return max(1, int64(across) + int64(down))


@inline
def with_tile(wall: int, row: int, column: int) -> int:
    return wall | 1 << SIZE * row + column | 1 << COLUMNS + SIZE * column + row


@inline
def is_full(board: Record, row: int) -> bool:
    return byte(board.counts, row) == row + 1


@inline
def _add_to_scored_now(board: Record, row: int, colour: int) -> None:
    column = column_of(row, colour)
    board.now = with_tile(board.now, row, column)
    tally = board.tally + (1 << 4 * row | 1 << 4 * (SIZE + column) | 1 << 4 * (2 * SIZE + colour))
    board.tally = tally
    completes_row = tally >> 4 * row & 15 == SIZE
    board.rows += completes_row
    board.bonus += (
        ROW_BONUS * completes_row
        + COLUMN_BONUS * (tally >> 4 * (SIZE + column) & 15 == SIZE)
        + COLOUR_BONUS * (tally >> 4 * (2 * SIZE + colour) & 15 == SIZE)
    )


@subroutine
def _tiling_points(board: Record) -> int:
    wall, points = board.wall, 0
    for row in range(SIZE):
        if is_full(board, row):
            column = column_of(row, byte(board.colours, row))
            points += tile_points(wall, row, column)
            wall = with_tile(wall, row, column)
    return points


@inline
def _complete_line(board: Record, row: int, colour: int) -> None:
    column = column_of(row, colour)
    waiting_below = (board.now ^ board.wall) & _FIRST_COLUMN << column & -1 << SIZE * row
    if waiting_below:  # tiling goes downward, so this tile changes what that one earns
        board.gain = _tiling_points(board)
    else:
        board.gain += tile_points(board.now, row, column)
    _add_to_scored_now(board, row, colour)


@inline
def _fill_line(board: Record, row: int, colour: int, tiles: int) -> int:
    """Put tiles on a line that accepts them, and give the number that did not fit."""
    space = row + 1 - byte(board.counts, row)
    placed = min(tiles, space)
    accepted = board.accepts >> row & ONE_OF_EACH
    still = int64(placed < space) << 8 * colour
    board.accepts ^= (accepted ^ still) << row
    board.room += still * (space - placed) - accepted * space
    board.counts += placed << 8 * row
    board.colours |= colour << 8 * row
    if placed == space:
        _complete_line(board, row, colour)
    return tiles - placed


@inline
def _open_line(board: Record, row: int, times: int) -> None:
    """Let an empty line accept what its wall row lacks; `times` is 0 or 1, to spare a branch."""
    absent = _ABSENT[row, board.wall >> SIZE * row & 31] * times
    board.accepts |= absent << row
    board.room += absent * (row + 1)


@inline
def would_end(state: Record) -> bool:
    """Whether tiling at this moment would end the game, which is still going on."""
    rows = 0
    for seat in range(len(state.boards)):
        rows += state.boards[seat].rows
    return rows > 0


@inline
def score_now(board: Record, ends: bool) -> int:
    """The score that tiling at this moment would leave."""
    return max(0, int64(board.score) + board.gain - PENALTY[board.floor]) + board.bonus * ends


@inline
def _end_round(state: Record) -> None:
    ends = would_end(state)
    for seat in range(seats_of(state)):
        board = state.boards[seat]
        board.score = score_now(board, ends)
        board.wall, board.gain, board.floor = board.now, 0, 0
        for row in range(SIZE):
            full = int64(is_full(board, row))
            _open_line(board, row, full)
            state.lid += row * full << 8 * byte(board.colours, row)
            kept = ~(0xFF * full << 8 * row)
            board.counts &= kept
            board.colours &= kept
    if seats_of(state) == MAX_SEATS and not (ends or state.bag or state.lid):
        ends = True  # the walls and the lines hold every tile, so nobody could move again
        for board in state.boards:
            board.score += board.bonus
    state.over, state.round = ends, state.round + (not ends)
    state.to_move, state.token_in_centre = state.next_first, True


@inline
def make_move(state: Record, move: int) -> None:
    """Play a legal move. The last of a round tiles and scores, and leaves the table empty."""
    source, colour, row = unpack_move(move)
    seat, offer = state.to_move, state.sources[source]
    board, taken = state.boards[seat], offer & 0xFF << 8 * colour
    state.sources[source] = 0
    state.sources[CENTRE] += offer - taken
    state.table -= taken
    token = int64(source == CENTRE) & state.token_in_centre
    state.token_in_centre -= token
    state.next_first = seat if token else state.next_first
    fallen = taken >> 8 * colour
    if row != FLOOR:
        fallen = _fill_line(board, row, colour, fallen)
    state.lid += fallen << 8 * colour
    board.floor = min(FLOOR_SLOTS, board.floor + fallen + token)
    state.to_move = seat + 1 if seat + 1 < seats_of(state) else 0
    if state.table == 0:
        _end_round(state)


@inline
def destinations(board: Record, colour: int) -> int:
    """A bit for each row, and the floor, that takes this colour."""
    return byte(board.accepts, colour) | 1 << FLOOR


@inline
def is_legal(state: Record, move: int) -> bool:
    source, colour, row = unpack_move(move)
    offered = byte(state.sources[source], colour) > 0
    return offered & (destinations(state.boards[state.to_move], colour) >> row & 1 > 0)


@inline
def _source_of(factory: int) -> int:
    return factory + (factory >= CENTRE)


@inline
def is_twin(state: Record, source: int) -> bool:
    """Whether an earlier factory holds the same tiles."""
    twin = False
    for factory in range(len(state.sources) - 2):
        earlier = _source_of(factory)
        twin |= (earlier < source) & (state.sources[earlier] == state.sources[source])
    return twin & (source != CENTRE)


@subroutine
def list_moves(state: Record, moves: np.ndarray, merge_twins: bool) -> int:
    """Write the legal moves to `moves`, which has room for one more, and count them."""
    count = 0
    for source in range(len(state.sources)):
        if state.sources[source] and not (merge_twins and is_twin(state, source)):
            for colour in range(SIZE):
                if byte(state.sources[source], colour):
                    rows = destinations(state.boards[state.to_move], colour)
                    for row in range(SIZE + 1):
                        moves[count] = pack_move(source, colour, row)
                        count += rows >> row & 1
    return count


@inline
def winner(state: Record) -> int:
    """For a finished game of two: 1 if seat 0 won, -1 if seat 1 did, 0 if they share the win."""
    first, second = state.boards[0], state.boards[1]
    lead = (int64(first.score) - second.score) * (SIZE + 1) + int64(first.rows) - second.rows
    return int64(lead > 0) - int64(lead < 0)


@inline
def fill_factories(state: Record, luck: np.ndarray) -> None:
    """`luck` has a number from [0, 1) for each place on the factories, which picks its tile."""
    for draw in range(len(luck)):
        if state.bag == 0:
            state.bag, state.lid = state.lid, 0
            if state.bag == 0:  # a short deal
                break
        pick, colour = int(luck[draw] * total(state.bag)), 0
        while colour < SIZE - 1 and pick >= byte(state.bag, colour):
            pick -= byte(state.bag, colour)
            colour += 1
        tile = 1 << 8 * colour
        state.bag -= tile
        state.sources[_source_of(draw // FACTORY_TILES)] += tile
        state.table += tile


# What Python calls. `states` is an array of one state.


@kernel
def legal_moves(states: np.ndarray, moves: np.ndarray, merge_twins: bool) -> int:
    return list_moves(states[0], moves, merge_twins)


@kernel
def play(states: np.ndarray, move: int) -> bool:
    """Make a move if it is legal, and say whether it was."""
    legal = unpack_move(move)[0] < len(states[0].sources) and is_legal(states[0], move)
    if legal:
        make_move(states[0], move)
    return legal


@kernel
def deal(states: np.ndarray, luck: np.ndarray) -> None:
    fill_factories(states[0], luck)


@kernel
def set_board(states: np.ndarray, seat: int, wall: int, counts: int, colours: int) -> None:
    """Fill a blank board with a wall's 25 bits and its lines."""
    board = states[0].boards[seat]
    for row in range(SIZE):
        for colour in range(SIZE):
            if wall >> SIZE * row + column_of(row, colour) & 1:
                _add_to_scored_now(board, row, colour)
    board.wall = board.now
    for row in range(SIZE):
        _open_line(board, row, int64(1))
        if byte(counts, row):
            _fill_line(board, row, byte(colours, row), byte(counts, row))
