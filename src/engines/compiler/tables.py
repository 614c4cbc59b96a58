"""The disk cache of tables that take long to compute."""

import functools
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from .cache import SourceCache, sources_digest


def cached_table(function: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
    """Keep a function's array beside the compiled code, until its module's sources change.

    The file is mapped into memory, so only the parts that are used are ever read.
    """

    @functools.cache
    @functools.wraps(function)
    def load() -> np.ndarray:
        try:
            folder = Path(SourceCache(function).cache_path)
        except RuntimeError:  # neither the sources nor the home folder can be written to
            return function()
        name = f"{function.__module__}.{function.__name__}"
        path = folder / f"{name}-{sources_digest(function.__module__)[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):  # missing, or cut short
            return np.asarray(np.load(path, mmap_mode="c"))
        table, unfinished = function(), path.with_suffix(f".{os.getpid()}.part")
        with suppress(OSError):  # a full disk costs only another computation
            for stale in folder.glob(f"{name}-*.npy"):
                stale.unlink()
            with unfinished.open("wb") as file:
                np.save(file, table)
            unfinished.replace(path)
        return table

    return load
