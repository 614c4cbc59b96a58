"""The picker's forward pass, which runs on every move below the root.

Each of its inputs depends on the checkers of one place, but for the race flag. So the first layer
is a table of sums by place and count, and a move changes only a few of its rows. The last layer,
the softmax and the equity stay in one register. Shapes: W neurons of the first layer.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...compiler.jit import Record, inline, int64, lowest_bit
from ...inference.cpu import forward
from ...inference.cpu.products import PAIR, add_dense, diagonals
from ...inference.cpu.quantise import QuantisedLayer
from ...inference.cpu.simd import (
    I32,
    add,
    aligned,
    byte_at,
    call,
    different_bytes,
    fold,
    load,
    lows_then_highs,
    store,
    zeros,
)
from ..features import BOARD_ONLY
from ..rules.board import BAR, CHECKERS, MOVER, OFF, OTHER, SHAPE, rearmost

_BLOCK, _LANE, _OUTPUTS = forward.BLOCK, forward.LANE, 8
_SPAN = 8  # the input pairs that the last layer takes at once
_LAST_SUMS = _SPAN * _OUTPUTS
_COUNTS = CHECKERS + 1


class PickerLayers(NamedTuple):
    """The first and last layers, and the latest board before a move. B is 2: contact and race."""

    by_place: np.ndarray  # int32 [64 × 16, W], by a board's byte and its value
    first_biases: np.ndarray  # int32 [B, W]
    last_weights: np.ndarray  # int16 [B, steps, 8 diagonals, 8, 2]
    last_biases: np.ndarray  # int32 [B, 8]
    base: np.ndarray  # uint8 [2, 32]
    base_sums: np.ndarray  # int32 [W], its rows of `by_place`


def lay_out(first: QuantisedLayer, last: QuantisedLayer) -> PickerLayers:
    """The layers of a network with the `BOARD_ONLY` features and the outcomes head."""
    by_feature = (first.weights * first.steps).T
    weights = dict(zip(BOARD_ONLY.labels, by_feature, strict=True))
    by_place, counts = np.zeros((*SHAPE, _COUNTS, len(first.biases))), np.arange(_COUNTS)
    planes = {
        "one": counts == 1,
        "two": counts > 1,
        "three": counts > 2,
        "more": counts.clip(3) - 3,
    }
    for side, name in enumerate(("mover", "other")):
        by_place[side, OFF] = np.outer(counts, weights[f"{name}.off"])
        by_place[side, OFF, 1:] += weights[f"{name}.has_off"]
        for plane, amounts in planes.items():
            for place in range(1, BAR + 1):
                by_place[side, place] += np.outer(amounts, weights[f"{name}.{plane}.{place}"])
    by_place = _in_blocks(by_place.reshape(-1, len(first.biases)))

    by_bucket = last.weights.reshape(2, 6, -1)
    by_bucket = np.pad(by_bucket, [(0, 0), (0, _OUTPUTS - 6), (0, -by_bucket.shape[2] % 16)])
    by_step = by_bucket.reshape(2, _OUTPUTS, -1, _SPAN, PAIR).transpose(0, 2, 3, 1, 4)
    biases = np.pad(last.biases.reshape(2, 6), [(0, 0), (0, 2)])
    return PickerLayers(
        by_place,
        _in_blocks(np.array([first.biases, first.biases + weights["race"]])),
        aligned(by_step[:, :, diagonals(_SPAN, _OUTPUTS), np.arange(_OUTPUTS)]),
        aligned(biases),
        np.zeros(SHAPE, np.uint8),
        aligned(by_place[0]),
    )


def _in_blocks(sums: np.ndarray) -> np.ndarray:
    """Rows of sums as int32, padded to whole blocks, with each block's low neurons first."""
    padded = np.pad(sums, [(0, 0), (0, -sums.shape[1] % _BLOCK)]).astype(np.int32)
    return aligned(lows_then_highs(padded.reshape(-1, _BLOCK).T).T.reshape(padded.shape))


@intrinsic
def _subtract(typing_context: Any, first: Any, second: Any) -> Any:
    return first(first, first), lambda _, builder, __, args: builder.sub(*args)


@intrinsic
def softmax_mean(typing_context: Any, sums: Any, unit: Any, payoffs: Any) -> Any:
    """The mean of six payoffs, by the softmax of the first six of `sums × unit`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        single = ir.FloatType()
        floats, integers = ir.VectorType(single, _OUTPUTS), args[0].type

        def spread(scalar: Any) -> Any:
            first = builder.insert_element(floats(None), scalar, I32(0))
            return builder.shuffle_vector(first, first, integers(None))

        def greater(one: Any, other: Any) -> Any:
            return builder.select(builder.fcmp_ordered(">", one, other), one, other)

        def in_every_lane(combine: Any, vector: Any) -> Any:
            for bit in (4, 2, 1):
                order = integers([lane ^ bit for lane in range(_OUTPUTS)])
                vector = combine(vector, builder.shuffle_vector(vector, vector, order))
            return vector

        to_base_2 = builder.fmul(builder.fptrunc(args[1], single), single(1 / math.log(2)))
        power = builder.fmul(builder.sitofp(args[0], floats), spread(to_base_2))
        power = builder.fadd(power, floats([0.0] * 6 + [-math.inf] * 2))
        power = greater(builder.fsub(power, in_every_lane(greater, power)), floats([-60.0] * 8))
        whole = call(builder, "rint.v8f32", floats, power)
        rest, odds = builder.fsub(power, whole), floats(None)
        for degree in range(5, -1, -1):  # the series of 2 ** rest
            term = floats([math.log(2) ** degree / math.factorial(degree)] * 8)
            odds = call(builder, "fmuladd.v8f32", floats, odds, rest, term)
        exponent = builder.shl(builder.fptosi(whole, integers), integers([23] * 8))
        odds = builder.bitcast(builder.add(builder.bitcast(odds, integers), exponent), floats)
        worth = builder.load(builder.inttoptr(args[2], floats.as_pointer()), align=1)
        totals = [in_every_lane(builder.fadd, each) for each in (builder.fmul(odds, worth), odds)]
        return builder.extract_element(builder.fdiv(*totals), I32(0))

    return types.float32(sums, types.float64, types.int64), generate


@inline
def _sums_of(layers: PickerLayers, board: int, changes: int, at: int) -> Any:
    """A block's sums for the board at an address, whose bytes `changes` differ from the base."""
    base = int64(layers.base.ctypes.data)
    rows, row_bytes = int64(layers.by_place.ctypes.data) + at, layers.by_place.strides[0]
    sums = load(int64(layers.base_sums.ctypes.data) + at, _BLOCK)
    while changes:
        byte = lowest_bit(changes)
        changes &= changes - 1
        now = rows + (byte * _COUNTS + int64(byte_at(board + byte))) * row_bytes
        was = rows + (byte * _COUNTS + int64(byte_at(base + byte))) * row_bytes
        sums = _subtract(add(sums, load(now, _BLOCK)), load(was, _BLOCK))
    return sums


@inline
def set_base(layers: PickerLayers, board: np.ndarray) -> None:
    """Later boards are to be like this one. The sums are integers, so no error builds up."""
    address, base = int64(board.ctypes.data), int64(layers.base.ctypes.data)
    changes, sums = different_bytes(address, base), int64(layers.base_sums.ctypes.data)
    for at in range(0, layers.by_place.strides[0], _BLOCK * _LANE):
        store(sums + at, _sums_of(layers, address, changes, at))
    store(base, load(address, 16))


@inline
def write_logits(net: Record, layers: PickerLayers, board: np.ndarray, logits: int) -> None:
    """Write the last layer's eight int32 sums, for the side on roll, to an address."""
    first, address = forward.layer_at(net.layers, 0), int64(board.ctypes.data)
    changes = different_bytes(address, int64(layers.base.ctypes.data))
    race, row_bytes = (
        int64(rearmost(board[MOVER]) + rearmost(board[OTHER]) <= BAR),
        layers.by_place.strides[0],
    )
    biases = int64(layers.first_biases.ctypes.data) + race * row_bytes
    for at in range(0, row_bytes, _BLOCK * _LANE):
        sums = add(_sums_of(layers, address, changes, at), load(biases + at, _BLOCK))
        forward.activate(first, at // _LANE, sums)
    inputs, weights = forward.last_hidden(net), int64(layers.last_weights[race].ctypes.data)
    rows = zeros(_LAST_SUMS)
    for step in range(layers.last_weights.shape[1]):
        pairs = load(inputs + step * _SPAN * _LANE, _SPAN)
        rows = add_dense(rows, weights + step * layers.last_weights.strides[1], pairs, PAIR)
    last_biases = load(int64(layers.last_biases[race].ctypes.data), _OUTPUTS)
    store(logits, add(fold(rows, _OUTPUTS), last_biases))
