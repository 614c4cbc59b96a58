"""Copies of a rule and of the Numba functions that it calls, and a digest of all that they read.

Numba compiles a helper once, with its own options, and freezes its globals into the machine code.
A copy can check bounds, never comes from Numba's own cache, and leaves the user's helper as it was.
"""

import hashlib
from collections.abc import Iterator
from numbers import Number
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

_CONSTANTS = (Number, str, bytes, tuple, np.ndarray, np.generic, np.dtype)
_LIBRARIES = ("math", "numba", "numpy", "random")


class Copier:
    """Copies functions, and notes their code and the values that they read."""

    def __init__(self, check_bounds: bool) -> None:
        self.checks_bounds = check_bounds
        self._helpers: dict[Any, Any] = {}
        self._code, self._values = hashlib.sha256(), hashlib.sha256()

    @property
    def values_digest(self) -> str:
        return self._values.hexdigest()

    @property
    def digest(self) -> str:
        return self._code.hexdigest() + self.values_digest

    def function(self, function: FunctionType) -> FunctionType:
        """The same code, calling copies of its helpers."""
        copy = _blank_copy(function)
        self._fill(copy, function)
        return copy

    def _fill(self, copy: FunctionType, function: FunctionType) -> None:
        names = set[str]()
        for code in _nested(function.__code__):
            literals = [value for value in code.co_consts if not isinstance(value, CodeType)]
            self._code.update(code.co_code + repr((code.co_names, literals)).encode())
            names.update(code.co_names)
        self._replace_in(copy.__globals__, names, ())
        for own, cell in zip(copy.__closure__ or (), function.__closure__ or (), strict=True):
            own.cell_contents = self._copied(cell.cell_contents, names, ())
        self._copied(function.__defaults__, names, ())

    def _replace_in(self, space: dict[str, Any], names: set[str], within: tuple[Any, ...]) -> None:
        for name in sorted(names & space.keys()):
            space[name] = self._copied(space[name], names, within)

    def _copied(self, value: Any, names: set[str], within: tuple[Any, ...]) -> Any:
        """`names` are those that the code mentions, and `within` the modules that led here."""
        if numba.extending.is_jitted(value):
            return self._helpers.get(value) or self._helper(value)
        if isinstance(value, _CONSTANTS):
            self._values.update(_bytes_of(value))
        is_new_module = isinstance(value, ModuleType) and value not in within
        if is_new_module and value.__name__.partition(".")[0] not in _LIBRARIES:
            module = ModuleType(value.__name__)
            vars(module).update(vars(value))
            self._replace_in(vars(module), names, (*within, value))
            return module
        return value

    def _helper(self, helper: Any) -> Any:
        function = _blank_copy(helper.py_func)
        options = helper.targetoptions | ({"boundscheck": True} if self.checks_bounds else {})
        copy = self._helpers[helper] = numba.jit(function, locals=helper.locals, **options)
        self._fill(function, helper.py_func)  # only now, since it may call itself
        if not helper._can_compile:  # it was declared with signatures, which cast its arguments
            for signature in helper.nopython_signatures:
                copy.compile(signature)
            copy.disable_compile()
        return copy


def _blank_copy(function: FunctionType) -> FunctionType:
    """With globals of its own, and an empty closure."""
    cells = tuple(CellType() for _ in function.__closure__ or ())
    space = dict(function.__globals__)
    return FunctionType(function.__code__, space, None, function.__defaults__, cells)


def _bytes_of(value: Any) -> bytes:
    """The same in every process, which a pickle need not be."""
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tolist())).encode()
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(_bytes_of(v) for v in value if isinstance(v, _CONSTANTS))
    return repr(value).encode()


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for value in code.co_consts:
        if isinstance(value, CodeType):
            yield from _nested(value)
