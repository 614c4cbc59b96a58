"""The recorder of self-play: openings, exploration and the loop over turns, and the λ-return.

A `Labeller` is a game's part in it. Most are a `GameLabeller`, which plays by the `Game` interface;
one that holds its positions in arrays subclasses `Labeller` itself.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Annotated, Any, ClassVar, Generic, NamedTuple, TypeAlias

from pydantic import Field, PositiveInt

from ..errors import SettingError
from ..settings import checked
from .interface import Columns, DataSource, Game, P

REPLAY_SETTINGS = ("refresh_games", "buffer_games", "reuse")
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Labeller(ABC):
    """Games that are played side by side, so that a search can batch their positions.

    They are numbered from 0, in the order of their seeds.
    """

    max_turns: int
    """A game that lasts longer is cut off."""
    rngs: Sequence[Any]
    """Each game's random numbers: a `random.Random`, or a NumPy `Generator`."""

    @abstractmethod
    def search(self, games: list[int], turn: int) -> None:
        """Search the position of each of `games`, and keep what its rows will need."""

    @abstractmethod
    def play(self, games: list[int], turn: int, at_random: list[bool]) -> Sequence[bool]:
        """Make the search's move or a random one in each of `games`; say which of them go on."""

    @abstractmethod
    def rows(self) -> list[Columns]:
        """The training rows of each game, once all have ended."""


def record_games(
    begin: Callable[[Sequence[int]], Labeller],
    seeds: Sequence[int],
    *,
    at_once: int | None = None,
    opening_moves: int = 0,
    random_moves: float = 0.0,
) -> list[Columns]:
    """The rows of a game for each seed. `begin` sets up `at_once` games, or by default all.

    A game opens with up to `opening_moves` random moves, which are not searched. Of its later
    moves, the share `random_moves` is played at random after the search.
    """
    rows: list[Columns] = []
    size = at_once or max(1, len(seeds))
    for first in range(0, len(seeds), size):
        labeller = begin(seeds[first : first + size])
        rngs, games = labeller.rngs, list(range(len(labeller.rngs)))
        openings = [opening_moves and int(rng.random() * (opening_moves + 1)) for rng in rngs]
        for turn in range(labeller.max_turns):
            if searched := [game for game in games if turn >= openings[game]]:
                labeller.search(searched, turn)
            at_random = [
                turn < openings[game] or (random_moves > 0 and rngs[game].random() < random_moves)
                for game in games
            ]
            if not (games := list(compress(games, labeller.play(games, turn, at_random)))):
                break
        rows += labeller.rows()
    return rows


class Found(NamedTuple):
    """What the search of one position gave."""

    move: str  # to be played, unless the game explores
    value: Any  # for seat 0, or an array with one for each seat
    notes: Any = None  # whatever else the rows need


class Turn(NamedTuple):
    """A position that was searched, and the move that was made."""

    position: Any
    found: Found
    move: str
    after: Any  # before any chance event

    @property
    def strayed(self) -> bool:
        """Whether the move was not the search's."""
        return self.move != self.found.move


@dataclass
class Record:
    """One game of self-play, so far."""

    seed: int
    rng: random.Random
    position: Any
    moves: int = 0  # with those of the opening
    turns: list[Turn] = field(default_factory=list)
    found: Found | None = None  # for `position`, once that has been searched


class GameLabeller(Labeller, Generic[P]):
    """Plays any `Game`. A subclass finds the moves, and makes a game's rows from its `Record`."""

    max_turns = 2000

    def __init__(self, game: Game[P], seeds: Sequence[int]) -> None:
        self.game, start = game, game.initial()
        self.records = [Record(s, random.Random(s), game.chance(start, s, 0)) for s in seeds]
        self.rngs = [record.rng for record in self.records]

    @abstractmethod
    def find(self, records: list[Record]) -> list[Found]:
        """Search each record's position."""

    @abstractmethod
    def label(self, record: Record) -> Columns:
        """The rows of a game that has ended, or was cut off."""

    def random_move(self, record: Record) -> str:
        return record.rng.choice(self.game.moves(record.position))

    def search(self, games: list[int], turn: int) -> None:
        records = [self.records[game] for game in games]
        for record, found in zip(records, self.find(records), strict=True):
            record.found = found

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        return [
            self._play(self.records[g], is_random)
            for g, is_random in zip(games, at_random, strict=True)
        ]

    def _play(self, record: Record, at_random: bool) -> bool:
        game, found = self.game, record.found
        move = found.move if found and not at_random else self.random_move(record)
        following = after = game.play(record.position, move)
        if not (is_over := game.outcome(after) is not None):
            following = game.chance(after, record.seed, record.moves + 1)
            is_over = following is not after and game.outcome(following) is not None
        if found:
            record.turns.append(Turn(record.position, found, move, after))
        elif is_over:  # an opening leaves something to search, so this move is not made
            return True
        record.position, record.moves, record.found = following, record.moves + 1, None
        return not is_over

    def rows(self) -> list[Columns]:
        return [self.label(record) for record in self.records]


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


@checked
class ReplaySource(DataSource):
    """A source that the network under training plays, with its rows kept in a replay buffer."""

    can_be_stored: ClassVar[bool] = True
    """False if only the weights that played a game can learn from it."""

    refresh_games: PositiveInt = 500
    """The games played with one copy of the weights."""
    buffer_games: int = 4000
    """The latest games, from which batches are drawn."""
    reuse: Annotated[float, Field(ge=0.01, le=10**6)] = 1.0
    """How often a row is drawn, on average."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.buffer_games < self.refresh_games:
            least = f"must be at least {self.refresh_games:,}, not {self.buffer_games:,}"
            raise SettingError("buffer_games", least)

    @property
    @abstractmethod
    def rows_a_game(self) -> int:
        """A typical count. A fixed figure gives each epoch a length that is known in advance."""

    def changed_replay_settings(self) -> list[str]:
        """Those of the buffer's settings that differ from their defaults."""
        return [
            name for name in REPLAY_SETTINGS if getattr(self, name) != getattr(ReplaySource, name)
        ]
