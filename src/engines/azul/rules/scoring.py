"""A round's scoring, step by step, for a person to follow."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from .moves import COLOUR_BONUS, COLUMN_BONUS, PENALTY, ROW_BONUS, RUN
from .state import CENTRE, COLOURS, FLOOR, FLOOR_SLOTS, SIZE, seats_of, unpile


class Step(NamedTuple):
    """A tile that goes to the wall, the floor's penalty, or a bonus. Places count from 0."""

    seat: int
    kind: Literal["tile", "floor", "row", "column", "colour"]
    points: int  # a penalty takes no more than the score
    score: int  # after it
    row: int | None = None
    column: int | None = None
    colour: str | None = None


def scoring_steps(before: Any, source: int, colour: int, row: int, ends: bool) -> Iterator[Step]:
    """Each seat's steps in turn, for a round's last move from the state `before`."""
    for seat, board in enumerate(before["boards"][: seats_of(before)]):
        counts, colours = unpile(board["counts"]), unpile(board["colours"])
        floor, score = int(board["floor"]), int(board["score"])
        if seat == before["to_move"]:
            fallen = unpile(before["sources"][source])[colour]
            if row != FLOOR:
                placed = min(fallen, row + 1 - counts[row])
                counts[row], colours[row], fallen = counts[row] + placed, colour, fallen - placed
            floor += fallen + (source == CENTRE and bool(before["token_in_centre"]))
        wall = {divmod(cell, SIZE) for cell in range(SIZE * SIZE) if board["wall"] >> cell & 1}
        for line in (line for line in range(SIZE) if counts[line] == line + 1):
            column = (line + colours[line]) % SIZE
            across = RUN[column, sum(1 << c for r, c in wall if r == line)]
            down = RUN[line, sum(1 << r for r, c in wall if c == column)]
            score += (points := max(1, int(across + down)))
            wall.add((line, column))
            yield Step(seat, "tile", points, score, line, column, COLOURS[colours[line]])
        if floor:
            score += (points := -min(score, int(PENALTY[min(floor, FLOOR_SLOTS)])))
            yield Step(seat, "floor", points, score)
        if ends:
            yield from _bonuses(seat, wall, score)


def _bonuses(seat: int, wall: set[tuple[int, int]], score: int) -> Iterator[Step]:
    places = range(SIZE)
    for row in places:
        if all((row, column) in wall for column in places):
            yield Step(seat, "row", ROW_BONUS, score := score + ROW_BONUS, row=row)
    for column in places:
        if all((row, column) in wall for row in places):
            yield Step(seat, "column", COLUMN_BONUS, score := score + COLUMN_BONUS, column=column)
    for index, name in enumerate(COLOURS):
        if all((row, (row + index) % SIZE) in wall for row in places):
            yield Step(seat, "colour", COLOUR_BONUS, score := score + COLOUR_BONUS, colour=name)
