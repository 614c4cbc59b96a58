"""The two-sided bear-off table: the exact value of each pair of small home boards.

It holds the sides with up to six checkers, those with up to fourteen on the two lowest points, and
fifteen on the ace point. Both sides play best, for the chance of winning and, for money with an
unlimited cube, for each place of the cube. No position in it can end in a gammon.

Shapes: S sides in the table, in order of pips, so that every move leads to an earlier one.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import inline, int64, kernel
from ...compiler.tables import cached_table
from ..rules.board import CHECKERS, HOME, MOVER, OFF, OTHER, ROLL_CHANCES, ROLLS, SHAPE, rearmost
from .bearoff import home_boards, home_index, one_die_moves

CUBELESS, OWNED, CENTRED, AGAINST = range(4)
"""The columns: equities of the side on roll for a cube of 1, if it does not double now."""
MAX_CHECKERS = 6
_MOST_OFF_IN_A_ROLL = 4


class ExactTable(NamedTuple):
    rows: np.ndarray  # int32 [`home_index`]: the side's row, or -1
    equities: np.ndarray  # float32 [S, S, 4], by the side on roll and the other


def exact_table() -> ExactTable:
    return ExactTable(_rows(), _equities())


@cached_table
def _rows() -> np.ndarray:
    return table_rows(MAX_CHECKERS)


@cached_table
def _equities() -> np.ndarray:
    return solve(_rows())


@inline
def find_pair(board: np.ndarray, table: ExactTable) -> tuple[int, int]:
    """The rows of an unfinished board's two sides; the first is -1 if the table lacks it."""
    if max(rearmost(board[MOVER]), rearmost(board[OTHER])) > HOME:
        return -1, -1
    mine = int64(table.rows[home_index(board[MOVER])])
    his = int64(table.rows[home_index(board[OTHER])])
    may_gammon = board[OTHER, OFF] == 0 and board[MOVER, OFF] >= CHECKERS - _MOST_OFF_IN_A_ROLL
    return -1 if min(mine, his) <= 0 or may_gammon else mine, his


def is_exact(boards: np.ndarray) -> np.ndarray:
    """Whether the table has each of the boards [N, 2, 32]."""
    found = np.empty(len(boards), np.bool_)
    _write_found(
        np.require(boards.reshape(-1, *SHAPE), requirements=["C", "W"]), exact_table(), found
    )
    return found


@kernel
def _write_found(boards: np.ndarray, table: ExactTable, found: np.ndarray) -> None:
    for index in range(len(boards)):
        found[index] = find_pair(boards[index], table)[0] >= 0


def table_rows(max_checkers: int) -> np.ndarray:
    """`ExactTable.rows` for so many checkers anywhere in the home board, and for the low sides."""
    sides = home_boards()
    checkers = CHECKERS - sides[:, OFF]
    is_low = ~sides[:, 3:].any(axis=1) & (checkers < CHECKERS) | (sides[:, 1] == CHECKERS)
    members = np.flatnonzero((checkers <= max_checkers) | is_low)
    members = members[np.argsort(sides[members] @ np.arange(HOME + 1), stable=True)]
    rows = np.full(len(sides), -1, np.int32)
    rows[members] = np.arange(len(members))
    return rows


def solve(rows: np.ndarray) -> np.ndarray:
    """The `ExactTable.equities` of these rows."""
    members = np.argsort(rows)[(rows < 0).sum() :]
    moves = rows[one_die_moves(home_boards())[members]].tolist()
    results = [
        _results(moves, row, *roll) for row in range(len(members)) for roll in ROLLS.tolist()
    ]
    starts = np.cumsum([0, *map(len, results)])
    equities, after_cube = np.zeros((2, len(members), len(members), 4), np.float32)
    _solve(starts, np.concatenate(results), equities, after_cube)
    return equities


def _results(moves: list[list[list[int]]], row: int, high: int, low: int) -> list[int]:
    """The rows that a roll can lead to."""
    found: set[int] = set()
    for dice in [(high,) * 4] if high == low else [(high, low), (low, high)]:
        reached = {row}
        for die in dice:
            reached = {to for at in reached for to in moves[at][die - 1] if to != at or at == 0}
        found |= reached
    return sorted(found)


@kernel
def _solve(
    starts: np.ndarray, results: np.ndarray, equities: np.ndarray, after_cube: np.ndarray
) -> None:
    """`after_cube` has the same equities with the best cube decision. Row 0 is all borne off."""
    for mine in range(len(equities)):
        for column in range(4):
            after_cube[mine, 0, column] = -1
    for larger in range(1, len(equities)):
        for smaller in range(1, larger + 1):
            _solve_pair(larger, smaller, starts, results, equities, after_cube)
            _solve_pair(smaller, larger, starts, results, equities, after_cube)


@inline
def _solve_pair(
    mine: int,
    his: int,
    starts: np.ndarray,
    results: np.ndarray,
    equities: np.ndarray,
    after_cube: np.ndarray,
) -> None:
    cubeless = owned = centred = against = 0.0
    for roll in range(len(ROLL_CHANCES)):
        job = mine * len(ROLL_CHANCES) + roll
        his_cubeless = his_owned = his_centred = his_against = np.float32(1)
        for result in results[starts[job] : starts[job + 1]]:
            reply = after_cube[his, result]
            his_cubeless, his_owned = (
                min(his_cubeless, reply[CUBELESS]),
                min(his_owned, reply[OWNED]),
            )
            his_centred, his_against = (
                min(his_centred, reply[CENTRED]),
                min(his_against, reply[AGAINST]),
            )
        chance = ROLL_CHANCES[roll]
        cubeless, centred = cubeless - chance * his_cubeless, centred - chance * his_centred
        owned, against = owned - chance * his_against, against - chance * his_owned
    kept, best, doubled = equities[mine, his], after_cube[mine, his], min(2 * against, 1.0)
    kept[CUBELESS], kept[OWNED], kept[CENTRED], kept[AGAINST] = cubeless, owned, centred, against
    best[CUBELESS], best[AGAINST] = cubeless, against
    best[OWNED], best[CENTRED] = max(owned, doubled), max(centred, doubled)
