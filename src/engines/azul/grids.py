"""A *grid* is eight int64 *words* in one vector, worked on as 64 bytes at once.

As a rule a word is a colour and a byte a row, so a board's `accepts` has a bit for each *cell*.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ..inference.cpu.simd import I8, I32, I64, Vector, call, pick, view

_GRID, _WORD = Vector(16), types.int64
_WORDS, _CELLS, _BYTES = (ir.VectorType(*kind) for kind in ((I64, 8), (I8, 64), (I8, 8)))


def _code(generate: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _context, builder, _signature, arguments: generate(builder, *arguments)


def _greater(builder: Any, first: Any, second: Any) -> Any:
    return call(builder, "umax.v64i8", _CELLS, first, second)


@intrinsic
def grid_of(typing_context: Any, words: Any) -> Any:
    """The grid of a tuple of words, and then zeros."""

    def generate(builder: Any, given: Any) -> Any:
        grid = _WORDS(None)
        for index in range(words.count):
            grid = builder.insert_element(grid, builder.extract_value(given, index), I32(index))
        return view(builder, grid, I32)

    return _GRID(words), _code(generate)


def _spreading(order: list[int]) -> Any:
    def generate(builder: Any, word: Any) -> Any:
        return view(builder, pick(builder, builder.bitcast(word, _BYTES), order), I32)

    return intrinsic(lambda typing_context, word: (_GRID(_WORD), _code(generate)))


by_row = _spreading([cell % 8 for cell in range(64)])
"""The grid in which each word is the given one."""
by_colour = _spreading([cell // 8 for cell in range(64)])
"""The grid in which each word is filled with one byte of a pile."""


@intrinsic
def cells_at_least(typing_context: Any, first: Any, second: Any) -> Any:
    """A bit for each cell in which the first grid is at least the second."""

    def generate(builder: Any, *grids: Any) -> Any:
        flags = builder.icmp_unsigned(">=", *(view(builder, grid, I8) for grid in grids))
        return builder.bitcast(flags, I64)

    return _WORD(_GRID, _GRID), _code(generate)


@intrinsic
def only(typing_context: Any, grid: Any, cells: Any) -> Any:
    """The grid with zeros in the cells whose bit is not set."""

    def generate(builder: Any, grid: Any, cells: Any) -> Any:
        flags = builder.bitcast(cells, ir.VectorType(ir.IntType(1), 64))
        return view(builder, builder.select(flags, view(builder, grid, I8), _CELLS(None)), I32)

    return _GRID(_GRID, _WORD), _code(generate)


@intrinsic
def greatest_by_row(typing_context: Any, grid: Any) -> Any:
    """The word whose every byte is the greatest of those in its place."""

    def generate(builder: Any, grid: Any) -> Any:
        cells = view(builder, grid, I8)
        for far in (32, 16, 8):
            cells = _greater(builder, cells, pick(builder, cells, [i ^ far for i in range(64)]))
        return builder.bitcast(pick(builder, cells, range(8)), I64)

    return _WORD(_GRID), _code(generate)


@intrinsic
def greatest_by_colour(typing_context: Any, grid: Any) -> Any:
    """The pile of each word's greatest byte."""

    def generate(builder: Any, grid: Any) -> Any:
        words = view(builder, grid, I64)
        for bits in (32, 16, 8):
            both = words, builder.lshr(words, _WORDS([bits] * 8))
            words = view(builder, _greater(builder, *(view(builder, x, I8) for x in both)), I64)
        return builder.bitcast(builder.trunc(words, _BYTES), I64)

    return _WORD(_GRID), _code(generate)


@intrinsic
def surplus(typing_context: Any, first: Any, second: Any) -> Any:
    """Each byte of one word less that of another, and at least 0."""

    def generate(builder: Any, *words: Any) -> Any:
        both = (builder.bitcast(word, _BYTES) for word in words)
        return builder.bitcast(call(builder, "usub.sat.v8i8", _BYTES, *both), I64)

    return _WORD(_WORD, _WORD), _code(generate)


@intrinsic
def greatest(typing_context: Any, word: Any) -> Any:
    """A word's greatest byte."""

    def generate(builder: Any, word: Any) -> Any:
        most = call(builder, "vector.reduce.umax.v8i8", I8, builder.bitcast(word, _BYTES))
        return builder.zext(most, I64)

    return _WORD(_WORD), _code(generate)


@intrinsic
def store_word(typing_context: Any, address: Any, word: Any) -> Any:
    """Write a word at any address."""

    def generate(builder: Any, address: Any, word: Any) -> None:
        builder.store(word, builder.inttoptr(address, I64.as_pointer()), align=1)

    return types.none(_WORD, _WORD), _code(generate)
