"""The network's first layer, updated from the move.

Features take the mover's view, so a frame has an accumulator for each seat. Each is brought up to
date only when a leaf below needs it. The outlook features do not follow from a move, so they have
accumulators of their own, which go from one evaluation to the next.
"""

from ...compiler.jit import Record, inline, int64, lowest_bit, subroutine
from ...inference.cpu.differences import follow_row
from ...inference.cpu.forward import change, refresh, update
from .. import features as f
from ..outlook import Worths, worths_of, write_outlook
from ..rules.moves import score_now, would_end
from ..rules.state import CENTRE, FLOOR, SIZE, WALL, byte, unpack_move
from .stack import WALL_CACHE_BITS

_HASH = 0x61C8864680B583EB  # 2**64 less 2**64 over the golden ratio


@subroutine
def prepare(search: Record) -> None:
    """Fill the root's accumulators, and sum the changes that each take from a factory makes."""
    net, root, at = search.net, search.frames[0], f.table_at(search.width)
    for seat in range(2):
        f.write_features(root.state, seat, min(search.width, f.OUTLOOK_AT), search.row)
        refresh(net, int64(search.row.ctypes.data), root.accumulators[seat])
        root.current[seat] = True
    for source in range(SIZE):
        offer = root.state.sources[source]
        for taken in range(SIZE):
            if byte(offer, taken):
                count = change(net, int64(0), at + f.LEFT_AT, int64(-1))
                for colour in range(SIZE):
                    tiles = byte(offer, colour)
                    count = change(net, count, at + f.FACTORIES_AT + colour, -tiles)
                    count = change(net, count, at + f.CENTRE_AT + colour, tiles * (colour != taken))
                update(net, count, net.zeros, net.zeros, search.takes[source, taken])


@inline
def _score_change(before: Record, after: Record, seat: int) -> int:
    was = score_now(before.boards[seat], would_end(before))
    return f.capped(score_now(after.boards[seat], would_end(after))) - f.capped(was)


@inline
def _list_placing(
    net: Record, count: int, before: Record, after: Record, move: int, side: int
) -> int:
    """The mover's line and floor, in mid-round."""
    _, colour, row = unpack_move(move)
    old, new = before.boards[before.to_move], after.boards[before.to_move]
    at = side * f.BOARD_SIZE
    line = at + f.LINES_AT + SIZE * min(row, FLOOR - 1) + colour
    count = change(net, count, line, byte(new.counts - old.counts, row))
    return change(net, count, at + f.FLOOR_AT, int64(new.floor) - old.floor)


@inline
def _list_tiling(net: Record, count: int, old: Record, new: Record, at: int) -> int:
    """One board, across a round's last move and its tiling."""
    tiled = (new.wall ^ old.wall) & WALL
    while tiled:
        count = change(net, count, at + f.WALL_AT + lowest_bit(tiled), int64(1))
        tiled &= tiled - 1
    lines = new.counts ^ old.counts
    while lines:
        row = lowest_bit(lines) >> 3
        lines &= ~(0xFF << 8 * row)
        line = at + f.LINES_AT + SIZE * row + byte(old.colours | new.colours, row)
        count = change(net, count, line, byte(new.counts, row) - byte(old.counts, row))
    count = change(net, count, at + f.FLOOR_AT, -int64(old.floor))
    return change(net, count, at + f.SCORE_AT, f.capped(new.score) - f.capped(old.score))


@inline
def _advance(search: Record, parent: Record, child: Record, view: int) -> None:
    net, before, after, move = search.net, parent.state, child.state, int64(child.move)
    source, colour, _ = unpack_move(move)
    seat, table = int64(before.to_move), f.table_at(search.width)
    side = seat ^ view
    from_centre = byte(before.sources[source], colour) * (source == CENTRE)
    count = change(net, int64(0), table + f.CENTRE_AT + colour, -from_centre)
    if after.token_in_centre != before.token_in_centre:
        returned = int64(after.token_in_centre) - before.token_in_centre
        count = change(net, count, table + f.TOKEN_AT, returned)
        own = f.holds_token(after, view) - f.holds_token(before, view)
        count = change(net, count, table + f.MINE_AT, own)
    if after.table:
        count = _list_placing(net, count, before, after, move, side)
    else:
        for owner in range(2):
            at = (owner ^ view) * f.BOARD_SIZE
            count = _list_tiling(net, count, before.boards[owner], after.boards[owner], at)
        rounds = f.capped(after.round) - f.capped(before.round)
        count = change(net, count, table + f.ROUND_AT, rounds)
    if f.is_scored(search.width):
        at = f.NOW_AT + side * f.NOW_SIZE
        tile = (after.boards[seat].now ^ before.boards[seat].now) & WALL
        count = change(net, count, at + (lowest_bit(tile) & 31), int64(tile != 0))
        count = change(net, count, at + f.NOW_SCORE_AT, _score_change(before, after, seat))
        if would_end(after) != would_end(before):  # brings the opponent's bonuses in as well
            at = f.NOW_AT + (side ^ 1) * f.NOW_SIZE
            count = change(net, count, at + f.NOW_SCORE_AT, _score_change(before, after, seat ^ 1))
    shared = search.takes[source, colour]
    update(net, count, parent.accumulators[view], shared, child.accumulators[view])
    child.current[view] = True


@subroutine
def _cache_worths(entry: Record, board: Record) -> None:
    worths = worths_of(board)
    entry.wall = ~board.now  # so that a blank entry is not taken for an empty wall
    for colour in range(SIZE):
        entry.worths[colour] = worths[colour]


@inline
def _worths(outlook: Record, board: Record) -> Worths:
    entry = outlook.walls[board.now * _HASH >> 40 & (1 << WALL_CACHE_BITS) - 1]
    if entry.wall != ~board.now:
        _cache_worths(entry, board)
    cached = entry.worths
    return cached[0], cached[1], cached[2], cached[3], cached[4]


@inline
def _add_outlook(search: Record, frame: Record, view: int) -> None:
    net, outlook, boards = search.net, search.outlook, frame.state.boards
    own, other = _worths(outlook, boards[view]), _worths(outlook, boards[view ^ 1])
    write_outlook(frame.state, view, own, other, outlook.row)
    row, latest = int64(outlook.row.ctypes.data), int64(outlook.latest_rows[view].ctypes.data)
    sums = outlook.accumulators[view]
    follow_row(net, int64(f.OUTLOOK_AT), row, latest, len(outlook.row), sums)
    update(net, int64(0), frame.accumulators[view], sums, net.accumulator)


@inline
def update_first_layer(search: Record, ply: int) -> None:
    """Make the network's latest `update` that of a frame below the root, for its side to move."""
    view, known = int64(search.frames[ply].state.to_move), ply - 1
    while not search.frames[known].current[view]:
        known -= 1
    for parent in range(known, ply):
        _advance(search, search.frames[parent], search.frames[parent + 1], view)
    if search.width > f.OUTLOOK_AT:
        _add_outlook(search, search.frames[ply], view)
