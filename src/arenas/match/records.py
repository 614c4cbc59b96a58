"""A pair of games, as records.jsonl holds it."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter


@dataclass
class Forfeit:
    by: str  # the role
    reason: str
    stderr: str = ""


@dataclass
class GameRecord:
    """`score`, `points` and `luck` are the candidate's. A game given up has no points."""

    score: float
    points: float | None
    moves: list[str]
    engines: dict[str, dict[str, Any]]  # each role's counts
    forfeit: Forfeit | None = None
    capped: bool = False
    resigned: bool = False
    luck: float | None = None


@dataclass
class Pair:
    """One deal, with the candidate in each seat in turn. `Game.chance` with `seed` replays it."""

    seed: int
    games: list[GameRecord]
    opening: Any = None  # the book's position, in its JSON form
    digest: str = ""  # the same for pairs that repeat each other; the first releases wrote none

    @property
    def key(self) -> str:
        return self.digest or digest_of(self.opening, [(g.moves, g.points) for g in self.games])

    @property
    def forfeited(self) -> bool:
        return any(game.forfeit for game in self.games)

    @property
    def score(self) -> float:
        """The candidate's share of the games."""
        return sum(game.score for game in self.games) / len(self.games)

    @staticmethod
    def from_json(record: dict[str, Any]) -> "Pair":
        return _PAIR.validate_python(record)

    def to_json(self) -> dict[str, Any]:
        return _PAIR.dump_python(self, exclude_defaults=True)


_PAIR = TypeAdapter(Pair)


def digest_of(*values: Any) -> str:
    return hashlib.blake2b(json.dumps(values).encode(), digest_size=8).hexdigest()
