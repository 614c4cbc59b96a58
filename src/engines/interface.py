"""What a game and its engines offer to arenas, gendata and the line protocol.

A `Game`, an `Engine` and a `DataSource` are settings: frozen dataclasses that are cheap to build,
refuse wrong values with `UserError`, and travel to workers by pickle. `start` turns them into the
thing that does the work, once in each process.
"""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..errors import UserError, between, nearest
from ..settings import Settings
from .analysis import Analysis as Analysis
from .analysis import Choice as Choice
from .inference.features import FeatureSet
from .inference.network import Network

P = TypeVar("P")
"""A game's position. No method changes one that it is given."""
Columns: TypeAlias = dict[str, np.ndarray]
"""Training rows: named arrays that share their first dimension."""


class Outcome(NamedTuple):
    """A finished game, from the point of view of seat 0."""

    score: float  # 1 a win, 0.5 a draw, 0 a loss
    points: float  # the margin, in the game's own points


class Game(Settings, ABC, Generic[P]):
    """The rules of a game for two seats, 0 and 1. Moves are text, as the line protocol has them."""

    chance_due = "the next deal or roll is due"
    """What to tell a user whose position waits for a chance event."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The name that networks, shards and the line protocol carry."""

    @abstractmethod
    def initial(self) -> P:
        """The position before the first chance event and the first move."""

    def chance(self, position: P, seed: int, turn: int) -> P:
        """The position after the deal or roll that is due, or `position` itself if none is.

        `turn` counts the moves so far. Two games on one `seed` get the same luck, as far as the
        rules let them: that is what pairs them.
        """
        return position

    @abstractmethod
    def to_move(self, position: P) -> int:
        """The seat whose turn it is."""

    @abstractmethod
    def moves(self, position: P) -> list[str]:
        """Every legal move; none if the game is over or a chance event is due."""

    @abstractmethod
    def play(self, position: P, move: str) -> P:
        """The position after `move` and before any chance event; `UserError` if it is illegal."""

    @abstractmethod
    def outcome(self, position: P) -> Outcome | None:
        """The result, or None while the game goes on."""

    @abstractmethod
    def parse(self, data: Any) -> P:
        """A position from its JSON form; `UserError` with the reason if it is impossible."""

    @abstractmethod
    def dump(self, position: P) -> Any:
        """The JSON form of a position."""

    @abstractmethod
    def draw(self, position: P) -> str:
        """The board as plain monospaced text."""

    @property
    def opening_moves(self) -> int:
        """How many random moves begin a pair. Without them or chance, every pair is the same."""
        return 0

    def dump_move(self, move: str) -> Any:
        """The JSON form of a move, whose `str` is the move again."""
        return move

    def meaning(self, position: P, move: str) -> str | None:
        """The move in words, if its text does not speak for itself."""
        return None

    def move_details(self, position: P, move: str) -> dict[str, Any]:
        """Further JSON values that the line protocol gives with a listed move."""
        return {}

    def can_value(self, position: P) -> bool:
        """Whether engines can value this unfinished position although it has no move yet."""
        return False

    def board(self, position: P) -> Any:
        """The board as JSON values, for a program that shows it."""
        return self.dump(position)

    def picture(self, position: P, moves: Sequence[str] = ()) -> str | None:
        """The board as an SVG element with `moves` marked on it; None if there is only text."""
        return None

    def text_to_copy(self, position: P) -> str:
        """The position as players pass it on, shown under its picture."""
        data = self.dump(position)
        return data if isinstance(data, str) else json.dumps(data)

    @staticmethod
    def answer_columns(fields: dict[str, Any]) -> dict[str, Any]:
        """What analyze shows beside the value of an answer or of one of its moves, by heading."""
        return {name: f"{chance:.1%}" for name, chance in (fields.get("chances") or {}).items()}

    def answer_tables(self, answer: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
        """What analyze shows above an answer's moves: the rows of further tables, by title."""
        return {}

    def feature_sets(self) -> Sequence[FeatureSet]:
        """The inputs that this game can give a network."""
        return ()

    def feature_set(self, name: str) -> FeatureSet:
        """The one of `feature_sets` called `name`."""
        known = {features.name: features for features in self.feature_sets()}
        if name not in known:
            raise UserError(f"{self.name} has no features called {name}; {nearest(name, known)}")
        return known[name]


@dataclass(frozen=True)
class Budget:
    """The limit on one move's search. With neither limit, the engine's own settings decide."""

    nodes: int | None = None
    time_ms: float | None = None

    def __post_init__(self) -> None:
        between(1, 10**15, nodes=self.nodes)
        between(0.001, 10**10, time_ms=self.time_ms)


class Player(ABC, Generic[P]):
    """A started engine. Its answers depend only on what it was asked since `new_game`."""

    clock: Literal["cpu", "wall"] = "cpu"
    """The time that `Budget.time_ms` means; wall time for a player that waits on a GPU."""

    def seconds(self) -> float:
        """The reading of this player's clock. Only differences across a search have a meaning."""
        return time.thread_time() if self.clock == "cpu" else time.perf_counter()

    def close(self) -> None:
        """Let go of anything that outlives the object, such as a process."""

    def new_game(self, seed: int) -> None:
        """Forget all earlier searches, and take any randomness from `seed`."""

    @abstractmethod
    def analyze(self, position: P, budget: Budget, top: int = 1) -> Analysis:
        """The best `top` moves of a position that has one; all of them for `top=0`."""

    def deepen(self, position: P, top: int = 1) -> Iterator[Analysis]:
        """Ever better answers to one position, for a caller that may stop after any of them."""
        for time_ms in (30, 120, 500, 2_000, 8_000):
            yield self.analyze(position, Budget(time_ms=time_ms), top)

    def analyze_many(self, positions: Sequence[P], budget: Budget) -> list[Analysis]:
        """The best move of each position, with `budget` for each."""
        return [self.analyze(position, budget) for position in positions]


class Engine(Settings, ABC, Generic[P]):
    """The settings of a program that plays one game."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The name in reports and the line protocol."""

    @property
    @abstractmethod
    def game(self) -> Game[P]:
        """The game that it plays."""

    @property
    def batch_size(self) -> int:
        """Above 1: its player keeps nothing between moves, and wants so many games at once."""
        return 1

    def against(self, opponent: "Engine[P]") -> "Engine[P]":
        """Itself, or for an engine that can play any game, itself playing its opponent's."""
        return self

    def check_ready(self) -> None:
        """Refuse settings that lack what only training would fill in, such as a network."""

    @abstractmethod
    def start(self) -> Player[P]:
        """A player with everything loaded and compiled, so that none of that is on the clock."""


@dataclass(frozen=True, kw_only=True)
class DataSource(Settings, ABC):
    """The settings of a way to make training rows, one game at a time."""

    tabular: ClassVar[bool] = True
    """Its rows are `features` [N, F] with `labels`."""
    labels: ClassVar[tuple[str, ...]] = ("eval", "margin", "result")

    games: int
    dir: Path | None = None
    """Where training finds the shards, or generates them if there are none."""

    def __post_init__(self) -> None:
        between(1, 250_000_000, games=self.games)  # ids are uint32, and shard names have 6 digits

    @property
    @abstractmethod
    def features(self) -> FeatureSet:
        """The game and the inputs that the rows describe."""

    @abstractmethod
    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        """A function from the seeds of some games to each one's rows, pure in each seed."""

    @property
    def batch_size(self) -> int:
        """How many games the function wants at once."""
        return 1

    @property
    def network(self) -> Network | None:
        """The network that plays the games, if one does."""
        return getattr(getattr(self, "engine", None), "network", None)

    def played_by(self, network: Network) -> "DataSource":
        """For self-play: the same source with `network` as its `net`, or as its `engine`'s."""
        source: Any = self
        if hasattr(source, "net"):
            return replace(source, net=network)
        return replace(source, engine=replace(source.engine, net=network))
