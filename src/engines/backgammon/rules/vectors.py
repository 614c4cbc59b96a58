"""Vector instructions over one side of a board: 32 contiguous bytes, a checker count in each."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32
_I8, _I16, _I32, _I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
_BYTES = ir.VectorType(_I8, LANES)


def _address(context: Any, builder: Any, kind: Any, array: Any, of: Any = _BYTES) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(data, of.as_pointer())


def _load(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return builder.load(_address(context, builder, kind, array), align=1)


def _splat(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_BYTES(None), builder.trunc(number, _I8), _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    prototype = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), args)


@intrinsic
def copy_side(typing_context: Any, target: Any, source: Any) -> Any:
    """target[:] = source."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        counts = _load(context, builder, signature.args[1], args[1])
        builder.store(counts, _address(context, builder, signature.args[0], args[0]), align=1)

    return types.void(target, source), generate


@intrinsic
def holding(typing_context: Any, side: Any, least: Any) -> Any:
    """A mask with bit p set where side[p] >= least."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counts = _load(context, builder, signature.args[0], args[0])
        enough = builder.icmp_signed(">=", counts, _splat(builder, args[1]))
        return builder.zext(builder.bitcast(enough, _I32), _I64)

    return types.int64(side, types.int64), generate


@intrinsic
def differing(typing_context: Any, side: Any, other_side: Any) -> Any:
    """A mask with bit p set where side[p] != other_side[p]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sides = [_load(context, builder, signature.args[i], args[i]) for i in range(2)]
        return builder.zext(builder.bitcast(builder.icmp_signed("!=", *sides), _I32), _I64)

    return types.int64(side, other_side), generate


@intrinsic
def pips_to(typing_context: Any, side: Any, point: Any) -> Any:
    """The pips that bring every checker down to `point`, which is not negative."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(_I16, LANES)
        counts = _load(context, builder, signature.args[0], args[0])
        places, goal = _BYTES(list(range(LANES))), _splat(builder, args[1])
        distances = _call(builder, "llvm.usub.sat.v32i8", _BYTES, places, goal)
        pips = builder.mul(builder.zext(counts, words), builder.zext(distances, words))
        return builder.zext(_call(builder, "llvm.vector.reduce.add.v32i16", _I16, pips), _I64)

    return types.int64(side, types.int64), generate


@intrinsic
def word(typing_context: Any, side: Any, index: Any) -> Any:
    """Eight counts at once: the side's 64-bit word number `index`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _address(context, builder, signature.args[0], args[0], _I64)
        return builder.load(builder.gep(first, [args[1]]), align=1)

    return types.int64(side, types.int64), generate


@intrinsic
def mirrored(typing_context: Any, mask: Any) -> Any:
    """A mask of places as the other side numbers them: bit p becomes bit 25 - p."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        backwards = builder.bitreverse(builder.trunc(args[0], _I32))
        return builder.zext(builder.lshr(backwards, _I32(LANES - 1 - 25)), _I64)

    return types.int64(types.int64), generate


@intrinsic
def write_planes(typing_context: Any, target: Any, side: Any) -> Any:
    """Four runs of 25 bytes for places 1 to 25: exactly one, two or more, three or more, and the
    number above three. The seven bytes after them are overwritten."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        counts = _load(context, builder, signature.args[1], args[1])
        from_one = ir.VectorType(_I32, LANES)(list(range(1, LANES + 1)))
        counts = builder.shuffle_vector(counts, _BYTES(None), from_one)
        tests = [("==", 1), (">=", 2), (">=", 3)]
        flags = [builder.icmp_signed(test, counts, _BYTES([n] * LANES)) for test, n in tests]
        planes = [builder.zext(flag, _BYTES) for flag in flags]
        planes.append(_call(builder, "llvm.usub.sat.v32i8", _BYTES, counts, _BYTES([3] * LANES)))
        first = _address(context, builder, signature.args[0], args[0], _I8)
        for number, plane in enumerate(planes):
            place = builder.gep(first, [_I64(25 * number)])
            builder.store(plane, builder.bitcast(place, _BYTES.as_pointer()), align=1)

    return types.void(target, side), generate
