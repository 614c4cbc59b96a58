"""Move ordering: the history table, and picking moves by it."""

import numpy as np

from ...compiler.jit import Record, inline, lowest_bit, subroutine
from ...search.alpha_beta import KEY_LANES, MAX_HISTORY, updated_history
from ..rules.moves import destinations, is_twin
from ..rules.state import FLOOR, SIZE, byte, pack_move, unpack_move
from .stack import HISTORY_SHAPE

_MOVE_BITS = 9
MOVE_MASK = (1 << _MOVE_BITS) - 1


def initial_history() -> np.ndarray:
    """What is known before any search: fill lines, finish them, and keep off the floor."""
    _, _, row, space, tiles = np.indices(HISTORY_SHAPE)
    placed = np.minimum(space, tiles)
    finishes = (row != FLOOR) & (placed == space)
    opens = (space == row + 1) & ~finishes
    worth = 2 * placed - 3 * (tiles - placed) + 4 * finishes - 2 * opens
    return (128 * worth).astype(np.int16)


@inline
def _space(board: Record, row: int) -> int:
    return (row + 1 - byte(board.counts, row)) * (row != FLOOR)


@inline
def _sort_key(worth: int, move: int) -> int:
    return (worth + 2 * MAX_HISTORY) << _MOVE_BITS | move


@subroutine
def list_keys(search: Record, frame: Record) -> int:
    """Give each move, twin factories merged, a positive sort key that ends in it; count them."""
    state, count = frame.state, 0
    seat = state.to_move
    board = state.boards[seat]
    for source in range(SIZE + 1):
        offer = state.sources[source] * (not is_twin(state, source))
        while offer:
            colour = lowest_bit(offer) >> 3 & 7
            tiles, rows = byte(offer, colour), destinations(board, colour)
            offer -= tiles << 8 * colour
            for row in range(SIZE + 1):
                worth = search.history[seat, colour, row, _space(board, row) & 7, tiles]
                frame.moves[count & 0xFF] = _sort_key(worth, pack_move(source, colour, row))
                count += rows >> row & 1
    for i in range(KEY_LANES):
        frame.moves[(count & 0xFF) + i] = 0
    return count


@inline
def update_history(search: Record, state: Record, move: int, amount: int) -> None:
    source, colour, row = unpack_move(move)
    space = _space(state.boards[state.to_move], row) & 7
    at = (state.to_move, colour, row, space, byte(state.sources[source], colour))
    search.history[at] = updated_history(search.history[at], amount)
