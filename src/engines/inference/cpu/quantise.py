"""Float weights to int16, at the finest scale for which no int32 sum can overflow.

In an int8 network, each layer between the first and the last has inputs of 8 bits, and each of its
neurons has weights that are int8 times one factor. It gives the same sums in either width.

Shapes: O outputs of a layer, I its inputs.
"""

import math
from typing import NamedTuple

import numpy as np

from ....errors import UserError
from ..network import CEILING, Network
from .processor import MULTIPLIES_BYTES

MAX_ACTIVATION, MAX_BYTE_ACTIVATION = int(CEILING) << 11, 255
"""The integers that stand for `CEILING`: as a rule, and among an int8 layer's inputs."""
MAX_INT8 = 127
_MAX_INT16, _MAX_INT32 = 2**15 - 1, 2**31 - 1
# Below the last shift of each range, rounding would cost more than the promised accuracy.
_FIRST_SHIFTS = range(12, 2, -1)
_LATER_SHIFTS = range(18, 8, -1)


class QuantisedLayer(NamedTuple):
    """`(weights @ (inputs * steps) + biases) >> shift` is in units of an activation."""

    weights: np.ndarray  # int16 [O, I]
    biases: np.ndarray  # int32 [O]
    steps: np.ndarray  # int32 [I]; gives each feature's weights all 16 bits; 1 in later layers
    shift: int
    ceiling: int  # of its activations
    scale: float  # the integer that a weight of 1.0 is
    factors: np.ndarray | None  # int32 [O]; in an int8 layer, `weights` are int8 times these

    def for_processor(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The weights to multiply by, and if they are int8, each neuron's factor."""
        if self.factors is None or not MULTIPLIES_BYTES:
            return self.weights, None
        return (self.weights // self.factors[:, None]).astype(np.int8), self.factors


def quantise(network: Network) -> list[QuantisedLayer]:
    """The network's layers in integers; `UserError` if some input could overflow them."""
    layers = [quantise_layer(network, index) for index in range(len(network.weights))]
    for index in range(1, len(layers) - 1) if network.int8 else ():
        weights = layers[index].weights
        factors = np.gcd.reduce(weights, axis=1).clip(1).astype(np.int32)
        if (np.abs(weights) > MAX_INT8 * factors[:, None]).any():
            raise UserError(f"layer {index} of the network is not int8; train with model.int8=true")
        layers[index] = layers[index]._replace(factors=factors)
    return layers


def output_unit(network: Network, last: QuantisedLayer) -> float:
    """What 1 in the last layer's sums is worth."""
    return float(network.scale) * CEILING / (MAX_ACTIVATION << last.shift)


def _ceiling_before(network: Network, index: int) -> int:
    is_int8 = network.int8 and 0 < index < len(network.weights) - 1
    return MAX_BYTE_ACTIVATION if is_int8 else MAX_ACTIVATION


def _greatest_sum(weights: np.ndarray, limits: np.ndarray, biases: np.ndarray) -> float:
    """The size of the farthest from 0 that inputs from 0 to `limits` can take a neuron."""
    highest = biases + weights.clip(min=0) @ limits
    lowest = biases + weights.clip(max=0) @ limits
    return max(highest.max(), -lowest.min())


def quantise_layer(network: Network, index: int) -> QuantisedLayer:
    """One layer, without `factors`."""
    weights, biases = (part[index].astype(np.float64) for part in (network.weights, network.biases))
    first, last = index == 0, index == len(network.weights) - 1
    before, ceiling = _ceiling_before(network, index), _ceiling_before(network, index + 1)
    limits = network.limits if first else np.full(weights.shape[1], before)
    input_unit = 1 if first else before / CEILING
    largest = np.abs(weights).max(axis=0)
    widest = _greatest_sum(weights, limits, biases * input_unit)
    for usual_shift in _FIRST_SHIFTS if first else _LATER_SHIFTS:
        shift = usual_shift + round(math.log2(before / ceiling))
        unit = ceiling / CEILING * 2**shift
        scale = unit / input_unit
        steps = np.maximum(1, np.ceil(largest * scale / _MAX_INT16))
        inputs_fit = (steps * limits).max() <= _MAX_INT16 if first else steps.max() == 1
        if not inputs_fit or widest * scale > _MAX_INT32 + steps @ limits + 2**shift:
            continue  # no rounding could make it fit
        rounded = np.rint(weights * scale / steps)
        offsets = np.rint(biases * unit) + (0 if last else 2 ** (shift - 1))  # the shift rounds
        if _greatest_sum(rounded, steps * limits, offsets) <= _MAX_INT32:
            whole = rounded.astype(np.int16), offsets.astype(np.int32), steps.astype(np.int32)
            return QuantisedLayer(*whole, shift, ceiling, scale, None)
    raise UserError(
        f"layer {index} of the network could overflow when quantised "
        f"(its largest weight is {np.abs(weights).max():.3g}, its largest bias "
        f"{np.abs(biases).max():.3g}); train with a lower learning rate or more weight decay"
    )
