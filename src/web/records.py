"""What the app keeps of a game. docs/web.md has the format."""

import re
import secrets
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias

from pydantic import (
    AwareDatetime,
    BaseModel,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from ..migrations.saved_games import with_players
from ..runs.files import write_atomically
from .files import NotFound, is_inside, read

Seat: TypeAlias = NonNegativeInt
Strength: TypeAlias = Literal["beginner", "casual", "strong", "maximum"]
FORMAT, MAX_TURNS = 3, 10_000


class Turn(BaseModel):
    """A move and the position in which it was made."""

    position: str
    move: str
    game: int = 1  # its number in a match


class SavedGame(BaseModel):
    """A game, or a match of several, between people at one screen and engines."""

    format: int = FORMAT
    key: str = Field(default_factory=lambda: secrets.token_hex(6))
    game: str
    names: list[str] = Field(min_length=2)  # by seat
    players: list[str | None]  # by seat: an engine's key in the catalogue, or None for a person
    seat: Seat = 0  # the first person's
    turns: list[Turn] = Field(default=[], max_length=MAX_TURNS)
    resigned: dict[int, PositiveInt] = {}  # by game: the points that the person gave up
    strength: Strength
    seed: int
    position: str  # as it stands
    game_number: int = 1
    changes: int = 0  # how many the person has made; a page that knows of fewer is out of date
    result: str | None = None  # in words, once the game is over
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    @model_validator(mode="before")
    @classmethod
    def _with_players(cls, data: Any) -> Any:
        return with_players(data)

    @property
    def people(self) -> list[int]:
        """Their seats."""
        return [seat for seat, engine in enumerate(self.players) if engine is None]

    @field_validator("format")
    @classmethod
    def _upgraded(cls, number: int) -> int:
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
