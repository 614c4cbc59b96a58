"""The editor of Azul positions: tiles by clicks; scores, round and turn in a form."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from ....engines.azul.formats.svg_board import board_svg
from ....engines.azul.game import Azul
from ....engines.azul.rules.state import (
    COLOURS,
    FACTORY_TILES,
    FLOOR_SLOTS,
    LETTERS,
    MAX_FACTORIES,
    MAX_SEATS,
    SIZE,
    TILES_OF_A_COLOUR,
    factories_for,
)
from ...editor import Editor, Setting

_Colour = Literal["blue", "yellow", "red", "black", "white"]


class _Line(BaseModel):
    color: _Colour | None = None
    count: int = Field(default=0, ge=0, le=SIZE)


class _Player(BaseModel):
    score: int
    wall: list[Annotated[str, Field(pattern="^.{5}$")]] = Field(min_length=SIZE, max_length=SIZE)
    lines: list[_Line] = Field(min_length=SIZE, max_length=SIZE)
    floor: int


class Draft(BaseModel):
    """The game's JSON form. Tiles that are nowhere else are in the bag."""

    round: int
    toMove: int
    nextFirst: int
    tokenInCenter: bool
    factories: list[list[_Colour]] = Field(min_length=SIZE, max_length=MAX_FACTORIES)
    center: list[_Colour]
    players: list[_Player] = Field(min_length=2, max_length=MAX_SEATS)
    lid: dict[_Colour, int]

    @model_validator(mode="after")
    def _has_its_factories(self) -> Self:
        if len(self.factories) != (wanted := factories_for(len(self.players))):
            raise ValueError(f"{len(self.players)} players have {wanted} factories")
        return self


class TableEditor(Editor[np.ndarray, Draft]):
    kind = Draft
    tools: ClassVar[Mapping[str, str]] = {name: name.capitalize() for name in (*COLOURS, "remove")}

    def draft(self, position: np.ndarray, bottom: int) -> Draft:
        return Draft.model_validate(Azul().dump(position))

    def settings(self, draft: Draft) -> list[Setting]:
        seats = list(enumerate(_names(draft)))
        return [
            Setting("round", "Round"),
            Setting("toMove", "To move", seats),
            Setting("tokenInCenter", "The token is", [(True, "In the centre"), (False, "Taken")]),
            Setting("nextFirst", "Began the round" if draft.tokenInCenter else "Taken by", seats),
            *(Setting(f"players.{seat}.score", f"{name}'s score") for seat, name in seats),
        ]

    def picture(self, draft: Draft, narrow: bool) -> str:
        position = draft.model_dump() | {"gameOver": False}
        return board_svg(position, names=_names(draft), narrow=narrow)

    def spots(self, draft: Draft) -> dict[str, tuple[str, str]]:
        labels = {f"factory {n + 1}": f"factory {n + 1}" for n in range(len(draft.factories))}
        labels["centre "] = "the centre"
        for seat, name in enumerate(_names(draft)):
            labels[f"floor {seat}"] = f"{name}'s floor"
            for row in range(SIZE):
                labels[f"line {seat} {row}"] = f"{name}'s line {row + 1}"
                for column in range(SIZE):
                    where = f"row {row + 1}, column {column + 1}"
                    labels[f"wall {seat} {row} {column}"] = f"{name}'s wall, {where}"
        return {
            spot: ('[data-{}="{}"]'.format(*spot.split(" ", 1)), label)
            for spot, label in labels.items()
        }

    def click(self, draft: Draft, tool: str, spot: str) -> None:
        """A place on a wall has one colour, so any tool puts that tile there or takes it off."""
        kind, *words = spot.split()
        numbers, change = [int(word) for word in words], -1 if tool == "remove" else 1
        if kind == "factory":
            _change_pile(draft.factories[numbers[0] - 1], tool, FACTORY_TILES)
        elif kind == "centre":
            _change_pile(draft.center, tool, (FACTORY_TILES - 1) * len(draft.factories))
        elif kind == "floor":
            player = draft.players[numbers[0]]
            player.floor = min(max(player.floor + change, 0), FLOOR_SLOTS)
        elif kind == "line":
            lines, row = draft.players[numbers[0]].lines, numbers[1]
            colour = lines[row].color if tool == "remove" else tool
            count = (lines[row].count if lines[row].color == colour else 0) + change
            line = {"color": colour, "count": min(count, row + 1)} if count > 0 else {}
            lines[row] = _Line.model_validate(line)
        else:
            seat, row, column = numbers
            cells = list(draft.players[seat].wall[row])
            cells[column] = LETTERS[column - row] if cells[column] == "." else "."
            draft.players[seat].wall[row] = "".join(cells)

    def clear(self, draft: Draft) -> None:
        draft.factories, draft.center, draft.lid = [[] for _ in draft.factories], [], {}
        for player in draft.players:
            player.wall, player.lines, player.floor = ["." * SIZE] * SIZE, [_Line()] * SIZE, 0

    def position(self, draft: Draft) -> np.ndarray:
        """A tile that was added comes from the bag, or from the lid once the bag has none."""
        lid = {
            colour: max(0, min(count, TILES_OF_A_COLOUR - _in_play(draft, colour)))
            for colour, count in draft.lid.items()
        }
        return Azul().parse(draft.model_dump() | {"lid": lid})


def _names(draft: Draft) -> list[str]:
    return [f"Player {seat + 1}" for seat in range(len(draft.players))]


def _change_pile(tiles: list[Any], tool: str, most: int) -> None:
    if tool == "remove":
        del tiles[-1:]
    elif len(tiles) < most:
        tiles.append(tool)


def _in_play(draft: Draft, colour: _Colour) -> int:
    count = sum(tiles.count(colour) for tiles in (*draft.factories, draft.center))
    for player in draft.players:
        count += "".join(player.wall).count(LETTERS[COLOURS.index(colour)])
        count += sum(line.count for line in player.lines if line.color == colour)
    return count
