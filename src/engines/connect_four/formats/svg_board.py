"""The board as SVG, for reports and the web app. Each column has a `data-column`, from 0."""

from collections.abc import Sequence

from ..rules import COLUMNS, ROWS

_CELL, _EDGE, _RADIUS = 64, 12, 26
_WIDTH, _HEIGHT = COLUMNS * _CELL + 2 * _EDGE, ROWS * _CELL + 2 * _EDGE + 18
_FRAME, _HOLE = "#2456b3", "#eef2f9"
_MARK_COLOURS = ("#12a150", "#e5383b", "#2f6fed")
# By seat: a fill, and a motif about the disc's centre, so that they differ by more than colour.
_DISCS = (
    ("#d9382c", '<path d="M-9-9 9 9M9-9-9 9" stroke="#ffd9d3" stroke-width="5"/>'),
    ("#f6c631", '<circle r="11" fill="none" stroke="#8a6100" stroke-width="4.5"/>'),
)
_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))

Cell = tuple[int, int]
"""A column, and a row from the bottom."""


def board_svg(history: Sequence[int], moves: Sequence[str] = ()) -> str:
    """The discs of the columns in `history`, with the last one and any four in a line marked.

    Each of `moves` gets a ring where its disc would land: green, then red, then blue.
    """
    heights = [0] * COLUMNS
    seats: dict[Cell, int] = {}
    for turn, column in enumerate(history):
        seats[column, heights[column]] = turn % 2
        heights[column] += 1
    parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="18" fill="{_FRAME}"/>']
    parts += [_column(column, seats) for column in range(COLUMNS)]
    if history:
        last = history[-1], heights[history[-1]] - 1
        parts += [_ring(cell, _RADIUS + 2, "#fff") for cell in _completed_lines(last, seats)]
        parts.append(_ring(last, _RADIUS + 2, "#fff"))
    for index, move in enumerate(moves):
        colour = _MARK_COLOURS[index % len(_MARK_COLOURS)]
        parts.append(_ring((int(move), heights[int(move)]), _RADIUS - 8, colour, width=8))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        'aria-label="Connect Four board" font-family="system-ui, sans-serif">'
        f"{''.join(parts)}</svg>"
    )


def _centre(cell: Cell) -> tuple[int, int]:
    column, row = cell
    return _EDGE + column * _CELL + _CELL // 2, _EDGE + (ROWS - row) * _CELL - _CELL // 2


def _column(column: int, seats: dict[Cell, int]) -> str:
    left = _EDGE + column * _CELL
    parts = [
        f'<rect x="{left}" y="{_EDGE}" width="{_CELL}" height="{ROWS * _CELL}" fill="{_FRAME}"/>',
        f'<text x="{left + _CELL // 2}" y="{_HEIGHT - 11}" font-size="15" font-weight="600" '
        f'text-anchor="middle" fill="#dbe6fb">{column}</text>',
    ]
    for row in range(ROWS):
        (x, y), seat = _centre((column, row)), seats.get((column, row))
        if seat is None:
            parts.append(f'<circle cx="{x}" cy="{y}" r="{_RADIUS}" fill="{_HOLE}"/>')
        else:
            fill, motif = _DISCS[seat]
            disc = f'<circle r="{_RADIUS}" fill="{fill}"/>{motif}'
            parts.append(f'<g transform="translate({x} {y})" data-seat="{seat}">{disc}</g>')
    return f'<g data-column="{column}">{"".join(parts)}</g>'


def _ring(cell: Cell, radius: int, colour: str, width: int = 5) -> str:
    x, y = _centre(cell)
    return (
        f'<circle cx="{x}" cy="{y}" r="{radius}" fill="none" stroke="{colour}" '
        f'stroke-width="{width}" pointer-events="none"/>'
    )


def _completed_lines(last: Cell, seats: dict[Cell, int]) -> list[Cell]:
    """The other cells of any lines of four through the last disc."""
    cells = set()
    for across, up in _DIRECTIONS:
        for first in range(-3, 1):
            line = [(last[0] + i * across, last[1] + i * up) for i in range(first, first + 4)]
            if all(seats.get(cell) == seats[last] for cell in line):
                cells.update(line)
    return sorted(cells - {last})
