"""Float weights to int16, at the finest scale for which no int32 sum can overflow.

Shapes: O outputs of a layer, I its inputs.
"""

from typing import NamedTuple

import numpy as np

from ....errors import UserError
from ..network import CEILING, Network

ACTIVATION_BITS = 11
"""An activation of 1.0 is the integer 2**11."""
MAX_ACTIVATION = int(CEILING) << ACTIVATION_BITS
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


def quantise(network: Network) -> list[QuantisedLayer]:
    """The network's layers in integers; `UserError` if some input could overflow them."""
    return [_quantise_layer(network, index) for index in range(len(network.weights))]


def _greatest_sum(weights: np.ndarray, limits: np.ndarray, biases: np.ndarray) -> float:
    """The size of the farthest from 0 that inputs from 0 to `limits` can take a neuron."""
    highest = biases + weights.clip(min=0) @ limits
    lowest = biases + weights.clip(max=0) @ limits
    return max(highest.max(), -lowest.min())


def _quantise_layer(network: Network, index: int) -> QuantisedLayer:
    weights, biases = (part[index].astype(np.float64) for part in (network.weights, network.biases))
    first, last = index == 0, index == len(network.weights) - 1
    limits = network.limits if first else np.full(weights.shape[1], MAX_ACTIVATION)
    largest = np.abs(weights).max(axis=0)
    widest = _greatest_sum(weights, limits, biases * (1 if first else 2**ACTIVATION_BITS))
    for shift in _FIRST_SHIFTS if first else _LATER_SHIFTS:
        unit = 2.0 ** (ACTIVATION_BITS + shift)
        scale = unit if first else 2.0**shift
        steps = np.maximum(1, np.ceil(largest * scale / _MAX_INT16))
        inputs_fit = (steps * limits).max() <= _MAX_INT16 if first else steps.max() == 1
        if not inputs_fit or widest * scale > _MAX_INT32 + steps @ limits + 2**shift:
            continue  # no rounding could make it fit
        rounded = np.rint(weights * scale / steps)
        offsets = np.rint(biases * unit) + (0 if last else 2 ** (shift - 1))  # the shift rounds
        if _greatest_sum(rounded, steps * limits, offsets) <= _MAX_INT32:
            whole = rounded.astype(np.int16), offsets.astype(np.int32), steps.astype(np.int32)
            return QuantisedLayer(*whole, shift)
    raise UserError(
        f"layer {index} of the network could overflow when quantised "
        f"(its largest weight is {np.abs(weights).max():.3g}, its largest bias "
        f"{np.abs(biases).max():.3g}); train with a lower learning rate or more weight decay"
    )
