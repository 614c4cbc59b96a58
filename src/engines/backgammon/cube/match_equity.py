"""The chance of winning a match from any score, between games.

Up to 25 points away the figures are Neil Kazaross's XG2 table. Longer scores are extrapolated,
so as to continue its trend. GNU Backgammon's own extension does not: it drops by up to 0.6 points
too much from 25-away to 26-away, and stays that far below ours, or further.
"""

import functools
from pathlib import Path
from statistics import NormalDist

import numpy as np

from ....errors import UserError

MAX_AWAY = 64
_TABULATED = 25
_GAMMON_SHARE = 0.28
"""Of the wins of a player far behind, those that are gammons. It continues the table's trend."""


def match_equity(away: int, other_away: int, post_crawford: bool = False) -> float:
    """The chance that a player who needs `away` points beats one who needs `other_away`.

    If one of them needs 1 point, the next game is the Crawford game unless `post_crawford`.
    """
    if away <= 0 or other_away <= 0:
        return float(away <= 0)
    if max(away, other_away) > MAX_AWAY:
        raise UserError(f"a match may be {MAX_AWAY} points long at most")
    before_crawford, after_crawford = _tables()
    if post_crawford and other_away == 1:
        return float(after_crawford[away])
    if post_crawford and away == 1:
        return 1 - float(after_crawford[other_away])
    return float(before_crawford[away, other_away])


@functools.cache
def _tables() -> tuple[np.ndarray, np.ndarray]:
    """[away, other_away] up to the Crawford game, and [away] against 1-away after it."""
    figures = np.loadtxt(Path(__file__).with_name("kazaross_xg2.txt"))
    before, after = np.full((MAX_AWAY + 1, MAX_AWAY + 1), 0.5), np.ones(MAX_AWAY + 1)
    before[1 : _TABULATED + 1, 1 : _TABULATED + 1] = figures[:-1]
    after[1 : _TABULATED + 1] = figures[-1]
    for away in range(_TABULATED + 1, MAX_AWAY + 1):
        # Against 1-away the trailer must win this game, with the cube on 2 after the Crawford game.
        after[away] = _after_a_win(after, away, cube=2) / 2
        before[away, 1] = _after_a_win(after, away, cube=1) / 2
        for other_away in range(2, away):
            before[away, other_away] = _extrapolated(before, away, other_away)
        before[1:away, away] = 1 - before[away, 1:away]
    return before, after


def _after_a_win(after_crawford: np.ndarray, away: int, cube: int) -> float:
    single, gammon = after_crawford[away - cube], after_crawford[away - 2 * cube]
    return (1 - _GAMMON_SHARE) * single + _GAMMON_SHARE * gammon


def _extrapolated(table: np.ndarray, away: int, other_away: int) -> float:
    """The trailer's chance if the score is a random walk, scaled to meet the table's last row."""
    normal, nearest = NormalDist(), min(other_away, _TABULATED - 1)
    scale = normal.inv_cdf(table[_TABULATED, nearest]) / _lead(_TABULATED, nearest)
    return normal.cdf(scale * _lead(away, other_away))


def _lead(away: int, other_away: int) -> float:
    """The lead, against the spread of the points still to be played."""
    return (other_away - away) / (away + other_away) ** 0.5
