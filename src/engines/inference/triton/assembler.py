"""Keeps Hopper's matrix instruction, `wgmma`, from an assembler that gets it wrong.

In a kernel that streams its weights, a ptxas older than 13.3 may read a matrix's address from a
register that it never set, or reuse registers that `wgmma` is still reading. The first ends the
CUDA context, so a tuner cannot just try.
"""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager

from triton.backends.nvidia.compiler import get_ptxas

_SWITCH = "DISABLE_MMA_V3"  # Triton's own, which it reads while compiling and keys its cache by


@functools.cache
def has_faulty_wgmma() -> bool:
    return tuple(map(int, get_ptxas(90).version.split(".")[:2])) < (13, 3)


@contextmanager
def safe_assembly(streams: bool) -> Iterator[None]:
    """With a faulty assembler, a kernel that `streams` and is compiled here uses `mma.sync`."""
    if not (streams and has_faulty_wgmma()) or _SWITCH in os.environ:
        yield
        return
    os.environ[_SWITCH] = "1"
    try:
        yield
    finally:
        del os.environ[_SWITCH]
