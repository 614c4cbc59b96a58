"""The quantised forward pass, for compiled searches and for batches.

A search keeps an *accumulator*, the first layer's int32 sums, for each position. It lists how a
move `change`s the features, calls `update` to get the next accumulator, then `scalar_output`.
Integer sums make that exactly equal to starting afresh.

Sums are stored as the low neurons of a block and then its high ones (see `simd`), so that neither
widening the weights nor narrowing the activations needs a further shuffle.
"""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, kernel, lowest_bit
from .processor import AVX512, MULTIPLIES_BYTES, REGISTER_LANES
from .products import PAIR, QUAD, add_dense, add_dot
from .simd import (
    add,
    byte_at,
    clip_to_pairs,
    fold,
    interleave,
    lane_at,
    load,
    multiply,
    nonzero_bytes,
    nonzero_lanes,
    record_reader,
    store,
    to_bytes,
    total,
    zeros,
)

LANE = 4  # bytes
BLOCK = 8 * REGISTER_LANES
"""The most sums that stay in registers."""
FIRST_MULTIPLE, LATER_MULTIPLE = 32, 16  # widths are padded to these


def _words(*names: str) -> list[tuple[str, str]]:
    return [(name, "i8") for name in names]


LAYER = np.dtype(
    [
        *_words("weights", "biases", "output", "factors"),  # addresses; `factors` is 0 for int16
        *_words("inputs", "outputs"),  # features or lanes of activations; and neurons
        *_words("shift", "ceiling", "gives_bytes"),  # of its activations
    ]
)
CHANGE = np.dtype([("feature", "i4"), ("amount", "i4")])
NET = np.dtype(
    [
        *_words("layers", "steps", "changes", "accumulator", "zeros"),  # addresses
        *_words("depth", "bucket", "buckets"),  # `bucket` is -1 where there is one output layer
        *_words("heads", "head_count", "head_width"),  # `heads` is an address
        ("unit", "f8"),  # what 1 in the last layer's sums is worth
    ]
)
# `points` is the address of float64 values, or 0 if the head gives no value.
HEAD = np.dtype([*_words("width", "activation", "points"), ("offset", "f8")])
UNCHANGED, SOFTMAX, SIGMOID = range(3)
layer_at, change_at, head_at = record_reader(LAYER), record_reader(CHANGE), record_reader(HEAD)


@inline
def change(net: Record, count: int, feature: int, amount: int) -> int:
    """List a feature's change after `count` earlier ones, and give the new count."""
    entry = change_at(net.changes, count)
    entry.feature, entry.amount = feature, amount
    return count + (amount != 0)


@inline
def _scaled(net: Record, entry: Record) -> int:
    return entry.amount * lane_at(net.steps + entry.feature * LANE)


@inline
def activate(layer: Record, neuron: int, sums: Any) -> None:
    """Write the activations of the block that begins at `neuron`."""
    pairs = clip_to_pairs(sums, layer.shift, layer.ceiling)
    if layer.gives_bytes:
        store(layer.output + neuron, to_bytes(pairs))
    else:
        store(layer.output + 2 * neuron, pairs)


def _first_block(neurons: int) -> Callable[..., None]:
    lanes = neurons // 2

    @inline
    def block(net: Record, count: int, source: int, extra: int, target: int, neuron: int) -> None:
        first, at = layer_at(net.layers, 0), neuron * LANE
        row_bytes, weights = 2 * first.outputs, first.weights + 2 * neuron
        sums = add(load(source + at, neurons), load(extra + at, neurons))
        for i in range(count + 1 >> 1):
            one, other = change_at(net.changes, 2 * i), change_at(net.changes, 2 * i + 1)
            ones = load(weights + one.feature * row_bytes, lanes)
            others = load(weights + other.feature * row_bytes, lanes)
            amounts = _scaled(net, one) & 0xFFFF | _scaled(net, other) << 16
            sums = add_dot(sums, interleave(ones, others), amounts)
        store(target + at, sums)
        activate(first, neuron, sums)

    return block


def _sparse_block(neurons: int) -> Callable[..., Any]:
    @inline
    def block(layer: Record, inputs: int, neuron: int) -> Any:
        weights = layer.weights + neuron * layer.inputs * LANE
        sums = load(layer.biases + neuron * LANE, neurons)
        for base in range(0, layer.inputs, 64):
            start = inputs + base * LANE
            active = nonzero_lanes(start) | nonzero_lanes(start + 32 * LANE) << 32
            while active:  # most activations are zero, and skipping them pays at this width
                i = base + lowest_bit(active)
                active &= active - 1
                row = load(weights + i * neurons * LANE, neurons)
                sums = add_dot(sums, row, lane_at(inputs + i * LANE))
        return sums

    return block


def _dense_block(neurons: int, group: int) -> Callable[..., Any]:
    span = BLOCK // neurons

    @inline
    def block(layer: Record, inputs: int, neuron: int) -> Any:
        weights, rows = layer.weights + neuron * layer.inputs * LANE, zeros(BLOCK)
        for step in range(layer.inputs // span):
            lanes = load(inputs + step * span * LANE, span)
            rows = add_dense(rows, weights + step * BLOCK * LANE, lanes, group)
        sums = fold(rows, neurons)
        if group == QUAD:
            sums = multiply(sums, load(layer.factors + neuron * LANE, neurons))
        return add(sums, load(layer.biases + neuron * LANE, neurons))

    return block


def is_dense(neurons: int, group: int) -> bool:
    """Whether a later layer's block takes all inputs, rather than look for those that are not 0."""
    return group == QUAD or neurons <= (32 if AVX512 else 16)


def _later_block(neurons: int, group: int) -> Callable[..., Any]:
    return _dense_block(neurons, group) if is_dense(neurons, group) else _sparse_block(neurons)


_BYTES = QUAD if MULTIPLIES_BYTES else PAIR
_first_widest, _first_64, _first_32 = map(_first_block, (BLOCK, 64, 32))
_pairs_64, _pairs_32, _pairs_16 = (_later_block(neurons, PAIR) for neurons in (64, 32, 16))
_quads_32, _quads_16 = (_later_block(neurons, _BYTES) for neurons in (32, 16))


def blocks(width: int, widest: int) -> list[slice]:
    """The neurons of a layer that are summed together, and so are stored together."""
    sizes = [widest] * (width // widest) + [size for size in (64, 32, 16) if width % widest & size]
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@inline
def update(net: Record, count: int, source: int, extra: int, target: int) -> None:
    """Write the accumulator at `source`, with the `count` listed changes, to `target`.

    The accumulator at `extra` is added too: changes that many moves share, or `net.zeros`.
    """
    change_at(net.changes, count).amount = 0  # changes are taken two at a time
    width = layer_at(net.layers, 0).outputs
    for neuron in range(0, width & -BLOCK, BLOCK):
        _first_widest(net, count, source, extra, target, neuron)
    if width % BLOCK >= 64:
        _first_64(net, count, source, extra, target, width & -128)
    if width & 32:
        _first_32(net, count, source, extra, target, width & -64)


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
def last_hidden(net: Record) -> int:
    """Run the hidden layers after the latest `update`; the address of their activations."""
    inputs = layer_at(net.layers, 0).output
    for index in range(1, net.depth - 1):
        layer = layer_at(net.layers, index)
        width = layer.outputs
        if MULTIPLIES_BYTES and layer.factors:
            for neuron in range(0, width & -32, 32):
                activate(layer, neuron, _quads_32(layer, inputs, neuron))
            if width & 16:
                activate(layer, width & -32, _quads_16(layer, inputs, width & -32))
        else:
            for neuron in range(0, width & -64, 64):
                activate(layer, neuron, _pairs_64(layer, inputs, neuron))
            if width & 32:
                activate(layer, width & -64, _pairs_32(layer, inputs, width & -64))
            if width & 16:
                activate(layer, width & -32, _pairs_16(layer, inputs, width & -32))
        inputs = layer.output
    return inputs


@inline
def last_layer_output(net: Record, inputs: int, index: int) -> float:
    """One number of the last layer, before any activation, from `last_hidden`'s address."""
    last = layer_at(net.layers, net.depth - 1)
    sums, row = zeros(8), last.weights + index * last.inputs * LANE
    for at in range(0, last.inputs * LANE, 8 * LANE):
        sums = add_dot(sums, load(row + at, 8), load(inputs + at, 8))
    return (total(sums) + lane_at(last.biases + index * LANE)) * net.unit


@inline
def scalar_output(net: Record) -> float:
    """The value, in points, of the latest `update`, for a scalar head with one output layer."""
    return last_layer_output(net, last_hidden(net), int64(0))


@inline
def _apply(activation: int, numbers: np.ndarray) -> None:
    if activation == SIGMOID:
        for k in range(len(numbers)):
            numbers[k] = 1 / (1 + math.exp(-numbers[k]))
    elif activation == SOFTMAX:
        highest, odds = numbers[0], 0.0
        for k in range(len(numbers)):
            highest = max(highest, numbers[k])
        for k in range(len(numbers)):
            numbers[k] = math.exp(numbers[k] - highest)
            odds += numbers[k]
        for k in range(len(numbers)):
            numbers[k] *= 1 / odds


@inline
def write_outputs(net: Record, bucket: int, out: np.ndarray) -> None:
    """Fill float32 `out` [K] with what the heads give after the latest `update`."""
    write_heads(net, last_hidden(net), bucket, out)


@inline
def bucket_of(net: Record, row: np.ndarray) -> int:
    """The output layer that a row of features chooses."""
    return min(int64(row[net.bucket]), net.buckets - 1) if net.bucket >= 0 else 0


@inline
def write_heads(net: Record, inputs: int, bucket: int, out: np.ndarray) -> None:
    """The same from the last hidden layer's activations at the address `inputs`."""
    neuron, column = bucket * net.head_width, 0
    for index in range(net.head_count):
        head = head_at(net.heads, index)
        first = column + (head.points != 0)
        numbers = out[first : first + head.width]
        for k in range(head.width):
            numbers[k] = last_layer_output(net, inputs, neuron + k)
        _apply(head.activation, numbers)
        if head.points:
            points, value = array_at(head.points, head.width, np.float64), head.offset
            for k in range(head.width):
                value += numbers[k] * points[k]
            out[column] = value
        neuron, column = neuron + head.width, first + head.width


@kernel
def evaluate_rows(nets: np.ndarray, rows: np.ndarray, out: np.ndarray) -> None:
    """Fill float32 `out` [N, K] from C-ordered uint8 `rows` [N, F]; `nets` holds one `NET`."""
    net = nets[0]
    for index in range(len(rows)):
        refresh(net, int64(rows.ctypes.data) + index * rows.shape[1], net.accumulator)
        if out.shape[1] == 1 and net.bucket < 0 and head_at(net.heads, 0).activation == UNCHANGED:
            out[index, 0] = scalar_output(net)
            continue
        write_outputs(net, bucket_of(net, rows[index]), out[index])
