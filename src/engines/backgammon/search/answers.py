"""The search's values as an `Analysis`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...interface import Analysis, Choice
from ..formats.notation import write_move
from ..rules.board import CHECKERS, OFF, OTHER
from ..rules.position import DOUBLE, DROP, ROLL, TAKE, Position
from .batches import Moves
from .cubeful import CubeEquities
from .values import CUBEFUL_WIDTH, EQUITY, named_chances

CHANCE_NAMES = ("win", "win_gammon", "win_backgammon", "lose_gammon", "lose_backgammon")


def choice_of(board: np.ndarray, moves: Moves, index: int) -> Choice:
    """One of `moves` on `board`. It is proven if it ends the game."""
    move, value = write_move(board, moves.plays.item(index)), moves.values[index]
    proven = moves.boards.item(index, OTHER, OFF) == CHECKERS
    return Choice(
        move, value.item(EQUITY), (move,), "win" if proven else None, chances=named_chances(value)
    )


def analysis_of(
    choices: list[Choice], nodes: int, ply: int, cube: CubeEquities | None = None
) -> Analysis:
    """The position has the value and the chances of the first of `choices`."""
    details = _details(choices[0].value, choices[0].chances)
    if cube:
        details["cube"] = cube._asdict() | {"action": cube.action}
    return Analysis(choices, nodes, ply, details=details)


def _details(value: float | None, chances: Any) -> dict[str, Any]:
    return {"value": value, "chances": chances} if chances else {"value": value}


def before_roll(position: Position, value: np.ndarray, nodes: int, ply: int) -> Analysis:
    """Every choice before the roll, from the value of the side on roll if it does not double.

    A cubeless value never doubles, and answers a double as if the cube were dead.
    """
    equity, chances = value.item(EQUITY), named_chances(value)
    is_cubeful = len(value) == CUBEFUL_WIDTH
    take = CubeEquities.of(value).double_take if is_cubeful else None
    return cube_analysis(position, equity, take, chances, nodes, ply)


def cube_analysis(
    position: Position,
    no_double: float,
    take: float | None,
    chances: Mapping[str, float] | None,
    nodes: int,
    ply: int,
) -> Analysis:
    """From the equities and chances of the side on roll. `take` is None from a cubeless judge."""
    if position.stakes is None:
        return Analysis([], nodes, ply, details=_details(no_double, chances))
    offered, cube = replace(position.undoubled(), doubled=True), None
    if take is not None and (position.doubled or position.may_double):
        taken = [value for move, value in _answers(offered, take).items() if move != DROP]
        cube = CubeEquities(no_double, -max(taken))
    equities = {ROLL: no_double}
    if position.doubled:
        equities = _answers(position, 2 * no_double if take is None else take)
        if chances and position.decider != position.seat:
            chances = opposite_chances(chances)
    elif cube:
        both = [(ROLL, no_double), (DOUBLE, cube.double)]
        equities = dict(both[::-1] if cube.doubles else both)
    order = sorted(equities, key=lambda move: -equities[move]) if position.doubled else equities
    choices = [Choice(move, equities[move], (move,), chances=chances) for move in order]
    return analysis_of(choices, nodes, ply, cube)


def _answers(position: Position, take: float) -> dict[str, float]:
    """For the side that must answer, from the doubler's equity after a plain take.

    A redouble doubles the stakes and leaves the cube where it is, so it doubles that equity.
    """
    stake, sign = 1 << position.redoubles, 1 if position.decider == position.seat else -1
    equities = {TAKE: sign * stake * take, DROP: -float(stake)}
    for move in position.answers[len(equities) :]:
        equities[move] = -max(_answers(position.after_cube_move(move), take).values())
    return equities


def opposite_chances(chances: Mapping[str, float]) -> dict[str, float]:
    """The other side's."""
    win, *others = (chances[name] for name in CHANCE_NAMES)
    return dict(zip(CHANCE_NAMES, [1 - win, *others[2:], *others[:2]], strict=True))
