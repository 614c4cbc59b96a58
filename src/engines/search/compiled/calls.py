"""Calls to a game's compiled functions by their addresses.

The search therefore knows no game: it is compiled once for all of them, and an edit to a game
recompiles only that game's rules. A state is an address here, as a record is to machine code.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...compiler.jit import Record, inline, int64, kernel

_MOVES = types.int32[::1]
SIGNATURES = {  # the result, then the arguments that follow the state
    "set_up": (types.none,),
    "legal_moves": (types.int64, _MOVES),
    "candidate_moves": (types.int64, _MOVES),
    "play": (types.none, types.int64),
    "outcome": (types.float64,),
    "write_features": (types.none, types.uint8[::1]),
    "chances": (types.int64, _MOVES, types.float64[::1]),
    "play_chance": (types.none, types.int64),
    "points": (types.float64, types.int64),
    "hide": (types.none, types.int64),
    "fill": (types.none, types.int64, types.float64[::1]),
}
FUNCTIONS = np.dtype([(role, "i8") for role in SIGNATURES])


def _caller(role: str) -> Any:
    """An intrinsic that takes a function's address, a state's, and a tuple of the other arguments.

    An exception in the function passes on to Python.
    """
    result, *others = SIGNATURES[role]
    arguments = [types.voidptr, *others]

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        convention = context.call_conv
        prototype = convention.get_function_type(result, arguments)
        function = builder.inttoptr(args[0], prototype.as_pointer())
        state = builder.inttoptr(args[1], cgutils.voidptr_t)
        values = [state, *cgutils.unpack_tuple(builder, args[2])]
        status, value = convention.call_function(builder, function, result, arguments, values)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    signature = result(types.int64, types.int64, types.Tuple(others))
    return intrinsic(lambda typing_context, function, state, rest: (signature, generate))


_call_set_up, _call_moves = _caller("set_up"), _caller("legal_moves")
_call_chances = _caller("chances")
call_play, call_outcome = _caller("play"), _caller("outcome")
call_write_features = _caller("write_features")
_call_points, call_hide, call_fill = _caller("points"), _caller("hide"), _caller("fill")


@inline
def _check_actions(actions: np.ndarray, count: int) -> None:
    if not 0 <= count <= len(actions):
        raise ValueError("its count must be from 0 to the rules' number of actions")
    for i in range(count):
        if not 0 <= actions[i] < len(actions):
            raise ValueError("it listed a number that is not below the rules' number of actions")


@inline
def call_moves(function: int, state: int, moves: np.ndarray) -> int:
    """`moves` has a place for each of the game's actions."""
    count = _call_moves(function, state, (moves,))
    _check_actions(moves, count)
    if count == 0:
        raise ValueError("it listed no move in an unfinished game; a pass must be a move")
    return count


@inline
def call_chances(function: int, state: int, events: np.ndarray, probabilities: np.ndarray) -> int:
    count = _call_chances(function, state, (events, probabilities))
    _check_actions(events, count)
    return count


@inline
def call_points_of(functions: Record, state: int, seat: int) -> float:
    """A seat's points in a finished game. `functions` is a `FUNCTIONS`."""
    if functions.points:
        return _call_points(functions.points, state, (seat,))
    points = call_outcome(functions.outcome, state, ())
    return 0.0 - points if seat else points


# What Python calls. `state` is a record's bytes, as uint8.


@kernel
def set_up(function: int, state: np.ndarray) -> None:
    _call_set_up(function, int64(state.ctypes.data), ())


@kernel
def list_moves(function: int, state: np.ndarray, moves: np.ndarray) -> int:
    return call_moves(function, int64(state.ctypes.data), moves)


@kernel
def list_chances(
    function: int, state: np.ndarray, events: np.ndarray, probabilities: np.ndarray
) -> int:
    return call_chances(function, int64(state.ctypes.data), events, probabilities)


@kernel
def play(function: int, state: np.ndarray, action: int) -> None:
    call_play(function, int64(state.ctypes.data), (action,))


@kernel
def outcome(function: int, state: np.ndarray) -> float:
    return call_outcome(function, int64(state.ctypes.data), ())


@kernel
def points(function: int, state: np.ndarray, seat: int) -> float:
    return _call_points(function, int64(state.ctypes.data), (seat,))


@kernel
def hide(function: int, state: np.ndarray, seat: int) -> None:
    call_hide(function, int64(state.ctypes.data), (seat,))


@kernel
def fill(function: int, state: np.ndarray, seat: int, draws: np.ndarray) -> None:
    call_fill(function, int64(state.ctypes.data), (seat, draws))


@kernel
def write_features(function: int, states: np.ndarray, rows: np.ndarray) -> None:
    """For a row of bytes in `states` and a row of zeros in `rows`, each."""
    for i in range(len(states)):
        call_write_features(function, int64(states[i].ctypes.data), (rows[i],))
