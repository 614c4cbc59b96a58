"""The disk cache of compiled code.

Numba watches only the file that defines a function, but the machine code also holds the functions
and constants that the file imports. This cache watches all of those files.
"""

import ast
import functools
import hashlib
import importlib.util
import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching

_PACKAGE = __name__.partition(".")[0]


def source_files(module: str) -> list[Path]:
    """The file of an imported module, and those that it imports, directly or not.

    Imports are followed within Plyground, the module's own package and the module's own folder.
    """
    packages, folder = {_PACKAGE, module.partition(".")[0]}, _file_of(module).parent
    found, waiting = {module}, [module]
    while waiting:
        for name in _imports(waiting.pop()) - found:
            if not getattr(sys.modules.get(name), "__file__", None):
                continue  # a name inside a module, or a module built into Python
            if name.partition(".")[0] in packages or _file_of(name).parent == folder:
                found.add(name)
                waiting.append(name)
    return [_file_of(name) for name in sorted(found)]


def _file_of(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "")


@functools.cache
def _imports(module: str) -> set[str]:
    """The dotted names in the import statements at the top level of a module."""
    path, names = _file_of(module), set[str]()
    if path.suffix != ".py":
        return names
    for statement in ast.parse(path.read_bytes()).body:
        if isinstance(statement, ast.Import):
            names |= {alias.name for alias in statement.names}
        elif isinstance(statement, ast.ImportFrom):
            written = "." * statement.level + (statement.module or "")
            parent = importlib.util.resolve_name(written, sys.modules[module].__package__)
            names |= {parent, *(f"{parent}.{alias.name}" for alias in statement.names)}
    return names


@functools.cache
def sources_digest(module: str) -> str:
    """A digest of the module's `source_files`."""
    sources = (path.read_bytes() for path in source_files(module) if path.is_file())
    return hashlib.sha256(b"".join(sources)).hexdigest()


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).info("Compiling for this machine; later runs will skip this")


class SourceCache(caching.FunctionCache):
    """A function's machine code, dropped when any of its module's `source_files` changes."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = caching.IndexDataCacheFile(
            cache_path=self.cache_path,
            filename_base=self._impl.filename_base,
            source_stamp=sources_digest(function.__module__),
        )

    def load_overload(self, *arguments: Any) -> Any:
        try:
            compiled = super().load_overload(*arguments)
        except (EOFError, pickle.UnpicklingError):  # cut short, as by a full disk
            self.flush()
            compiled = None
        if compiled is None:
            _announce_compiling()
        return compiled

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # a full disk costs only another compilation
            super().save_overload(*arguments)
