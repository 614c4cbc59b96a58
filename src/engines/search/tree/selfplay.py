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
from .engine import TreeNet
from .rules import TreeGame
from .search import Evaluate, Tree, search

_MAX_MOVES = 1000  # a longer game is cut off, and keeps its last value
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
        if self.network:
            return partial(self._play, open_evaluator(self.network, self.backend))
        return partial(self._play, lambda rows: np.zeros((len(rows), 1)))

    def _play(self, evaluate: Evaluate, seeds: Sequence[int]) -> list[Columns]:
        games, rows = (_Game(self, seed) for seed in seeds), []
        for _ in range(0, len(seeds), size := self.batch_size):
            going = batch = [game for _, game in zip(range(size), games, strict=False)]
            while going:
                trees = [game.tree() for game in going]
                search(trees, evaluate, Budget(self.nodes), time.thread_time)
                going = [game for game, tree in zip(going, trees, strict=True) if game.move(tree)]
            rows += [game.rows() for game in batch]
        return rows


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
        return not rules.outcome(self._position) and len(self._played) < _MAX_MOVES

    def _choose(self, values: list[float]) -> int:
        rng, opening = self._rng, len(self._played) < self._rules.opening_moves
        if opening or rng.random() < self._source.random_moves:
            return rng.randrange(len(values))
        best, spread = max(values), self._source.temperature * self._scale or 1e-9
        weights = [math.exp((value - best) / spread) for value in values]
        return rng.choices(range(len(values)), weights)[0]

    def rows(self) -> Columns:
        outcome, most = self._rules.outcome(self._position), self._rules.max_points
        trace = self._source.td_lambda if self._taught else 1.0
        ahead = outcome.points if outcome else self._played[-1][1]
        for row, value, best in reversed(self._played):
            if row:
                self._features.append(row)
                self._labels.append(ahead)
            # Only the surprise is passed back, so a move that explored does not count as the best.
            ahead = best + trace * (ahead - value)
        features = np.frombuffer(bytearray().join(self._features), np.uint8)
        return {
            "features": features.reshape(-1, len(self._rules.features)),
            "eval": np.array(self._labels, np.float32).clip(-most, most),
        }
