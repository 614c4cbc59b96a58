"""The quantised forward pass, for compiled searches and for batches.

A search keeps an *accumulator*, the first layer's int32 sums, for each position. It lists how a
move `change`s the features, calls `update` to get the next accumulator, then `scalar_output`.
Integer sums make that exactly equal to starting afresh.

Sums are stored as all the even neurons, then all the odd ones. Clipping one of each into a pair
then gives the int16 activations in their natural order, with no shuffle.
"""

import math
from collections.abc import Callable

import numpy as np

from ..jit import Record, inline, int64, kernel, lowest_bit
from .network import OUTCOME_POINTS
from .quantise import MAX_ACTIVATION
from .simd import (
    add,
    add_dot,
    byte_at,
    clip_to_pairs,
    lane_at,
    load,
    nonzero_bytes,
    nonzero_lanes,
    record_reader,
    store,
)

LANE = 4  # bytes
HEAD_LANES = 8
FIRST_MULTIPLE, LATER_MULTIPLE = 32, 16  # widths are padded to these


def _words(*names: str) -> list[tuple[str, str]]:
    return [(name, "i8") for name in names]


# `weights`, `biases` and `output` are addresses; `inputs` and `outputs` count pairs, but the
# first layer's `inputs` counts features.
LAYER = np.dtype(_words("weights", "biases", "output", "inputs", "outputs", "shift"))
# `row` is the byte offset of a feature's weights, and `step` multiplies its value.
FEATURE = np.dtype([("row", "i4"), ("step", "i4")])
# The amount, as a pair that picks the even neuron of each pair of weights, and one for the odd.
CHANGE = np.dtype([("row", "i4"), ("even", "i4"), ("odd", "i4"), ("padding", "i4")])
NET = np.dtype(
    [
        *_words("layers", "features", "changes", "accumulator", "zeros"),  # addresses
        *_words("depth", "bucket", "buckets"),  # `bucket` is -1 where there is one output layer
        ("unit", "f8"),  # what 1 in the last layer's sums is worth
    ]
)
layer_at, feature_at, change_at = (record_reader(dtype) for dtype in (LAYER, FEATURE, CHANGE))


@inline
def change(net: Record, count: int, feature: int, amount: int) -> int:
    """List a feature's change after `count` earlier ones, and give the new count."""
    source, entry = feature_at(net.features, feature), change_at(net.changes, count)
    scaled = amount * source.step
    entry.row, entry.even, entry.odd = source.row, scaled & 0xFFFF, scaled << 16
    return count + (amount != 0)


def _first_block(lanes: int) -> Callable[..., None]:
    @inline
    def block(net: Record, count: int, source: int, extra: int, target: int, at: int) -> None:
        first = layer_at(net.layers, 0)
        half = first.outputs * LANE
        even = add(load(source + at, lanes), load(extra + at, lanes))
        odd = add(load(source + half + at, lanes), load(extra + half + at, lanes))
        for i in range(count):
            entry = change_at(net.changes, i)
            weights = load(first.weights + entry.row + at, lanes)
            even, odd = add_dot(even, weights, entry.even), add_dot(odd, weights, entry.odd)
        output, shift = first.output, first.shift
        store(target + at, even)
        store(target + half + at, odd)
        store(output + at, clip_to_pairs(even, odd, shift, MAX_ACTIVATION))

    return block


def _wide_block(lanes: int) -> Callable[..., None]:
    @inline
    def block(layer: Record, inputs: int, at: int) -> None:
        half = layer.outputs * LANE
        even, odd = load(layer.biases + at, lanes), load(layer.biases + half + at, lanes)
        for base in range(0, layer.inputs, 64):
            start = inputs + base * LANE
            active = nonzero_lanes(start) | nonzero_lanes(start + 32 * LANE) << 32
            while active:  # most activations are zero, and skipping them pays at this width
                i = base + lowest_bit(active)
                active &= active - 1
                pair, row = lane_at(inputs + i * LANE), layer.weights + 2 * half * i + at
                even = add_dot(even, load(row, lanes), pair)
                odd = add_dot(odd, load(row + half, lanes), pair)
        store(layer.output + at, clip_to_pairs(even, odd, layer.shift, MAX_ACTIVATION))

    return block


_first_32, _first_16 = _first_block(32), _first_block(16)
_wide_32, _wide_16 = _wide_block(32), _wide_block(16)


@inline
def _narrow_block(layer: Record, inputs: int, at: int) -> None:
    half = layer.outputs * LANE
    even, odd = load(layer.biases + at, 8), load(layer.biases + half + at, 8)
    row = layer.weights + at
    for group in range(layer.inputs >> 3):
        for i in range(8):
            pair = lane_at(inputs + (8 * group + i) * LANE)
            even, odd = add_dot(even, load(row, 8), pair), add_dot(odd, load(row + half, 8), pair)
            row += 2 * half
    store(layer.output + at, clip_to_pairs(even, odd, layer.shift, MAX_ACTIVATION))


@inline
def update(net: Record, count: int, source: int, extra: int, target: int) -> None:
    """Write the accumulator at `source`, with the `count` listed changes, to `target`.

    The accumulator at `extra` is added too: changes that many moves share, or `net.zeros`.
    """
    at, end = 0, layer_at(net.layers, 0).outputs * LANE
    while at + 32 * LANE <= end:
        _first_32(net, count, source, extra, target, at)
        at += 32 * LANE
    if at < end:
        _first_16(net, count, source, extra, target, at)


@inline
def refresh(net: Record, row: int, target: int) -> None:
    """Write the accumulator of the uint8 features at address `row` to `target`."""
    first = layer_at(net.layers, 0)
    count, size = 0, first.inputs
    if size < 32:
        for feature in range(size):
            count = change(net, count, feature, int64(byte_at(row + feature)))
    else:
        for base in range(0, size, 32):
            start = min(base, size - 32)  # the last look overlaps, so as not to read past the row
            active = nonzero_bytes(row + start) >> (base - start)
            while active:
                feature = base + lowest_bit(active)
                active &= active - 1
                change(net, count, feature, int64(byte_at(row + feature)))
                count += 1
    update(net, count, first.biases, net.zeros, target)


@inline
def _last_sums(net: Record, bucket: int) -> int:
    """Run the layers after the latest `update`; the address of the last one's sums."""
    inputs = layer_at(net.layers, 0).output
    for index in range(1, net.depth - 1):
        layer = layer_at(net.layers, index)
        at, end = 0, layer.outputs * LANE
        while at + 32 * LANE <= end:
            _wide_32(layer, inputs, at)
            at += 32 * LANE
        if at + 16 * LANE <= end:
            _wide_16(layer, inputs, at)
            at += 16 * LANE
        if at < end:
            _narrow_block(layer, inputs, at)
        inputs = layer.output
    last = layer_at(net.layers, net.depth - 1)
    sums = load(last.biases + bucket * HEAD_LANES * LANE, HEAD_LANES)
    row = last.weights + bucket * last.inputs * HEAD_LANES * LANE
    for group in range(last.inputs >> 3):
        for i in range(8):
            sums = add_dot(sums, load(row, HEAD_LANES), lane_at(inputs + (8 * group + i) * LANE))
            row += HEAD_LANES * LANE
    store(last.output, sums)
    return last.output


@inline
def scalar_output(net: Record) -> float:
    """The value, in points, of the latest `update`, for a scalar head with one output layer."""
    return lane_at(_last_sums(net, 0)) * net.unit


@inline
def _write_outcomes(net: Record, sums: int, out: np.ndarray, index: int) -> None:
    highest = lane_at(sums)
    for k in range(1, len(OUTCOME_POINTS)):
        highest = max(highest, lane_at(sums + k * LANE))
    total = points = 0.0
    for k in range(len(OUTCOME_POINTS)):
        odds = math.exp(np.float32((lane_at(sums + k * LANE) - highest) * net.unit))
        out[index, 1 + k] = odds
        total += odds
        points += odds * OUTCOME_POINTS[k]
    out[index, 0] = points / total
    for k in range(len(OUTCOME_POINTS)):
        out[index, 1 + k] *= 1 / total


@kernel
def evaluate_rows(nets: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Fill float32 `out` [N, K] from C-ordered uint8 `rows` [N, F]; `nets` holds one `NET`."""
    net = nets[0]
    for index in range(len(rows)):
        refresh(net, int64(rows.ctypes.data) + index * rows.shape[1], net.accumulator)
        bucket = min(int64(rows[index, net.bucket]), net.buckets - 1) if net.bucket >= 0 else 0
        sums = _last_sums(net, bucket)
        if out.shape[1] == 1:
            out[index, 0] = lane_at(sums) * net.unit
        else:
            _write_outcomes(net, sums, out, index)
