"""The board as SVG, for reports and the web app.

Each tile on the table has `data-take`, such as "F2 red". Each pattern line and floor of the side to
move has `data-place`, "1" to "5" or "floor". Joined by "->" they are a move. For an editor there
are also `data-factory` from 1, `data-centre`, and from 0 `data-floor="SEAT"`,
`data-line="SEAT ROW"` and `data-wall="SEAT ROW COLUMN"`.
"""

from collections.abc import Mapping, Sequence
from html import escape
from math import hypot
from typing import Any, NamedTuple, TypeAlias

from ....errors import UserError
from ..rules.state import COLOURS, FLOOR_SLOTS, SIZE
from .notation import MOVE_TEXT, read_move

Point: TypeAlias = tuple[float, float]

_PITCH, _TILE, _GAP = 40, 36, 12
_BOARD_WIDTH, _BOARD_HEIGHT = 444, 308
_LINES_TOP, _FLOOR_TOP, _WALL_LEFT = 42, 264, 236
_PENALTIES = (1, 1, 2, 2, 2, 3, 3)
_INK, _TABLE, _CARD, _SLOT = "#33291d", "#27505c", "#f7efdf", "#e4d8c0"
_NEW, _ARROW_COLOURS = "#f08a00", ("#12a150", "#e5383b", "#2f6fed")
# A fill, and a motif about the tile's centre, so that no two tiles differ by colour alone.
_STYLES = {
    "blue": ("#2a6fd0", '<path d="M0-12 12 0 0 12-12 0Z" fill="#e6f0ff"/>'),
    "yellow": ("#f4c236", '<circle r="9" fill="none" stroke="#7a5200" stroke-width="4"/>'),
    "red": ("#d23f34", '<path d="M-11 0H11M0-11V11" stroke="#ffe9e4" stroke-width="6"/>'),
    "black": ("#24262c", '<path d="M0-11 11 9H-11Z" fill="#7fd6d6"/>'),
    "white": ("#fdfdfb", '<path d="M-9-9 9 9M9-9-9 9" stroke="#2b9aa8" stroke-width="4"/>'),
}


class _Layout(NamedTuple):
    width: int
    height: int
    factories: list[Point]  # centres
    factory_size: int
    centre_top: int
    centre_columns: int
    centre_rows: int
    boards: list[Point]  # top left corners, by seat


def _rows_of(counts: Sequence[int], first: Point, pitch: Point) -> list[Point]:
    """Places in rows of so many, each centred below `first`."""
    return [
        (first[0] + pitch[0] * (index - (count - 1) / 2), first[1] + pitch[1] * row)
        for row, count in enumerate(counts)
        for index in range(count)
    ]


def _wide_layout(seats: int) -> _Layout:
    """Three or four boards go clockwise round the table."""
    if seats == 2:
        factories = _rows_of([SIZE], (464, 74), (164, 0))
        return _Layout(924, 536, factories, 124, 148, 16, 1, [(_GAP, 216), (468, 216)])
    factories = _rows_of([2, 3, 2] if seats == 3 else [3, 3, 3], (678, 94), (142, 146))
    boards: list[Point] = [(_GAP, _GAP), (900, _GAP), (900, 332), (_GAP, 332)]
    return _Layout(1356, 652, factories, 124, 484, 10, 3, boards[:seats])


def _narrow_layout(seats: int, near: int) -> _Layout:
    """The seat `near` is just below the table. Three or four follow it in the order of play."""
    if seats == 2:
        factories = _rows_of([SIZE], (234, 394), (91, 0))
        boards: list[Point] = [(_GAP, 556), (_GAP, _GAP)]
        return _Layout(468, 876, factories, 88, 448, 10, 2, boards[::-1] if near else boards)
    factories = _rows_of([seats + 1, seats], (234, 72), (91, 114))
    boards = [(_GAP, 388 + (seat - near) % seats * 320) for seat in range(seats)]
    return _Layout(468, 388 + seats * 320, factories, 88, 240, 10, 3, boards)


def board_svg(
    position: dict[str, Any],
    moves: Sequence[str] = (),
    *,
    before: dict[str, Any] | None = None,
    points: Mapping[Any, int] | None = None,
    names: Sequence[str] = ("Player 0", "Player 1", "Player 2", "Player 3"),
    narrow: bool = False,
    bottom: int = 0,
) -> str:
    """A position's JSON object, with an arrow for each of `moves`: green, then red, then blue.

    Tiles that the boards have gained since the position `before` are ringed, and those on the walls
    show their `points`, which are by (seat, row, column). `narrow` puts the boards above each
    other, with the seat `bottom` just below the table.
    """
    seats = len(position["players"])
    layout = _narrow_layout(seats, bottom) if narrow else _wide_layout(seats)
    tiles = _table_tiles(position, layout)
    parts = [
        f'<rect width="{layout.width}" height="{layout.height}" rx="16" fill="{_TABLE}"/>',
        *_table(position, layout),
        *(_tile(colour, at, f'data-take="{take}"') for take, colour, at in tiles),
    ]
    if before and before["round"] == position["round"]:
        parts += _emptied_factory(position, before, layout)
    for seat, (x, y) in enumerate(layout.boards):
        board = "".join(_player_board(position, before or position, seat, names[seat]))
        board += "".join(
            _badge(row, column, n)
            for (owner, row, column), n in (points or {}).items()
            if owner == seat
        )
        parts.append(f'<g transform="translate({x} {y})">{board}</g>')
    for rank, move in enumerate(moves):
        code = read_move(move)
        take, _, place = ("" if code is None else MOVE_TEXT[code]).partition("->")
        if not (sources := [at for name, _, at in tiles if name == take]):
            raise UserError(f"{move} is not a legal move")
        colour = _ARROW_COLOURS[rank % len(_ARROW_COLOURS)]
        parts.append(_arrow(sources, place, layout.boards[position["toMove"]], colour))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {layout.width} {layout.height}" '
        f'font-family="system-ui, sans-serif">{"".join(parts)}</svg>'
    )


def _square(at: Point, style: str, size: int = _TILE, corner: int = 6) -> str:
    x, y = at[0] - size / 2, at[1] - size / 2
    return f'<rect x="{x:g}" y="{y:g}" width="{size}" height="{size}" rx="{corner}" {style}/>'


def _text(at: Point, words: str, size: int, anchor: str = "middle", fill: str = _INK) -> str:
    return (
        f'<text x="{at[0]:g}" y="{at[1]:g}" dy=".35em" font-size="{size}" font-weight="600" '
        f'text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'
    )


def _tile(colour: str, at: Point, attributes: str = "") -> str:
    fill, motif = _STYLES[colour]
    face = _square((0, 0), f'fill="{fill}" stroke="#000" stroke-opacity=".35"')
    return f'<g transform="translate({at[0]:g} {at[1]:g})" {attributes}>{face}{motif}</g>'


def tile_svg(colour: str) -> str:
    """One tile as an image of its own."""
    tile = _tile(colour, (0, 0))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-19 -19 38 38">{tile}</svg>'


def _token(at: Point) -> str:
    return _square(at, f'fill="#fff" stroke="{_INK}"', corner=18) + _text(at, "1", 20)


def _ring(at: Point, colour: str = _NEW) -> str:
    style = f'fill="none" stroke="{colour}" stroke-width="3.5" pointer-events="none"'
    return _square(at, style, _TILE + 2, 7)


def _factory_place(centre: Point, index: int) -> Point:
    row, column = divmod(index, 2)
    return centre[0] + (column - 0.5) * _PITCH, centre[1] + (row - 0.5) * _PITCH


def _centre_place(layout: _Layout, index: int) -> Point:
    """Place 0 is the token's."""
    row, column = divmod(index, layout.centre_columns)
    left = (layout.width - (layout.centre_columns - 1) * _PITCH) / 2
    return left + column * _PITCH, layout.centre_top + 28 + row * _PITCH


def _table_tiles(position: dict[str, Any], layout: _Layout) -> list[tuple[str, str, Point]]:
    """Each tile's `data-take`, colour and centre."""
    tiles = [
        (f"F{number + 1} {colour}", colour, _factory_place(layout.factories[number], index))
        for number, factory in enumerate(position["factories"])
        for index, colour in enumerate(factory)
    ]
    for index, colour in enumerate(position["center"], 1):
        tiles.append((f"C {colour}", colour, _centre_place(layout, index)))
    return tiles


def _table(position: dict[str, Any], layout: _Layout) -> list[str]:
    """The factories and the centre, without their tiles."""
    size, parts = layout.factory_size, []
    is_round = size > 3 * _PITCH
    for number, (x, y) in enumerate(layout.factories, 1):
        style = f'fill="{_SLOT}" data-factory="{number}"'
        parts.append(_square((x, y), style, size, size // 2 if is_round else 12))
        if is_round:
            parts.append(_text((x, y - 50), f"F{number}", 13))
        else:  # no room on the plate
            parts.append(_text((x, y - 54), f"F{number}", 16, fill=_CARD))
    width = layout.centre_columns * _PITCH + 20
    height = layout.centre_rows * _PITCH + 16
    parts.append(
        f'<rect x="{(layout.width - width) / 2:g}" y="{layout.centre_top}" width="{width}" '
        f'height="{height}" rx="14" fill="#000" fill-opacity=".22" data-centre=""/>'
    )
    if position["tokenInCenter"] and not position["gameOver"]:
        parts.append(_token(_centre_place(layout, 0)))
    return parts


def _emptied_factory(
    position: dict[str, Any], before: dict[str, Any], layout: _Layout
) -> list[str]:
    """Faint copies of the tiles that the last move cleared from a factory."""
    return [
        _tile(colour, _factory_place(centre, index), 'opacity=".2"')
        for centre, now, was in zip(
            layout.factories, position["factories"], before["factories"], strict=True
        )
        for index, colour in enumerate([] if now else was)
    ]


def _line_place(row: int, index: int) -> Point:
    """Lines fill from the right."""
    return 32 + (SIZE - 1 - index) * _PITCH, _LINES_TOP + (row + 0.5) * _PITCH


def _floor_place(index: int) -> Point:
    return 32 + index * _PITCH, _FLOOR_TOP + _TILE / 2


def _player_board(
    position: dict[str, Any], before: dict[str, Any], seat: int, name: str
) -> list[str]:
    player, earlier = position["players"][seat], before["players"][seat]
    on_turn = seat == position["toMove"] and not position["gameOver"]
    edge = 'stroke="#ffd166" stroke-width="5"' if on_turn else ""
    title = name if len(name) <= 24 else f"…{name[-23:]}"
    parts = [
        f'<rect width="{_BOARD_WIDTH}" height="{_BOARD_HEIGHT}" rx="12" fill="{_CARD}" {edge}/>',
        _text((14, 22), f"▸ {title}" if on_turn else title, 18, "start"),
        _text((_BOARD_WIDTH - 12, 22), str(player["score"]), 24, "end"),
        _text((_BOARD_WIDTH - 12, _FLOOR_TOP + 18), f"Round {position['round']}", 14, "end"),
    ]
    holds_token = not position["tokenInCenter"] and position["nextFirst"] == seat
    places = {str(row + 1): _line(player, earlier, row) for row in range(SIZE)}
    places["floor"] = _floor(player["floor"], earlier["floor"], holds_token)
    for place, content in places.items():
        where = (
            f'data-floor="{seat}"' if place == "floor" else f'data-line="{seat} {int(place) - 1}"'
        )
        where += f' data-place="{place}"' if on_turn else ""
        parts.append(f"<g {where}>{content}</g>")
    return parts + _wall(player["wall"], earlier["wall"], seat)


def _line(player: dict[str, Any], earlier: dict[str, Any], row: int) -> str:
    line, parts = player["lines"][row], []
    for index in range(row + 1):
        at = _line_place(row, index)
        if index >= line.get("count", 0):
            parts.append(_square(at, f'fill="{_SLOT}"'))
            continue
        parts.append(_tile(line["color"], at))
        if index >= earlier["lines"][row].get("count", 0):
            parts.append(_ring(at))
    x, y = _line_place(row, 0)
    return "".join(parts) + f'<path d="M{x + 26:g} {y - 6:g}l7 6-7 6Z" fill="#b9a888"/>'


def _floor(used: int, used_before: int, holds_token: bool) -> str:
    """A position keeps only how many slots are used, so the dropped tiles have no colour."""
    parts = []
    for index in range(FLOOR_SLOTS):
        x, y = at = _floor_place(index)
        parts.append(_text((x, y - 26), f"−{_PENALTIES[index]}", 12, fill="#9c2f25"))
        if holds_token and index == 0:
            parts.append(_token(at))
        else:
            parts.append(_square(at, f'fill="{"#85796a" if index < used else _SLOT}"'))
        if used_before <= index < used:
            parts.append(_ring(at))
    return "".join(parts)


def _wall_place(row: int, column: int) -> Point:
    return _WALL_LEFT + _TILE / 2 + column * _PITCH, _LINES_TOP + (row + 0.5) * _PITCH


def _badge(row: int, column: int, points: int) -> str:
    at = _wall_place(row, column)
    return _square(at, 'fill="#fff"', 26, 13) + _text(at, f"+{points}", 15)


def _wall(wall: list[str], earlier: list[str], seat: int) -> list[str]:
    parts = []
    for row in range(SIZE):
        for column in range(SIZE):
            at, more = _wall_place(row, column), f'data-wall="{seat} {row} {column}"'
            more += ' opacity=".17"' if wall[row][column] == "." else ""
            parts.append(_tile(COLOURS[column - row], at, more))
            if wall[row][column] != earlier[row][column]:
                parts.append(_ring(at))
    return parts


def _arrow(sources: list[Point], place: str, board: Point, colour: str) -> str:
    x, y = _floor_place(0) if place == "floor" else _line_place(int(place) - 1, 0)
    (start_x, start_y), end_x, end_y = sources[-1], board[0] + x, board[1] + y
    length = hypot(end_x - start_x, end_y - start_y)
    along_x, along_y = (end_x - start_x) / length, (end_y - start_y) / length
    # Drawn along the x axis and then turned, so that it needs no marker with an id.
    shape = (
        f'<path transform="matrix({along_x:.4f} {along_y:.4f} {-along_y:.4f} {along_x:.4f} '
        f'{start_x:g} {start_y:g})" d="M16-4H{length - 22:.0f}v-9l22 13-22 13v-9H16Z" '
        f'fill="{colour}" stroke="#fff" stroke-width="1.5"/>'
    )
    rings = "".join(_ring(at, colour) for at in sources)
    return f'<g opacity=".9" pointer-events="none">{rings}{shape}</g>'
