"""What the search does with the state in a frame: play, list moves, hash and evaluate."""

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, subroutine
from ...inference.cpu.differences import CHUNK, CHUNK_LANES, follow_row
from ...inference.cpu.forward import scalar_output, write_outputs
from ...inference.cpu.simd import byte_at, load, store
from ..vectors import any_greater
from . import calls
from .memory import CACHED_VALUES, FULL

_MIXER = 0x2545F4914F6CDD1D
_VALUE_BITS = 15  # hold 0 to 2 * FULL
_ZEROS = np.zeros(CHUNK, np.uint8)


@inline
def make(search: Record, ply: int, function: int, action: int) -> None:
    """Apply a move or a chance event to the state at `ply`, giving that of the next frame."""
    parent, child = search.frames[ply], search.frames[ply + 1]
    for at in range(0, 8 * search.state_words, CHUNK):
        store(child.state + at, load(parent.state + at, CHUNK_LANES))
    search.called = function
    calls.call_play(function, child.state, (action,))
    child.seat = byte_at(child.state + search.seat_offset)
    if child.seat > 1:
        raise ValueError("it left to_move neither 0 nor 1")
    search.nodes += 1


@inline
def points_of(search: Record, frame: Record) -> float:
    """For seat 0; NaN while the game goes on."""
    search.called = search.functions.outcome
    return calls.call_outcome(search.called, frame.state, ())


@inline
def list_moves(search: Record, frame: Record, function: int) -> int:
    search.called = function
    return calls.call_moves(
        function, frame.state, array_at(frame.actions, search.actions, np.int32)
    )


@inline
def list_chances(search: Record, frame: Record) -> int:
    if not search.functions.chances:
        return 0
    search.called = search.functions.chances
    events = array_at(frame.actions, search.actions, np.int32)
    probabilities = array_at(frame.probabilities, search.actions, np.float64)
    return calls.call_chances(search.called, frame.state, events, probabilities)


@inline
def key_of(search: Record, frame: Record) -> int:
    key = _MIXER
    for word in array_at(frame.state, search.state_words, np.int64):
        key = (key ^ word) * _MIXER
        key ^= key >> 32 & 0xFFFFFFFF
    return key * _MIXER


@inline
def evaluate(search: Record, frame: Record, key: int) -> int:
    """The network's value for the side to move. Recent ones are kept, as positions often recur."""
    slot, check = key >> 32 & CACHED_VALUES - 1, key & -1 << _VALUE_BITS
    if search.values[slot] & -1 << _VALUE_BITS != check:
        search.values[slot] = check | FULL + _run_network(search, frame)
    return (search.values[slot] & (1 << _VALUE_BITS) - 1) - FULL


@subroutine
def _run_network(search: Record, frame: Record) -> int:
    """The value for the side to move, from the sums of the last position that was evaluated."""
    net, row, size, too_great = search.net, search.row, search.row_size, 0
    for at in range(0, size, CHUNK):
        store(row + at, load(int64(_ZEROS.ctypes.data), CHUNK_LANES))
    search.called = search.functions.write_features
    calls.call_write_features(
        search.called, frame.state, (array_at(row, search.features, np.uint8),)
    )
    for at in range(0, size, CHUNK):
        too_great |= any_greater(row + at, search.limits + at)
    if too_great:
        raise ValueError("it wrote a feature above its limit, or beyond the last")
    follow_row(net, int64(0), row, search.last_row, size, net.accumulator)
    if search.is_scalar:
        points = scalar_output(net)
    else:
        outputs = array_at(search.outputs, search.output_count, np.float32)
        write_outputs(net, int64(byte_at(row + net.bucket)) if net.bucket >= 0 else 0, outputs)
        points = outputs[0]
    value = max(1 - FULL, min(FULL - 1, int64(np.rint(points * search.units))))
    return -value if frame.seat and not search.for_mover else value
