"""The memory of a search: one record, so that recursion passes a single pointer."""

import numpy as np

from ...inference.cpu.forward import NET
from ...search.alpha_beta import KEY_LANES, MAX_DEPTH, SHARED_FIELDS
from .. import outlook
from ..classic import STANDING, WEIGHTS
from ..rules.state import DEALT, MAX_MOVES, MAX_PLIES, SIZE, STATE, TILES_OF_A_COLOUR
from .round_ends import ROUND_ENDS

RIVALS = 4  # the root moves whose lines may be played out on sampled deals
CACHED_VALUES = 1 << 15  # as many as fit a processor's second-level cache
NO_MOVE = 7  # no such row, so never legal
LINE = np.dtype([("length", "i2"), ("moves", "i2", MAX_PLIES + 3)])

FRAME = np.dtype(
    [
        ("moves", "i4", MAX_MOVES + KEY_LANES),  # sort keys, then zeros up to a whole vector
        ("state", STATE),
        ("key", "i8"),  # of `state`, below the root
        ("standings", STANDING, 2),
        ("accumulators", "i8", 2),  # addresses, by the seat whose view they take
        ("current", "u1", 2),  # whether each is up to date
        ("move", "i2"),  # the one that led here
        ("killers", "i2", 2),
        ("line", LINE),
    ],
    align=True,
)
ROOT_MOVE = np.dtype([("value", "i4"), ("guessed", "i2"), ("line", LINE)], align=True)
RIVAL = np.dtype([("end", STATE), ("root", "i8"), ("last", "i8"), ("total", "i8")], align=True)
"""An end of the round that a root move reaches: that move's index, the latest playout's value, and
the sum of all opinions of it. Values are for the side to move at the root."""
HISTORY_SHAPE = (2, SIZE, SIZE + 1, SIZE + 1, TILES_OF_A_COLOUR + 1)
"""Seat, colour, row, the free places in that row, tiles taken."""

WALL_CACHE_BITS = 9
OUTLOOK = np.dtype(
    [
        ("accumulators", "i8", 2),  # addresses, by view: the sums of `latest_rows` alone
        ("latest_rows", "u1", (2, outlook.WIDTH)),
        ("row", "u1", outlook.WIDTH),
        ("walls", [("wall", "i8"), ("worths", "i8", SIZE)], 1 << WALL_CACHE_BITS),  # a cache
    ],
    align=True,
)

SEARCH = np.dtype(
    [
        ("frames", FRAME, MAX_PLIES + 1),
        *SHARED_FIELDS,
        ("cut_short", "i8"),  # counts the lines that ended in mid-round
        ("guessed", "i8"),  # counts the lines that ended before the game did
        ("width", "i8"),  # the net's number of features; 0 for the classic evaluation
        ("plain", "i8"),  # the address of a `PlainNetwork`, if that stands in for `net`
        ("deals", "i8"),  # this and the next are `Tactics`
        ("unfinished", "?"),
        ("plays_out", "?"),  # whether it is on a sampled deal, whose positions never recur
        ("reductions", "u1", (MAX_DEPTH + 1, MAX_MOVES)),  # by depth and the moves tried before
        ("net", NET),
        ("takes", "i8", (SIZE + 1, 8)),  # by source and colour; see `incremental.prepare`
        ("evaluations", "i8", CACHED_VALUES),
        ("outlook", OUTLOOK),
        ("ends", ROUND_ENDS),
        ("weights", WEIGHTS),
        ("row", "u1", 256),  # room for one position's features
        ("history", "i2", HISTORY_SHAPE),
        ("roots", ROOT_MOVE, MAX_MOVES),  # as the iteration under way has them
        ("results", ROOT_MOVE, MAX_MOVES),  # best first
        ("rivals", RIVAL, RIVALS),
        ("luck", "f8", DEALT),
    ],
    align=True,
)
