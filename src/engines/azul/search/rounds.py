"""Whole rounds of self-play in compiled code: a small search costs less than Python's call."""

import numpy as np

from ...compiler.jit import copy_record, int64, kernel
from ..rules.moves import make_move
from .alpha_beta import without_win
from .root import think
from .stack import MAX_DEPTH


@kernel
def play_round(searches: np.ndarray, states: np.ndarray, nodes: int) -> tuple[int, int]:
    """Play from `states[0]` to the round's end, and write each position after it.

    Gives the number of moves, and the search's value of the last position for seat 0.
    """
    moves, value = 0, 0
    while states[moves].table:
        think(searches, states[moves:], int64(1), int64(MAX_DEPTH), nodes, int64(0))
        best = searches[0].results[0]
        value = -best.value if states[moves].to_move else best.value
        copy_record(states[moves + 1], states[moves])
        moves += 1
        make_move(states[moves], int64(best.line.moves[0]))
    return moves, without_win(value)
