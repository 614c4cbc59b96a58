"""Vectors of 32-bit lanes as Numba values, which LLVM keeps in registers.

Addresses are plain integers, and `lanes` is a compile-time constant. A *pair* is a lane that holds
two int16, the first in its low half. Widening int16 gives two vectors, split as x86 does it at no
cost: see `lows_then_highs`.
"""

import functools
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
ALIGNMENT = 64
SET_BITS = np.argsort(~np.arange(256)[:, None] >> np.arange(8) & 1, stable=True).astype(np.int16)
"""[byte, 8]: the places of its set bits, and then of the others."""


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"Vector({lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(I32, vector.lanes))


def aligned(values: np.ndarray) -> np.ndarray:
    """A C-ordered copy that begins on a cache line."""
    room = np.zeros(values.nbytes + ALIGNMENT, np.uint8)
    start = -room.ctypes.data % ALIGNMENT
    copy = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def lows_then_highs(values: np.ndarray) -> np.ndarray:
    """The *low* values, the first four of every eight, and then the other, *high* ones."""
    return values.reshape(-1, 2, 4, *values.shape[1:]).swapaxes(0, 1).reshape(values.shape)


def _constant(values: list[int]) -> ir.Constant:
    return ir.Constant(ir.VectorType(I32, len(values)), values)


def _pick(builder: Any, vector: Any, lanes: range) -> Any:
    return builder.shuffle_vector(vector, vector, _constant(list(lanes)))


def _join(builder: Any, first: Any, second: Any) -> Any:
    return builder.shuffle_vector(first, second, _constant(list(range(2 * first.type.count))))


def splat(builder: Any, scalar: Any, lanes: int) -> Any:
    """For intrinsics: the low 32 bits of an integer in every lane."""
    single = builder.insert_element(_constant([0]), builder.trunc(scalar, I32), I32(0))
    return builder.shuffle_vector(single, single, _constant([0] * lanes))


def _read(builder: Any, address: Any, kind: ir.Type) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def _has_avx2(context: Any) -> bool:
    return "+avx2" in context.codegen().magic_tuple()[2].split(",")


def _shorts(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(I16, 2 * vector.type.count))


def _avx2(builder: Any, name: str, a: Any, b: Any, result: ir.IntType) -> Any:
    """An AVX2 instruction on each register's worth of two vectors."""
    count, per_register = a.type.count, 256 // a.type.element.width
    if count > per_register:
        halves = (range(count // 2), range(count // 2, count))
        parts = (
            _avx2(builder, name, _pick(builder, a, h), _pick(builder, b, h), result) for h in halves
        )
        return _join(builder, *parts)
    prototype = ir.FunctionType(ir.VectorType(result, 256 // result.width), [a.type, b.type])
    instruction = cgutils.get_or_insert_function(builder.module, prototype, f"llvm.x86.avx2.{name}")
    return builder.call(instruction, [a, b])


def _reduce(builder: Any, operation: str, vector: Any) -> Any:
    name = f"llvm.vector.reduce.{operation}.v{vector.type.count}i32"
    prototype = ir.FunctionType(I32, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), [vector])


def _at_most(builder: Any, vector: Any, limit: int) -> Any:
    top = ir.Constant(vector.type, [limit] * vector.type.count)
    return builder.select(builder.icmp_unsigned("<", vector, top), vector, top)


@intrinsic(prefer_literal=True)
def load(typing_context: Any, address: Any, lanes: Any) -> Any:
    """The vector at an address."""
    kind = ir.VectorType(I32, lanes.literal_value)
    signature = Vector(lanes.literal_value)(types.int64, lanes)
    return signature, lambda _, builder, __, args: _read(builder, args[0], kind)


@intrinsic
def store(typing_context: Any, address: Any, vector: Any) -> Any:
    """Write a vector at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[1], builder.inttoptr(args[0], args[1].type.as_pointer()), align=1)

    return types.none(types.int64, vector), generate


@intrinsic
def add(typing_context: Any, first: Any, second: Any) -> Any:
    """The sums, lane by lane."""
    return first(first, first), lambda _, builder, __, args: builder.add(*args)


@intrinsic
def greatest_below(typing_context: Any, vector: Any, limit: Any) -> Any:
    """The greatest lane that is less than `limit`, or 0 if that is greater."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = vector.lanes
        below = builder.icmp_signed("<", args[0], splat(builder, args[1], lanes))
        return _reduce(builder, "smax", builder.select(below, args[0], _constant([0] * lanes)))

    return types.int32(vector, types.int64), generate


@intrinsic
def add_dot(typing_context: Any, sums: Any, pairs: Any, others: Any) -> Any:
    """`sums` plus each lane's dot product of `pairs` with `others`: a vector, or a single pair."""
    single = not isinstance(others, Vector)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spread = splat(builder, args[2], sums.lanes) if single else args[2]
        a, b = _shorts(builder, args[1]), _shorts(builder, spread)
        if _has_avx2(context):  # LLVM stops finding pmaddwd once an operand is a broadcast
            return builder.add(args[0], _avx2(builder, "pmadd.wd", a, b, I32))
        wide = ir.VectorType(I32, 2 * sums.lanes)
        products = builder.mul(builder.sext(a, wide), builder.sext(b, wide))
        halves = (_pick(builder, products, range(odd, wide.count, 2)) for odd in (0, 1))
        return builder.add(args[0], builder.add(*halves))

    return sums(sums, pairs, types.int64 if single else others), generate


@intrinsic(prefer_literal=True)
def swap(typing_context: Any, vector: Any, bits: Any) -> Any:
    """Lane `i` takes what lane `i ^ bits` held."""
    order = _constant([lane ^ bits.literal_value for lane in range(vector.lanes)])
    return vector(vector, bits), lambda _, b, __, args: b.shuffle_vector(args[0], args[0], order)


@intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of the lanes."""
    return types.int32(vector), lambda _, builder, __, args: _reduce(builder, "add", args[0])


@intrinsic(prefer_literal=True)
def interleave(typing_context: Any, first: Any, second: Any, half: Any) -> Any:
    """Each int16 of `first` paired with that of `second`: the low ones (0), or the high (1)."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = 2 * first.lanes
        places = lows_then_highs(np.arange(count)).reshape(2, -1)[half.literal_value]
        order = _constant(np.column_stack([places, places + count]).ravel().tolist())
        pairs = builder.shuffle_vector(_shorts(builder, args[0]), _shorts(builder, args[1]), order)
        return builder.bitcast(pairs, args[0].type)

    return first(first, second, half), generate


@intrinsic(prefer_literal=True)
def clip_to_pairs(typing_context: Any, low: Any, high: Any, shift: Any, ceiling: Any) -> Any:
    """The lanes shifted right and clipped to 0..`ceiling`, as int16 in their natural order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = [builder.ashr(sums, splat(builder, args[2], low.lanes)) for sums in args[:2]]
        if _has_avx2(context):
            shorts = _at_most(
                builder,
                _avx2(builder, "packusdw", halves[0], halves[1], I16),
                ceiling.literal_value,
            )
        else:
            count = 2 * low.lanes
            natural = _constant(np.argsort(lows_then_highs(np.arange(count))).tolist())
            x, zero = builder.shuffle_vector(*halves, natural), _constant([0] * count)
            x = builder.select(builder.icmp_signed(">", x, zero), x, zero)
            shorts = builder.trunc(
                _at_most(builder, x, ceiling.literal_value), ir.VectorType(I16, count)
            )
        return builder.bitcast(shorts, args[0].type)

    return low(low, high, types.int64, ceiling), generate


def _nonzero(element: ir.IntType) -> Any:
    """An intrinsic: a bit for each of the 32 elements at an address that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = _read(builder, args[0], ir.VectorType(element, 32))
        flags = builder.icmp_unsigned("!=", values, ir.Constant(values.type, None))
        return builder.zext(builder.bitcast(flags, I32), I64)

    return intrinsic(lambda typing_context, address: (types.int64(types.int64), generate))


@intrinsic
def different_bytes(typing_context: Any, first: Any, second: Any) -> Any:
    """A bit for each of the 64 bytes at one address that differs from that at the other."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = (_read(builder, address, ir.VectorType(I8, 64)) for address in args)
        return builder.bitcast(builder.icmp_unsigned("!=", *values), I64)

    return types.int64(types.int64, types.int64), generate


@intrinsic
def append_nonzero(
    typing_context: Any, values: Any, first: Any, set_bits: Any, places: Any, amounts: Any
) -> Any:
    """Of eight int16 `values` from index `first`, write the indices of those that are not zero to
    `places` and themselves to `amounts`, and give their number. Both are written eight long."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(I16, 8)
        eight = _read(builder, builder.add(args[0], builder.shl(args[1], I64(1))), kind)
        flags = builder.bitcast(builder.icmp_unsigned("!=", eight, kind(None)), I8)
        byte = builder.zext(flags, I64)
        order = _read(builder, builder.add(args[2], builder.shl(byte, I64(4))), kind)
        packed = kind(None)
        for lane in map(I32, range(8)):  # LLVM makes one shuffle of this
            value = builder.extract_element(eight, builder.extract_element(order, lane))
            packed = builder.insert_element(packed, value, lane)
        indices = builder.add(order, builder.trunc(splat(builder, args[1], 8), kind))
        for address, vector in ((args[3], indices), (args[4], packed)):
            builder.store(vector, builder.inttoptr(address, kind.as_pointer()), align=1)
        return builder.ctpop(byte)

    return types.int64(*[types.int64] * 5), generate


def _reader(result: Any, element: ir.IntType) -> Any:
    """An intrinsic: the number at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _read(builder, args[0], element)

    return intrinsic(lambda typing_context, address: (result(types.int64), generate))


nonzero_bytes, nonzero_lanes = _nonzero(I8), _nonzero(I32)
byte_at, short_at = _reader(types.uint8, I8), _reader(types.uint16, I16)
lane_at = _reader(types.int32, I32)


@functools.cache
def record_reader(dtype: np.dtype) -> Any:
    """An intrinsic: the record at an index of the array of `dtype` that begins at an address."""
    record = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.add(args[0], builder.mul(args[1], I64(dtype.itemsize)))
        return builder.inttoptr(address, context.get_value_type(record))

    signature = record(types.int64, types.int64)
    return intrinsic(lambda typing_context, address, index: (signature, generate))
