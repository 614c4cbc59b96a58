"""The quantised forward pass of a wide network, for many rows. It gives `forward`'s integers.

A wide network's weights do not fit in the first-level cache, and most of its activations are zero.
So a *tile* of rows goes through one block of 64 neurons at a time, which keeps that block's weights
at hand, and each row lists its non-zero inputs first. The first layer lists a row's differences
from the row before it, where those are fewer: a search's rows are mostly siblings.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, subroutine
from . import forward
from .quantise import MAX_ACTIVATION, QuantisedLayer
from .simd import (
    SET_BITS,
    add_dot,
    aligned,
    append_nonzero,
    clip_to_pairs,
    interleave,
    lane_at,
    load,
    lows_then_highs,
    short_at,
    store,
)

BLOCK = 64
"""The neurons whose sums stay in registers."""
_TILE = 64
_SHORT = 2  # bytes
_BLOCK_BYTES, _HALF_BYTES, _LANES = BLOCK * _SHORT, BLOCK // 2 * _SHORT, BLOCK // 4
Sums: TypeAlias = tuple[Any, Any]
"""Half a block's: the low neurons' and the high ones' (see `simd`)."""
# `weights` and `biases` are addresses.
_LAYER = np.dtype([(name, "i8") for name in ("weights", "biases", "inputs", "outputs", "shift")])


class Tiles(NamedTuple):
    """A network's hidden layers, and room for a tile of T rows with up to W inputs a layer."""

    layers: np.ndarray  # `_LAYER` [hidden layers]
    steps: np.ndarray  # int16 [features]
    set_bits: np.ndarray
    inputs: np.ndarray  # int16 [T, W], for the next layer
    places: np.ndarray  # int16 [T, W], where a row's inputs are not zero
    amounts: np.ndarray  # int16 [T, W], what they are there
    counts: np.ndarray  # int64 [T], of `places`
    is_difference: np.ndarray  # bool [T]


def lay_out(hidden: list[QuantisedLayer]) -> tuple[Tiles, list[np.ndarray]]:
    """The tiles of these layers, and the memory that they point into."""
    layers, memory = np.zeros(len(hidden), _LAYER), []
    for index, layer in enumerate(hidden):
        padding = [(0, -size % BLOCK) for size in layer.weights.shape]
        weights, biases = np.pad(layer.weights, padding), np.pad(layer.biases, padding[0])
        outputs, size = weights.shape
        by_block = aligned(weights.reshape(-1, BLOCK, size).swapaxes(1, 2))
        offsets = aligned(lows_then_highs(biases.reshape(-1, BLOCK // 2).T).T)
        memory += [by_block, offsets]
        layers[index] = by_block.ctypes.data, offsets.ctypes.data, size, outputs, layer.shift
    # The spare columns take a list's overrun, and keep the rows out of each other's cache sets.
    width = max(layers["inputs"].max(), layers["outputs"].max()) + BLOCK // 2
    inputs, places, amounts = (aligned(np.zeros((_TILE, width), np.int16)) for _ in range(3))
    counts, is_difference = np.zeros(_TILE, np.int64), np.zeros(_TILE, np.bool_)
    steps = hidden[0].steps.astype(np.int16)
    return Tiles(layers, steps, SET_BITS, inputs, places, amounts, counts, is_difference), memory


@inline
def _start(rows: np.ndarray, row: int) -> int:
    return int64(rows.ctypes.data) + row * rows.strides[0]


@inline
def _write_features(tiles: Tiles, rows: np.ndarray, row: int, padded: int) -> None:
    now, before, inputs = rows[row], rows[max(row - 1, 0)], tiles.inputs[row]
    saved = np.int32(0)
    for feature in range(len(now)):
        saved = np.int32(saved + (now[feature] != 0) - (now[feature] != before[feature]))
    tiles.is_difference[row] = is_difference = row > 0 and saved > 0
    for feature in range(len(now)):
        amount = np.int16(now[feature]) - np.int16(before[feature]) * np.int16(is_difference)
        inputs[feature] = amount * tiles.steps[feature]
    for feature in range(len(now), padded):
        inputs[feature] = 0


@inline
def _list_inputs(tiles: Tiles, row: int, size: int) -> None:
    inputs, table = _start(tiles.inputs, row), int64(tiles.set_bits.ctypes.data)
    places, amounts, count = _start(tiles.places, row), _start(tiles.amounts, row), 0
    for first in range(0, size, 8):
        end = count * _SHORT
        count += append_nonzero(inputs, first, table, places + end, amounts + end)
    tiles.counts[row] = count
    tiles.places[row, count] = tiles.amounts[row, count] = 0  # they are taken two at a time


@inline
def _load_sums(address: int) -> Sums:
    return load(address, _LANES), load(address + _HALF_BYTES, _LANES)


@inline
def _add_two(sums: Sums, one: int, other: int, amounts: int) -> Sums:
    """Add so much of the two rows of weights at these addresses."""
    ones, others = load(one, _LANES), load(other, _LANES)
    low = add_dot(sums[0], interleave(ones, others, 0), amounts)
    return low, add_dot(sums[1], interleave(ones, others, 1), amounts)


@subroutine
def _run_layer(tiles: Tiles, layer: Record, rows: int) -> None:
    """Replace the tile's `inputs` with the layer's activations."""
    for row in range(rows):
        _list_inputs(tiles, row, layer.inputs)
    for block in range(layer.outputs // BLOCK):
        weights = layer.weights + block * layer.inputs * _BLOCK_BYTES
        biases = layer.biases + block * 2 * _BLOCK_BYTES
        # Taken whole, a block's weights would crowd its sums out of AVX2's registers.
        front = back = _load_sums(biases)
        for row in range(rows):
            if not tiles.is_difference[row]:
                front, back = _load_sums(biases), _load_sums(biases + _BLOCK_BYTES)
            places, amounts = _start(tiles.places, row), _start(tiles.amounts, row)
            for at in range(0, tiles.counts[row] * _SHORT, 2 * _SHORT):
                one = weights + short_at(places + at) * _BLOCK_BYTES
                other = weights + short_at(places + at + _SHORT) * _BLOCK_BYTES
                both = lane_at(amounts + at)
                front = _add_two(front, one, other, both)
                back = _add_two(back, one + _HALF_BYTES, other + _HALF_BYTES, both)
            output, shift = _start(tiles.inputs, row) + block * _BLOCK_BYTES, layer.shift
            store(output, clip_to_pairs(front[0], front[1], shift, MAX_ACTIVATION))
            store(output + _HALF_BYTES, clip_to_pairs(back[0], back[1], shift, MAX_ACTIVATION))
    for row in range(rows):
        tiles.is_difference[row] = False


@kernel
def evaluate_tiles(nets: np.ndarray, tiles: Tiles, rows: np.ndarray, out: np.ndarray) -> None:
    """Fill float32 `out` [N, K] from C-ordered uint8 `rows` [N, F]; `nets` holds one `NET`."""
    net = nets[0]
    for first in range(0, len(rows), _TILE):
        tile = rows[first : first + _TILE]
        for row in range(len(tile)):
            _write_features(tiles, tile, row, tiles.layers[0].inputs)
        for index in range(len(tiles.layers)):
            _run_layer(tiles, tiles.layers[index], len(tile))
        for row in range(len(tile)):
            bucket = forward.bucket_of(net, tile[row])
            forward.write_heads(net, _start(tiles.inputs, row), bucket, out[first + row])
