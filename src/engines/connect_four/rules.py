"""The rules and the network's inputs, on bitboards.

The cell in column c and row r, from the bottom, is bit 7c + r. Each column's seventh bit stays
empty, so that no line runs from the top of one column into the next.
"""

import numpy as np

from ..compiler.jit import Record, inline
from ..inference.features import FeatureSet
from ..search.compiled import UNFINISHED, Rules, write_bits

COLUMNS, ROWS, STRIDE = 7, 6, 7
_BITS = COLUMNS * STRIDE
_COLUMN = (1 << ROWS) - 1
_BOTTOM = sum(1 << STRIDE * column for column in range(COLUMNS))
_BOARD = _BOTTOM * _COLUMN
_STEPS = (STRIDE - 1, STRIDE, STRIDE + 1)  # along a diagonal, a row and the other diagonal
_CENTRE_FIRST = (3, 2, 4, 1, 5, 0, 6)
# A seat's stones, and the empty cells of its unblocked lines that hold three, two or any of them.
_PLANES = ("stone", "three", "two", "open")

STATE = np.dtype(
    [
        ("stones", "i8", 2),  # by seat
        ("threats", "i8", 2),  # the empty cells that would give a seat four in a line
        ("to_move", "u1"),
        ("won", "u1"),  # by the last move
    ],
    align=True,
)


@inline
def _completing_cells(stones: int) -> int:
    cells = stones << 1 & stones << 2 & stones << 3  # above three in a column
    for step in _STEPS:
        cells |= stones << step & stones << 2 * step & (stones << 3 * step | stones >> step)
        cells |= stones >> step & stones >> 2 * step & (stones >> 3 * step | stones << step)
    return cells


@inline
def _cells_of(lines: int, step: int) -> int:
    halves = lines | lines << step
    return halves | halves << 2 * step


@inline
def _playable(state: Record) -> int:
    """The lowest empty cell of each column."""
    return (state.stones[0] | state.stones[1]) + _BOTTOM & _BOARD


@inline
def _list_columns(cells: int, moves: np.ndarray) -> int:
    count = 0
    for column in _CENTRE_FIRST:
        moves[count] = column
        count += cells >> STRIDE * column & _COLUMN != 0
    return count


def legal_moves(state: Record, moves: np.ndarray) -> int:
    return _list_columns(_playable(state), moves)


def candidate_moves(state: Record, moves: np.ndarray) -> int:
    """Win, or else block, or else avoid the cell below a threat of the opponent's."""
    playable, own, other = _playable(state), state.to_move, 1 - state.to_move
    forced = playable & state.threats[own] or playable & state.threats[other]
    safe = playable & ~(state.threats[other] >> 1)
    if forced or not safe:
        cells = forced or playable
        return _list_columns(cells & -cells, moves)  # all are as good as each other, so take one
    return _list_columns(safe, moves)


def play(state: Record, column: int) -> None:
    seat, cell = state.to_move, _playable(state) & _COLUMN << STRIDE * column
    state.won = state.threats[seat] & cell != 0
    state.stones[seat] |= cell
    empty = _BOARD ^ (state.stones[0] | state.stones[1])
    state.threats[seat] = _completing_cells(state.stones[seat]) & empty
    state.threats[1 - seat] &= empty
    state.to_move = 1 - seat


def outcome(state: Record) -> float:
    if state.won:
        return 1.0 if state.to_move == 1 else -1.0
    return UNFINISHED if _playable(state) else 0.0


def write_features(state: Record, row: np.ndarray) -> None:
    empty = _BOARD ^ (state.stones[0] | state.stones[1])
    for seat in range(2):
        own, at = state.stones[seat], seat * len(_PLANES) * _BITS
        free, open_cells, promising = own | empty, 0, 0
        for step in _STEPS:
            lines = free & free >> step & free >> 2 * step & free >> 3 * step  # by their first cell
            a, b, c, d = own, own >> step, own >> 2 * step, own >> 3 * step
            open_cells |= _cells_of(lines, step)
            promising |= _cells_of(lines & (a & b | c & d | (a | b) & (c | d)), step)
        write_bits(row, at, own, _BITS)
        write_bits(row, at + _BITS, state.threats[seat], _BITS)
        write_bits(row, at + 2 * _BITS, promising & empty, _BITS)
        write_bits(row, at + 3 * _BITS, open_cells & empty, _BITS)
    row[-1] = state.to_move


RULES = Rules(
    state=STATE,
    actions=COLUMNS,
    legal_moves=legal_moves,
    candidate_moves=candidate_moves,
    play=play,
    outcome=outcome,
    write_features=write_features,
)
_NAMES = [f"seat_{seat}_{plane}" for seat in range(2) for plane in _PLANES]
_CELLS = [(plane, *divmod(bit, STRIDE)) for plane in _NAMES for bit in range(_BITS)]
_LABELS = (*(f"{plane}_{column}_{row}" for plane, column, row in _CELLS), "seat_1_to_move")
FEATURES = FeatureSet(
    "connect_four",
    "lines",
    _LABELS,
    (1,) * len(_LABELS),
    (1.0,) * len(_LABELS),
    board=(len(_NAMES), COLUMNS, STRIDE),
)
MIRROR = (*(_CELLS.index((plane, COLUMNS - 1 - c, r)) for plane, c, r in _CELLS), len(_CELLS))
