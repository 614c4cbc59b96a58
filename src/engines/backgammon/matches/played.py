"""A match as positions and legal moves, ready to be reviewed."""

import datetime
from dataclasses import dataclass, field
from typing import NamedTuple

from ..rules.position import Position


class Turn(NamedTuple):
    """One decision. A player who rolled instead of doubling has a `Turn` for each of the two."""

    position: Position
    move: str | None  # None if the dice are known but no legal move is
    row: int  # from 1, as a `.mat` file numbers them


@dataclass
class PlayedGame:
    number: int
    turns: list[Turn]
    winner: int | None = None  # None for an unfinished game
    points: int = 0
    from_opening: bool = True  # its first roll picked the starter


@dataclass
class PlayedMatch:
    names: tuple[str, str]  # by seat
    games: list[PlayedGame]
    length: int = 0  # 0 for money
    warnings: list[str] = field(default_factory=list)
    date: datetime.date | None = None


def next_row(row: int, seat: int) -> int:
    """The row of an action by `seat`, after one in `row`; 0 before the first."""
    return row + 1 if seat == 0 or row == 0 else row
