"""What the app keeps of a game. docs/web.md has the format."""

import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt, PositiveInt, field_validator

from ..runs.files import write_atomically
from .files import NotFound, is_inside, read

Seat: TypeAlias = NonNegativeInt
Strength: TypeAlias = Literal["beginner", "casual", "strong", "maximum"]
FORMAT, MAX_TURNS = 2, 10_000


class Turn(BaseModel):
    """A move and the position in which it was made."""

    position: str
    move: str
    game: int = 1  # its number in a match


class SavedGame(BaseModel):
    """A person's game, or match of several games, against an engine."""

    format: int = FORMAT
    key: str = Field(default_factory=lambda: secrets.token_hex(6))
    game: str
    names: list[str] = Field(min_length=2)  # by seat
    seat: Seat = 0  # the person's
    turns: list[Turn] = Field(default=[], max_length=MAX_TURNS)
    resigned: dict[int, PositiveInt] = {}  # by game: the points that the person gave up
    engine: str  # its key in the catalogue
    strength: Strength
    seed: int
    position: str  # as it stands
    game_number: int = 1
    changes: int = 0  # how many the person has made; a page that knows of fewer is out of date
    result: str | None = None  # in words, once the game is over
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @field_validator("format")
    @classmethod
    def _upgraded(cls, number: int) -> int:
        """Format 1 only lacks some fields."""
        if number > FORMAT:
            raise ValueError(f"format {number} needs a newer Plyground")
        return FORMAT


class SavedGames:
    """A file for each game, under the runs folder."""

    def __init__(self, runs: Path) -> None:
        self._runs, self.folder = runs, runs / "web" / "games"

    def save(self, game: SavedGame) -> None:
        write_atomically(self.folder / f"{game.key}.json", game.model_dump_json())

    def load(self, key: str) -> SavedGame:
        return read(SavedGame, self.path(key)).model_copy(update={"key": key})

    def path(self, key: str) -> Path:
        path = self.folder / f"{key}.json"
        if not (re.fullmatch(r"[\w-]{1,64}", key) and is_inside(path, self._runs)):
            raise NotFound(f"{self.folder} has nothing called {key}")
        return path
