"""The last stage of training with `model.int8`: fit int8 layers to the trained network.

Rounding each weight to the nearest would cost several times as much. Here neurons are first scaled
to fill the 8 bits of their activations. Then each layer learns to give its former sums from the
rounded inputs, and its weights are rounded one input at a time while the others make up for it
(Frantar et al., "GPTQ", 2023). Shapes: N rows, F features, O outputs of a layer, I its inputs.
"""

from dataclasses import replace

import numpy as np

from ..engines.inference.cpu.backend import CpuEvaluator
from ..engines.inference.cpu.quantise import MAX_BYTE_ACTIVATION, MAX_INT8, quantise_layer
from ..engines.inference.network import CEILING, Network

_HEADROOM = 1.05  # above a neuron's greatest activation in the rows
_MOST_GAIN = 8
_DAMPING = 0.003  # as a share of the inputs' mean variance


def with_int8_layers(network: Network, rows: np.ndarray) -> Network:
    """A network that gives nearly the same for positions like `rows`, uint8 [N, F]."""
    network = replace(_filling_their_range(network.centred(), rows), int8=True)
    weights, biases, last = list(network.weights), list(network.biases), len(network.hidden)
    sums = wanted = rows.astype(np.float32) @ weights[0].T + biases[0]
    for index in range(1, last + 1):
        wanted = wanted.clip(0, CEILING) @ weights[index].T + biases[index]
        inputs, step = sums.clip(0, CEILING), CEILING / MAX_BYTE_ACTIVATION
        if index < last:
            inputs = np.rint(inputs / step) * step
        mean = inputs.mean(axis=0, dtype=np.float64)
        inputs -= mean
        covariance = (inputs.T @ inputs).astype(np.float64) / len(rows)
        covariance += np.eye(len(mean)) * (_DAMPING * covariance.diagonal().mean() + 1e-6)
        missing = (wanted - wanted.mean(axis=0) - inputs @ weights[index].T).T @ inputs / len(rows)
        fitted = weights[index] + np.linalg.solve(covariance, missing.T).T
        weights[index] = fitted
        scale = quantise_layer(replace(network, weights=tuple(weights)), index).scale
        if index < last:  # at half the finest scale, so that the rounded weights fit too
            factors = np.ceil(np.abs(fitted).max(axis=1) * scale / 2 / MAX_INT8).clip(1)
            fitted = _rounded(fitted, covariance, factors * 2 / scale, MAX_INT8)
        else:
            fitted = _rounded(fitted, covariance, np.full(len(fitted), 1 / scale), np.inf)
        centre = wanted.mean(axis=0, dtype=np.float64)
        weights[index], biases[index] = fitted.astype("f4"), (centre - fitted @ mean).astype("f4")
        sums = inputs @ weights[index].T + centre.astype("f4")
    return replace(network, weights=tuple(weights), biases=tuple(biases))


def mean_error(network: Network, in_float: Network, rows: np.ndarray) -> float:
    """How far the CPU back end's first output for `network` is from that of `in_float`."""
    return float(np.abs(CpuEvaluator(network)(rows) - in_float.reference(rows))[:, 0].mean())


def _filling_their_range(network: Network, rows: np.ndarray) -> Network:
    """The same function, with the inputs of the int8 layers reaching up to `CEILING`."""
    weights, biases, x = list(network.weights), list(network.biases), rows.astype(np.float32)
    for index in range(len(weights) - 2):
        x = (x @ weights[index].T + biases[index]).clip(0, CEILING)
        highest = x.max(axis=0) * _HEADROOM
        highest = highest.clip(np.median(highest) / 2)  # the rows say little of a rare neuron
        gains = CEILING / highest.clip(CEILING / _MOST_GAIN, CEILING)
        weights[index], biases[index] = weights[index] * gains[:, None], biases[index] * gains
        weights[index + 1], x = weights[index + 1] / gains, x * gains
    return replace(network, weights=tuple(weights), biases=tuple(biases))


def _rounded(
    weights: np.ndarray, covariance: np.ndarray, steps: np.ndarray, most: float
) -> np.ndarray:
    """[O, I] in whole `steps` [O], up to `most` of them, with the least error in the sums."""
    order = np.argsort(-covariance.diagonal(), kind="stable")  # the last are made up for least
    spread = np.linalg.cholesky(np.linalg.inv(covariance[np.ix_(order, order)]))
    rounded, errors = np.empty_like(weights), np.zeros(weights.T.shape)
    for place, column in enumerate(order):
        wanted = weights[:, column] - spread[place, :place] @ errors[:place]
        rounded[:, column] = np.rint(wanted / steps).clip(-most, most) * steps
        errors[place] = (wanted - rounded[:, column]) / spread[place, place]
    return rounded
