"""Move ordering. Each move gets a positive sort key that ends in its number."""

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64
from ...inference.cpu.simd import load, store
from ..alpha_beta import KEY_LANES, MAX_HISTORY, history_bonus, updated_history

_MOVE_BITS = 14
MOVE_MASK = (1 << _MOVE_BITS) - 1
_HASHED, _KILLER = 2**17 - 2, 2**17 - 3  # as worths, above any other
_LISTED_EARLIER = 1024  # the worth of each place nearer the front of the game's own list
_PLACES = 32
_ZEROS = np.zeros(KEY_LANES, np.int32)


@inline
def write_keys(search: Record, frame: Record, count: int, hashed: int) -> None:
    moves, keys = array_at(frame.actions, count, np.int32), array_at(frame.keys, count, np.int32)
    history = array_at(search.history[frame.seat], search.actions, np.int16)
    store(frame.keys + 4 * count, load(int64(_ZEROS.ctypes.data), KEY_LANES))
    for i in range(count):
        move = int64(moves[i])
        worth = 2 * MAX_HISTORY + history[move] + _LISTED_EARLIER * max(0, _PLACES - i)
        worth = _KILLER if move == frame.killer else worth
        keys[i] = (_HASHED if move == hashed else worth) << _MOVE_BITS | move


@inline
def record_refutation(search: Record, frame: Record, depth: int, count: int, key: int) -> None:
    """Think more of the move with this key, and less of those that were tried before it."""
    history = array_at(search.history[frame.seat], search.actions, np.int16)
    bonus = history_bonus(depth)
    frame.killer = key & MOVE_MASK
    for other in array_at(frame.keys, count, np.int32):
        if other >= key:
            move = other & MOVE_MASK
            history[move] = updated_history(history[move], bonus if other == key else -bonus)
