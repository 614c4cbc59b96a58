"""A match before it is judged, and its review afterwards."""

import datetime
import hashlib
import json
import re
from collections.abc import Collection, Sequence
from typing import Any, Self, TypeAlias

from pydantic import BaseModel, Field

from ...arenas.moves.grader import grader_of
from ...arenas.moves.judgement import Judgement, Totals

SPLITS = ("kind", "phase", "score")
"""The fields of a `Judgement` that a player's losses are split by."""
Splits: TypeAlias = dict[str, dict[str, tuple[int, float]]]
"""The decisions and the loss, by each of `SPLITS` and then by its value."""
_MARK = 4
"""The characters of each turn in a course."""
_TELLING_TURNS = 12
"""Different matches may well begin alike for fewer turns than this."""


def digest(*parts: Any, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


class Turn(BaseModel):
    position: Any  # in the game's JSON form
    move: str | None  # None if it is unknown or illegal
    game: int = 1  # its number in the match
    row: int = 0  # in a file's record of that game


class GameResult(BaseModel):
    winner: int
    points: int


class Heading(BaseModel):
    game: str
    names: list[str]  # by seat
    seat: int = 0  # the viewer's
    rules: str = ""  # such as "Match to 7"
    date: datetime.date | None = None  # when it was played
    source: str = ""  # the file that it came from

    def seats_of(self, names: Collection[str] | None) -> list[int]:
        """Where a player sat, whose name has any of these spellings; None is everyone.

        Case does not count, and an underscore may stand for a space.
        """
        wanted = {plain_name(name) for name in (self.names if names is None else names)}
        return [seat for seat, name in enumerate(self.names) if plain_name(name) in wanted]


def plain_name(name: str) -> str:
    return " ".join(name.replace("_", " ").casefold().split())


class Match(Heading):
    """One game or several, between the same players."""

    turns: list[Turn]
    results: dict[int, GameResult] = {}  # by game; none for one that is unfinished
    warnings: list[str] = []  # about what could not be read

    def course(self) -> str:
        """The same for one match in any file, or `is_part` of that if the file lacks some turns."""
        grader = grader_of(self.game)
        played = (grader.without_seats(t.position, t.move) for t in self.turns if t.move)
        marks = [digest(text, length=_MARK) for text in played if text]
        names = sorted(map(plain_name, self.names))
        if len(marks) < _TELLING_TURNS:
            return digest(self.game, names, marks)
        return f"{self.game} {''.join(marks)}"


def beginning(course: str) -> tuple[str, str]:
    """The game and the first two turns, which every copy of a match has."""
    game, _, marks = course.rpartition(" ")
    return game, marks[: 2 * _MARK]


def is_part(course: str, whole: str) -> bool:
    """Whether it is that match, with any turns left out: by its end, or after a fault in a game."""
    if beginning(course) != beginning(whole):
        return False
    own, later = (iter(re.findall("." * _MARK, one.rpartition(" ")[2])) for one in (course, whole))
    return all(mark in later for mark in own)


class Summary(Heading):
    key: str
    judge: str
    rechecked: str = ""  # the second judge, if its errors have had one
    time: str = Field(default_factory=now)  # when it was judged
    moves: int = 0
    totals: list[Totals] = []  # by seat
    splits: list[Splits] = []  # by seat
    warnings: list[str] = []


class Review(Summary):
    judgements: list[Judgement]
    results: dict[int, GameResult] = {}

    def summed_up(self) -> Self:
        """With the figures that follow from its judgements."""
        seats = range(len(self.names))
        by_seat = [[one for one in self.judgements if one.seat == seat] for seat in seats]
        figures = {
            "moves": len(self.judgements),
            "totals": [Totals.of(own, grader_of(self.game).pr_scale) for own in by_seat],
            "splits": [_splits(own) for own in by_seat],
        }
        return self.model_copy(update=figures)


def _splits(own: Sequence[Judgement]) -> Splits:
    found: Splits = {field: {} for field in SPLITS}
    for one in own:
        for field, groups in found.items():
            if (name := getattr(one, field)) and (one.counts or one.loss):
                decisions, loss = groups.get(name, (0, 0.0))
                groups[name] = decisions + one.counts, loss + (one.loss or 0)
    return found
