"""Entering a move. A click moves a checker by the first die that it can use, and a drag by any.

The clicks so far are each step's two places, after `dice` if the dice have been swapped.
"""

import itertools
from collections.abc import Iterator
from typing import Literal

from ....engines.backgammon.formats.steps import (
    Steps,
    after_steps,
    dice_left,
    move_of,
    next_steps,
    step_orders,
)
from ....engines.backgammon.game import Position
from ....engines.backgammon.rules.board import BAR, OFF, OTHER
from ....errors import UserError
from ...view import Clicks, Spot

_DICE = "dice"
_NAMES = {OFF: "off", **{point: str(point) for point in range(1, BAR)}, BAR: "bar"}
_PLACES = {name: place for place, name in _NAMES.items()}
_LABELS = {"bar": "the bar", "off": "bear off"}


def read(clicks: Clicks) -> tuple[Steps, bool]:
    """The steps that `clicks` make, and whether the lower die comes first."""
    swapped = clicks[:1] == (_DICE,)
    places = [_PLACES.get(name, -1) for name in clicks[swapped:]]
    return tuple(itertools.zip_longest(places[::2], places[1::2], fillvalue=-1)), swapped


def _clicks(steps: Steps) -> Clicks:
    return tuple(_NAMES[place] for step in steps for place in step)


def ways(position: Position) -> dict[Clicks, str]:
    if position.is_over or not position.dice:
        return {}
    return {_clicks(steps): move for steps, move in step_orders(position).items() if steps}


def whole_move(position: Position, clicks: Clicks) -> str | None:
    steps, _ = read(clicks)
    return move_of(position, steps) if steps else None


def spots(position: Position, clicks: Clicks) -> list[Spot]:
    """The checkers that can move next. A click on the dice swaps them, or confirms a whole move."""
    steps, swapped = read(clicks)
    if move := whole_move(position, clicks) if position.dice else None:
        return [_spot(_DICE, "confirm the move", clicks)._replace(move=move)]
    following = next_steps(position, steps) if ways(position) else []
    if clicks and not following:
        raise UserError("no legal move begins like that")
    found = []
    for source in sorted({source for source, _ in following}, reverse=True):
        paths = {path[-1][1]: path for path in reversed(list(_paths(position, steps, source)))}
        drops = [_place(end, clicks + _clicks(path), "target") for end, path in paths.items()]
        step = (max if swapped else min)(step for step in following if step[0] == source)
        found.append(_place(source, clicks + _clicks((step,)))._replace(drops=drops))
    if following and not steps and len(set(dice_left(position, ()))) > 1:
        found.append(_spot(_DICE, "swap the dice", () if swapped else (_DICE,)))
    return found


def _paths(position: Position, steps: Steps, source: int) -> Iterator[Steps]:
    """The ways on for one checker, the shortest first. It stops where it hits."""
    board = after_steps(position.board, steps)
    firsts = [step for step in next_steps(position, steps) if step[0] == source]
    yield from ((step,) for step in firsts)
    for step in firsts:
        if step[1] != OFF and not board[OTHER, BAR - step[1]]:
            yield from ((step, *rest) for rest in _paths(position, (*steps, step), step[1]))


def _spot(name: str, label: str, clicks: Clicks) -> Spot:
    return Spot(f'[data-spot="{name}"]', label, clicks=clicks)


def _place(place: int, clicks: Clicks, kind: Literal["source", "target"] = "source") -> Spot:
    name = _NAMES[place]
    return _spot(name, _LABELS.get(name, f"point {name}"), clicks)._replace(kind=kind)
