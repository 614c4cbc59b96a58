"""The boards of OpenSpiel's grid games, read from the text that OpenSpiel prints for a state."""

import math
import string
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ..grid import Grid

_GO_LETTERS = "abcdefghjklmnopqrstuvwxyz"
_KINGS = "♚♔"


def _numbered(grid: Grid, action: int) -> str:
    return grid.cell(*divmod(action, len(grid.rows[0])))


def _dropped(grid: Grid, column: int) -> str:
    return grid.cell(sum(not row[column] for row in grid.rows) - 1, column)


class Board(NamedTuple):
    """How one game prints its board."""

    marks: tuple[str, str]
    """Each seat's characters for its pieces."""
    seats: tuple[str, str] = ("Black", "White")
    empty: str = "."
    kings: str = ""
    """Each seat's character for a crowned piece."""
    first_row: Literal["top", "bottom"] = "top"
    style: Literal["squares", "lines", "hexagons"] = "squares"
    letters: str = string.ascii_lowercase
    cell_of: Callable[[Grid, int], str] | None = None
    """Where an action puts a piece, if OpenSpiel's name for it does not say."""

    def grid(self, state: Any) -> Grid | None:
        """None if parameters make it print something else, such as a board in three dimensions."""
        _, *sizes = state.get_game().observation_tensor_shape()
        height, width = sizes if len(sizes) == 2 else [math.isqrt(sizes[0])] * 2
        if self.style == "hexagons":  # its tensor's shape has the columns first
            height, width = width, height
        colours = [seat.lower() for seat in self.seats]
        names = {self.empty: ""} | dict(zip(self.kings, _KINGS, strict=False))
        names |= {mark: colours[seat] for seat in range(2) for mark in self.marks[seat]}
        digits = "".join(set(string.digits) - names.keys())  # of a row's number
        lines = [line.replace(" ", "").rstrip(digits)[-width:] for line in str(state).splitlines()]
        rows = [line for line in lines if len(line) == width and set(line) <= names.keys()]
        if len(rows) != height or width > len(self.letters):
            return None
        pieces = {
            name: seat
            for own in (colours, _KINGS[: len(self.kings)])
            for seat, name in enumerate(own)
        }
        cells = [[names[mark] for mark in row] for row in rows]
        return Grid(cells, pieces, self.style, self.first_row, self.letters)


BOARDS = {
    "breakthrough": Board(("b", "w"), first_row="bottom"),
    "checkers": Board(("o", "+"), kings="8*", first_row="bottom"),
    "clobber": Board(("o", "x"), ("White", "Black"), first_row="bottom"),
    "connect_four": Board(("x", "o"), ("Red", "Yellow"), first_row="bottom", cell_of=_dropped),
    "go": Board(("X", "O"), empty="+", first_row="bottom", style="lines", letters=_GO_LETTERS),
    "gomoku": Board(("b", "w"), style="lines", cell_of=_numbered),
    "hex": Board(("xyzX", "opqO"), style="hexagons"),
    "mnk": Board(("x", "o"), cell_of=_numbered),
    "othello": Board(("x", "o"), empty="-"),
    "tic_tac_toe": Board(("x", "o"), cell_of=_numbered),
}
