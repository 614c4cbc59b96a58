"""The quantised forward pass of a wide network, for many rows. It gives `forward`'s integers.

A wide network's weights do not fit in the first-level cache, and most of its activations are zero.
So a *tile* of rows goes through one block of neurons at a time, which keeps that block's weights
at hand, and each row lists its non-zero inputs first. The first layer lists a row's differences
from the row before it, where those are fewer: a search's rows are mostly siblings.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, subroutine
from . import forward
from .forward import BLOCK, LANE
from .processor import MULTIPLIES_BYTES
from .products import PAIR, QUAD, add_rows, stored_places
from .quantise import QuantisedLayer
from .simd import (
    LISTED_AT_ONCE,
    SET_BITS,
    add,
    aligned,
    append_nonzero,
    clip_to_pairs,
    load,
    lows_then_highs,
    multiply,
    store,
    zeros,
)

MIN_WIDTH = 64
"""A network with a narrower hidden layer is faster a row at a time."""
_TILE = 64
_SHORT = 2  # bytes


class Tiles(NamedTuple):
    """A network's hidden layers, and room for a tile of T rows with up to W inputs a layer."""

    layers: np.ndarray  # `forward.LAYER` [hidden layers]
    steps: np.ndarray  # int16 [features]
    set_bits: np.ndarray
    inputs: np.ndarray  # int16 [T, W], for the next layer
    places: np.ndarray  # int16 [T, W], where a row's inputs are not zero
    amounts: np.ndarray  # int16 [T, W], what they are there; uint8 for an int8 layer
    counts: np.ndarray  # int64 [T], of the groups of `places`
    is_difference: np.ndarray  # bool [T]


def lay_out(hidden: list[QuantisedLayer]) -> tuple[Tiles, list[np.ndarray]]:
    """The tiles of these layers, and the memory that they point into."""
    layers, memory = np.zeros(len(hidden), forward.LAYER), []
    order = lows_then_highs(np.arange(BLOCK))
    for record, layer in zip(layers, hidden, strict=True):
        weights, factors = layer.for_processor()
        weights = np.pad(weights, [(0, -len(weights) % BLOCK), (0, -weights.shape[1] % 32)])
        record["outputs"], record["inputs"] = weights.shape
        record["shift"], record["ceiling"] = layer.shift, layer.ceiling
        stored = order[np.argsort(stored_places(BLOCK, LANE // weights.itemsize))]
        parts = {"weights": weights.reshape(-1, BLOCK, weights.shape[1])[:, stored].swapaxes(1, 2)}
        for name, values in (("biases", layer.biases), ("factors", factors)):
            if values is not None:
                parts[name] = np.pad(values, (0, -len(values) % BLOCK)).reshape(-1, BLOCK)[:, order]
        for name, values in parts.items():
            memory.append(aligned(values))
            record[name] = memory[-1].ctypes.data
    # The spare columns take a list's overrun, and keep the rows out of each other's cache sets.
    width = max(layers["inputs"].max(), layers["outputs"].max()) + 32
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


def _layer_runner(group: int) -> Callable[..., None]:
    size = LANE // group  # of a weight and of an amount, in bytes

    @inline
    def list_inputs(tiles: Tiles, row: int, inputs: int) -> None:
        values, table = _start(tiles.inputs, row), int64(tiles.set_bits.ctypes.data)
        places, amounts, count = _start(tiles.places, row), _start(tiles.amounts, row), 0
        for first in range(0, inputs, LISTED_AT_ONCE):
            ends = places + count * _SHORT, amounts + count * size
            count += append_nonzero(values, first, table, ends[0], ends[1], size)
        store(places + count * _SHORT, zeros(2))  # they are taken a group at a time
        store(amounts + count * size, zeros(1))
        tiles.counts[row] = (count + group - 1) // group

    @subroutine
    def run_layer(tiles: Tiles, layer: Record, rows: int) -> None:
        """Replace the tile's `inputs` with the layer's activations."""
        for row in range(rows):
            list_inputs(tiles, row, layer.inputs)
        for neuron in range(0, layer.outputs, BLOCK):
            weights, products = layer.weights + neuron * layer.inputs * size, zeros(BLOCK)
            for row in range(rows):
                if not tiles.is_difference[row]:
                    products = zeros(BLOCK)
                places, amounts = _start(tiles.places, row), _start(tiles.amounts, row)
                for i in range(tiles.counts[row]):
                    listed = places + i * group * _SHORT
                    products = add_rows(products, weights, listed, amounts + i * LANE, group)
                sums = products
                if group == QUAD:
                    sums = multiply(sums, load(layer.factors + neuron * LANE, BLOCK))
                sums = add(sums, load(layer.biases + neuron * LANE, BLOCK))
                output = _start(tiles.inputs, row) + neuron * _SHORT
                store(output, clip_to_pairs(sums, layer.shift, layer.ceiling))
        for row in range(rows):
            tiles.is_difference[row] = False

    return run_layer


_run_int16 = _layer_runner(PAIR)
_run_int8 = _layer_runner(QUAD) if MULTIPLIES_BYTES else _run_int16


@kernel
def evaluate_tiles(nets: np.ndarray, tiles: Tiles, rows: np.ndarray, out: np.ndarray) -> None:
    """Fill float32 `out` [N, K] from C-ordered uint8 `rows` [N, F]; `nets` holds one `NET`."""
    net = nets[0]
    for first in range(0, len(rows), _TILE):
        tile = rows[first : first + _TILE]
        for row in range(len(tile)):
            _write_features(tiles, tile, row, tiles.layers[0].inputs)
        for index in range(len(tiles.layers)):
            if tiles.layers[index].factors:
                _run_int8(tiles, tiles.layers[index], len(tile))
            else:
                _run_int16(tiles, tiles.layers[index], len(tile))
        for row in range(len(tile)):
            bucket = forward.bucket_of(net, tile[row])
            forward.write_heads(net, _start(tiles.inputs, row), bucket, out[first + row])
