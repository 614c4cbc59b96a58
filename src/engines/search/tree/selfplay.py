"""Training rows from the tree search's games against itself."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ....errors import at_least, between
from ...inference.backends import Backend, open_evaluator
from ...inference.features import FeatureSet
from ...inference.network import Network
from ...interface import Budget, Columns, DataSource
from ...selfplay import GameBatch, lambda_returns, play_games
from .engine import TreeNet
from .rules import TreeGame
from .search import Evaluate, Tree, search

_CPU_BATCH = 16  # shares the cost of a call among games


@dataclass(frozen=True, kw_only=True)
class TreeSelfPlay(DataSource):
    """A row for each position that a search expanded, with `eval` in points for seat 0."""

    labels = ("eval",)

    plays: TreeGame[Any]
    net: Path | Network | None = None
    """Without one, only what the search can prove guides the moves."""
    backend: Backend = "auto"
    nodes: int = 40
    """For each move."""
    temperature: float = 0.1
    """How freely it strays from the best move, as a share of the network's usual value."""
    random_moves: float = 0.05
    td_lambda: float = 0.8
    """For a position that was played: 0 takes the next search's value, and 1 the game's end."""
    engine: TreeNet = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, nodes=self.nodes)
        at_least(0, temperature=self.temperature)
        between(0, 1, random_moves=self.random_moves, td_lambda=self.td_lambda)
        engine = TreeNet(plays=self.plays, net=self.net, backend=self.backend)
        object.__setattr__(self, "engine", engine)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @property
    def batch_size(self) -> int:
        return max(_CPU_BATCH, self.engine.batch_size if self.network else 1)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        evaluate = open_evaluator(self.network, self.backend) if self.network else _all_even
        return partial(play_games, partial(_Games, self, evaluate), at_once=self.batch_size)


def _all_even(rows: np.ndarray) -> np.ndarray:
    return np.zeros((len(rows), 1))


class _Games(GameBatch):
    max_turns = 1000  # a game that is cut off keeps its last value

    def __init__(self, source: TreeSelfPlay, evaluate: Evaluate, seeds: Sequence[int]) -> None:
        self._evaluate, self._budget = evaluate, Budget(source.nodes)
        self._games = [_Game(source, seed) for seed in seeds]

    def move(self, games: list[int], turn: int) -> list[bool]:
        playing = [self._games[index] for index in games]
        trees = [game.tree() for game in playing]
        search(trees, self._evaluate, self._budget, time.thread_time)
        return [game.move(tree) for game, tree in zip(playing, trees, strict=True)]

    def rows(self) -> list[Columns]:
        return [game.rows() for game in self._games]


class _Game:
    def __init__(self, source: TreeSelfPlay, seed: int) -> None:
        self._source, self._rules, self._seed = source, source.plays, seed
        self._rng, network = random.Random(seed), source.network
        self._taught, self._scale = bool(network), abs(network.scale) if network else 1.0
        self._position = self._rules.chance(self._rules.initial(), seed, 0)
        self._features: list[bytes] = []
        self._labels: list[float] = []
        # A move each: the features after it, its value, and the best move's value.
        self._played: list[tuple[bytes, float, float]] = []

    def tree(self) -> Tree[Any]:
        exploration = self._source.engine.exploration * self._scale
        return Tree(self._rules, self._position, exploration, keep_features=True)

    def move(self, tree: Tree[Any]) -> bool:
        """Note what the search found and make a move; whether the game goes on."""
        root, rules, move = tree.root, self._rules, self._choose(tree.root.values)
        for features, value in tree.labelled() if self._taught else ():
            self._features.append(features.tobytes())
            self._labels.append(value)
        assert root.features is not None
        after = root.positions[move]
        row = b"" if rules.outcome(after) else root.features[move].tobytes()
        self._played.append((row, root.sign * root.values[move], root.value))
        self._position = rules.chance(after, self._seed, len(self._played)) if row else after
        return not rules.outcome(self._position)

    def _choose(self, values: list[float]) -> int:
        rng, opening = self._rng, len(self._played) < self._rules.opening_moves
        if opening or rng.random() < self._source.random_moves:
            return rng.randrange(len(values))
        best, spread = max(values), self._source.temperature * self._scale or 1e-9
        weights = [math.exp((value - best) / spread) for value in values]
        return rng.choices(range(len(values)), weights)[0]

    def rows(self) -> Columns:
        outcome, most = self._rules.outcome(self._position), self._rules.max_points
        decay = self._source.td_lambda if self._taught else 1.0
        rows, played, best = zip(*self._played, strict=True)
        end = outcome.points if outcome else played[-1]
        after_moves = lambda_returns(best, [decay] * len(best), end, played)[1:]
        for row, label in zip(reversed(rows), reversed(after_moves), strict=True):
            if row:
                self._features.append(row)
                self._labels.append(label)
        features = np.frombuffer(bytearray().join(self._features), np.uint8)
        return {
            "features": features.reshape(-1, len(self._rules.features)),
            "eval": np.array(self._labels, np.float32).clip(-most, most),
        }
