"""The one-sided bear-off table: how many rolls each of the 54,264 home boards needs.

Each side is taken to play for the fewest rolls on average, whatever the other's board. That is
all that parts the table's equities from exact ones.
"""

import math

import numpy as np

from ...compiler.jit import inline, int64, kernel
from ...compiler.tables import cached_table
from ..rules.board import CHECKERS, HOME, OFF

POSITIONS = math.comb(CHECKERS + HOME, HOME)
MAX_ROLLS = 32
_CHOOSE = np.array([[math.comb(n, k) for k in range(HOME + 1)] for n in range(CHECKERS + HOME + 1)])


@inline
def home_index(side: np.ndarray) -> int:
    """The row of a side with all its checkers home. Every move leads to a lower row."""
    index = behind = 0
    for rank in range(1, HOME + 1):
        behind += int64(side[HOME + 1 - rank])
        index += _CHOOSE[behind + rank - 1, rank]
    return index


@inline
def chance_sooner(mine: np.ndarray, his: np.ndarray, head_start: int) -> float:
    """The chance that I need fewer rolls than he does, or as many with a `head_start` of 1."""
    chance = done = 0.0
    for rolls in range(1, len(his)):
        if rolls - 1 + head_start < len(mine):
            done += mine[rolls - 1 + head_start]
        chance += done * his[rolls]
    return min(chance, 1.0)


@cached_table
def rolls_to_bear_off_all() -> np.ndarray:
    """float32 [`home_index`, `MAX_ROLLS`]: the chance of needing exactly so many rolls."""
    return _rolls_needed(CHECKERS, MAX_ROLLS)


@cached_table
def rolls_to_bear_off_one() -> np.ndarray:
    """The same for the first checker, up to half as many rolls."""
    return _rolls_needed(1, MAX_ROLLS // 2)


def _rolls_needed(checkers_off: int, most: int) -> np.ndarray:
    sides = home_boards()
    chances, means = np.zeros((POSITIONS, most), np.float32), np.zeros(POSITIONS)
    best = np.empty((POSITIONS, HOME, 4), np.int32)
    _solve(sides[:, OFF] >= checkers_off, one_die_moves(sides), best, means, chances)
    return chances


def one_die_moves(sides: np.ndarray) -> np.ndarray:
    """[row, die - 1, point - 1]: the row after that move, or the row itself if it is illegal."""
    successors = np.empty((POSITIONS, HOME, HOME), np.int32)
    _list_successors(sides, successors)
    return successors


def home_boards() -> np.ndarray:
    """uint8 [POSITIONS, 7], in the order of `home_index`."""
    rest, behind = np.arange(POSITIONS), np.zeros((HOME + 1, POSITIONS), np.int64)
    for rank in range(HOME, 0, -1):
        top = np.searchsorted(_CHOOSE[:, rank], rest, side="right") - 1
        rest, behind[rank] = rest - _CHOOSE[top, rank], top - rank + 1
    counts = np.diff(behind, axis=0, append=CHECKERS)[::-1]
    return np.ascontiguousarray(counts.T, np.uint8)


@kernel
def _list_successors(sides: np.ndarray, successors: np.ndarray) -> None:
    for row in range(POSITIONS):
        side, is_rearmost = sides[row], True
        for point in range(HOME, 0, -1):
            for die in range(1, HOME + 1):
                successors[row, die - 1, point - 1] = row
                if side[point] and (die <= point or is_rearmost):
                    target = max(point - die, OFF)
                    side[point] -= 1
                    side[target] += 1
                    successors[row, die - 1, point - 1] = home_index(side)
                    side[point] += 1
                    side[target] -= 1
            is_rearmost &= side[point] == 0


@inline
def _best_of(
    row: int, firsts: np.ndarray, best: np.ndarray, die: int, moves: int, means: np.ndarray
) -> int:
    """The quickest row after one of `firsts` and then `moves` moves of `die`."""
    chosen = -1
    for first in firsts:
        if first != row:
            last = int64(best[first, die, moves - 1] if moves else first)
            if chosen < 0 or means[last] < means[chosen]:
                chosen = last
    return chosen


@kernel
def _solve(
    done: np.ndarray,
    successors: np.ndarray,
    best: np.ndarray,
    means: np.ndarray,
    chances: np.ndarray,
) -> None:
    """`best[row, die - 1, n - 1]` becomes the quickest row after n moves of one die."""
    for row in range(POSITIONS):
        for die in range(HOME):
            for moves in range(4):
                onward = (
                    row
                    if done[row]
                    else _best_of(row, successors[row, die], best, die, moves, means)
                )
                best[row, die, moves] = onward
        if done[row]:
            chances[row, 0] = 1
            continue
        for high in range(HOME):
            for low in range(high + 1):
                after, chance = int64(best[row, high, 3]), 1 / 36
                if high != low:
                    one = _best_of(row, successors[row, high], best, low, 1, means)
                    other = _best_of(row, successors[row, low], best, high, 1, means)
                    after, chance = one if means[one] <= means[other] else other, 2 / 36
                means[row] += chance * (1 + means[after])
                for rolls in range(1, chances.shape[1]):
                    chances[row, rolls] += chance * chances[after, rolls - 1]
