"""Backpropagation and Adam, compiled.

Inputs and ReLU outputs are mostly zero, so each product is a sum of the few matrix rows that a
list of `TERM`s names, with the sum held in vector registers. A layer's matrix has a row for each
input and a last row for the bias, padded to a multiple of 16 columns.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...engines.compiler.jit import Record, array_at, inline, int64, kernel, lowest_bit, subroutine
from ...engines.inference.cpu.simd import load, nonzero_bytes, record_reader, splat, store
from ...engines.inference.network import CEILING

MULTIPLE = 16
_FLOAT = 4  # bytes
TERM = np.dtype([("row", "i4"), ("factor", "f4")])  # `row` is a byte offset into a matrix
LAYER = np.dtype(
    [
        (name, "i8")
        for name in (
            *("weights", "transposed", "gradient", "terms", "sums", "slopes"),  # addresses
            *("inputs", "width", "count"),  # `count`: the terms of the row under way
        )
    ]
)
_term_at, _cell_at = record_reader(TERM), record_reader(np.dtype([("value", "f4")]))


@intrinsic
def _add_scaled(typing_context: Any, sums: Any, vector: Any, factor: Any) -> Any:
    """`sums + vector * factor`, with the lanes read as float32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spread = splat(builder, builder.bitcast(args[2], ir.IntType(32)), sums.lanes)
        floats = ir.VectorType(ir.FloatType(), sums.lanes)
        a, b, c = (builder.bitcast(value, floats) for value in (args[0], args[1], spread))
        fused = ["contract"]
        return builder.bitcast(
            builder.fadd(a, builder.fmul(b, c, flags=fused), flags=fused), spread.type
        )

    return sums(sums, sums, types.float32), generate


def _gather(lanes: int) -> Callable[..., None]:
    @inline
    def block(matrix: int, terms: int, count: int, vector: int) -> None:
        sums = load(vector, lanes)
        for i in range(count):
            term = _term_at(terms, i)
            sums = _add_scaled(sums, load(matrix + term.row, lanes), term.factor)
        store(vector, sums)

    return block


def _scatter(lanes: int) -> Callable[..., None]:
    @inline
    def block(matrix: int, terms: int, count: int, vector: int) -> None:
        values = load(vector, lanes)
        for i in range(count):
            term = _term_at(terms, i)
            row = matrix + term.row
            store(row, _add_scaled(load(row, lanes), values, term.factor))

    return block


def _across(block: Callable[[int], Callable[..., None]]) -> Callable[..., None]:
    wide, middle, narrow = block(64), block(32), block(16)

    @subroutine
    def apply(matrix: int, terms: int, count: int, vector: int, width: int) -> None:
        for at in range(0, (width & -64) * _FLOAT, 64 * _FLOAT):
            wide(matrix + at, terms, count, vector + at)
        if width & 32:
            at = (width & -64) * _FLOAT
            middle(matrix + at, terms, count, vector + at)
        if width & 16:
            at = (width & -32) * _FLOAT
            narrow(matrix + at, terms, count, vector + at)

    return apply


_add_rows_to_vector, _add_vector_to_rows = _across(_gather), _across(_scatter)


@inline
def _note(terms: int, count: int, row: int, factor: Any) -> int:
    term = _term_at(terms, count)
    term.row, term.factor = row, factor
    return count + (factor != 0)


@inline
def _clear(vector: int, width: int) -> None:
    for i in range(width):
        _cell_at(vector, i).value = 0


@inline
def _list_features(layer: Record, row: np.ndarray) -> int:
    count, stride, whole = 0, layer.width * _FLOAT, len(row) & -32
    for base in range(0, whole, 32):
        active = nonzero_bytes(int64(row.ctypes.data) + base)
        while active:
            feature = base + lowest_bit(active)
            active &= active - 1
            _note(layer.terms, count, feature * stride, row[feature])
            count += 1
    for feature in range(whole, len(row)):
        count = _note(layer.terms, count, feature * stride, row[feature])
    return count


@inline
def _forward(layers: np.ndarray, row: np.ndarray) -> None:
    for index in range(len(layers)):
        layer = layers[index]
        terms, stride, count = layer.terms, layer.width * _FLOAT, 0
        if index == 0:
            count = _list_features(layer, row)
        else:
            sums = layers[index - 1].sums
            for i in range(layer.inputs):
                active = min(max(_cell_at(sums, i).value, np.float32(0)), np.float32(CEILING))
                count = _note(terms, count, i * stride, active)
        layer.count = _note(terms, count, layer.inputs * stride, np.float32(1))
        _clear(layer.sums, layer.width)
        _add_rows_to_vector(layer.weights, terms, layer.count, layer.sums, layer.width)


@inline
def _backward(layers: np.ndarray) -> None:
    for index in range(len(layers) - 1, -1, -1):
        layer = layers[index]
        terms, slopes, width = layer.terms, layer.slopes, layer.width
        _add_vector_to_rows(layer.gradient, terms, layer.count, slopes, width)
        if index:
            count, stride = 0, layer.inputs * _FLOAT
            for j in range(width):
                count = _note(terms, count, j * stride, _cell_at(slopes, j).value)
            sums, earlier = layers[index - 1].sums, layers[index - 1].slopes
            _clear(earlier, layer.inputs)
            _add_rows_to_vector(layer.transposed, terms, count, earlier, layer.inputs)
            for i in range(layer.inputs):
                value, cell = _cell_at(sums, i).value, _cell_at(earlier, i)
                cell.value = cell.value if (value > 0) & (value < CEILING) else np.float32(0)


@inline
def _policy_loss(
    last: Record, first: int, shares: np.ndarray, scale: float, weight: float
) -> float:
    """The cross-entropy over the moves whose `shares` are not -1. Sets the logits' slopes."""
    logits = array_at(last.sums + first * _FLOAT, len(shares), np.float32)
    slopes = array_at(last.slopes + first * _FLOAT, len(shares), np.float32)
    highest, total, loss = -math.inf, 0.0, 0.0
    for k in range(len(shares)):
        if shares[k] >= 0:
            highest = max(highest, scale * logits[k])
    for k in range(len(shares)):
        slopes[k] = math.exp(np.float32(scale * logits[k] - highest)) if shares[k] >= 0 else 0.0
        total += slopes[k]
    log_total = math.log(total) + highest
    for k in range(len(shares)):
        if shares[k] >= 0:
            loss += shares[k] * (log_total - scale * logits[k])
            slopes[k] = weight * scale * (slopes[k] / total - shares[k])
    return loss


@kernel
def run_rows(
    layers: np.ndarray,
    rows: np.ndarray,
    buckets: np.ndarray,
    targets: np.ndarray,
    policies: np.ndarray,
    scale: float,
    weights: tuple[float, float],
    out: np.ndarray,
) -> None:
    """Write each row's values and policy loss to `out` [N, V + 1], and add to the gradient.

    `weights` multiply the value's squared error and the policy's loss; with 0 there is no backward
    pass. `targets` is [N, V], and `policies` [N, A], with A = 0 if there is no policy head.
    Each row's bucket picks its V + A numbers of the last layer.
    """
    last, values = layers[len(layers) - 1], targets.shape[1]
    for n in range(len(rows)):
        _forward(layers, rows[n])
        _clear(last.slopes, last.width)
        first = int64(buckets[n]) * (values + policies.shape[1])
        for k in range(values):
            out[n, k] = _cell_at(last.sums, first + k).value
            _cell_at(last.slopes, first + k).value = 2 * weights[0] * (out[n, k] - targets[n, k])
        if policies.shape[1]:
            out[n, values] = _policy_loss(last, first + values, policies[n], scale, weights[1])
        if weights[0]:
            _backward(layers)


@kernel
def adam_step(state: np.ndarray, gradient: np.ndarray, step: int, lr: float, decay: float) -> None:
    """AdamW with torch's constants. `state` is [3, P]: the parameters and both moments."""
    parameters, mean, square = state[0], state[1], state[2]
    kept, size = np.float32(1 - lr * decay), np.float32(lr / (1 - 0.9**step))
    unbias, floor = np.float32(1 / math.sqrt(1 - 0.999**step)), np.float32(1e-8)
    for i in range(len(parameters)):
        slope = gradient[i]
        moved = mean[i] + np.float32(0.1) * (slope - mean[i])
        spread = square[i] + np.float32(0.001) * (slope * slope - square[i])
        # A dead neuron's moments decay into denormal numbers, which are many times slower.
        mean[i] = moved if abs(moved) > np.float32(1e-30) else np.float32(0)
        square[i] = spread if spread > np.float32(1e-30) else np.float32(0)
        parameters[i] = parameters[i] * kept - size * moved / (np.sqrt(spread) * unbias + floor)
