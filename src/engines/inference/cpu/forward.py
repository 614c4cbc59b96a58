"""The quantised forward pass, for compiled searches and for batches.

A search keeps an *accumulator*, the first layer's int32 sums, for each position. It lists how a
move `change`s the features, calls `update` to get the next accumulator, then `scalar_output`.
Integer sums make that exactly equal to starting afresh.

Sums are stored as the low neurons and then the high ones (see `simd`), so that neither widening
the weights nor narrowing the activations needs a further shuffle.
"""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, kernel, lowest_bit
from .quantise import MAX_ACTIVATION
from .simd import (
    add,
    add_dot,
    byte_at,
    clip_to_pairs,
    interleave,
    lane_at,
    load,
    nonzero_bytes,
    nonzero_lanes,
    record_reader,
    store,
    swap,
    total,
)

LANE = 4  # bytes
_REGISTER = 8 * LANE
FIRST_MULTIPLE, LATER_MULTIPLE = 32, 16  # widths are padded to these


def _words(*names: str) -> list[tuple[str, str]]:
    return [(name, "i8") for name in names]


# `weights`, `biases` and `output` are addresses; `inputs` and `outputs` count pairs, but the
# first layer's `inputs` counts features.
LAYER = np.dtype(_words("weights", "biases", "output", "inputs", "outputs", "shift"))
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


def _first_block(lanes: int) -> Callable[..., None]:
    @inline
    def block(net: Record, count: int, source: int, extra: int, target: int, at: int) -> None:
        first = layer_at(net.layers, 0)
        half, weights = first.outputs * LANE, first.weights + at
        low = add(load(source + at, lanes), load(extra + at, lanes))
        high = add(load(source + half + at, lanes), load(extra + half + at, lanes))
        for i in range(count + 1 >> 1):
            one, other = change_at(net.changes, 2 * i), change_at(net.changes, 2 * i + 1)
            ones = load(weights + one.feature * half, lanes)
            others = load(weights + other.feature * half, lanes)
            amounts = _scaled(net, one) & 0xFFFF | _scaled(net, other) << 16
            low = add_dot(low, interleave(ones, others, 0), amounts)
            high = add_dot(high, interleave(ones, others, 1), amounts)
        output, shift = first.output, first.shift
        store(target + at, low)
        store(target + half + at, high)
        store(output + at, clip_to_pairs(low, high, shift, MAX_ACTIVATION))

    return block


def _wide_block(lanes: int) -> Callable[..., None]:
    half = lanes * LANE

    @inline
    def block(layer: Record, inputs: int, at: int) -> None:
        biases, weights = layer.biases + 2 * at, layer.weights + 2 * at * layer.inputs
        low, high = load(biases, lanes), load(biases + half, lanes)
        for base in range(0, layer.inputs, 64):
            start = inputs + base * LANE
            active = nonzero_lanes(start) | nonzero_lanes(start + 32 * LANE) << 32
            while active:  # most activations are zero, and skipping them pays at this width
                i = base + lowest_bit(active)
                active &= active - 1
                pair, row = lane_at(inputs + i * LANE), weights + i * 2 * half
                low = add_dot(low, load(row, lanes), pair)
                high = add_dot(high, load(row + half, lanes), pair)
        store(layer.output + at, clip_to_pairs(low, high, layer.shift, MAX_ACTIVATION))

    return block


_first_32, _first_16 = _first_block(32), _first_block(16)
_wide_32, _wide_16 = _wide_block(32), _wide_block(16)


@inline
def _add_diagonals(sums: Any, weights: int, pairs: Any) -> Any:
    sums = add_dot(sums, load(weights, 8), pairs)
    sums = add_dot(sums, load(weights + 2 * _REGISTER, 8), swap(pairs, 1))
    sums = add_dot(sums, load(weights + 4 * _REGISTER, 8), swap(pairs, 2))
    return add_dot(sums, load(weights + 6 * _REGISTER, 8), swap(pairs, 3))


@inline
def _narrow_block(layer: Record, inputs: int, at: int) -> Any:
    """Loads are the limit here, so inputs are shuffled in a register rather than broadcast.

    Of each eight rows of weights, row `r` has in lane `i` the weights of input pair `i ^ r`.
    """
    biases, weights = layer.biases + 2 * at, layer.weights + 2 * at * layer.inputs
    low, high = load(biases, 8), load(biases + _REGISTER, 8)
    for group in range(layer.inputs >> 3):
        near, row = load(inputs + group * _REGISTER, 8), weights + group * 16 * _REGISTER
        far, later = swap(near, 4), row + 8 * _REGISTER
        low = _add_diagonals(_add_diagonals(low, row, near), later, far)
        high = _add_diagonals(_add_diagonals(high, row + _REGISTER, near), later + _REGISTER, far)
    return clip_to_pairs(low, high, layer.shift, MAX_ACTIVATION)


def blocks(width: int) -> list[slice]:
    """The neurons of a later layer that are summed together, and so are stored together."""
    sizes = [64] * (width // 64) + [size for size in (32, 16) if width & size]
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]


@inline
def update(net: Record, count: int, source: int, extra: int, target: int) -> None:
    """Write the accumulator at `source`, with the `count` listed changes, to `target`.

    The accumulator at `extra` is added too: changes that many moves share, or `net.zeros`.
    """
    change_at(net.changes, count).amount = 0  # changes are taken two at a time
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
def last_hidden(net: Record) -> int:
    """Run the hidden layers after the latest `update`; the address of their activations."""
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
            store(layer.output + at, _narrow_block(layer, inputs, at))
        inputs = layer.output
    return inputs


@inline
def last_layer_output(net: Record, inputs: int, index: int) -> float:
    """One number of the last layer, before any activation, from `last_hidden`'s address."""
    last = layer_at(net.layers, net.depth - 1)
    sums, row = load(net.zeros, 8), last.weights + index * last.inputs * LANE
    for at in range(0, last.inputs * LANE, _REGISTER):
        sums = add_dot(sums, load(row + at, 8), load(inputs + at, 8))
    return (total(sums) + lane_at(last.biases + index * LANE)) * net.unit


@inline
def scalar_output(net: Record) -> float:
    """The value, in points, of the latest `update`, for a scalar head with one output layer."""
    second = layer_at(net.layers, 1)
    if net.depth == 3 and second.outputs * LANE == _REGISTER:  # the rest stays in registers
        active, last = (
            _narrow_block(second, layer_at(net.layers, 0).output, int64(0)),
            layer_at(net.layers, 2),
        )
        sums = add_dot(load(net.zeros, 8), load(last.weights, 8), active)
        return (total(sums) + lane_at(last.biases)) * net.unit
    return last_layer_output(net, last_hidden(net), int64(0))


@inline
def _activate(activation: int, numbers: np.ndarray) -> None:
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
        _activate(head.activation, numbers)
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
