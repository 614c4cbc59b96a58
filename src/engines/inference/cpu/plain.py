"""The quantised forward pass of a scalar network in ordinary loops, which LLVM may vectorise.

It gives exactly the values of `forward`, and is what that is measured against.
"""

import numpy as np

from ...compiler.jit import array_at, inline, int64, subroutine
from ..network import Network
from .quantise import output_unit, quantise
from .simd import aligned, record_reader

_ADDRESSES = ("weights", "biases", "steps", "sums", "active")
_SIZES = ("inputs", "outputs", "shift", "ceiling", "depth")  # `depth` counts the network's layers
PLAIN = np.dtype([*((name, "i8") for name in _ADDRESSES + _SIZES), ("unit", "f8")])
"""A layer. The first has its weights by input, and the others by output."""
_layer_at = record_reader(PLAIN)


class PlainNetwork:
    """Owns the layers that begin at `address`. One thread only."""

    def __init__(self, network: Network) -> None:
        self.network, self._memory = network, list[np.ndarray]()
        self._layers = np.zeros(len(network.weights), PLAIN)
        for index, layer in enumerate(quantise(network)):
            weights, biases, steps = layer.weights, layer.biases, layer.steps
            room = np.zeros_like(biases), np.zeros_like(biases, np.int16)
            parts = [aligned(p) for p in (weights if index else weights.T, biases, steps, *room)]
            self._memory += parts
            sizes = *weights.T.shape, layer.shift, layer.ceiling, len(self._layers)
            unit = output_unit(network, layer)
            self._layers[index] = (*(part.ctypes.data for part in parts), *sizes, unit)
        self.address = self._layers.ctypes.data


@inline
def begin(net: int) -> None:
    """Set the first layer's sums to its biases."""
    first = _layer_at(net, 0)
    sums = array_at(first.sums, first.outputs, np.int32)
    biases = array_at(first.biases, first.outputs, np.int32)
    for j in range(len(sums)):
        sums[j] = biases[j]


@inline
def add(net: int, feature: int, amount: int) -> None:
    """Add so much of a feature to the first layer's sums."""
    first = _layer_at(net, 0)
    sums = array_at(first.sums, first.outputs, np.int32)
    column = array_at(first.weights + 2 * feature * first.outputs, first.outputs, np.int16)
    scaled = np.int32(amount * array_at(first.steps, first.inputs, np.int32)[feature])
    for j in range(len(sums)):
        sums[j] += np.int32(column[j] * scaled)


@inline
def finish(net: int) -> float:
    """The value, in points, of the first layer's sums."""
    depth = _layer_at(net, 0).depth
    for index in range(1, depth):
        layer, after = _layer_at(net, index - 1), _layer_at(net, index)
        sums, shift = array_at(layer.sums, layer.outputs, np.int32), np.int32(layer.shift)
        active, ceiling = array_at(layer.active, layer.outputs, np.int16), np.int32(layer.ceiling)
        for j in range(len(sums)):
            active[j] = min(max(np.int32(sums[j] >> shift), np.int32(0)), ceiling)
        biases = array_at(after.biases, after.outputs, np.int32)
        results = array_at(after.sums, after.outputs, np.int32)
        for k in range(len(biases)):
            row = array_at(after.weights + 2 * k * layer.outputs, layer.outputs, np.int16)
            dot = biases[k]
            for j in range(len(active)):
                dot = np.int32(dot + np.int32(row[j]) * np.int32(active[j]))
            results[k] = dot
    last = _layer_at(net, depth - 1)
    return array_at(last.sums, 1, np.int32)[0] * last.unit


@subroutine
def value(net: int, row: np.ndarray) -> float:
    """The value, in points, of the uint8 features that `row` begins with."""
    begin(net)
    for feature in range(_layer_at(net, 0).inputs):
        if row[feature]:
            add(net, feature, int64(row[feature]))
    return finish(net)
