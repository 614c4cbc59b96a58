"""A position as network inputs, from the side to move (side 0; the opponent is side 1)."""

import numpy as np

from ..compiler.jit import Record, inline, int64, kernel, subroutine
from ..inference.cpu.simd import load, store
from ..inference.features import FeatureSet
from . import outlook
from .rules.moves import score_now, would_end
from .rules.state import CENTRE, COLOURS, DEALT, FLOOR_SLOTS, SIZE, byte, total

MAX_VALUE = 255
# Within one side's block of the real board, and of the scored-now board.
WALL_AT, LINES_AT, FLOOR_AT, SCORE_AT, BOARD_SIZE = 0, 25, 50, 51, 52
NOW_SCORE_AT, NOW_SIZE = 25, 26
NOW_AT = 2 * BOARD_SIZE
# Within the table's block, which comes last.
CENTRE_AT, FACTORIES_AT, LEFT_AT, TOKEN_AT, MINE_AT, ROUND_AT, BAG_AT = 0, 5, 10, 11, 12, 13, 14
_QUARTERS = 4
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little")


def _feature_set(name: str) -> FeatureSet:
    rows = range(1, SIZE + 1)

    def wall(prefix: str) -> list[tuple[str, int, float]]:
        return [(f"{prefix}_wall_{row}_{column}", 1, 1) for row in rows for column in rows]

    inputs = []  # label, limit, typical
    for side in ("own", "other"):
        inputs += wall(side)
        inputs += [(f"{side}_line_{r}_{c}", r, (r + 1) / 2) for r in rows for c in COLOURS]
        inputs += [(f"{side}_floor", FLOOR_SLOTS, 3), (f"{side}_score", MAX_VALUE, 12)]
    for side in ("own_now", "other_now") if name != "raw" else ():
        inputs += [*wall(side), (f"{side}_score", MAX_VALUE, 12)]
    inputs += [(f"centre_{colour}", 15, 2) for colour in COLOURS]
    inputs += [(f"factories_{colour}", 20, 3) for colour in COLOURS]
    inputs += [("factories_left", SIZE, 3), ("token_in_centre", 1, 1), ("token_is_own", 1, 1)]
    inputs += [("round", MAX_VALUE, 3)]
    if name in ("bag", "outlook"):
        inputs += [(f"next_{colour}", _QUARTERS * DEALT, _QUARTERS) for colour in COLOURS]
    if name == "outlook":
        inputs += outlook.INPUTS
    labels, limits, typical = zip(*inputs, strict=True)
    return FeatureSet("azul", name, labels, limits, typical)


RAW, SCORED, BAG, OUTLOOK = map(_feature_set, ("raw", "scored", "bag", "outlook"))
"""Each holds the one before it. Compiled code tells them apart by their `width`."""
BY_MOVE = {features.name: features for features in (BAG, SCORED, RAW, OUTLOOK)}
"""The sets that the single-position search can update from a move."""
_RAW_WIDTH, _SCORED_WIDTH = len(RAW), len(SCORED)
OUTLOOK_AT = len(BAG)


@inline
def is_scored(width: int) -> bool:
    return width > _RAW_WIDTH


@inline
def table_at(width: int) -> int:
    return NOW_AT + 2 * NOW_SIZE * is_scored(width)


@inline
def _expected(bag: int, colour: int) -> int:
    """The next deal's quarter tiles of a colour. What the bag cannot give counts as evenly mixed.

    The lid changes within a round and matters only after the fifth, so it is left out.
    """
    tiles = total(bag)
    drawn = _QUARTERS * DEALT * byte(bag, colour) // max(tiles, DEALT)
    return drawn + _QUARTERS * max(0, DEALT - tiles) // SIZE


@inline
def capped(value: int) -> int:
    return min(MAX_VALUE, int64(value))


@inline
def holds_token(state: Record, seat: int) -> int:
    return int64(state.token_in_centre == 0) & int64(state.next_first == seat)


@inline
def _write_wall(wall: int, row: np.ndarray, at: int) -> None:
    """Eight cells at a time. The last step runs over into features that are written later."""
    for cell in range(0, SIZE * SIZE, 8):
        spread = load(int64(_BITS.ctypes.data) + 8 * (wall >> cell & 0xFF), 2)
        store(int64(row.ctypes.data) + at + cell, spread)


@subroutine
def _write_outlook(state: Record, seat: int, row: np.ndarray) -> None:
    own, other = outlook.worths_of(state.boards[seat]), outlook.worths_of(state.boards[seat ^ 1])
    outlook.write_outlook(state, seat, own, other, row)


@subroutine
def write_features(state: Record, seat: int, width: int, row: np.ndarray) -> None:
    """Fill the uint8 `row` with the features as `seat` would have them, were it to move."""
    for side in range(2):
        board, at = state.boards[seat ^ side], side * BOARD_SIZE
        _write_wall(board.wall, row, at + WALL_AT)
        for cell in range(SIZE * SIZE):
            row[at + LINES_AT + cell] = 0
        for line in range(SIZE):
            row[at + LINES_AT + SIZE * line + byte(board.colours, line)] = byte(board.counts, line)
        row[at + FLOOR_AT], row[at + SCORE_AT] = board.floor, capped(board.score)
        if is_scored(width):
            at = NOW_AT + side * NOW_SIZE
            _write_wall(board.now, row, at)
            row[at + NOW_SCORE_AT] = capped(score_now(board, would_end(state)))
    at, centre, left = table_at(width), state.sources[CENTRE], 0
    for i in range(SIZE):
        row[at + CENTRE_AT + i] = byte(centre, i)
        row[at + FACTORIES_AT + i] = byte(state.table - centre, i)
        left += state.sources[i] != 0
    row[at + LEFT_AT], row[at + ROUND_AT] = left, capped(state.round)
    row[at + TOKEN_AT], row[at + MINE_AT] = state.token_in_centre, holds_token(state, seat)
    if width > _SCORED_WIDTH:
        for colour in range(SIZE):
            row[at + BAG_AT + colour] = _expected(state.bag, colour)
    if width > OUTLOOK_AT:
        _write_outlook(state, seat, row[OUTLOOK_AT:])


@kernel
def _write_rows(states: np.ndarray, rows: np.ndarray) -> None:
    for i in range(len(states)):
        write_features(states[i], int64(states[i].to_move), rows.shape[1], rows[i])


def encode(states: np.ndarray, features: FeatureSet) -> np.ndarray:
    """uint8 [N, F] for an array of N `STATE`."""
    rows = np.empty((len(states), len(features)), np.uint8)
    _write_rows(states, rows)
    return rows
