"""What every Triton kernel here is written with, on a GPU and in the interpreter alike."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

import triton
import triton.language as tl

T = TypeVar("T")
INTERPRETED: bool = triton.knobs.runtime.interpret
"""Whether `TRITON_INTERPRET=1` was set, which runs the kernels on the CPU with NumPy."""


def kernel(function: Callable[..., None]) -> Any:
    """A function that Python launches. No size of a batch and no slice of one recompiles it."""
    parameters = inspect.signature(function).parameters.values()
    varying = [one.name for one in parameters if one.annotation is not tl.constexpr]
    return triton.jit(do_not_specialize=varying)(function)


def inline(function: T) -> T:
    """A function that only kernels call. The interpreter calls plain Python much sooner."""
    return function if INTERPRETED else triton.jit(function)


def constant(value: T) -> T:
    """A global that kernels may read."""
    return value if INTERPRETED else tl.constexpr(value)


def _interpreted_range(*bounds: Any) -> range:
    """Triton 3.6's interpreter cannot count to a tensor under NumPy 2.4 or later."""
    return range(*(b.handle.data.item() if isinstance(b, tl.tensor) else b for b in bounds))


loop = _interpreted_range if INTERPRETED else tl.range
"""`range`, for bounds that are known only when the kernel runs."""
