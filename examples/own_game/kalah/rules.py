"""The compiled rules. A board is uint8 [15]: each seat's six pits and store, then the mover."""

import numpy as np
from numba import njit

PITS, SIDE, TURN, SEEDS = 6, 7, 14, 48
START = np.array([4, 4, 4, 4, 4, 4, 0, 4, 4, 4, 4, 4, 4, 0, 0], np.uint8)
LEVELS = 14  # a pit's features tell apart 0 to 12 seeds, and more
FEATURES = TURN + 1 + 2 * PITS * LEVELS


@njit(cache=True)
def sow(board: np.ndarray, pit: int) -> None:
    """Empty one of the mover's pits, in place."""
    first = SIDE * np.int64(board[TURN])
    store, other_store = first + PITS, SIDE - first + PITS
    at = first + pit
    seeds, board[at] = np.int64(board[at]), 0
    while seeds:
        at = (at + 1) % TURN
        if at != other_store:
            board[at] += 1
            seeds -= 1
    opposite = 2 * PITS - at
    if first <= at < store and board[at] == 1 and board[opposite]:
        board[store] += 1 + board[opposite]
        board[at] = board[opposite] = 0
    if at != store:  # a last seed in the mover's store earns another move
        board[TURN] ^= 1


@njit(cache=True)
def margin(board: np.ndarray) -> float:
    """Seat 0's lead once a side is empty and each seat keeps its own seeds; until then, NaN."""
    if board[:PITS].any() and board[SIDE : SIDE + PITS].any():
        return np.nan
    return 2.0 * board[:SIDE].sum() - SEEDS


@njit(cache=True)
def expand(board: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each legal move: the next board, its features and its `margin`."""
    first = SIDE * np.int64(board[TURN])
    pits = [pit for pit in range(PITS) if board[first + pit]]
    boards = np.empty((len(pits), len(board)), np.uint8)
    features, margins = np.zeros((len(pits), FEATURES), np.uint8), np.empty(len(pits))
    for move, pit in enumerate(pits):
        for at in range(len(board)):
            boards[move, at] = board[at]
        sow(boards[move], pit)
        margins[move] = margin(boards[move])
        for at in range(len(board)):
            features[move, at] = boards[move, at]
        for place in range(2 * PITS):
            seeds = boards[move, place + place // PITS]
            features[move, TURN + 1 + place * LEVELS + min(seeds, LEVELS - 1)] = 1
    return boards, features, margins
