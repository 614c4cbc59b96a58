"""What every game's self-play shares: the loop over turns, and the λ-return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar

from ..errors import at_least, between
from .interface import Columns, DataSource

REPLAY_SETTINGS = ("refresh_games", "buffer_games", "reuse")


class GameBatch(ABC):
    """Games that are played side by side, so that a search can batch their positions.

    They are numbered from 0, in the order of their seeds.
    """

    max_turns: ClassVar[int]
    """A game that lasts longer is cut off."""

    @abstractmethod
    def move(self, games: list[int], turn: int) -> Sequence[bool]:
        """Make move number `turn` in each of `games`, and say which of them go on."""

    @abstractmethod
    def rows(self) -> list[Columns]:
        """The training rows of each game, once all have ended."""


def play_games(
    begin: Callable[[Sequence[int]], GameBatch], seeds: Sequence[int], at_once: int | None = None
) -> list[Columns]:
    """The rows of a game for each seed. `begin` sets up `at_once` games, or by default all."""
    rows: list[Columns] = []
    size = at_once or max(1, len(seeds))
    for first in range(0, len(seeds), size):
        some = seeds[first : first + size]
        batch, games = begin(some), list(range(len(some)))
        for turn in range(batch.max_turns):
            games = list(compress(games, batch.move(games, turn)))
            if not games:
                break
        rows += batch.rows()
    return rows


def lambda_returns(best: Any, decays: Any, end: Any, played: Any = None) -> list[Any]:
    """The λ-return before each of T turns, and last `end`. All are from one seat's point of view.

    `best[t]` is the value that the search gave turn t, and `decays[t]` its λ: 0 keeps that value,
    and 1 passes the later return back whole. `played[t]` is the value of the move that was made,
    if that was not the best. Only the surprise after a move is passed back, so a move that
    explored does not count as the best. An item may be a number, or an array for many games.
    """
    played = best if played is None else played
    returns = [end]
    for turn in reversed(range(len(best))):
        returns.append(best[turn] + decays[turn] * (returns[-1] - played[turn]))
    return returns[::-1]


@dataclass(frozen=True, kw_only=True)
class ReplaySource(DataSource):
    """A source that the network under training plays, with its rows kept in a replay buffer."""

    rows_a_game: ClassVar[int]
    """A typical count. A fixed figure gives each epoch a length that is known in advance."""

    refresh_games: int = 500
    """The games played with one copy of the weights."""
    buffer_games: int = 4000
    """The latest games, from which batches are drawn."""
    reuse: float = 1.0
    """How often a row is drawn, on average."""

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, refresh_games=self.refresh_games)
        at_least(self.refresh_games, buffer_games=self.buffer_games)
        between(0.01, 10**6, reuse=self.reuse)

    def changed_replay_settings(self) -> list[str]:
        """Those of the buffer's settings that differ from their defaults."""
        return [
            name for name in REPLAY_SETTINGS if getattr(self, name) != getattr(ReplaySource, name)
        ]
