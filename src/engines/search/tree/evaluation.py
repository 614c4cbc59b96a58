"""The quantised network inside the tree's kernels. A `row` is uint8 features."""

import numpy as np

from ...compiler.jit import Record, inline, int64, lowest_bit, subroutine
from ...inference.cpu import forward
from ...inference.cpu.simd import byte_at
from ..vectors import CHUNK, differing_bytes


@inline
def _list_changes(net: Record, row: int, previous: int, size: int) -> int:
    count = int64(0)
    for base in range(0, size, CHUNK):
        start = min(base, size - CHUNK)  # the last look overlaps, so as not to read past the row
        changed = differing_bytes(row + start, previous + start) & -1 << base - start
        while changed:
            feature = start + lowest_bit(changed)
            changed &= changed - 1
            amount = int64(byte_at(row + feature)) - int64(byte_at(previous + feature))
            count = forward.change(net, count, feature, amount)
    return count


@subroutine
def run_first_layer(net: Record, row: np.ndarray, previous: int) -> int:
    """Gives the number of the output layer that `row` needs.

    `previous` is the address of the row that was run last, or 0. Two moves from one position give
    nearly the same row, so only the features that differ are added in.
    """
    address = int64(row.ctypes.data)
    if previous and len(row) >= CHUNK:
        count = _list_changes(net, address, previous, len(row))
        forward.update(net, count, net.accumulator, net.zeros, net.accumulator)
    else:
        forward.refresh(net, address, net.accumulator)
    return min(int64(row[net.bucket]), net.buckets - 1) if net.bucket >= 0 else 0


@inline
def value_of(net: Record, row: np.ndarray, previous: int) -> float:
    """For a network whose only head is the scalar. It is rounded as an `Evaluator`'s is."""
    bucket = run_first_layer(net, row, previous)
    return float(np.float32(forward.last_layer_output(net, forward.last_hidden(net), bucket)))
