"""Connect Four in the app: click a column."""

from typing import Any

from ...engines.connect_four.formats.svg_board import board_svg
from ..view import Clicks, GameView, Scene, Spot


class View(GameView):
    seat_names = ("Red", "Yellow")
    position_help = 'The columns played, from 0: {"history": [3, 4]}'

    @property
    def title(self) -> str:
        return "Connect Four"

    def label(self, position: Any, move: str) -> str:
        return f"column {move}"

    def picture(self, position: Any, scene: Scene) -> str:
        return board_svg(self.rules.board(position)["history"], scene.marks)

    def clicks(self, position: Any) -> dict[Clicks, str]:
        return {(str(move),): str(move) for move in self.rules.moves(position)}

    def spot(self, name: str) -> Spot:
        return Spot(f'[data-column="{name}"]', f"column {name}")
