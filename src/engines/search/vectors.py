"""Machine instructions for rows of features, and for memory that threads share."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..inference.cpu.differences import CHUNK
from ..inference.cpu.simd import I32, call

_BYTES, _WORD = ir.VectorType(ir.IntType(8), CHUNK), ir.IntType(64)


def _spread(builder: Any, bits: Any, lanes: int) -> Any:
    """A byte of 0 or 1 for each of an int64's lowest bits."""
    kind = ir.VectorType(ir.IntType(8), lanes)
    octets = builder.bitcast(bits, ir.VectorType(ir.IntType(8), 8))
    order = ir.Constant(ir.VectorType(ir.IntType(32), lanes), [i // 8 for i in range(lanes)])
    masks = ir.Constant(kind, [1 << i % 8 for i in range(lanes)])
    picked = builder.and_(builder.shuffle_vector(octets, octets, order), masks)
    return builder.zext(builder.icmp_unsigned("==", picked, masks), kind)


@intrinsic(prefer_literal=True)
def write_bits(typing_context: Any, row: Any, at: Any, bits: Any, count: Any) -> Any:
    """`write_bits(row, at, bits, count)` sets `row[at + i]` to bit `i` of `bits`, for `count` bits.

    It is for compiled code. `row` is uint8, and `count` a constant from 1 to 64.
    """
    if not isinstance(count, types.IntegerLiteral) or not 1 <= count.literal_value <= CHUNK:
        return None
    width = count.literal_value

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        last = builder.sub(array.nitems, array.nitems.type(width))
        outside = builder.or_(
            cgutils.is_neg_int(builder, args[1]), builder.icmp_signed(">", args[1], last)
        )
        with cgutils.if_unlikely(builder, outside):
            context.call_conv.return_user_exc(builder, IndexError, ("write_bits left the row",))
        # Two stores of a whole register, which may overlap: LLVM is slow with any other size.
        lanes = min(32, 1 << width.bit_length() - 1)
        for start in sorted({0, width - lanes}):
            values = _spread(builder, builder.lshr(args[2], args[2].type(start)), lanes)
            place = builder.gep(array.data, [builder.add(args[1], args[1].type(start))])
            builder.store(values, builder.bitcast(place, values.type.as_pointer()), align=1)

    return types.none(types.uint8[::1], types.int64, types.int64, count), generate


@intrinsic
def any_greater(typing_context: Any, first: Any, second: Any) -> Any:
    """Not 0 if any of the `CHUNK` bytes at one address is above its like at another."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chunks = [builder.load(builder.inttoptr(at, _BYTES.as_pointer()), align=1) for at in args]
        return builder.bitcast(builder.icmp_unsigned(">", *chunks), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@intrinsic
def shared_word(typing_context: Any, address: Any) -> Any:
    """The int64 at an aligned address, read whole and only once."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(builder.inttoptr(args[0], _WORD.as_pointer()), "monotonic", 8)

    return types.int64(types.int64), generate


@intrinsic
def set_shared_word(typing_context: Any, address: Any, value: Any) -> Any:
    """Write an int64 at an aligned address, whole."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[1], builder.inttoptr(args[0], _WORD.as_pointer()), "monotonic", 8)

    return types.none(types.int64, types.int64), generate


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Begin to bring the memory at an address into the cache."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer, reads, keeps, is_data = builder.inttoptr(args[0], cgutils.voidptr_t), 0, 3, 1
        call(builder, "prefetch.p0", ir.VoidType(), pointer, *map(I32, (reads, keeps, is_data)))

    return types.none(types.int64), generate
