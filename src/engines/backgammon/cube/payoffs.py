"""What each result of a game is worth, with the cube as it is and after further doubles.

A result's *worth* is its points for money, and in a match the chance of then winning the match.
*Normalised* equity is worth on a scale where winning the present cube is 1 and losing it is -1.
"""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..rules.stakes import Stakes
from .match_equity import match_equity

LEVELS = 8
"""The present cube and seven further doubles, which is enough to end the longest match."""
RESULTS = (1, 2, 3, -1, -2, -3)
"""Winning a single game, a gammon and a backgammon, and losing each."""
PAYOFFS = np.dtype(
    [
        ("equities", "f8", (LEVELS, len(RESULTS))),  # normalised, after so many doubles
        ("may_double", "u1", (LEVELS, 2)),  # the side on roll, and the other, if the cube is theirs
        ("rough", "f4", len(RESULTS)),  # one equity a result, for ranking moves cheaply
        ("is_unlimited_money", "u1"),  # the cube limit is too far off to matter in a bear-off
    ],
    align=True,
)
"""The stakes as compiled code reads them, from the point of view of the side on roll."""


def worth(stakes: Stakes | None, seat: int, points: int) -> float:
    """The worth to `seat` of winning `points`, cube included, or of losing them if negative."""
    if stakes is None or not stakes.length:
        return points
    away, other_away = stakes.away(seat), stakes.away(1 - seat)
    post_crawford = 1 in (away, other_away)
    return match_equity(away - max(points, 0), other_away + min(points, 0), post_crawford)


def winning_chance(stakes: Stakes, seat: int) -> float:
    """The chance that `seat` wins the match, before a game at this score."""
    return match_equity(stakes.away(seat), stakes.away(1 - seat), stakes.post_crawford)


@functools.lru_cache(4096)
def worth_scale(stakes: Stakes | None, seat: int) -> tuple[float, float]:
    """`(middle, unit)`, such that a normalised equity is worth `middle + unit * equity`."""
    cube = stakes.cube if stakes else 1
    win, loss = worth(stakes, seat, cube), worth(stakes, seat, -cube)
    return (win + loss) / 2, (win - loss) / 2


def worth_of_equity(equity: float, stakes: Stakes | None, seat: int) -> float:
    """A normalised equity of `seat` as points, or in a match as the chance of winning it."""
    middle, unit = worth_scale(stakes, seat)
    return middle + unit * equity


@functools.lru_cache(4096)
def _payoffs(stakes: Stakes | None, seat: int) -> np.ndarray:
    payoffs = np.zeros(1, PAYOFFS)
    equities, may_double = payoffs["equities"][0], payoffs["may_double"][0]
    middle, unit = worth_scale(stakes, seat)
    for level in range(LEVELS):
        cube = (stakes.cube if stakes else 1) << level
        equities[level] = [(worth(stakes, seat, cube * kind) - middle) / unit for kind in RESULTS]
    if stakes:
        payoffs["is_unlimited_money"] = not stakes.length and stakes.cube_limit >= 16 * stakes.cube
        if not stakes.gammons_count:
            equities[0] = np.sign(RESULTS)
        for level in range(LEVELS - 1):
            may_double[level] = [_may_double(stakes, side, level) for side in (seat, 1 - seat)]
    payoffs["rough"] = equities[0]
    if may_double[0].any():  # a double may change what gammons are worth, so meet it half way
        win, loss = equities[1, 0], equities[1, 3]
        payoffs["rough"] = (equities[0] + (2 * equities[1] - win - loss) / (win - loss)) / 2
    return payoffs


def _may_double(stakes: Stakes, seat: int, level: int) -> bool:
    """Whether `seat` may double now, or if it takes the last of `level` further doubles."""
    if level == 0:
        return stakes.may_double(seat)
    cube = stakes.cube << level
    is_dead = bool(stakes.length) and cube >= stakes.away(seat)
    return cube < stakes.cube_limit and not (stakes.crawford or is_dead)


class Scoring(NamedTuple):
    """The payoffs of N boards. Rows 2k and 2k + 1 of `table` are the two sides of one game."""

    table: np.ndarray  # `PAYOFFS` [S]
    rows: np.ndarray  # int64 [N], the row of each board's side on roll

    @classmethod
    def of(cls, stakes: Sequence[Stakes | None], seats: Sequence[int]) -> "Scoring":
        """For boards with these stakes and these seats on roll. None is cubeless money."""
        places: dict[Stakes | None, int] = {}
        games = [places.setdefault(one, len(places)) for one in stakes]
        table = np.empty(2 * len(places), PAYOFFS)
        for one, place in places.items():
            table[2 * place], table[2 * place + 1] = _payoffs(one, 0)[0], _payoffs(one, 1)[0]
        return cls(table, 2 * np.array(games, np.int64) + np.array(seats, np.int64))

    def take(self, which: np.ndarray | slice) -> "Scoring":
        return Scoring(self.table, self.rows[which])

    def turned(self) -> "Scoring":
        """The same games with the other side on roll."""
        return Scoring(self.table, self.rows ^ 1)
