"""Dot products within the 32-bit lanes of `simd`'s vectors. All processors give the same sums.

A lane of weights holds a *pair* of int16 or a *quad* of int8, and meets as many inputs, which are
int16 in a pair and uint8 in a quad. `group` is 2 or 4 accordingly, and a compile-time constant.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .processor import ARM_DOT, AVX2, REGISTER_LANES, VNNI
from .simd import I8, I16, I32, I64, Vector, by_register, call, join, pick, read, splat, view, x86

PAIR, QUAD = 2, 4


def _add_pairs(builder: Any, sums: Any, weights: Any, inputs: Any) -> Any:
    a, b = view(builder, weights, I16), view(builder, inputs, I16)
    if AVX2:  # LLVM stops finding pmaddwd once an operand is a broadcast, but makes VNNI of it
        return builder.add(sums, x86(builder, ("pmadd.wd", "pmaddw.d"), a, b, I32))
    wide = ir.VectorType(I32, a.type.count)
    products = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
    halves = (pick(builder, products, range(odd, wide.count, 2)) for odd in (0, 1))
    return builder.add(sums, builder.add(*halves))


def _add_quads(builder: Any, sums: Any, weights: Any, inputs: Any) -> Any:
    def vnni(sums: Any, weights: Any, inputs: Any) -> Any:
        name = f"x86.avx512.vpdpbusd.{32 * sums.type.count}"
        return call(builder, name, sums.type, sums, inputs, weights)

    def arm(sums: Any, weights: Any, inputs: Any) -> Any:
        """`sdot` takes signed inputs, in which the top bit is worth -128."""
        name, kind = "aarch64.neon.sdot.v4i32.v16i8", sums.type
        weights, inputs = view(builder, weights, I8), view(builder, inputs, I8)
        low, top = (builder.and_(inputs, inputs.type([mask] * 16)) for mask in (127, -128))
        sums = call(builder, name, kind, sums, weights, low)
        return builder.sub(sums, call(builder, name, kind, kind(None), weights, top))

    assert VNNI or ARM_DOT
    return by_register(
        builder, *((vnni, 32 * REGISTER_LANES) if VNNI else (arm, 128)), sums, weights, inputs
    )


_ADD = {PAIR: _add_pairs, QUAD: _add_quads}


@intrinsic
def add_dot(typing_context: Any, sums: Any, pairs: Any, others: Any) -> Any:
    """`sums` plus each lane's dot product of `pairs` with `others`: a vector, or a single pair."""
    single = not isinstance(others, Vector)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spread = splat(builder, args[2], sums.lanes) if single else args[2]
        return _add_pairs(builder, args[0], args[1], spread)

    return sums(sums, pairs, types.int64 if single else others), generate


def diagonals(span: int, neurons: int) -> np.ndarray:
    """[span, neurons]: which of `span` lanes of inputs each lane of `add_dense`'s weights meets.

    Loads are the limit there, so inputs are shuffled within a register rather than broadcast.
    """
    row, neuron = np.indices((span, neurons))
    return row ^ neuron % min(span, 4)


@intrinsic(prefer_literal=True)
def add_dense(typing_context: Any, sums: Any, weights: Any, inputs: Any, group: Any) -> Any:
    """Add the products of a vector of `inputs` with the weights at an address, which lie in
    `diagonals`. `sums` has a row of neurons for each lane of `inputs`."""
    order = diagonals(inputs.lanes, sums.lanes // inputs.lanes).ravel().tolist()

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows, spread = read(builder, args[1], args[0].type), pick(builder, args[2], order)
        return _ADD[group.literal_value](builder, args[0], rows, spread)

    return sums(sums, types.int64, inputs, group), generate


def stored_places(neurons: int, group: int) -> np.ndarray:
    """Where in a row of `add_rows`' weights each lane of its sums has its own."""
    return np.arange(neurons).reshape(-1, REGISTER_LANES // 4, group, 4).swapaxes(1, 2).ravel()


def _unpack(builder: Any, first: Any, second: Any, element: ir.IntType) -> list[Any]:
    """The elements of two registers in turn, within each 16 bytes: the low half, and the high."""
    a, b = view(builder, first, element), view(builder, second, element)
    halves = np.arange(a.type.count).reshape(-1, 2, 64 // element.width).swapaxes(0, 1)
    orders = (np.stack([half, half + a.type.count], -1).ravel().tolist() for half in halves)
    return [view(builder, pick(builder, a, order, b), I32) for order in orders]


@intrinsic(prefer_literal=True)
def add_rows(
    typing_context: Any, sums: Any, weights: Any, places: Any, amounts: Any, group: Any
) -> Any:
    """Add `group` rows of `weights`, whose numbers are the uint16 at `places`, each times its
    input in the lane at `amounts`. The rows are interleaved in registers, so they may be any."""
    count, register = group.literal_value, ir.VectorType(I32, REGISTER_LANES)
    row_bytes = 4 * sums.lanes // count

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def row(index: int) -> Any:
            place = builder.zext(read(builder, builder.add(args[2], I64(2 * index)), I16), I64)
            return builder.add(args[1], builder.mul(place, I64(row_bytes)))

        rows, results = [row(index) for index in range(count)], list[Any]()
        inputs = splat(builder, read(builder, args[3], I32), REGISTER_LANES)
        for at in range(0, row_bytes, 4 * REGISTER_LANES):
            parts = [read(builder, builder.add(start, I64(at)), register) for start in rows]
            if count == QUAD:
                a, b, c, d = parts
                ab, cd = _unpack(builder, a, b, I8), _unpack(builder, c, d, I8)
                parts = [ab[0], cd[0], ab[1], cd[1]]
            for one, other in zip(parts[::2], parts[1::2], strict=True):
                for lanes in _unpack(builder, one, other, I16):
                    first = len(results) * REGISTER_LANES
                    before = pick(builder, args[0], range(first, first + REGISTER_LANES))
                    results.append(_ADD[count](builder, before, lanes, inputs))
        return join(builder, results)

    return sums(sums, types.int64, types.int64, types.int64, group), generate
