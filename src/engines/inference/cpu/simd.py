"""Vectors of 32-bit lanes as Numba values, which LLVM keeps in registers.

Addresses are plain integers, and `lanes` is a compile-time constant. A *pair* is a lane that holds
two int16, the first in its low half. Widening int16 gives two vectors, split as x86 does it at no
cost: see `lows_then_highs`.
"""

import functools
from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from .processor import AVX2, COMPRESS, REGISTER_LANES

I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
ALIGNMENT = 64
LISTED_AT_ONCE = 32 if COMPRESS else 8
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


def pick(builder: Any, vector: Any, lanes: Iterable[int], second: Any = None) -> Any:
    """For intrinsics: these elements of a vector, or of two end to end."""
    return builder.shuffle_vector(vector, second or vector, _constant(list(lanes)))


def join(builder: Any, parts: list[Any]) -> Any:
    """For intrinsics: vectors end to end. Their number is a power of two."""
    if len(parts) == 1:
        return parts[0]
    first, second = join(builder, parts[: len(parts) // 2]), join(builder, parts[len(parts) // 2 :])
    return pick(builder, first, range(2 * first.type.count), second)


def splat(builder: Any, scalar: Any, lanes: int) -> Any:
    """For intrinsics: the low 32 bits of an integer in every lane."""
    single = builder.insert_element(_constant([0]), builder.trunc(scalar, I32), I32(0))
    return builder.shuffle_vector(single, single, _constant([0] * lanes))


def read(builder: Any, address: Any, kind: ir.Type) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=1)


def view(builder: Any, vector: Any, element: ir.IntType) -> Any:
    """For intrinsics: the same bits, as other elements."""
    return builder.bitcast(vector, ir.VectorType(element, _bits(vector) // element.width))


def _bits(vector: Any) -> int:
    return vector.type.count * vector.type.element.width


def call(builder: Any, name: str, result: ir.Type, *arguments: Any) -> Any:
    """For intrinsics: one of LLVM's own."""
    prototype = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, prototype, f"llvm.{name}")
    return builder.call(function, arguments)


def _split(builder: Any, vector: Any, parts: int) -> list[Any]:
    size = vector.type.count // parts
    return [pick(builder, vector, range(at, at + size)) for at in range(0, size * parts, size)]


def by_register(builder: Any, instruction: Callable[..., Any], bits: int, *vectors: Any) -> Any:
    """For intrinsics: an instruction on each `bits` of some vectors."""
    parts = (_split(builder, vector, max(1, _bits(vector) // bits)) for vector in vectors)
    return join(builder, [instruction(*operands) for operands in zip(*parts, strict=True)])


def x86(builder: Any, names: tuple[str, str], a: Any, b: Any, result: ir.IntType) -> Any:
    """For intrinsics: the instruction that has these names in AVX2 and in AVX-512."""

    def instruction(a: Any, b: Any) -> Any:
        name = f"avx512.{names[1]}.512" if _bits(a) == 512 else f"avx2.{names[0]}"
        return call(builder, f"x86.{name}", ir.VectorType(result, _bits(a) // result.width), a, b)

    return by_register(builder, instruction, 32 * REGISTER_LANES, a, b)


def _reduce(builder: Any, operation: str, vector: Any) -> Any:
    return call(builder, f"vector.reduce.{operation}.v{vector.type.count}i32", I32, vector)


def _at_most(builder: Any, vector: Any, limit: Any) -> Any:
    top = builder.trunc(splat(builder, limit, vector.type.count), vector.type)
    return builder.select(builder.icmp_unsigned("<", vector, top), vector, top)


@intrinsic(prefer_literal=True)
def load(typing_context: Any, address: Any, lanes: Any) -> Any:
    """The vector at an address."""
    kind = ir.VectorType(I32, lanes.literal_value)
    signature = Vector(lanes.literal_value)(types.int64, lanes)
    return signature, lambda _, builder, __, args: read(builder, args[0], kind)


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
def multiply(typing_context: Any, first: Any, second: Any) -> Any:
    """The products, lane by lane."""
    return first(first, first), lambda _, builder, __, args: builder.mul(*args)


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, lanes: Any) -> Any:
    """A vector of zeros."""
    return Vector(lanes.literal_value)(lanes), lambda *_: _constant([0] * lanes.literal_value)


@intrinsic(prefer_literal=True)
def fold(typing_context: Any, vector: Any, lanes: Any) -> Any:
    """The sum of the vector's parts of so many lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = args[0]
        while sums.type.count > lanes.literal_value:
            sums = builder.add(*_split(builder, sums, 2))
        return sums

    return Vector(lanes.literal_value)(vector, lanes), generate


@intrinsic
def total(typing_context: Any, vector: Any) -> Any:
    """The sum of the lanes."""
    return types.int32(vector), lambda _, builder, __, args: _reduce(builder, "add", args[0])


@intrinsic
def interleave(typing_context: Any, first: Any, second: Any) -> Any:
    """Each int16 of `first` paired with that of `second`: the low ones, and then the high."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        places = lows_then_highs(np.arange(2 * first.lanes))
        order = np.column_stack([places, places + len(places)]).ravel().tolist()
        ones, others = (view(builder, vector, I16) for vector in args)
        return view(builder, pick(builder, ones, order, others), I32)

    return Vector(2 * first.lanes)(first, second), generate


@intrinsic
def clip_to_pairs(typing_context: Any, sums: Any, shift: Any, ceiling: Any) -> Any:
    """Low and then high sums, shifted right and clipped to 0..`ceiling`: int16, in order."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x = builder.ashr(args[0], splat(builder, args[1], sums.lanes))
        if AVX2:
            low, high = _split(builder, x, 2)
            shorts = x86(builder, ("packusdw", "packusdw"), low, high, I16)
            return view(builder, _at_most(builder, shorts, args[2]), I32)
        x = pick(builder, x, np.argsort(lows_then_highs(np.arange(sums.lanes))).tolist())
        x = builder.select(builder.icmp_signed(">", x, x.type(None)), x, x.type(None))
        shorts = builder.trunc(_at_most(builder, x, args[2]), ir.VectorType(I16, sums.lanes))
        return view(builder, shorts, I32)

    return Vector(sums.lanes // 2)(sums, types.int64, types.int64), generate


@intrinsic
def to_bytes(typing_context: Any, pairs: Any) -> Any:
    """The low byte of each int16."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        narrow = builder.trunc(view(builder, args[0], I16), ir.VectorType(I8, 2 * pairs.lanes))
        return view(builder, narrow, I32)

    return Vector(pairs.lanes // 2)(pairs), generate


def _nonzero(element: ir.IntType) -> Any:
    """An intrinsic: a bit for each of the 32 elements at an address that is not zero."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = read(builder, args[0], ir.VectorType(element, 32))
        flags = builder.icmp_unsigned("!=", values, ir.Constant(values.type, None))
        return builder.zext(builder.bitcast(flags, I32), I64)

    return intrinsic(lambda typing_context, address: (types.int64(types.int64), generate))


@intrinsic
def different_bytes(typing_context: Any, first: Any, second: Any) -> Any:
    """A bit for each of the 64 bytes at one address that differs from that at the other."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = (read(builder, address, ir.VectorType(I8, 64)) for address in args)
        return builder.bitcast(builder.icmp_unsigned("!=", *values), I64)

    return types.int64(types.int64, types.int64), generate


def _compress(builder: Any, shorts: Any, flags: Any, set_bits: Any) -> tuple[Any, Any]:
    """The places of the flagged int16, and themselves, moved to the front."""
    kind = shorts.type
    if COMPRESS:
        name, places = "x86.avx512.mask.compress.v32i16", kind(list(range(kind.count)))
        order, packed = (call(builder, name, kind, x, x, flags) for x in (places, shorts))
        return order, packed
    byte, packed = builder.zext(builder.bitcast(flags, I8), I64), kind(None)
    order = read(builder, builder.add(set_bits, builder.shl(byte, I64(4))), kind)
    for lane in map(I32, range(8)):  # LLVM makes one shuffle of this
        value = builder.extract_element(shorts, builder.extract_element(order, lane))
        packed = builder.insert_element(packed, value, lane)
    return order, packed


@intrinsic(prefer_literal=True)
def append_nonzero(
    typing_context: Any,
    values: Any,
    first: Any,
    set_bits: Any,
    places: Any,
    amounts: Any,
    size: Any,
) -> Any:
    """Of `LISTED_AT_ONCE` int16 `values` from index `first`, write the indices of those that are
    not zero to `places`, and themselves to `amounts` in `size` bytes each. Gives their number, but
    writes both in full."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(I16, LISTED_AT_ONCE)
        shorts = read(builder, builder.add(args[0], builder.shl(args[1], I64(1))), kind)
        flags = builder.icmp_unsigned("!=", shorts, kind(None))
        order, packed = _compress(builder, shorts, flags, args[2])
        indices = builder.add(order, builder.trunc(splat(builder, args[1], kind.count), kind))
        packed = builder.trunc(
            packed, ir.VectorType(ir.IntType(8 * size.literal_value), kind.count)
        )
        for address, vector in ((args[3], indices), (args[4], packed)):
            builder.store(vector, builder.inttoptr(address, vector.type.as_pointer()), align=1)
        return builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(kind.count)), I64))

    return types.int64(*[types.int64] * 5, size), generate


def _reader(result: Any, element: ir.IntType) -> Any:
    """An intrinsic: the number at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return read(builder, args[0], element)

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
