"""Othello on bitboards. Bit 0 is a1, at the top left, and a move is its cell's bit, or `PASS`."""

import numpy as np
from numba import njit

from plyground.engines.inference.features import FeatureSet
from plyground.engines.search.compiled import (
    UNFINISHED,
    Board,
    CompiledGame,
    Rules,
    popcount,
    write_bits,
)

BOARD = Board(shape=(8, 8), pieces={"black": 0, "white": 1}, field="discs")
CELLS = PASS = 64
STATE = np.dtype(
    [("discs", "i8", 2), ("legal", "i8"), ("to_move", "u1")],  # `legal` is the mover's
    align=True,
)
_INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E  # a run of these cannot wrap round the board's edge
_STEPS = ((1, _INNER_COLUMNS), (7, _INNER_COLUMNS), (8, -1), (9, _INNER_COLUMNS))
# The search tries earlier moves first: corners, then most cells, then those beside a corner.
_CORNERS = np.uint64(0x8100000000000081).astype(np.int64)
_BESIDE_CORNERS = 0x42C300000000C342
_GROUPS = (int(_CORNERS), int(~(_CORNERS | _BESIDE_CORNERS)), _BESIDE_CORNERS)
_PLANES = ("own", "other", "own_move", "other_move")
_PHASES = 6


@njit
def _down(bits: int, step: int) -> int:
    """A shift that brings in zeros, although bit 63 is the sign."""
    return np.int64(np.uint64(bits) >> np.uint64(step))


@njit
def _runs(starts: int, discs: int, step: int) -> tuple[int, int]:
    """The `discs` in unbroken lines from `starts`, towards higher bits and towards lower ones."""
    higher, lower = discs & starts << step, discs & _down(starts, step)
    for _ in range(5):
        higher |= discs & higher << step
        lower |= discs & _down(lower, step)
    return higher, lower


@njit
def _legal(own: int, other: int) -> int:
    cells = 0
    for step, columns in _STEPS:
        higher, lower = _runs(own, other & columns, step)
        cells |= higher << step | _down(lower, step)
    return cells & ~(own | other)


def set_up(state: np.record) -> None:
    state.discs[0], state.discs[1] = 1 << 28 | 1 << 35, 1 << 27 | 1 << 36
    state.legal = _legal(state.discs[0], state.discs[1])


def legal_moves(state: np.record, moves: np.ndarray) -> int:
    count, moves[0] = 0, PASS
    for group in _GROUPS:
        cells = state.legal & group
        while cells:
            moves[count] = popcount(~cells & cells - 1)  # the lowest bit's number
            cells, count = cells & cells - 1, count + 1
    return max(count, 1)


def play(state: np.record, move: int) -> None:
    seat = state.to_move
    own, other = state.discs[seat], state.discs[1 - seat]
    if move != PASS:
        flipped = 0
        for step, columns in _STEPS:
            higher, lower = _runs(1 << move, other & columns, step)
            flipped |= higher if higher << step & own else 0
            flipped |= lower if _down(lower, step) & own else 0
        own, other = own | flipped | 1 << move, other ^ flipped
    state.discs[seat], state.discs[1 - seat] = own, other
    state.legal, state.to_move = _legal(other, own), 1 - seat


def outcome(state: np.record) -> float:
    """Black's lead in discs, once neither side can move."""
    if state.legal or _legal(state.discs[1 - state.to_move], state.discs[state.to_move]):
        return UNFINISHED
    return popcount(state.discs[0]) - popcount(state.discs[1])


def write_features(state: np.record, row: np.ndarray) -> None:
    own, other = state.discs[state.to_move], state.discs[1 - state.to_move]
    write_bits(row, 0, own, CELLS)
    write_bits(row, CELLS, other, CELLS)
    write_bits(row, 2 * CELLS, state.legal, CELLS)
    write_bits(row, 3 * CELLS, _legal(other, own), CELLS)
    played = popcount(own | other) - 4
    row[4 * CELLS], row[4 * CELLS + 1] = played % 2, played * _PHASES // 60


_LABELS = (*(f"{plane}_{cell}" for plane in _PLANES for cell in BOARD.cells), "parity", "phase")


class Othello(CompiledGame):
    name = "othello"
    rules = Rules(
        state=STATE,
        actions=CELLS + 1,
        set_up=set_up,
        legal_moves=legal_moves,
        play=play,
        outcome=outcome,
        write_features=write_features,
    )
    layout = BOARD
    move_names = (*BOARD.cells, "pass")
    max_points = float(CELLS)
    features = FeatureSet(
        game=name,
        name="discs_and_moves",
        labels=_LABELS,
        limits=(1,) * (len(_LABELS) - 1) + (_PHASES - 1,),
        typical=(1.0,) * (len(_LABELS) - 1) + (2.0,),
        bucket=_LABELS.index("phase"),  # each phase has an output layer of its own
        board=(len(_PLANES), *BOARD.shape),
    )
    for_mover = True
    symmetries = BOARD.symmetries(features, "square")
