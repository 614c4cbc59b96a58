"""What a game and its engines offer to arenas, gendata and the line protocol.

A `Game`, an `Engine` and a `DataSource` are settings: frozen dataclasses that are cheap to build,
refuse wrong values with `UserError`, and travel to workers by pickle. `start` turns them into the
thing that does the work, once in each process.
"""

import json
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np
from pydantic import Field

from ..errors import UserError, nearest
from ..settings import Settings, checked
from .analysis import Analysis as Analysis
from .analysis import Choice as Choice
from .grid import Grid
from .inference.features import FeatureSet
from .inference.network import Network
from .notation import Notation

P = TypeVar("P")
"""A game's position. No method changes one that it is given."""
Columns: TypeAlias = dict[str, np.ndarray]
"""Training rows: named arrays that share their first dimension."""


class Outcome(NamedTuple):
    """How a game ended for one seat. Partners have the same."""

    score: float  # its share of the win: 1 alone, 0.5 in a draw between two, 0 for a loss
    points: float  # what it plays for, in the game's own points; between two sides, its margin


def ranked(points: Sequence[float], sides: Sequence[int]) -> tuple[Outcome, ...]:
    """Each seat's outcome in a game that the most points win. Sides that tie share the win."""
    most = max(points)
    winners = {side for side, own in zip(sides, points, strict=True) if own == most}
    return tuple(Outcome((own == most) / len(winners), own) for own in points)


class Game(Settings, ABC, Generic[P]):
    """The rules of a game. Seats are numbered from 0, and moves are text.

    The defaults are those of two seats with nothing hidden. A game with more seats defines `seats`
    and `outcomes`, and one with hidden cards `hides`, `seen` and `sample`.
    """

    chance_due = "the next deal or roll is due"
    """What to tell a user whose position waits for a chance event."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The name that networks, shards and the line protocol carry."""

    @property
    def seats(self) -> int:
        """How many play from `initial`."""
        return 2

    def with_seats(self, seats: int) -> "Game[P]":
        """The same game for so many seats; `UserError` if it cannot be played so."""
        if seats != self.seats:
            raise UserError(f"{self.name} is for {self.seats} players, not {seats}")
        return self

    def seats_in(self, position: P) -> int:
        """How many play in a position, which `with_seats` may have begun."""
        return self.seats

    @property
    def sides(self) -> tuple[int, ...]:
        """Each seat's side, numbered from 0. Partners share one, and win or lose together."""
        return tuple(range(self.seats))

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

    def outcome(self, position: P) -> Outcome | None:
        """Seat 0's result, or None while the game goes on. A game defines this or `outcomes`."""
        outcomes = self.outcomes(position)
        return outcomes[0] if outcomes else None

    def outcomes(self, position: P) -> tuple[Outcome, ...] | None:
        """Each seat's result, or None while the game goes on."""
        if (own := self.outcome(position)) is None:
            return None
        other = Outcome(1 - own.score, 0 - own.points)  # never -0.0
        return tuple(other if side else own for side in self.sides)

    @property
    def hides(self) -> bool:
        """Whether a position holds anything that some seat cannot see."""
        return False

    def seen(self, position: P, seat: int) -> P:
        """A seat's view: a position that holds only what it knows. Engines are given no more.

        A view can be dumped, parsed and drawn, and has `to_move`; the mover's also has `moves`.
        It need not be playable.
        """
        return position

    def sample(self, view: P, seat: int, seed: int) -> P:
        """A whole position that `seat` would see as `view`, with the rest drawn from `seed`."""
        return view

    @abstractmethod
    def parse(self, data: Any) -> P:
        """A position from its JSON form; `UserError` with the reason if it is impossible."""

    def warnings(self, data: Any) -> list[str]:
        """How `parse` reads a JSON form that could mean more than one position."""
        return []

    @abstractmethod
    def dump(self, position: P) -> Any:
        """The JSON form of a position."""

    @abstractmethod
    def draw(self, position: P) -> str:
        """The board as plain monospaced text."""

    @property
    def max_points(self) -> float:
        """The most points that a seat can end a game with."""
        return 1.0

    @property
    def opening_moves(self) -> int:
        """How many random moves begin a pair. Without them or chance, every pair is the same."""
        return 0

    @property
    def notation(self) -> Notation:
        """How GTP, UGI and UCI write its moves and positions."""
        return Notation(self)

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
        if (grid := self.grid(position)) is None:
            return None
        cells_of = {move: cells for cells, move in self.clicks(position).items()}
        return grid.svg([cells_of.get(move, ()) for move in moves])

    def grid(self, position: P) -> Grid | None:
        """The pieces on the board of a grid game, from which it gets `picture` and `clicks`."""
        return None

    def clicks(self, position: P) -> dict[tuple[str, ...], str]:
        """Moves by the `data-spot`s of `picture` that enter them: the cells in their names."""
        if (grid := self.grid(position)) is None:
            return {}
        cells_of = {m: grid.cells_in(self.meaning(position, m) or m) for m in self.moves(position)}
        uses = Counter(cells_of.values())
        return {cells: move for move, cells in cells_of.items() if cells and uses[cells] == 1}

    @property
    def seat_names(self) -> Sequence[str]:
        """What people call the seats, such as Black and White; empty if they have no names."""
        return ()

    def text_to_copy(self, position: P) -> str:
        """The position as players pass it on, shown under its picture."""
        data = self.dump(position)
        return data if isinstance(data, str) else json.dumps(data)

    @property
    def state_type(self) -> np.dtype | None:
        """The record in which shards hold a position; None if they hold its features."""
        return None

    def features_of(self, states: np.ndarray, features: FeatureSet) -> np.ndarray:
        """One of `feature_sets`, as uint8 [N, F], for N records of `state_type`."""
        raise UserError(f"{self.name} cannot make the features '{features.name}' from positions")

    def training_rows(self, states: np.ndarray, labels: Columns, features: FeatureSet) -> Columns:
        """Stored positions' `features`, with their labels as a network over those learns them."""
        return labels | {"features": self.features_of(states, features)}

    def symmetries_of(self, features: FeatureSet) -> Sequence[Sequence[int] | np.ndarray]:
        """Orders of those features that leave a position's value unchanged, such as a mirror's."""
        return ()

    def feature_sets(self) -> Sequence[FeatureSet]:
        """The inputs that this game can give a network."""
        return ()

    def feature_set(self, name: str) -> FeatureSet:
        """The one of `feature_sets` called `name`."""
        known = {features.name: features for features in self.feature_sets()}
        if name not in known:
            raise UserError(f"{self.name} has no features called {name}; {nearest(name, known)}")
        return known[name]


@checked(kw_only=False)
class Budget:
    """The limit on one move's search. With neither limit, the engine's own settings decide."""

    nodes: Annotated[int, Field(ge=1, le=10**15)] | None = None
    time_ms: Annotated[float, Field(ge=0.001, le=10**10)] | None = None


class Player(ABC, Generic[P]):
    """A started engine. Its answers depend only on what it was asked since `new_game`."""

    clock: Literal["cpu", "wall"] = "cpu"
    """The time that `Budget.time_ms` means; wall time for a player that waits on a GPU."""
    searches_moves_equally = False
    """Whether the values of listed moves compare. A tree search hardly looks at a poor move."""

    def seconds(self) -> float:
        """The reading of this player's clock. Only differences across a search have a meaning."""
        return time.thread_time() if self.clock == "cpu" else time.perf_counter()

    def close(self) -> None:
        """Let go of anything that outlives the object, such as a process."""

    def new_game(self, seed: int) -> None:
        """Forget all earlier searches, and take any randomness from `seed`."""

    @abstractmethod
    def analyze(self, position: P, budget: Budget, top: int = 1) -> Analysis:
        """The best `top` moves, or all for `top=0`, of a position as the seat to move sees it."""

    def compare(self, position: P, move: str, budget: Budget, top: int = 1) -> Analysis:
        """At least the best `top` moves and `move`, best first."""
        return self.analyze(position, budget, 0)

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

    def check_seats(self, seats: int) -> None:
        """Refuse a number of seats that the game allows, but these settings do not suit."""

    @abstractmethod
    def start(self) -> Player[P]:
        """A player with everything loaded and compiled, so that none of that is on the clock."""

    def start_for_analysis(self) -> Player[P]:
        """A player for one user's positions, which may use every core."""
        return self.start()


@checked
class DataSource(Settings, ABC):
    """The settings of a way to make training rows, one game at a time."""

    tabular: ClassVar[bool] = True
    """Its rows are `features` [N, F] with `labels`."""
    labels: ClassVar[tuple[str, ...]] = ("eval", "margin", "result")

    games: Annotated[int, Field(ge=1, le=250_000_000)]  # ids are uint32; shard names have 6 digits
    dir: Path | None = None
    """Where training finds the shards, or generates them if there are none."""

    def __post_init__(self) -> None:
        """For a subclass's checks of its settings against each other."""

    @property
    @abstractmethod
    def features(self) -> FeatureSet:
        """The game and the inputs that the rows describe."""

    @abstractmethod
    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        """A function from the seeds of some games to each one's rows, pure in each seed."""

    @property
    def positions_of(self) -> Game[Any] | None:
        """The game whose records the rows hold as `position`, uint8 [N, bytes], if they do."""
        return None

    @property
    def batch_size(self) -> int:
        """How many games the function wants at once."""
        return 1

    @property
    def network(self) -> Network | None:
        """The network that plays the games, if one does."""
        return None

    def findings(self, shards: Sequence[Columns]) -> dict[str, Any]:
        """JSON values for the file of a network that learnt from these rows, the newest last.

        `shards` is empty if the network learnt from a replay buffer.
        """
        return {}

    def played_by(self, network: Network) -> "DataSource":
        """For self-play: the same source with `network` playing, by default as its `net`."""
        return replace(self, net=network)  # type: ignore[call-arg]
