"""What each option at a table is worth double dummy."""

import numpy as np

from ...compiler.jit import Record
from ..deals.double_dummy import solve_cards
from .table import NO_CARD


def solve_options(t: Record, options: np.ndarray, goes_on: bool = False) -> tuple[np.ndarray, int]:
    """The tricks that the side to play takes from here after each of `options`, and the solver's
    nodes. `NO_CARD` counts as the best card. `goes_on` is as for `solve_cards`."""
    turn = int(t["turn"])
    position = t["hands"].tolist(), int(t["trumps"]), int(t["to_play"])
    tricks, nodes = solve_cards(*position, t["cards"][turn & ~3 : turn].tolist(), goes_on=goes_on)
    tricks[NO_CARD] = max(tricks.values())
    return np.array([tricks[card] for card in options.tolist()], np.int8), nodes
