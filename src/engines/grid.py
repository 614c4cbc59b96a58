"""A board of cells with pieces on them, as text and as SVG. Any grid game can describe one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from string import ascii_lowercase
from typing import Literal

_CELL, _EDGE, _RADIUS = 56, 30, 22
_HEX_ROW = 48.5  # the height of a row of hexagons
_HEXAGON = "M0-32.3 28-16.2V16.2L0 32.3-28 16.2V-16.2Z"
_WOOD, _INK = "#e3c28a", "#4a3818"
_MARK_COLOURS = ("#12a150", "#e5383b", "#2f6fed")
_COLOURS = {  # a fill, and what shows on it; in the order of the seats
    "black": ("#1d1f24", "#fff"),
    "white": ("#fbfaf6", "#000"),
    "red": ("#d9382c", "#fff"),
    "blue": ("#2456b3", "#fff"),
    "green": ("#2c8a4b", "#fff"),
    "yellow": ("#f6c631", "#000"),
}


@dataclass(frozen=True)
class Grid:
    """A cell is named by its column's letter and its row's number, such as `d3`."""

    rows: Sequence[Sequence[str]]
    """From the top: the name of each cell's piece, or "" for none."""
    pieces: Mapping[str, int]
    """Each piece's seat. A piece that is named after a colour is drawn in it."""
    style: Literal["squares", "lines", "hexagons"] = "squares"
    """`lines` puts the pieces on crossings, as in Go."""
    first_row: Literal["top", "bottom"] = "top"
    letters: str = ascii_lowercase

    def cell(self, row: int, column: int) -> str:
        """The name of a cell, whose `row` counts from the top."""
        return f"{self.letters[column]}{self._number(row)}"

    def cells_in(self, text: str) -> tuple[str, ...]:
        """The cells that a move's text names, in order: `a2a4` has two."""
        names = re.findall(r"[a-z]\d+", text.lower())
        letters = self.letters[: len(self.rows[0])]
        return tuple(n for n in names if n[0] in letters and 1 <= int(n[1:]) <= len(self.rows))

    def text(self) -> str:
        """A piece is its first letter, or its whole name if two pieces begin alike."""
        is_short = len({name[0] for name in self.pieces}) == len(self.pieces)
        width = 1 if is_short else max(map(len, self.pieces))
        lines = ["   " + " ".join(c.ljust(width) for c in self.letters[: len(self.rows[0])])]
        for row, pieces in enumerate(self.rows):
            indent = " " * row if self.style == "hexagons" else ""
            cells = " ".join((piece[:width] or ".").ljust(width) for piece in pieces)
            lines.append(f"{indent}{self._number(row):2} {cells}")
        return "\n".join(line.rstrip() for line in lines)

    def svg(self, marks: Sequence[Sequence[str]] = ()) -> str:
        """Each cell has its name as `data-spot`. `marks` has the cells of each move to ring."""
        height, width = len(self.rows), len(self.rows[0])
        right, bottom = (at + _CELL / 2 + _EDGE for at in self._centre(height - 1, width - 1))
        parts = [f'<rect width="{right:g}" height="{bottom:g}" rx="14" fill="{_WOOD}"/>']
        for column in range(width):
            parts.append(_label(self._centre(0, column)[0], _EDGE / 2, self.letters[column], _INK))
        rings = {cell: index for index, cells in enumerate(marks) for cell in cells}
        for row, pieces in enumerate(self.rows):
            x, y = self._centre(row, 0)
            parts.append(_label(x - (_CELL + _EDGE) / 2, y, str(self._number(row)), _INK))
            for column, piece in enumerate(pieces):
                name, (x, y) = self.cell(row, column), self._centre(row, column)
                drawn = self._empty_cell(row, column) + (self._piece(piece) if piece else "")
                if name in rings:
                    colour = _MARK_COLOURS[rings[name] % len(_MARK_COLOURS)]
                    drawn += f'<circle r="15" fill="none" stroke="{colour}" stroke-width="7"/>'
                # The outer group has no transform, so that its box is in the picture's own units.
                parts.append(
                    f'<g data-spot="{name}"><g transform="translate({x:g} {y:g})">{drawn}</g></g>'
                )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {right:g} {bottom:g}" '
            'role="img" aria-label="The board" font-family="system-ui, sans-serif" '
            f'text-anchor="middle">{"".join(parts)}</svg>'
        )

    def _number(self, row: int) -> int:
        return row + 1 if self.first_row == "top" else len(self.rows) - row

    def _centre(self, row: int, column: int) -> tuple[float, float]:
        x, y = _EDGE + (column + 0.5) * _CELL, _EDGE + _CELL / 2
        if self.style == "hexagons":
            return x + row * _CELL / 2, y + row * _HEX_ROW
        return x, y + row * _CELL

    def _empty_cell(self, row: int, column: int) -> str:
        half = _CELL // 2
        if self.style == "hexagons":
            return f'<path d="{_HEXAGON}" fill="none" stroke="{_INK}"/>'
        square = f'<rect x="-{half}" y="-{half}" width="{_CELL}" height="{_CELL}" fill="none"'
        if self.style == "squares":
            return f'{square} stroke="{_INK}"/>'
        left, right = half * (column > 0), half * (column < len(self.rows[0]) - 1)
        up, down = half * (row > 0), half * (row < len(self.rows) - 1)
        return f'{square}/><path d="M-{left} 0H{right}M0-{up}V{down}" stroke="{_INK}"/>'

    def _piece(self, name: str) -> str:
        seat = self.pieces[name]
        fill, ink = _COLOURS.get(name) or list(_COLOURS.values())[seat % len(_COLOURS)]
        disc = f'<circle r="{_RADIUS}" fill="{fill}" stroke="#000" data-seat="{seat}"/>'
        is_plain = name in _COLOURS or list(self.pieces.values()).count(seat) == 1
        return disc if is_plain else disc + _label(0, 0, name[:2], ink, size=26)


def _label(x: float, y: float, text: str, colour: str, size: int = 15) -> str:
    place = f'x="{x:g}" y="{y:g}" dominant-baseline="central"'
    return f'<text {place} font-size="{size}" fill="{colour}">{escape(text)}</text>'
