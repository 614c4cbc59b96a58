"""First-layer sums that follow a row of features from one evaluation to the next."""

import numpy as np

from ...compiler.jit import Record, inline, int64, lowest_bit
from ...inference.cpu.forward import change, update
from ...inference.cpu.simd import different_bytes


@inline
def follow_row(net: Record, first: int, row: np.ndarray, latest: np.ndarray, sums: int) -> None:
    """Make `latest` equal to `row`, and update the accumulator at `sums` by what that changes.

    The rows begin at the network's feature `first`, and their length is a multiple of 64.
    """
    count, new, old = int64(0), int64(row.ctypes.data), int64(latest.ctypes.data)
    for start in range(0, len(latest), 64):
        changed = different_bytes(new + start, old + start)
        while changed:
            at = start + lowest_bit(changed)
            changed &= changed - 1
            count = change(net, count, first + at, int64(row[at]) - latest[at])
            latest[at] = row[at]
    update(net, count, sums, net.zeros, sums)
