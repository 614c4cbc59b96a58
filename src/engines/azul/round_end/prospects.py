"""The features that say what a board may make of the next deal.

`deal` is a pile of that deal's expected tiles, in quarters. `side` is one of a `ROW`'s `sides`.
"""

import numpy as np

from ...compiler.jit import Record, inline, int64, subroutine
from ..outlook import tile_worth, worths_of
from ..rules.moves import COLOUR_BONUS, COLUMN_BONUS, column_of, tile_points, with_tile
from ..rules.state import DEALT, SIZE, byte
from .layout import CERTAIN, QUARTERS

_KNOWN_DEAL = 5  # the round that takes the bag's last twenty tiles
_PLANNED_TILES = 13  # a generous share of a deal


def _chances() -> np.ndarray:
    """By stage (before, in or after `_KNOWN_DEAL`), the tiles that a line needs, and the deal's.

    The curves are rough guesses. The network learns what to make of them.
    """
    stage, needed, quarters = np.indices((3, SIZE + 1, QUARTERS * DEALT + 1))
    tiles = quarters / QUARTERS
    spread = np.where(stage == 0, 0.7 + 0.25 * needed, 0.35 + 0.22 * needed)
    chances = (CERTAIN + 0.49) / (1 + np.exp((1.45 * needed - 0.3 - tiles) / spread))
    return np.where((stage == 1) & (tiles < needed), 0, chances).astype(np.uint8)


_CHANCES = _chances()


@inline
def _needed(board: Record, row: int) -> int:
    return row + 1 - byte(board.counts, row)


@inline
def _accepts(board: Record, row: int, colour: int) -> bool:
    return byte(board.accepts, colour) >> row & 1 == 1


@subroutine
def write_chances(board: Record, deal: int, round_number: int, side: Record) -> None:
    """A tile's gain is its worth times the chance of filling its line, in half points."""
    stage = int64(round_number >= _KNOWN_DEAL) + int64(round_number > _KNOWN_DEAL)
    for index in range(SIZE):
        side.column_completion[index] = side.colour_completion[index] = 255  # a chance, for now
    worths = worths_of(board)
    for row in range(SIZE):
        for colour in range(SIZE):
            worth, column = byte(worths[colour], row), column_of(row, colour)
            if worth == 0:  # the wall has it
                continue
            chance = int64(_CHANCES[stage, _needed(board, row), byte(deal, colour)])
            chance *= _accepts(board, row, colour)
            gain = 2 * worth * chance // CERTAIN
            side.row_gain[row] = max(side.row_gain[row], gain)
            side.colour_gain[colour] = max(side.colour_gain[colour], gain)
            side.row_chance[row] = max(side.row_chance[row], chance)
            side.row_chances[row] += chance
            side.column_completion[column] = side.column_completion[column] * chance // CERTAIN
            side.colour_completion[colour] = side.colour_completion[colour] * chance // CERTAIN
    _write_totals(board, side)


@inline
def _write_totals(board: Record, side: Record) -> None:
    rows_gain = colours_gain = bonus = 0
    for index in range(SIZE):
        if byte(board.counts, index):
            side.line_chance[index - 1] = side.row_chance[index]
        side.row_completion[index] = side.row_chance[index] * side.holds_4[index]
        side.ending = max(side.ending, side.row_completion[index])
        column = int64(side.column_completion[index]) * (
            board.tally >> 4 * (SIZE + index) & 7 < SIZE
        )
        colour = int64(side.colour_completion[index]) * (
            board.tally >> 4 * (2 * SIZE + index) & 7 < SIZE
        )
        side.column_completion[index] = (column * CERTAIN + 127) // 255
        side.colour_completion[index] = (colour * CERTAIN + 127) // 255
        bonus += COLUMN_BONUS * column + COLOUR_BONUS * colour
        rows_gain += side.row_gain[index]
        colours_gain += side.colour_gain[index]
    side.rows_gain, side.colours_gain = min(255, rows_gain), min(255, colours_gain)
    side.expected_bonus = 2 * bonus // 255


@subroutine
def write_leftovers(board: Record, deal: int, side: Record) -> None:
    """The tiles beyond all the room for their colour, and beyond its longest line."""
    overflow = refused = 0
    for colour in range(SIZE):
        quarters, longest = byte(deal, colour), 0
        for row in range(SIZE):
            longest = max(longest, _needed(board, row) * _accepts(board, row, colour))
        beyond = max(0, quarters - QUARTERS * longest)
        side.excess[colour] = max(0, quarters - QUARTERS * byte(board.room, colour)) // 2
        side.greatest_overflow = max(side.greatest_overflow, beyond // 2)
        overflow += beyond
        refused += quarters * (longest == 0)
    side.overflow, side.refused = overflow // QUARTERS, refused // QUARTERS


@subroutine
def write_plan(board: Record, deal: int, side: Record) -> None:
    """Fill lines one by one from three quarters of each colour, the most worth a tile first."""
    wall, tally, tiles, offered = board.wall, board.tally, _PLANNED_TILES, 0
    for colour in range(SIZE):
        offered |= (3 * byte(deal, colour) + 8) // (4 * QUARTERS) << 8 * colour
    for _ in range(SIZE):
        best = best_row = best_colour = 0
        for row in range(SIZE):
            needed = _needed(board, row)
            if side.plan_points[row] or needed > tiles:
                continue
            weight = 60 // (needed + 1)
            for colour in range(SIZE):
                if _accepts(board, row, colour) & (byte(offered, colour) >= needed):
                    merit = weight * tile_worth(wall, tally, row, colour)
                    if merit > best:
                        best, best_row, best_colour = merit, row, colour
        if not best:
            break
        needed, column = _needed(board, best_row), column_of(best_row, best_colour)
        offered, tiles = offered - (needed << 8 * best_colour), tiles - needed
        side.plan_points[best_row] = tile_points(wall, best_row, column)
        side.plan_total += side.plan_points[best_row]
        wall = with_tile(wall, best_row, column)
        tally += 1 << 4 * best_row | 1 << 4 * (SIZE + column) | 1 << 4 * (2 * SIZE + best_colour)
        side.plan_rows += tally >> 4 * best_row & 7 == SIZE
        side.plan_bonus += COLUMN_BONUS * (tally >> 4 * (SIZE + column) & 7 == SIZE)
        side.plan_bonus += COLOUR_BONUS * (tally >> 4 * (2 * SIZE + best_colour) & 7 == SIZE)
    side.plan_spare = tiles
