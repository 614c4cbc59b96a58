"""A double played as OpenSpiel splits it: two decisions of two checker moves each."""

from typing import NamedTuple

import numpy as np

from ..rules.board import Dice, finished, turned
from ..rules.moves import HALF_TURN, WHOLE_TURN, legal_results, play_to, steps_of
from .expectimax import Search
from .values import EQUITY, NODES


class FirstDecision(NamedTuple):
    """The first decision of a turn."""

    board: np.ndarray  # uint8 [2, 32], with the side that decides next on roll
    play: int
    goes_on: bool  # the same side decides again


class Turn(NamedTuple):
    """A whole turn, as one arm plays it."""

    result: np.ndarray  # uint8 [2, 32], opponent on roll
    play: int
    nodes: int = 0


def joint_turn(search: Search, board: np.ndarray, dice: Dice, limit: int = WHOLE_TURN) -> Turn:
    """The best final board by static value."""
    best = search.moves(board[None], np.array([dice], np.uint8), limit=limit)
    return Turn(best.boards[0], int(best.plays[0]), int(best.values[0, NODES]))


def greedy_turn(search: Search, board: np.ndarray, dice: Dice) -> tuple[Turn, bool]:
    """The turn that a greedy first decision leads to, and whether it needed a second."""
    first = greedy_decision(search, board, dice)
    if not first.goes_on:
        return Turn(first.board, first.play), False
    second = joint_turn(search, first.board, dice, HALF_TURN)
    return Turn(second.result, play_to(board, dice, second.result)), True


def greedy_decision(search: Search, board: np.ndarray, dice: Dice) -> FirstDecision:
    """The best first decision by static value, taking a half-played board to be before a roll.

    Ties go to the greater board, as they do in the search.
    """
    boards, plays = legal_results(board, dice, HALF_TURN)
    half_played = dice[0] == dice[1] and len(steps_of(plays[0])) == HALF_TURN
    goes_on = half_played & ~finished(boards)
    own = turned(boards)
    next_boards = np.where(goes_on[:, None, None], own, boards)
    equities = search.values(next_boards)[:, EQUITY] * np.where(goes_on, 1, -1)
    best = max(np.flatnonzero(equities == equities.max()), key=lambda index: own[index].tobytes())
    return FirstDecision(next_boards[best], int(plays[best]), bool(goes_on[best]))
