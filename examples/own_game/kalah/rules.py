"""The compiled rules. `seeds` has each seat's six pits, then its store. A move is a pit from 0."""

import numpy as np
from numba import njit

from plyground.engines.search.compiled import UNFINISHED, Rules

PITS, SIDE, HOLES, SEEDS = 6, 7, 14, 48
LEVELS = 14  # a pit's features tell apart 0 to 12 seeds, and more
STATE = np.dtype([("seeds", "u1", HOLES), ("to_move", "u1")])


@njit
def _in_pits(state: np.record, seat: int) -> int:
    count = 0
    for pit in range(PITS):
        count += state.seeds[SIDE * seat + pit]
    return count


def set_up(state: np.record) -> None:
    for pit in range(PITS):
        state.seeds[pit] = state.seeds[SIDE + pit] = SEEDS // (2 * PITS)


def legal_moves(state: np.record, moves: np.ndarray) -> int:
    count = 0
    for pit in range(PITS - 1, -1, -1):  # the search tries earlier moves first
        if state.seeds[SIDE * state.to_move + pit]:
            moves[count] = pit
            count += 1
    return count


def play(state: np.record, pit: int) -> None:
    seeds, first = state.seeds, SIDE * state.to_move
    store, other_store = first + PITS, SIDE - first + PITS
    at = first + pit
    in_hand, seeds[at] = np.int64(seeds[at]), 0
    while in_hand:
        at = (at + 1) % HOLES
        if at != other_store:
            seeds[at] += 1
            in_hand -= 1
    opposite = 2 * PITS - at
    if first <= at < store and seeds[at] == 1 and seeds[opposite]:
        seeds[store] += 1 + seeds[opposite]
        seeds[at] = seeds[opposite] = 0
    if at != store:  # a last seed in the mover's store earns another move
        state.to_move = 1 - state.to_move


def outcome(state: np.record) -> float:
    """Once a side is empty, each seat keeps the seeds on its own."""
    if _in_pits(state, 0) and _in_pits(state, 1):
        return UNFINISHED
    return 2.0 * (_in_pits(state, 0) + state.seeds[PITS]) - SEEDS


def write_features(state: np.record, row: np.ndarray) -> None:
    for hole in range(HOLES):
        row[hole] = state.seeds[hole]
    row[HOLES] = state.to_move
    for pit in range(2 * PITS):
        seeds = state.seeds[pit + pit // PITS]
        row[HOLES + 1 + pit * LEVELS + min(seeds, LEVELS - 1)] = 1


RULES = Rules(
    state=STATE,
    actions=PITS,
    set_up=set_up,
    legal_moves=legal_moves,
    play=play,
    outcome=outcome,
    write_features=write_features,
)
