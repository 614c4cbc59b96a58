"""Azul in the app: click some tiles, then a line or the floor."""

from typing import Any

import numpy as np

from ....engines.azul.formats.svg_board import board_svg, tile_svg
from ....engines.azul.game import Azul
from ...view import Clicks, Ending, GameView, Scene, Spot
from .editor import TableEditor

_STEP_LABELS = {
    "tile": "Row {row}, {colour}",
    "floor": "Floor",
    "row": "Bonus for row {row}",
    "column": "Bonus for column {column}",
    "colour": "Bonus for all five {colour}",
}


class View(GameView[np.ndarray]):
    rules: Azul
    decimals = 1
    editor = TableEditor()
    seat_counts = (2, 3, 4)

    def score(self, position: np.ndarray, resigned: Ending | None = None) -> list[int]:
        return [player["score"] for player in self.rules.dump(position)["players"]]

    def scoring(self, position: np.ndarray, move: str) -> dict[str, Any] | None:
        steps = [
            {"seat": step.seat, "points": step.points, "score": step.score}
            | {"svg": step.colour and tile_svg(step.colour)}
            | {
                "label": _STEP_LABELS[step.kind].format(
                    row=(step.row or 0) + 1, column=(step.column or 0) + 1, colour=step.colour
                )
            }
            for step in self.rules.round_scoring(position, move)
        ]
        title = f"Round {self.rules.dump(position)['round']}"
        return {"title": title, "steps": steps} if steps else None

    def label(self, position: np.ndarray, move: str) -> str:
        return move.replace("->", " → ")

    def picture(self, position: np.ndarray, scene: Scene) -> str:
        before = self.read(scene.last.position) if scene.last else None
        steps = (
            self.rules.round_scoring(before, scene.last.move)
            if scene.last and before is not None
            else []
        )
        return board_svg(
            self.rules.dump(position),
            scene.marks,
            before=None if before is None else self.rules.dump(before),
            points={(s.seat, s.row, s.column): s.points for s in steps if s.kind == "tile"},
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
