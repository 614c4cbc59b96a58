"""The luck of the dice.

A roll's luck is the value of its best play less the mean of that over all rolls. Its expectation
is zero on any board and for any judge, so subtracting it from the result adds no bias.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np

from ...engines.backgammon.cube.payoffs import worth_scale
from ...engines.backgammon.game import Position
from ...engines.backgammon.rules.board import ROLL_CHANCES, ROLLS

_ROLL_INDEX = {(high, low): index for index, (high, low) in enumerate(ROLLS.tolist())}
_OPENING_ROLLS = ROLLS[:, 0] != ROLLS[:, 1]


class LuckJudge(Protocol):
    def roll_equities(self, positions: Sequence[Position], ply: int = 0, /) -> np.ndarray:
        """[N, 21]: the mover's normalised equity after the best play of each of `ROLLS`."""


def roll_lucks(
    rolled: Sequence[Position], openings: Sequence[bool], judge: LuckJudge, ply: int = 0
) -> list[float]:
    """The luck of each position's dice for the side that rolled them, in normalised equity.

    `openings` says which rolls were the first of a game. Such a roll also picks the starter, so
    its 30 outcomes include those of the other seat.
    """
    before = [replace(position, dice=None, rolling=True) for position in rolled]
    other_starter = {
        position: replace(position, seat=1 - position.seat)
        for position, opening in zip(before, openings, strict=True)
        if opening
    }
    distinct = list(dict.fromkeys([*before, *other_starter.values()]))
    if not distinct:
        return []
    judged = judge.roll_equities(distinct, ply).astype(np.float64)
    equities = dict(zip(distinct, judged, strict=True))
    lucks = []
    for position, unrolled, opening in zip(rolled, before, openings, strict=True):
        by_roll = equities[unrolled]
        if opening:
            expected = (by_roll - equities[other_starter[unrolled]])[_OPENING_ROLLS].mean() / 2
        else:
            expected = by_roll @ ROLL_CHANCES
        lucks.append(float(by_roll[_ROLL_INDEX[position.roll()]] - expected))
    return lucks


def luck_of(games: Sequence[Sequence[Position]], judge: LuckJudge, ply: int = 0) -> list[float]:
    """Seat 0's luck less seat 1's: in points for a game, and in winning chance for a match.

    Each game or match is its positions in order. Those that several share are judged once.
    """
    indices, rolled, openings = [], [], []
    for index, positions in enumerate(games):
        game_number = None
        for position in (position for position in positions if position.dice):
            indices.append(index)
            rolled.append(position)
            openings.append(position.game != game_number)
            game_number = position.game
    totals = [0.0] * len(games)
    for index, position, luck in zip(
        indices, rolled, roll_lucks(rolled, openings, judge, ply), strict=True
    ):
        _, unit = worth_scale(position.stakes, position.seat)
        totals[index] += -unit * luck if position.seat else unit * luck
    return totals
