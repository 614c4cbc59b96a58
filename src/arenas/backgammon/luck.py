"""The luck of a backgammon game, in points.

A roll's luck is the value of its best play less the mean of that over all rolls. Its expectation
is zero on any board and for any judge, so subtracting it from the result adds no bias.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...engines.backgammon.game import BACKGAMMON, Position, stacked
from ...engines.backgammon.rules.board import ROLL_CHANCES, ROLLS
from ...engines.backgammon.search.values import EQUITY

_ROLL_INDEX = {(high, low): index for index, (high, low) in enumerate(ROLLS.tolist())}


class LuckJudge(Protocol):
    def roll_values(self, boards: np.ndarray) -> np.ndarray:
        """[N, 21, 8]: the mover's value of the best play of each roll on each of N boards."""


def positions_of(seed: int, moves: Sequence[str]) -> list[Position]:
    """The position, with its dice, before each move of a game."""
    position, positions = BACKGAMMON.initial(), []
    for turn, move in enumerate(moves):
        positions.append(BACKGAMMON.chance(position, seed, turn))
        position = BACKGAMMON.play(positions[-1], move)
    return positions


def luck_of(games: Sequence[Sequence[Position]], judge: LuckJudge) -> list[float]:
    """Seat 0's luck less seat 1's, in each game. Boards that the games share are judged once."""
    distinct = {position.checkers: position for game in games for position in game}
    if not distinct:
        return [0.0] * len(games)
    equities = judge.roll_values(stacked(list(distinct.values()))[0])[:, :, EQUITY]
    by_board = dict(zip(distinct, equities.astype(np.float64), strict=True))
    totals = []
    for game in games:
        total = 0.0
        for turn, position in enumerate(game):
            by_roll = by_board[position.checkers]
            # Either seat may win the opening roll, so there the mean of all outcomes is zero.
            expected = (by_roll * ROLL_CHANCES).sum() if turn else 0.0
            total += (by_roll[_ROLL_INDEX[position.roll()]] - expected) * (1 - 2 * position.seat)
        totals.append(float(total))
    return totals
