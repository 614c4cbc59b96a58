"""Training rows from the compiled search's games against itself."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from ....errors import at_least, between
from ...inference.backends import Backend
from ...inference.features import FeatureSet
from ...inference.module_network import ModuleNetwork
from ...inference.network import Network
from ...interface import Budget, Columns, DataSource, Player
from ...selfplay import GameBatch, lambda_returns, play_games
from .engine import CompiledNet
from .game import CompiledGame, Position
from .player import CompiledPlayer, Pruning


@dataclass(frozen=True, kw_only=True)
class CompiledSelfPlay(DataSource):
    """A row for each position played, and for each of its symmetries. Labels are for seat 0."""

    plays: CompiledGame
    net: Path | Network | None = None
    """Without one, only what the search can prove guides the moves."""
    nodes: int = 1000
    """For each move."""
    opening_moves: int = 12
    """A game begins with a random number of random moves, up to this."""
    random_moves: float = 0.1
    """The share of later moves that are played at random, after the search has labelled them."""
    td_lambda: float = 0.8
    """The weight in a row's `eval` of the next position's, unless a random move led there."""
    engine: CompiledNet = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, nodes=self.nodes)
        at_least(0, opening_moves=self.opening_moves)
        between(0, 1, random_moves=self.random_moves, td_lambda=self.td_lambda)
        backend: Backend = "torch" if isinstance(self.net, ModuleNetwork) else "cpu"
        engine = CompiledNet(plays=self.plays, net=self.net, backend=backend)
        object.__setattr__(self, "engine", engine)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @property
    def network(self) -> Network | None:
        return self.engine.network

    def played_by(self, network: Network) -> "CompiledSelfPlay":
        return replace(self, net=network)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        if tree := self.engine.tree:
            return partial(play_games, partial(_OneGame, self, tree.start()), at_once=1)
        network = self.network or _network_of_zeros(self.features)
        player = CompiledPlayer(self.plays, network, Pruning(), table_mb=1)
        return partial(play_games, partial(_OneGame, self, player), at_once=1)


def _network_of_zeros(features: FeatureSet) -> Network:
    outputs = 1 if features.bucket is None else features.limits[features.bucket] + 1
    shapes = (1, len(features)), (outputs, 1)
    return Network.of(
        features,
        weights=tuple(np.zeros(shape, np.float32) for shape in shapes),
        biases=tuple(np.zeros(shape[0], np.float32) for shape in shapes),
    )


class _OneGame(GameBatch):
    """The player remembers its searches, so it takes one game at a time."""

    max_turns = 2000

    def __init__(
        self, source: CompiledSelfPlay, player: Player[Position], seeds: Sequence[int]
    ) -> None:
        self._source, self._game, self._player = source, source.plays, player
        self._seed, self._rng, self._budget = (
            seeds[0],
            random.Random(seeds[0]),
            Budget(source.nodes),
        )
        self._opening = self._rng.randint(0, source.opening_moves)
        self._position = self._game.chance(self._game.initial(), self._seed, 0)
        self._values: list[float] = []  # of each search, for seat 0
        self._decays: list[float] = []
        self._labelled: list[tuple[Position, int]] = []  # each with the search that labels it
        player.new_game(self._seed)

    def move(self, games: list[int], turn: int) -> Sequence[bool]:
        game, source, position = self._game, self._source, self._position
        move = None
        if turn >= self._opening:
            move, value = self._best(position)
            self._labelled.append((position, len(self._values)))
            self._values.append(-value if game.to_move(position) else value)
            self._decays.append(source.td_lambda if source.network else 1.0)
        knows_nothing = move is not None and not source.network and value == 0
        if move is None or knows_nothing or self._rng.random() < source.random_moves:
            best, move = move, self._rng.choice(game.candidates(position))
            if best is not None and best != move and not knows_nothing:
                self._decays[-1] = 0.0
        after = game.after(position, move)
        if after.probabilities and self._values:  # the search evaluates such positions too
            self._labelled.append((after, len(self._values)))
        self._position = game.chance(after, self._seed, turn + 1)
        return [self._position.points is None]

    def _best(self, position: Position) -> tuple[int, float]:
        """The best move's number, and its value in points for the mover."""
        if isinstance(self._player, CompiledPlayer):
            return self._player.best(position, self._budget)
        choice = self._player.analyze(position, self._budget).choices[0]
        return position.actions[self._game.moves(position).index(choice.move)], choice.value or 0.0

    def rows(self) -> list[Columns]:
        points = self._position.points
        labelled = [] if points is None else self._labelled  # a game that was cut off has no result
        points = points or 0.0
        returns = lambda_returns(self._values, self._decays, points)
        rows = self._game.encode([position for position, _ in labelled])
        features = np.concatenate([rows, *(rows[:, order] for order in self._game.symmetries)])
        labels = [returns[search] for _, search in labelled] * (1 + len(self._game.symmetries))
        return [
            {
                "features": features,
                "eval": np.array(labels, np.float32),
                "margin": np.full(len(labels), points, np.float32),
                "result": np.full(len(labels), np.sign(points), np.int8),
            }
        ]
