"""Connect Four behind the `Game` interface. Its positions and moves are OpenSpiel's."""

from collections.abc import Sequence

from ..search.compiled import CompiledGame, Position
from .formats.svg_board import board_svg
from .rules import COLUMNS, FEATURES, MIRROR, ROWS, RULES, STRIDE


class ConnectFour(CompiledGame):
    """Seven columns of six rows. A move is a column, from 0."""

    name = "connect_four"
    rules = RULES
    features = FEATURES
    symmetries = (MIRROR,)

    def _rows(self, position: Position) -> list[str]:
        """The rows from the top, with `x` for seat 0, `o` for seat 1 and `.` for an empty cell."""
        crosses, noughts = self.state(position)["stones"].tolist()

        def mark(bit: int) -> str:
            return "x" if crosses >> bit & 1 else "o" if noughts >> bit & 1 else "."

        return [
            "".join(mark(STRIDE * column + row) for column in range(COLUMNS))
            for row in reversed(range(ROWS))
        ]

    def draw(self, position: Position) -> str:
        turn = [] if self.outcome(position) else [f"Seat {self.to_move(position)} to move"]
        return "\n".join([*self._rows(position), *turn])

    def picture(self, position: Position, moves: Sequence[str] = ()) -> str:
        return board_svg(position.history, moves)
