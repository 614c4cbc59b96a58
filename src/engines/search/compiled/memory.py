"""The memory of a search: one record, so that recursion passes a single pointer.

A value is for the side to move, in units of which `FULL` make the game's `max_points`. In a game
without chance, a finished game ranks above any estimate: see `won_value`.
"""

import numpy as np

from ...compiler.jit import inline
from ...inference.cpu.forward import NET
from ..alpha_beta import MAX_DEPTH, SHARED_FIELDS
from .calls import FUNCTIONS

MAX_PLY = 127  # forced moves take no depth
NO_MOVE = -1
CACHED_VALUES = 1 << 16
REDUCED_MOVES = 64  # later moves are reduced like the last of these

FULL = 10_000
WIN = 1 << 24
PROVEN = WIN // 2  # any value beyond this is a won or lost game
INFINITY = 2 * WIN
PLIES = MAX_PLY + 1


@inline
def won_value(margin: int, ply: int) -> int:
    """A greater margin is better, and then an earlier end."""
    return WIN + margin * PLIES - ply


def margin_of(value: int) -> int:
    """The margin in a `won_value`, or in its negative."""
    margin = (abs(value) - WIN + MAX_PLY) // PLIES
    return margin if value > 0 else -margin


LINE = np.dtype([("length", "i2"), ("moves", "i2", MAX_PLY + 2)])
FRAME = np.dtype(
    [
        *[(name, "i8") for name in ("state", "actions", "keys", "probabilities")],  # addresses
        ("seat", "i8"),
        ("killer", "i8"),  # the move that last refuted a node on this ply
        ("line", LINE),
    ],
    align=True,
)
ROOT_MOVE = np.dtype([("value", "i4"), ("guessed", "?"), ("line", LINE)], align=True)
SEARCH = np.dtype(
    [
        *SHARED_FIELDS,
        ("guesses", "i8"),  # counts the estimates that values so far rest on
        ("functions", FUNCTIONS),
        ("called", "i8"),  # the latest of those to be called, to name it if it fails
        ("state_words", "i8"),  # the size of a state, in int64
        ("seat_offset", "i8"),
        ("actions", "i8"),
        ("units", "f8"),  # in a point
        ("history", "i8", 2),  # by seat, the address of an int16 for each action
        ("net", NET),
        ("is_scalar", "i8"),  # whether the network's one output is the value
        ("features", "i8"),  # their number
        ("row_size", "i8"),  # that, in whole chunks
        ("for_mover", "i8"),  # whether the network's value is for the side to move, or for seat 0
        *[(name, "i8") for name in ("limits", "row", "last_row", "outputs")],  # addresses
        ("output_count", "i8"),
        ("reductions", "u1", (MAX_DEPTH + 1, REDUCED_MOVES)),  # by depth and moves tried before
        ("values", "i8", CACHED_VALUES),  # each a key's high bits, then the network's value
        ("frames", FRAME, MAX_PLY + 1),
    ],
    align=True,
)
