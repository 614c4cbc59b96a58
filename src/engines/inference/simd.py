"""Vectors of 32-bit lanes as Numba values, which LLVM keeps in registers.

Addresses are plain integers, and `lanes` is a compile-time constant. A *pair* is a lane that holds
two int16, the first in its low half.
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


def _dot_pairs(builder: Any, a: Any, b: Any, avx2: bool) -> Any:
    lanes = a.type.count
    if avx2 and lanes > 8:
        halves = (range(lanes // 2), range(lanes // 2, lanes))
        parts = [
            _dot_pairs(builder, _pick(builder, a, h), _pick(builder, b, h), avx2) for h in halves
        ]
        return _join(builder, *parts)
    shorts = [builder.bitcast(v, ir.VectorType(I16, 2 * lanes)) for v in (a, b)]
    if avx2:  # LLVM stops finding pmaddwd in the portable form once an operand is a broadcast
        prototype = ir.FunctionType(a.type, [v.type for v in shorts])
        name = "llvm.x86.avx2.pmadd.wd"
        return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), shorts)
    products = builder.mul(*(builder.sext(v, ir.VectorType(I32, 2 * lanes)) for v in shorts))
    return builder.add(*(_pick(builder, products, range(odd, 2 * lanes, 2)) for odd in (0, 1)))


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
        prototype = ir.FunctionType(I32, [args[0].type])
        name = f"llvm.vector.reduce.smax.v{lanes}i32"
        greatest = cgutils.get_or_insert_function(builder.module, prototype, name)
        return builder.call(greatest, [builder.select(below, args[0], _constant([0] * lanes))])

    return types.int32(vector, types.int64), generate


@intrinsic
def add_dot(typing_context: Any, sums: Any, pairs: Any, pair: Any) -> Any:
    """`sums` plus, in each lane, the dot product of that lane of `pairs` with the one `pair`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        avx2 = "+avx2" in context.codegen().magic_tuple()[2].split(",")
        spread = splat(builder, args[2], sums.lanes)
        return builder.add(args[0], _dot_pairs(builder, args[1], spread, avx2))

    return sums(sums, pairs, types.int64), generate


@intrinsic
def clip_to_pairs(typing_context: Any, even: Any, odd: Any, shift: Any, ceiling: Any) -> Any:
    """Pairs of a lane of `even` and one of `odd`, each shifted right and clipped to 0..ceiling."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        zero = _constant([0] * even.lanes)
        by, top = (splat(builder, scalar, even.lanes) for scalar in args[2:])

        def clip(sums: Any) -> Any:
            x = builder.ashr(sums, by)
            x = builder.select(builder.icmp_signed(">", x, zero), x, zero)
            return builder.select(builder.icmp_signed("<", x, top), x, top)

        return builder.or_(clip(args[0]), builder.shl(clip(args[1]), _constant([16] * even.lanes)))

    return even(even, odd, types.int64, types.int64), generate


def _nonzero(element: ir.IntType) -> Any:
    """An intrinsic: a bit for each of the 32 elements at an address that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = _read(builder, args[0], ir.VectorType(element, 32))
        flags = builder.icmp_unsigned("!=", values, ir.Constant(values.type, None))
        return builder.zext(builder.bitcast(flags, I32), I64)

    return intrinsic(lambda typing_context, address: (types.int64(types.int64), generate))


def _reader(result: Any, element: ir.IntType) -> Any:
    """An intrinsic: the number at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _read(builder, args[0], element)

    return intrinsic(lambda typing_context, address: (result(types.int64), generate))


nonzero_bytes, nonzero_lanes = _nonzero(I8), _nonzero(I32)
byte_at, lane_at = _reader(types.uint8, I8), _reader(types.int32, I32)


@functools.cache
def record_reader(dtype: np.dtype) -> Any:
    """An intrinsic: the record at an index of the array of `dtype` that begins at an address."""
    record = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.add(args[0], builder.mul(args[1], I64(dtype.itemsize)))
        return builder.inttoptr(address, context.get_value_type(record))

    signature = record(types.int64, types.int64)
    return intrinsic(lambda typing_context, address, index: (signature, generate))
