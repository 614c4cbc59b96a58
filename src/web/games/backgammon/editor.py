"""The editor of backgammon positions: checkers by clicks; dice, cube and score in a form."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from ....engines.backgammon.formats.svg_board import SEAT_NAMES, board_svg
from ....engines.backgammon.game import DOUBLE, Position, Stakes
from ....engines.backgammon.rules.board import BAR, CHECKERS, OFF, SHAPE, check_boards
from ....errors import UserError
from ...editor import Editor, Setting

_Seat = Literal[0, 1]
_Side = Annotated[
    list[Annotated[int, Field(ge=0, le=CHECKERS)]], Field(min_length=26, max_length=26)
]
_SEATS = list(enumerate(SEAT_NAMES))
_ROLLS = [f"{high}{low}" for high in range(1, 7) for low in range(1, high + 1)]


class Draft(BaseModel):
    checkers: tuple[_Side, _Side]  # by seat and by its own places: 0 is off, and 25 the bar
    bottom: _Seat
    on_roll: _Seat
    dice: str = Field(pattern="^([1-6]{2}|doubled|)$")
    cube: NonNegativeInt  # 0 for a game without one
    owner: _Seat | None
    length: NonNegativeInt
    score: tuple[NonNegativeInt, NonNegativeInt]
    rule: Literal["", "crawford", "jacoby"]
    beavers: bool


class BoardEditor(Editor[Position, Draft]):
    kind = Draft
    tools: ClassVar[Mapping[str, str]] = {"0": "Add White", "1": "Add Black", "remove": "Remove"}

    def draft(self, position: Position, bottom: int) -> Draft:
        stakes = position.stakes or Stakes(cube_limit=1)
        sides = position.board[:, : BAR + 1].tolist()
        return Draft(
            checkers=(sides[position.seat], sides[1 - position.seat]),
            bottom=1 if bottom else 0,
            on_roll=1 if position.seat else 0,
            dice="doubled" if position.doubled else "".join(map(str, position.dice or ())),
            cube=stakes.cube if stakes.cube_limit > 1 else 0,
            owner=None if stakes.owner is None else 1 if stakes.owner else 0,
            length=stakes.length,
            score=stakes.score,
            rule="crawford" if stakes.crawford else "jacoby" if stakes.jacoby else "",
            beavers=stakes.beavers,
        )

    def settings(self, draft: Draft) -> list[Setting]:
        dice = [("", "Not rolled"), ("doubled", "Has doubled"), *zip(_ROLLS, _ROLLS, strict=True)]
        cubes = [(0, "No cube"), *((2**power, str(2**power)) for power in range(11))]
        rules = [("", "Neither"), ("crawford", "Crawford game"), ("jacoby", "Jacoby rule")]
        return [
            Setting("on_roll", "On roll", _SEATS),
            Setting("dice", "Dice", dice),
            Setting("cube", "Cube", cubes),
            Setting("owner", "Cube owner", [(None, "Centred"), *_SEATS]),
            Setting("length", "Match to (0: money)"),
            Setting("rule", "Crawford or Jacoby", rules),
            Setting("beavers", "Beavers", [(False, "No"), (True, "For money")]),
            *(Setting(f"score.{seat}", f"{name}'s score") for seat, name in _SEATS),
        ]

    def picture(self, draft: Draft, narrow: bool) -> str:
        position = _checkers_and_dice(draft)
        try:
            position = replace(position, stakes=_stakes(draft), doubled=draft.dice == "doubled")
        except UserError:  # `position` says what is wrong with them
            return board_svg(position, bottom=draft.bottom, score=(0, 0))
        return board_svg(
            position, bottom=draft.bottom, score=draft.score if position.is_over else None
        )

    def spots(self, draft: Draft) -> dict[str, tuple[str, str]]:
        labels = {str(point): f"point {point}" for point in range(1, BAR)}
        labels["bar"] = f"{SEAT_NAMES[draft.on_roll]}'s bar"
        labels["other-bar"] = f"{SEAT_NAMES[1 - draft.on_roll]}'s bar"
        return {name: (f'[data-spot="{name}"]', label) for name, label in labels.items()}

    def click(self, draft: Draft, tool: str, spot: str) -> None:
        """A checker comes from those borne off, and any that it replaces go there."""
        mover, other = draft.on_roll, 1 - draft.on_roll
        if spot.isdecimal():
            places = {mover: int(spot), other: BAR - int(spot)}
        elif tool == "remove":
            places = {mover if spot == "bar" else other: BAR}
        else:
            places = {int(tool): BAR}
        is_adding = tool != "remove" and draft.checkers[int(tool)][OFF] > 0
        for seat, place in places.items():
            side = draft.checkers[seat]
            change = -min(side[place], 1) if tool == "remove" else 0
            if is_adding:
                change = 1 if seat == int(tool) else -side[place]
            side[place] += change
            side[OFF] -= change

    def clear(self, draft: Draft) -> None:
        draft.checkers = [CHECKERS] + [0] * BAR, [CHECKERS] + [0] * BAR

    def position(self, draft: Draft) -> Position:
        position = replace(_checkers_and_dice(draft), stakes=_stakes(draft))
        check_boards(position.board[None])
        if position.is_over:
            raise UserError("each side needs a checker on the board")
        return position.after_cube_move(DOUBLE) if draft.dice == "doubled" else position


def _checkers_and_dice(draft: Draft) -> Position:
    board = np.zeros(SHAPE, np.uint8)
    board[:, : BAR + 1] = draft.checkers[draft.on_roll], draft.checkers[1 - draft.on_roll]
    position = Position(board.tobytes(), seat=draft.on_roll)
    return position.with_dice(*map(int, draft.dice)) if draft.dice.isdecimal() else position


def _stakes(draft: Draft) -> Stakes:
    """A cube at 1 has no owner, and Jacoby and beavers need money play with a cube."""
    stakes = Stakes(
        cube=draft.cube or 1,
        owner=draft.owner if draft.cube > 1 else None,
        length=draft.length,
        score=draft.score,
        crawford=draft.rule == "crawford",
        jacoby=draft.rule == "jacoby" and not draft.length and draft.cube > 0,
        beavers=draft.beavers and not draft.length and draft.cube > 0,
    )
    return stakes if draft.cube else replace(stakes, cube_limit=1)
