"""Connect Four in the app: click a column."""

from collections.abc import Sequence
from typing import Any

from ..view import Clicks, GameView, Spot


class View(GameView[Any]):
    title = "Connect Four"
    position_help = 'The columns played, from 0: {"history": [3, 4]}'

    def seat_names(self, count: int) -> Sequence[str]:
        return "Red", "Yellow"

    def label(self, position: Any, move: str) -> str:
        return f"column {move}"

    def clicks(self, position: Any) -> dict[Clicks, str]:
        return {(move,): move for move in self.rules.moves(position)}

    def spot(self, name: str) -> Spot:
        return Spot(f'[data-column="{name}"]', f"column {name}")
