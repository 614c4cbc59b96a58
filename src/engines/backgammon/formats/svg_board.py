"""A position as an SVG image, for reports and the web app.

The image has no ids and no style sheet, so a page can hold many. Each place has a transparent
`rect` on top, whose `data-spot` is `1` to `24` as the side on roll counts, `bar`, `other-bar`,
`off`, `cube` or `dice`. Checkers have `data-seat`, dice `data-die`, and played dice `data-used`.
"""

import math
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from ..rules.board import BAR, OFF, pip_count, turned
from ..rules.position import CUBE_MOVES, Position
from .notation import segments_of
from .steps import after_steps, dice_left
from .text_board import describe_rules

_WIDTH, _HEIGHT = 674, 532
_POINT, _RADIUS, _LANE = 42, 19, 44  # the widths of a point, half a checker, and a side lane
_TOP, _BOTTOM, _MIDDLE = 50, 482, 266  # of the playing field
_CUBE_X, _LEFT, _BAR_X, _RIGHT, _TRAY_X = 32, 64, 337, 358, 642
_HALF = 6 * _POINT
_STACK = 5
"""The checkers drawn on one point. A taller stack shows its count."""
_FRAME, _WELL, _FIELD, _INK = "#3d2f26", "#2a201a", "#e9dcc0", "#eadfca"
_POINT_COLOURS = ("#5f8579", "#c29060")
_CHECKER_COLOURS = (("#fdfaf2", "#8d8371", "#22262e"), ("#2b303b", "#0f1116", "#fdfaf2"))
"""By seat: the fill, the outline, and the ink on it."""
_ARROW_COLOURS = ("#12a150", "#e5383b", "#2f6fed")
_LAST_MOVE_COLOUR = "#6b5bd2"
_DIE_PIPS = {1: "e", 2: "cg", 3: "ceg", 4: "acgi", 5: "acegi", 6: "acdfgi"}
"""Letters a to i are the cells of a 3 by 3 grid, row by row."""
SEAT_NAMES = ("White", "Black")


def board_svg(
    position: Position,
    moves: Sequence[str] = (),
    *,
    bottom: int | None = None,
    steps: Sequence[Sequence[int]] = (),
    last: str | None = None,
    names: Sequence[str] = SEAT_NAMES,
    low_die_first: bool = False,
    score: Sequence[int] | None = None,
) -> str:
    """The board with seat `bottom`, by default the one to decide, at the bottom.

    `moves` get arrows: green, then red, then blue. `steps` are the (from, to) made so far in this
    turn, and `last` is the opponent's move that led here. `names` are by seat. The points are
    numbered for the side on roll, and the arrows of `last` carry the opponent's own numbers.
    `score` replaces the position's own, and says that nobody is on roll.
    """
    bottom = position.decider if bottom is None else bottom
    seat, board = position.seat, after_steps(position.board, steps)
    sides = turned(board) if seat else board
    parts = [*_table(seat == bottom), *_captions(position, sides, bottom, names, score)]
    parts += _cube(position, bottom)
    for owner in (0, 1):
        parts += _checkers(sides[owner].tolist(), owner, owner == bottom)
    parts += _dice(position, steps, low_die_first, seat == bottom)
    if last and last not in CUBE_MOVES:
        segments, before = segments_of(last), sides[1 - seat].tolist()
        for source, target in segments:
            before[source] += 1
            before[target] -= 1
        parts += _arrows(before, segments, seat != bottom, _LAST_MOVE_COLOUR, opacity=0.55)
        parts += _own_numbers(segments, seat != bottom)
    for index, move in reversed(list(enumerate(moves))):
        if move not in CUBE_MOVES:
            colour = _ARROW_COLOURS[index % len(_ARROW_COLOURS)]
            side, segments = sides[seat].tolist(), segments_of(move)
            parts += _arrows(side, segments, seat == bottom, colour, bend=22 + 26 * index)
    parts += _spots(position, bottom)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" height="{_HEIGHT}" role="img" aria-label="Backgammon board" '
        f'font-family="system-ui, sans-serif" text-anchor="middle">{"".join(parts)}</svg>'
    )


def _rect(x: float, y: float, width: float, height: float, fill: str, more: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" {more}/>'


def _circle(x: float, y: float, radius: float, fill: str, more: str = "") -> str:
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{fill}" {more}/>'


def _text(x: float, y: float, text: object, size: int, fill: str = _INK, more: str = "") -> str:
    """Text whose middle is at the height `y`."""
    place = f'x="{x:g}" y="{y + 0.35 * size:g}" font-size="{size}" fill="{fill}"'
    return f"<text {place} {more}>{escape(str(text))}</text>"


def _point_x(point: int) -> float:
    """The middle of a point, in either side's numbering: they face each other."""
    column = 12 - point if point <= 12 else point - 13
    return (_LEFT if column < 6 else _RIGHT - _HALF) + (column + 0.5) * _POINT


def _centre(place: int, index: int, at_bottom: bool) -> tuple[float, float]:
    """Where a side's checker number `index`, from 0, stands on one of its places."""
    if place == OFF:
        x, y = float(_TRAY_X), _BOTTOM - 8.0 - 12 * index
    elif place == BAR:
        x, y = _BAR_X, _MIDDLE - 50.0 - 2 * _RADIUS * min(index, _STACK - 2)
    else:
        depth = _RADIUS * (1 + 2 * min(index, _STACK - 1))
        x, y = _point_x(place), _BOTTOM - depth if place <= 12 else _TOP + depth
    return x, y if at_bottom else 2 * _MIDDLE - y


def _table(on_roll_at_bottom: bool) -> Iterator[str]:
    height = _BOTTOM - _TOP
    yield _rect(0, 0, _WIDTH, _HEIGHT, _FRAME, 'rx="12"')
    for x in (_LEFT, _RIGHT):
        yield _rect(x, _TOP, _HALF, height, _FIELD)
    for x in (_CUBE_X, _TRAY_X):
        yield _rect(x - _LANE / 2, _TOP, _LANE, height, _WELL, 'rx="5"')
    for point in range(1, BAR):
        base, inward = (_BOTTOM, -1) if point <= 12 else (_TOP, 1)
        middle, colour = _point_x(point), _POINT_COLOURS[point % 2]
        yield f'<path d="M{middle - 20:g} {base}h40l-20 {180 * inward}z" fill="{colour}"/>'
        number = point if on_roll_at_bottom else BAR - point
        yield _text(middle, base - 10 * inward, number, 12, more='opacity=".75" data-number=""')


def _own_numbers(segments: list[tuple[int, int]], at_bottom: bool) -> Iterator[str]:
    """The mover's number for each point of a move, at the point's tip."""
    for point in sorted({place for segment in segments for place in segment} - {OFF, BAR}):
        x, y = _point_x(point), _MIDDLE + (32 if (point <= 12) == at_bottom else -32)
        yield _rect(x - 12, y - 9, 24, 18, _LAST_MOVE_COLOUR, 'rx="9"')
        yield _text(x, y, point, 12, "#fff", 'font-weight="700" data-last=""')


def score_of(position: Position) -> list[int]:
    """Each seat's points, with those of this game if it is over."""
    score = list(position.stakes.score) if position.stakes else [0, 0]
    if position.is_over:
        score[position.winner()] += abs(position.points())
    return score


def _captions(
    position: Position,
    sides: np.ndarray,
    bottom: int,
    names: Sequence[str],
    final: Sequence[int] | None,
) -> Iterator[str]:
    stakes, score = position.stakes, final or score_of(position)
    for seat, name in enumerate(names):
        y = _HEIGHT - 17 if seat == bottom else 17
        facts = [name[:20], f"{pip_count(sides[seat])} pips"]
        if stakes and (stakes.length or any(score)):
            facts.insert(1, f"score {score[seat]}")
        if seat == position.decider and not (final or position.is_over):
            facts.append(f"to {' or '.join(position.answers)}" if position.doubled else "on roll")
            yield _circle(_CUBE_X, y, 12, "none", 'stroke="#ffd166" stroke-width="3"')
        yield _circle(_CUBE_X, y, 8, _CHECKER_COLOURS[seat][0], f'stroke="{_INK}"')
        yield _text(_LEFT, y, " · ".join(facts), 14, more='text-anchor="start"')
    is_cubeless_money = stakes and stakes.cube_limit == 1 and not stakes.length
    rules = describe_rules(None if is_cubeless_money else stakes)
    yield _text(_WIDTH - 12, 17, rules, 14, more='text-anchor="end"')


def _checkers(side: list[int], seat: int, at_bottom: bool) -> Iterator[str]:
    fill, outline, ink = _CHECKER_COLOURS[seat]
    for index in range(side[OFF]):
        x, y = _centre(OFF, index, at_bottom)
        more = f'rx="3" stroke="#8d8371" data-seat="{seat}"'
        yield _rect(x - _RADIUS, y - 5, 2 * _RADIUS, 10, fill, more)
    for place in range(1, BAR + 1):
        shown = min(side[place], _STACK - 1 if place == BAR else _STACK)
        rim = "#8d8371" if place == BAR else outline  # a dark checker on the dark frame
        for index in range(shown):
            x, y = _centre(place, index, at_bottom)
            yield _circle(x, y, _RADIUS - 0.5, fill, f'stroke="{rim}" data-seat="{seat}"')
            yield _circle(x, y, _RADIUS - 6, "none", f'stroke="{ink}" opacity=".16"')
        if side[place] > shown:
            yield _text(
                *_centre(place, shown, at_bottom), side[place], 17, ink, 'font-weight="700"'
            )


def _dice_x(at_bottom: bool) -> float:
    """Each player rolls on the half of the board to their right."""
    return (_RIGHT if at_bottom else _LEFT) + _HALF / 2


def _dice(
    position: Position, steps: Sequence[Sequence[int]], low_first: bool, at_bottom: bool
) -> Iterator[str]:
    """Those that `steps` have used are faint. A double that is being played shows four."""
    if not position.dice:
        return
    fill, outline, ink = _CHECKER_COLOURS[position.seat]
    dice = sorted(dice_left(position, ()) if steps else position.dice, reverse=not low_first)
    left = dice_left(position, steps)
    for index, die in enumerate(dice):
        x = _dice_x(at_bottom) + 46 * (index - (len(dice) - 1) / 2)
        is_used = dice[index:].count(die) > left.count(die)
        yield '<g opacity=".3" data-used="">' if is_used else "<g>"
        more = f'rx="7" stroke="{outline}" data-die="{die}"'
        yield _rect(x - 18, _MIDDLE - 18, 36, 36, fill, more)
        for cell in _DIE_PIPS[die]:
            row, column = divmod(ord(cell) - ord("a"), 3)
            yield _circle(x + 9.5 * (column - 1), _MIDDLE + 9.5 * (row - 1), 3.4, ink)
        yield "</g>"


def _cube_centre(position: Position, bottom: int) -> tuple[float, float]:
    if position.doubled:
        return _dice_x(position.decider == bottom), _MIDDLE
    if position.stakes is None or position.stakes.owner is None:
        return _CUBE_X, _MIDDLE
    return _CUBE_X, _BOTTOM - 22 if position.stakes.owner == bottom else _TOP + 22


def _cube(position: Position, bottom: int) -> Iterator[str]:
    stakes = position.stakes
    if stakes and stakes.cube_limit > 1 and not stakes.crawford:
        value = position.offered_cube if position.doubled else stakes.cube
        x, y = _cube_centre(position, bottom)
        yield _rect(x - 18, y - 18, 36, 36, "#f6d365", 'rx="6" stroke="#8a6d1d"')
        yield _text(x, y, value, 20 if value < 100 else 12, "#2a201a", 'font-weight="700"')


def _arrows(
    side: list[int],
    segments: list[tuple[int, int]],
    at_bottom: bool,
    colour: str,
    bend: float = 22,
    opacity: float = 0.92,
) -> Iterator[str]:
    """An arrow for each segment, from the checker that leaves to where it lands."""
    for source, target in sorted(segments, reverse=True):
        side[source] -= 1
        start = _centre(source, max(side[source], 0), at_bottom)
        end = _centre(target, max(side[target], 0), at_bottom)
        side[target] += 1
        paths = _arrow_paths(complex(*start), complex(*end), bend)
        yield (
            f'<g opacity="{opacity}" stroke-linecap="round" stroke-linejoin="round" fill="none" '
            f'data-arrow="{source}/{target}"><path d="{paths}" stroke="#fff" stroke-width="8"/>'
            f'<path d="{paths}" stroke="{colour}" stroke-width="5"/></g>'
        )


def _arrow_paths(start: complex, end: complex, bend: float) -> str:
    """A curve that bows towards the middle of the board, and its head. Points are x + yj."""
    middle, sideways = (start + end) / 2, (end - start) / abs(end - start) * 1j
    inward = math.copysign(1, sideways.imag * (_MIDDLE - middle.imag))
    control = middle + inward * bend * sideways
    back = (control - end) / abs(control - end)
    points = (start, control, end, end + back * (13 + 8j), end, end + back * (13 - 8j))
    return "M{}Q{} {}M{}L{}L{}".format(*(f"{p.real:.0f} {p.imag:.0f}" for p in points))


def _spots(position: Position, bottom: int) -> Iterator[str]:
    at_bottom, depth = position.seat == bottom, _MIDDLE - _TOP - 22

    def spot(name: object, x: float, y: float, width: float, height: float) -> str:
        return _rect(x - width / 2, y, width, height, "transparent", f'data-spot="{name}"')

    def top_edge(lower_half: bool) -> float:
        return _BOTTOM - depth if lower_half else _TOP

    for point in range(1, BAR):
        yield spot(point, _point_x(point), top_edge((point <= 12) == at_bottom), _POINT, depth)
    yield spot("bar", _BAR_X, top_edge(not at_bottom), _POINT, depth)
    yield spot("other-bar", _BAR_X, top_edge(at_bottom), _POINT, depth)
    yield spot("off", _TRAY_X, top_edge(at_bottom), _LANE, depth)
    yield spot("dice", _dice_x(at_bottom), _MIDDLE - 21, 92, 42)
    x, y = _cube_centre(position, bottom)
    yield spot("cube", x, y - 21, 42, 42)
