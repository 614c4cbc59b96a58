"""The CPU back end: a network quantised and laid out for the SIMD forward pass."""

from collections.abc import Callable

import numpy as np

from ..evaluator import Evaluator
from ..heads import Head
from ..network import Network
from . import forward, tiles
from .products import PAIR, QUAD, diagonals
from .quantise import QuantisedLayer, output_unit, quantise
from .simd import aligned, lows_then_highs

_ACTIVATIONS = {"softmax": forward.SOFTMAX, "sigmoid": forward.SIGMOID}


def _round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def _padded(values: np.ndarray, *shape: int) -> np.ndarray:
    return np.pad(values, [(0, new - old) for new, old in zip(shape, values.shape, strict=True)])


def _in_blocks(values: np.ndarray, blocks: list[slice]) -> np.ndarray:
    """A value for each neuron, padded, and in the order of the sums."""
    padded = _padded(values, blocks[-1].stop)
    return np.concatenate([lows_then_highs(padded[block]) for block in blocks])


def _by_input(weights: np.ndarray) -> np.ndarray:
    """From a block's [neuron, lane of inputs, group] to the order in which they are read."""
    neurons, lanes, group = weights.shape
    rows = lows_then_highs(weights).swapaxes(0, 1)
    if not forward.is_dense(neurons, group):
        return rows.ravel()
    span = forward.BLOCK // neurons
    by_step = rows.reshape(lanes // span, span, neurons, group)
    return by_step[:, diagonals(span, neurons), np.arange(neurons)].ravel()


class CpuEvaluator(Evaluator):
    """Owns the memory that `net`, an array of one `forward.NET`, points into. One thread only."""

    name = "cpu"

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self._memory: list[np.ndarray] = []
        first, *middle, last = quantise(network)
        self.width = _round_up(len(first.biases), forward.FIRST_MULTIPLE)
        """The int32 in an accumulator."""
        layers = [self._first(first)]
        for layer in middle:
            layers.append(self._middle(layer, inputs=int(layers[-1]["outputs"])))
            layers[-2]["gives_bytes"] = layers[-1]["factors"] != 0
        layers.append(self._last(last, inputs=int(layers[-1]["outputs"])))

        self.net = np.zeros(1, forward.NET)
        self.net["layers"] = self._keep(np.stack(layers))
        self.net["steps"] = self._keep(first.steps)
        self.net["changes"] = self._keep(np.zeros(len(first.steps) + 1, forward.CHANGE))
        self.accumulator = aligned(np.zeros(self.width, np.int32))
        """The first layer's sums for the latest row that was evaluated alone."""
        self.net["accumulator"] = self.accumulator.ctypes.data
        self.net["zeros"] = self._keep(np.zeros(self.width, np.int32))
        self.net["depth"], self.net["buckets"] = len(layers), network.buckets
        self.net["bucket"] = -1 if network.bucket is None else network.bucket
        self.net["heads"] = self._keep(np.stack([self._head(head) for head in network.heads]))
        self.net["head_count"], self.net["head_width"] = len(network.heads), network.head_width
        self.net["unit"] = output_unit(network, last)
        self._tiles = None
        if middle and min(network.hidden) >= tiles.MIN_WIDTH:
            self._tiles, memory = tiles.lay_out([first, *middle])
            self._memory += memory
        for count in (0, 1):  # compiles, so that no search pays for that
            self(np.zeros((count, len(network.limits)), np.uint8))

    def submit(self, rows: np.ndarray) -> Callable[[], np.ndarray]:
        self.check(rows)
        out = np.empty((len(rows), self.network.outputs), np.float32)
        if self._tiles and len(rows) != 1:
            tiles.evaluate_tiles(self.net, self._tiles, np.ascontiguousarray(rows), out)
        else:
            forward.evaluate_rows(self.net, np.ascontiguousarray(rows), out)
        return lambda: out

    def _keep(self, values: np.ndarray) -> int:
        self._memory.append(aligned(values))
        return self._memory[-1].ctypes.data

    def _head(self, head: Head) -> np.ndarray:
        activation = _ACTIVATIONS.get(head.activation, forward.UNCHANGED)
        points = self._keep(np.array(head.points)) if head.points else 0
        return np.array((head.width, activation, points, head.offset), forward.HEAD)

    def _layer(
        self, source: QuantisedLayer, weights: np.ndarray, biases: np.ndarray, inputs: int
    ) -> np.ndarray:
        layer = np.zeros((), forward.LAYER)
        layer["weights"], layer["biases"] = self._keep(weights), self._keep(biases)
        # The next layer looks for active pairs 64 at a time, and must find none in the padding.
        layer["output"] = self._keep(np.zeros(_round_up(len(biases), 64), np.int32))
        layer["inputs"], layer["outputs"] = inputs, len(biases)
        layer["shift"], layer["ceiling"] = source.shift, source.ceiling
        return layer

    def _first(self, layer: QuantisedLayer) -> np.ndarray:
        inputs, blocks = len(layer.steps), forward.blocks(self.width, forward.BLOCK)
        weights = _padded(layer.weights, self.width, inputs).T
        return self._layer(layer, weights, _in_blocks(layer.biases, blocks), inputs)

    def _middle(self, layer: QuantisedLayer, inputs: int) -> np.ndarray:
        width = _round_up(len(layer.biases), forward.LATER_MULTIPLE)
        weights, factors = layer.for_processor()
        group, widest = (PAIR, 64) if factors is None else (QUAD, 32)
        lanes, blocks = _round_up(inputs // group, 8), forward.blocks(width, widest)
        by_lane = _padded(weights, width, lanes * group).reshape(width, lanes, group)
        stored = np.concatenate([_by_input(by_lane[block]) for block in blocks])
        record = self._layer(layer, stored, _in_blocks(layer.biases, blocks), lanes)
        if factors is not None:
            record["factors"] = self._keep(_in_blocks(factors, blocks))
        return record

    def _last(self, layer: QuantisedLayer, inputs: int) -> np.ndarray:
        weights = _padded(layer.weights, len(layer.biases), inputs)
        return self._layer(layer, weights, layer.biases, inputs // PAIR)
