"""Azul in the app: click some tiles, then a line or the floor."""

from typing import Any

from ...engines.azul.formats.svg_board import board_svg
from ..view import Clicks, GameView, Grades, Scene, Spot


class View(GameView):
    decimals = 1
    searches_moves_equally = True
    clicks_per_step = 2

    @property
    def grades(self) -> Grades:
        return Grades(1.0, 2.5, 5.0)

    def label(self, position: Any, move: str) -> str:
        return move.replace("->", " → ")

    def picture(self, position: Any, scene: Scene) -> str:
        return board_svg(
            self.rules.board(position),
            scene.marks,
            before=self.rules.board(self.read(scene.last.position)) if scene.last else None,
            names=scene.names or self.seat_names,
            narrow=scene.narrow,
            bottom=scene.bottom or 0,
        )

    def clicks(self, position: Any) -> dict[Clicks, str]:
        return {tuple(move.split("->")): move for move in self.rules.moves(position)}

    def spot(self, name: str) -> Spot:
        source, _, colour = name.partition(" ")
        if not colour:
            return Spot(f'[data-place="{name}"]', "floor" if name == "floor" else f"line {name}")
        where = "the centre" if source == "C" else f"factory {source[1]}"
        return Spot(f'[data-take="{name}"]', f"{colour} from {where}")
