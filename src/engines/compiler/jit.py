"""Numba decorators for engine code, and the few machine instructions that Numba lacks."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from .cache import SourceCache
from .link_only import LinkOnly

F = TypeVar("F", bound=Callable[..., Any])
Record: TypeAlias = Any
"""One element of a structured array. Compiled code takes it by reference."""
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""The cast that keeps compiled integers of one type, declared as Python's `int`."""

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CALLED_BY_KERNELS = _OPTIONS | {"no_cpython_wrapper": True, "pipeline_class": LinkOnly}


def kernel(function: F, stamp: str = "") -> F:
    """Compile a function that Python calls, cached on disk. It cannot allocate.

    The cache is dropped when `stamp` changes, or the function's file, or one that it imports.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # neither the sources nor the home folder can be written to
        compiled._cache = SourceCache(function, stamp)
    return compiled


def inline(function: F) -> F:
    """Compile a small function into its callers. Only compiled code can call it."""
    return numba.njit(forceinline=True, **_CALLED_BY_KERNELS)(function)


def subroutine(function: F) -> F:
    """Compile a large or recursive function once. Only compiled code can call it."""
    return numba.njit(**_CALLED_BY_KERNELS)(function)


@intrinsic
def popcount(typing_context: Any, bits: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The index of the lowest set bit; 64 if there is none."""
    defined_at_zero = ir.IntType(1)(0)
    return types.int64(types.int64), lambda _, b, __, args: b.cttz(args[0], defined_at_zero)


@intrinsic
def highest_bit(typing_context: Any, bits: Any) -> Any:
    """The index of the highest set bit; -1 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(ir.IntType(64)(63), builder.ctlz(args[0], ir.IntType(1)(0)))

    return types.int64(types.int64), generate


@intrinsic
def copy_record(typing_context: Any, target: Any, source: Any) -> Any:
    """Overwrite one record with another. Numba's own assignment moves them a byte at a time."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        cgutils.raw_memcpy(builder, *args, ir.IntType(64)(source.size), 1)

    return types.none(source, source), generate


@intrinsic
def address_of(typing_context: Any, record: Any) -> Any:
    """Where a record begins."""
    return types.int64(record), lambda _, b, __, args: b.ptrtoint(args[0], ir.IntType(64))


@intrinsic
def array_at(typing_context: Any, address: Any, length: Any, dtype: Any) -> Any:
    """The one-dimensional array that begins at an address."""
    kind = types.Array(dtype.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        size = ir.IntType(64)(dtype.dtype.bitwidth // 8)
        data = builder.inttoptr(args[0], array.data.type)
        populate_array(array, data, [args[1]], [size], size, None)
        return array._getvalue()

    return kind(types.int64, types.int64, dtype), generate


@intrinsic
def cpu_ns(typing_context: Any) -> Any:
    """This thread's CPU time in nanoseconds. Called by name, so that callers stay cacheable."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        i32, i64 = ir.IntType(32), ir.IntType(64)
        timespec = ir.LiteralStructType([i64, i64])
        prototype = ir.FunctionType(i32, [i32, timespec.as_pointer()])
        function = cgutils.get_or_insert_function(builder.module, prototype, "clock_gettime")
        now = cgutils.alloca_once(builder, timespec)
        builder.call(function, [i32(time.CLOCK_THREAD_CPUTIME_ID), now])
        seconds, nanoseconds = (builder.extract_value(builder.load(now), i) for i in range(2))
        return builder.add(builder.mul(seconds, i64(10**9)), nanoseconds)

    return types.int64(), generate
