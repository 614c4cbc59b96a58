"""A turn as single checker steps, for a program that lets a person make them one at a time."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ....errors import UserError
from ..rules.board import BAR, CHECKERS, HOME, MOVER, OFF, OTHER, turned
from ..rules.moves import legal_results, steps_of
from ..rules.position import Position
from .notation import write_move

Steps: TypeAlias = tuple[tuple[int, int], ...]
"""Each (from, to) is one checker moved by one die, in the mover's numbering: 25 bar, 0 off."""


def after_steps(board: np.ndarray, steps: Sequence[Sequence[int]]) -> np.ndarray:
    """The board after some checkers have moved and hit, with the same side on roll.

    The dice are not consulted. `UserError` if a checker is missing or lands on a made point.
    """
    board = board.copy()
    for source, target in steps:
        if not OFF <= target < source <= BAR or not board[MOVER, source]:
            raise UserError(f"no checker can move {source}/{target}")
        if target != OFF and board[OTHER, BAR - target]:
            if board[OTHER, BAR - target] > 1:
                raise UserError(f"the opponent holds the {target} point")
            board[OTHER, BAR - target] = 0
            board[OTHER, BAR] += 1
        board[MOVER, source] -= 1
        board[MOVER, target] += 1
    return board


def dice_left(position: Position, steps: Sequence[Sequence[int]]) -> list[int]:
    """The dice that legal `steps` have not used, the highest first. A double has four."""
    high, low = position.roll()
    left = [high] * 4 if high == low else [high, low]
    for source, target in steps:
        left.remove(min(die for die in left if die >= source - target))
    return left


@functools.lru_cache(8)
def step_orders(position: Position) -> dict[Steps, str]:
    """Every legal order of steps for the position's dice, with the move that it makes."""
    board, (high, low) = position.board, position.roll()
    results = legal_results(board, (high, low))
    moves = {
        after.tobytes(): write_move(board, play)
        for after, play in zip(turned(results.boards), results.plays, strict=True)
    }
    orders: dict[Steps, str] = {}

    def extend(now: np.ndarray, dice: list[int], steps: Steps) -> None:
        if not dice or now[MOVER, OFF] == CHECKERS:
            if move := moves.get(now.tobytes()):
                orders[steps] = move
            return
        for die in set(dice):
            left = dice.copy()
            left.remove(die)
            for step in _steps_with(now, die):
                extend(after_steps(now, [step]), left, (*steps, step))

    used = [step.die for step in steps_of(results.plays[0])]
    can_finish = (results.boards[:, OTHER, OFF] == CHECKERS).any()
    extend(board, [high, low] if can_finish and high != low else used, ())
    return dict(sorted(orders.items(), reverse=True))


def _steps_with(board: np.ndarray, die: int) -> list[tuple[int, int]]:
    mine, his = board.tolist()
    places = [place for place in range(1, BAR + 1) if mine[place]]
    steps = []
    for source in [BAR] if mine[BAR] else places:
        if source > die:
            if his[BAR - (source - die)] < 2:
                steps.append((source, source - die))
        elif places[-1] <= HOME and source in (die, places[-1]):
            steps.append((source, OFF))
    return steps


def next_steps(position: Position, steps: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """The steps that can follow `steps` on the way to a legal move."""
    made = _as_steps(steps)
    longer = [order for order in step_orders(position) if len(order) > len(made)]
    return sorted({order[len(made)] for order in longer if order[: len(made)] == made})


def move_of(position: Position, steps: Sequence[Sequence[int]]) -> str | None:
    """The move that `steps` make, or None unless they are a whole legal turn."""
    return step_orders(position).get(_as_steps(steps))


def _as_steps(steps: Sequence[Sequence[int]]) -> Steps:
    return tuple((source, target) for source, target in steps)
