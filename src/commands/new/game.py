"""Breakthrough on six rows and columns. Replace these rules with your own.

A piece steps forward to an empty cell, or diagonally forward, where it may capture. The first to
reach the far row wins, and so does one who takes every enemy piece.

Plyground compiles the functions that `Rules` names. A helper that they call needs `@numba.njit`.
"""

import numpy as np

from plyground.engines.inference.features import FeatureSet
from plyground.engines.search.compiled import UNFINISHED, Board, CompiledGame, Rules

SIZE = 6
CELLS = SIZE * SIZE  # numbered row by row, from the top left
BOARD = Board(shape=(SIZE, SIZE), pieces={"black": 0, "white": 1}, first_row="bottom")
# A cell holds 0, or its piece's seat plus 1. Seat 0 plays down the board.
STATE = np.dtype([("cells", "u1", CELLS), ("to_move", "u1")])
# A move is a number: its place in this list of the cells that it leaves and enters.
STEPS = np.array(
    [
        (start, end)
        for start, end in np.ndindex(CELLS, CELLS)
        if abs(start // SIZE - end // SIZE) == 1 and abs(start % SIZE - end % SIZE) <= 1
    ]
)
FIRST_STEP = np.searchsorted(STEPS[:, 0], range(CELLS + 1))  # of each cell


def set_up(state: np.record) -> None:
    """The state begins as zeros."""
    for cell in range(2 * SIZE):
        state.cells[cell], state.cells[CELLS - 1 - cell] = 1, 2


def legal_moves(state: np.record, moves: np.ndarray) -> int:
    """Write the moves to `moves`, and return their count."""
    own, count = state.to_move + 1, 0
    for start in range(CELLS):
        if state.cells[start] != own:
            continue
        for move in range(FIRST_STEP[start], FIRST_STEP[start + 1]):
            end = STEPS[move, 1]
            is_forward, is_straight = (end > start) == (own == 1), abs(end - start) == SIZE
            if is_forward and (state.cells[end] == 0 if is_straight else state.cells[end] != own):
                moves[count] = move
                count += 1
    return count


def play(state: np.record, move: int) -> None:
    """Change the state in place."""
    start, end = STEPS[move, 0], STEPS[move, 1]
    state.cells[start], state.cells[end] = 0, state.cells[start]
    state.to_move = 1 - state.to_move


def outcome(state: np.record) -> float:
    """Seat 0's points, once the game is over."""
    for column in range(SIZE):
        if state.cells[CELLS - SIZE + column] == 1:
            return 1.0
        if state.cells[column] == 2:
            return -1.0
    for piece in state.cells:
        if piece == state.to_move + 1:
            return UNFINISHED
    return 1.0 if state.to_move else -1.0


def write_features(state: np.record, row: np.ndarray) -> None:
    """The network's inputs, in a row of zeros: the mover's pieces, and then the other seat's."""
    for cell in range(CELLS):
        if state.cells[cell]:
            place = CELLS - 1 - cell if state.to_move else cell  # the mover plays down the board
            row[place if state.cells[cell] == state.to_move + 1 else CELLS + place] = 1


LABELS = tuple(f"{side}_{cell}" for side in ("own", "other") for cell in BOARD.cells)


class MyGame(CompiledGame):
    name = "my_game"
    rules = Rules(
        state=STATE,
        actions=len(STEPS),
        set_up=set_up,
        legal_moves=legal_moves,
        play=play,
        outcome=outcome,
        write_features=write_features,
    )
    layout = BOARD
    move_names = tuple(map("".join, np.array(BOARD.cells)[STEPS]))  # such as a5b4
    # Networks store the name of their features, so change it when you change their meaning.
    features = FeatureSet(
        name, "pieces", LABELS, (1,) * len(LABELS), (1.0,) * len(LABELS), board=(2, SIZE, SIZE)
    )
    for_mover = True
    symmetries = BOARD.symmetries(features, "mirror")
