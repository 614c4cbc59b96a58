"""What the app keeps of a game. docs/web.md has the format."""

from datetime import UTC, datetime
from typing import Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt, PositiveInt

from .files import Document

Seat: TypeAlias = NonNegativeInt
Strength: TypeAlias = Literal["beginner", "casual", "strong", "maximum"]
MAX_TURNS = 10_000


class Turn(BaseModel):
    """A move and the position in which it was made."""

    position: str
    move: str
    game: int = 1  # its number in a match


class SavedGame(Document):
    """A person's game, or match of several games, against an engine."""

    game: str
    names: list[str] = Field(min_length=2)  # by seat
    seat: Seat = 0  # the person's
    turns: list[Turn] = Field(default=[], max_length=MAX_TURNS)
    resigned: dict[int, PositiveInt] = Field(
        default={}
    )  # by game: the points that the person gave up
    engine: str  # its key in the catalogue
    strength: Strength
    seed: int
    position: str  # as it stands
    game_number: int = 1
    changes: int = 0  # how many the person has made; a page that knows of fewer is out of date
    result: str | None = None  # in words, once the game is over
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
