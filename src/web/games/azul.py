"""Azul in the app: click some tiles, then a line or the floor."""

import numpy as np

from ...engines.azul.formats.svg_board import board_svg
from ..view import Clicks, GameView, Scene, Spot


class View(GameView[np.ndarray]):
    decimals = 1

    def label(self, position: np.ndarray, move: str) -> str:
        return move.replace("->", " → ")

    def picture(self, position: np.ndarray, scene: Scene) -> str:
        return board_svg(
            self.rules.dump(position),
            scene.marks,
            before=self.rules.dump(self.read(scene.last.position)) if scene.last else None,
            names=scene.names or self.seat_names(self.rules.seats_in(position)),
            narrow=scene.narrow,
            bottom=scene.bottom or 0,
        )

    def clicks(self, position: np.ndarray) -> dict[Clicks, str]:
        return {tuple(move.split("->")): move for move in self.rules.moves(position)}

    def spot(self, name: str) -> Spot:
        source, _, colour = name.partition(" ")
        if not colour:
            return Spot(f'[data-place="{name}"]', "floor" if name == "floor" else f"line {name}")
        where = "the centre" if source == "C" else f"factory {source[1]}"
        return Spot(f'[data-take="{name}"]', f"{colour} from {where}")
