"""The value of a position at which the search stops, by the classic terms or a network.

Values are hundredths of a point for the side to move. Each iteration meets most of the positions
of the one before, and many lines reach the same end of a round, so a network's values are cached.
"""

import numpy as np

from ...compiler.jit import Record, copy_record, inline, int64, subroutine
from ...inference.cpu import plain
from ...inference.cpu.forward import scalar_output
from ...search.vectors import prefetch
from .. import classic
from ..features import write_features
from ..rules.state import SIZE
from . import incremental
from .round_ends import value_of_end
from .stack import CACHED_VALUES

MAX_GUESS = 250_000
_VALUE_BITS = 19  # a cache entry is the rest of a key, then a value plus `MAX_GUESS`
_VALUE_MASK = (1 << _VALUE_BITS) - 1
_SALTS = np.random.default_rng(0).integers(-(2**63), 2**63, 16) | 1


@inline
def key_of(state: Record) -> int:
    turn = state.to_move | state.next_first << 1 | state.token_in_centre << 2 | state.round << 3
    key = turn * _SALTS[0] + state.bag * _SALTS[13]
    for source in range(SIZE + 1):
        key += state.sources[source] * _SALTS[1 + source]
    for seat in range(2):
        board, at = state.boards[seat], 7 + 3 * seat
        key += board.wall * _SALTS[at] + (board.counts | board.colours << 4) * _SALTS[at + 1]
        key += (board.score << 3 | board.floor) * _SALTS[at + 2]
    return key


@inline
def _cache_index(key: int) -> int:
    return key >> 40 & CACHED_VALUES - 1


@subroutine
def prepare_root(search: Record) -> None:
    """Make ready to evaluate the positions that follow the state in the first frame."""
    root = search.frames[0]
    if search.width:
        incremental.prepare(search)
    else:
        for seat in range(2):
            classic.rate_wall(root.state.boards[seat], search.weights, root.standings[seat])
            classic.rate_lines(root.state.boards[seat], search.weights, root.standings[seat])


@inline
def prepare_child(search: Record, parent: Record, child: Record) -> None:
    """Make ready to evaluate the position that a move has just led to."""
    child.key = key_of(child.state)
    if search.width:
        prefetch(int64(search.evaluations.ctypes.data) + 8 * _cache_index(child.key))
        child.current[0] = child.current[1] = False
        return
    seat = parent.state.to_move
    board, standing = child.state.boards[seat], child.standings[seat]
    for owner in range(2):
        copy_record(child.standings[owner], parent.standings[owner])
    if board.now != parent.state.boards[seat].now:
        classic.rate_wall(board, search.weights, standing)
    classic.rate_lines(board, search.weights, standing)


@subroutine
def _by_network(search: Record, ply: int) -> int:
    state = search.frames[ply].state
    if search.ends.has_network and not state.table:
        return value_of_end(search.ends, state)
    if search.plain:
        write_features(state, int64(state.to_move), search.width, search.row)
        return round(100 * plain.value(search.plain, search.row))
    incremental.update_first_layer(search, ply)
    return round(100 * scalar_output(search.net))


@inline
def limited(value: int) -> int:
    return max(-MAX_GUESS, min(MAX_GUESS, value))


@subroutine
def evaluate(search: Record, ply: int) -> int:
    """The evaluation of a frame below the root."""
    frame = search.frames[ply]
    if not search.width:
        return limited(classic.evaluate(frame.state, search.weights, frame.standings))
    if search.plays_out and frame.state.table:
        return limited(_by_network(search, ply))
    key, cache, index = frame.key, search.evaluations, _cache_index(frame.key)
    if (cache[index] ^ key) >> _VALUE_BITS:
        cache[index] = key & ~_VALUE_MASK | limited(_by_network(search, ply)) + MAX_GUESS
    return (cache[index] & _VALUE_MASK) - MAX_GUESS
