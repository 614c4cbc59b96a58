"""A game's rules as Numba functions, and their compilation."""

import functools
import math
import re
from collections.abc import Callable
from typing import Annotated, Any

import numba
import numpy as np
from numba import types
from pydantic import Field, NonNegativeInt

from ....errors import UserError
from ....settings import checked
from ...compiler.jit import Record, kernel
from .calls import FUNCTIONS, SIGNATURES
from .helpers import Copier

UNFINISHED = math.nan
"""What `outcome` gives while the game goes on."""
MAX_ACTIONS = 2**14
MAX_STATE_BYTES = 2**16


@checked
class Rules:
    """A state record and the functions on it. They are compiled by Numba, and cannot allocate."""

    state: np.dtype
    """A structured type with an integer field `to_move`, which is the seat to move."""
    actions: Annotated[int, Field(ge=1, le=MAX_ACTIONS)]
    """Moves and chance events are numbers from 0 to one less than this."""
    legal_moves: Callable[[Record, np.ndarray], int]
    """Writes the moves to an int32 array, and gives their count."""
    play: Callable[[Record, int], None]
    """Makes a legal move, in place."""
    outcome: Callable[[Record], float]
    """Seat 0's points, whose sign shows who won, or `UNFINISHED`."""
    write_features: Callable[[Record, np.ndarray], None]
    """Writes the network's inputs to a uint8 row of zeros."""
    set_up: Callable[[Record], None] | None = None
    """Turns a state of zeros into the first position."""
    candidate_moves: Callable[[Record, np.ndarray], int] | None = None
    """Like `legal_moves`, but may leave out any move that is no better than one that it lists."""
    chances: Callable[[Record, np.ndarray, np.ndarray], int] | None = None
    """Writes the chance events that are due and their probabilities; gives their count, or 0."""
    play_chance: Callable[[Record, int], None] | None = None
    """Applies one of those events, in place."""
    sides: tuple[NonNegativeInt, ...] = (0, 1)
    """Each seat's side: (0, 1, 2) for three players, and (0, 1, 0, 1) for two pairs."""
    points: Callable[[Record, int], float] | None = None
    """With more than two seats: a seat's points in a finished game. The most points win."""
    hide: Callable[[Record, int], None] | None = None
    """Blanks out, in place, all that a seat does not know."""
    fill: Callable[[Record, int, np.ndarray], None] | None = None
    """Fills in what `hide` blanked for a seat, from `actions` random numbers between 0 and 1."""

    # By identity: each call from Python looks up their machine code, and must be quick.
    __eq__, __hash__ = object.__eq__, object.__hash__

    def __post_init__(self) -> None:
        fields = self.state.fields
        if not fields or "to_move" not in fields or fields["to_move"][0].kind not in "iu":
            raise UserError("state must be a structured NumPy dtype with an integer field to_move")
        if self.state.hasobject or self.state.itemsize > MAX_STATE_BYTES:
            raise UserError(f"state must hold only numbers, in {MAX_STATE_BYTES:,} bytes at most")
        if (self.chances is None) != (self.play_chance is None):
            raise UserError("chances and play_chance must be given together")
        if (self.hide is None) != (self.fill is None):
            raise UserError("hide and fill must be given together")
        if self.sides[:1] != (0,) or sorted({*self.sides}) != [*range(max(2, len({*self.sides})))]:
            raise UserError("sides must number two or more sides from 0, beginning with seat 0's")
        if len(self.sides) > 2 and self.points is None:
            raise UserError("points must be given for more than two seats")

    @property
    def seat_offset(self) -> int:
        """Where the low byte of `to_move` is in a state."""
        assert self.state.fields
        return self.state.fields["to_move"][1]

    @property
    def fingerprint(self) -> str:
        """A digest of the values that the functions read, which may come from any file."""
        copier = Copier(check_bounds=False)
        for role in SIGNATURES:
            if function := getattr(self, role):
                copier.function(_python_function(function))
        return copier.values_digest

    def describe(self, role: str) -> str:
        """A function's role, name and place, for a message."""
        code = _python_function(getattr(self, role)).__code__
        name = role if code.co_name == role else f"{role}={code.co_name}"
        return f"{name} ({code.co_filename}:{code.co_firstlineno})"


class CompiledRules:
    """Keeps the machine code of some `Rules` alive. `addresses` has 0 for a missing function."""

    def __init__(self, rules: Rules, check_bounds: bool) -> None:
        self._rules, self._dispatchers = rules, list[Any]()
        self._copier = Copier(check_bounds)
        self.addresses = {
            role: self._compile(role) if getattr(rules, role) else 0
            for role in FUNCTIONS.names or ()
        }

    def _compile(self, role: str) -> int:
        function = _python_function(getattr(self._rules, role))
        result, *arguments = SIGNATURES[role]
        signature = result(numba.from_dtype(self._rules.state), *arguments)
        wanted, found = len(signature.args), function.__code__.co_argcount
        if found != wanted:
            raise UserError(
                f"{self._rules.describe(role)} must take {wanted} arguments, not {found}"
            )
        dispatcher: Any
        try:
            copy = self._copier.function(function)
            if self._copier.checks_bounds:
                dispatcher = numba.njit(copy, boundscheck=True)
            else:
                dispatcher = kernel(copy, stamp=self._copier.digest)
            dispatcher.compile(signature)
        except Exception as error:  # Numba raises many kinds
            raise UserError(self._explain(role, error)) from None
        self._dispatchers.append(dispatcher)
        compiled = dispatcher.overloads[signature.args]
        return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    def _explain(self, role: str, error: Exception) -> str:
        result = SIGNATURES[role][0]
        returns = "nothing" if result == types.none else f"one {result}"
        reason = re.sub(r"\x1b\[\d*m|Failed in nopython mode pipeline.*\n", "", str(error)).strip()
        if isinstance(error, KeyError):
            reason = f"The state has no field {error}."
        return (
            f"{self._rules.describe(role)} does not compile. It must return {returns}, may call "
            f"only Numba functions, and cannot allocate arrays or lists.\n{reason}"
        )

    def error_in(self, address: int, error: Exception) -> UserError:
        """The error to show for one that came from the function at `address`."""
        role = next(role for role, found in self.addresses.items() if found == address)
        reason = f"{type(error).__name__}: {error}"
        return UserError(f"{self._rules.describe(role)} failed with {reason}")


@functools.cache
def compile_rules(rules: Rules, check_bounds: bool = False) -> CompiledRules:
    return CompiledRules(rules, check_bounds)


def _python_function(function: Any) -> Any:
    return function.py_func if numba.extending.is_jitted(function) else function
