"""The search's values as an `Analysis`."""

from typing import Any

import numpy as np

from ...interface import Analysis, Choice
from ..formats.notation import write_move
from ..rules.board import CHECKERS, OFF, OTHER
from ..rules.position import DOUBLE, DROP, ROLL, TAKE, Position
from .batches import Moves
from .cubeful import CubeEquities
from .values import CUBEFUL_WIDTH, EQUITY, named_chances, opposite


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
    if position.stakes is None:
        return Analysis([], nodes, ply, details=_details(equity, chances))
    is_cubeful = len(value) == CUBEFUL_WIDTH
    cube = CubeEquities.of(value) if is_cubeful else CubeEquities(equity, 2 * equity)
    if position.doubled:
        chances = named_chances(opposite(value))
        equities = {TAKE: -cube.double_take, DROP: -cube.double_pass}
        order = [TAKE, DROP] if cube.takes else [DROP, TAKE]
    elif position.may_double and is_cubeful:
        equities = {ROLL: cube.no_double, DOUBLE: cube.double}
        order = [DOUBLE, ROLL] if cube.doubles else [ROLL, DOUBLE]
    else:
        equities, order = {ROLL: equity}, [ROLL]
    choices = [Choice(move, equities[move], (move,), chances=chances) for move in order]
    return analysis_of(choices, nodes, ply, cube if is_cubeful and len(order) > 1 else None)
