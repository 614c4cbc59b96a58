"""A match as a file has it, before any move is checked. Seat 0 is the left column."""

import datetime
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from ..rules.board import Dice
from ..rules.stakes import DEFAULT_CUBE_LIMIT


class Action(NamedTuple):
    """A roll with the text of its move, or without `dice` one of `double`, `take` and `drop`."""

    row: int
    seat: int
    dice: Dice | None
    text: str


class Setup(NamedTuple):
    """A change of position that is not a move. What is None stays as it was."""

    row: int
    board: np.ndarray | None = None  # with seat 0 first
    cube: int | None = None
    owner: int | None = None  # counts only with `cube`


class Gap(NamedTuple):
    """A row that is missing or cannot be read, so that the board is unknown from there on."""

    row: int
    reason: str


Entry: TypeAlias = Action | Setup | Gap


@dataclass
class WrittenGame:
    number: int
    score: tuple[int, int] | None = None  # None if it is missing or cannot be read
    entries: list[Entry] = field(default_factory=list)
    crawford: bool | None = None  # None if the file does not say
    winner: int | None = None  # may be None beside `points`, if the file's columns are lost
    points: int = 0


@dataclass
class WrittenMatch:
    names: tuple[str, str] = ("", "")
    length: int = 0
    variation: str = "backgammon"  # one of `STARTS`
    crawford_rule: bool = True
    jacoby: bool | None = None  # None if the file does not say
    beavers: bool = False
    cube_limit: int = DEFAULT_CUBE_LIMIT
    date: datetime.date | None = None
    games: list[WrittenGame] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def set_date(self, text: str) -> None:
        """The year comes first. In any other order, day and month cannot be told apart."""
        with suppress(ValueError):
            if found := re.match("([0-9]{4})[-./]([0-9]{1,2})[-./]([0-9]{1,2})", text):
                self.date = datetime.date(*map(int, found.groups()))
                return
        if re.search("[1-9]", text):
            self.warnings.append(f"the date {text!r:.30} is not like 2024.12.31, and is left out")
