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
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

from numba.core import caching
from numba.core.runtime import rtsys

from ...user_code import is_users

_PACKAGE = __name__.partition(".")[0]
_IMPORT = re.compile(rb"^from [\w.]+ import (?:\([^)]*\)|.*)", re.MULTILINE)


def source_files(module: str) -> list[Path]:
    """The file of an imported module, and those that it imports, directly or not.

    Imports are followed within Plyground, the module's own package and the user's other files.
    """
    package, found, waiting = module.partition(".")[0], {module}, [module]
    while waiting:
        for name in _imports(waiting.pop()) - found:
            if getattr(sys.modules.get(name), "__file__", None) and _is_watched(name, package):
                found.add(name)
                waiting.append(name)
    return [_file_of(name) for name in sorted(found)]


@functools.cache
def _is_watched(module: str, package: str) -> bool:
    top, *inner = module.split(".")
    if top == _PACKAGE:  # nothing is compiled from this file, or from settings, errors and text
        return len(inner) > 1 and module != __name__
    return top == package or (package != _PACKAGE and is_users(_file_of(module)))


def _file_of(module: str) -> Path:
    return Path(getattr(sys.modules.get(module), "__file__", None) or "")


@functools.cache
def _imports(module: str) -> set[str]:
    """The dotted names in the import statements of a module."""
    path, names = _file_of(module), set[str]()
    if path.suffix != ".py":
        return names
    statements: Iterable[ast.AST]
    if module.partition(".")[0] == _PACKAGE:  # to parse ours whole would slow every start
        statements = ast.parse(b"\n".join(_IMPORT.findall(path.read_bytes()))).body
    else:
        statements = ast.walk(ast.parse(path.read_bytes()))
    for statement in statements:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                names |= set(accumulate(alias.name.split("."), "{}.{}".format))
        elif isinstance(statement, ast.ImportFrom):
            written = "." * statement.level + (statement.module or "")
            with suppress(ImportError):  # a relative import that a script tries first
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
    """A function's machine code, dropped when `stamp` or one of its `source_files` changes."""

    def __init__(self, function: Callable[..., Any], stamp: str = "") -> None:
        super().__init__(function)
        self._cache_file = caching.IndexDataCacheFile(
            cache_path=self.cache_path,
            filename_base=self._impl.filename_base,
            source_stamp=sources_digest(function.__module__) + stamp,
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own would first import all that it can compile, and SciPy: 0.7 s for nothing.
        rtsys.initialize(context)
        try:
            compiled = self._load_overload(signature, context)
        except (EOFError, pickle.UnpicklingError):  # cut short, as by a full disk
            self.flush()
            compiled = None
        if compiled is None:
            _announce_compiling()
        return compiled

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):  # a full disk costs only another compilation
            super().save_overload(*arguments)
