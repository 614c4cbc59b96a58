"""The first layer's sums for a row of features, from those for a row that differs little.

A row is the address of `size` uint8, at least `CHUNK`, for the features from `first` on.
"""

from ...compiler.jit import Record, inline, int64, lowest_bit
from .forward import change, update
from .simd import byte_at, different_bytes, load, store

CHUNK = 64  # the bytes that are compared at once
CHUNK_LANES = CHUNK // 4


@inline
def add_differences(net: Record, first: int, row: int, before: int, size: int, sums: int) -> None:
    """Turn the accumulator at `sums` from that of the row `before` into that of `row`."""
    count = int64(0)
    for base in range(0, size, CHUNK):
        start = min(base, size - CHUNK)  # the last look overlaps, so as not to read past the row
        changed = different_bytes(row + start, before + start) & -1 << base - start
        while changed:
            at = start + lowest_bit(changed)
            changed &= changed - 1
            change(net, count, first + at, int64(byte_at(row + at)) - int64(byte_at(before + at)))
            count += 1
    update(net, count, sums, net.zeros, sums)


@inline
def follow_row(net: Record, first: int, row: int, latest: int, size: int, sums: int) -> None:
    """The same, and `latest` becomes a copy of `row`. `size` is a multiple of `CHUNK`."""
    add_differences(net, first, row, latest, size, sums)
    for at in range(0, size, CHUNK):
        store(latest + at, load(row + at, CHUNK_LANES))
