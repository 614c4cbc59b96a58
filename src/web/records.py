"""What the app keeps under the runs folder: games and reviews. docs/web.md has the formats."""

import datetime
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from .files import Document

Seat: TypeAlias = Annotated[int, Field(ge=0, le=1)]
Strength: TypeAlias = Literal["beginner", "casual", "strong", "maximum"]
Grade: TypeAlias = Literal["best", "good", "doubtful", "mistake", "blunder"]
MAX_TURNS = 10_000


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


class Turn(BaseModel):
    """A move and the position in which it was made."""

    position: str
    move: str  # empty if a file gives the dice but no legal move
    game: int = 1  # its number in a match


class Match(BaseModel):
    """One game or several, between two players."""

    game: str
    names: tuple[str, str]  # by seat
    seat: Seat = 0  # the viewer's
    turns: list[Turn] = Field(default=[], max_length=MAX_TURNS)
    from_opening: dict[int, bool] = {}  # by game, if a file says whether it began as usual
    warnings: list[str] = []  # about what could not be read


class SavedGame(Match, Document):
    """A person's game against an engine."""

    engine: str  # its key in the catalogue
    strength: Strength
    seed: int
    position: str  # as it stands
    game_number: int = 1
    changes: int = 0  # how many the person has made; a page that knows of fewer is out of date
    result: str | None = None  # in words, once the game is over
    time: str = Field(default_factory=_now)


class Judgement(Turn, allow_inf_nan=False):
    """A move beside the engine's own choices."""

    seat: Seat
    label: str
    roll: str = ""
    loss: float | None = None  # None for a forced move, or from an engine without values
    grade: Grade | None = None
    value: float | None = None  # of the position, for seat 0
    chance: float | None = None  # seat 0's, of winning; a draw counts half
    luck: float | None = None  # of the roll
    choices: list[dict[str, Any]] = []  # the best few and the one played, valued for the mover
    cube: dict[str, Any] | None = None


class Review(Document):
    game: str
    names: tuple[str, str]
    seat: Seat = 0  # the viewer's
    engine: str
    judgements: list[Judgement]
    totals: tuple[dict[str, str], dict[str, str]]  # by seat: each figure as text, by its label
    warnings: list[str] = Field(default=[])
    time: str = Field(default_factory=_now)
