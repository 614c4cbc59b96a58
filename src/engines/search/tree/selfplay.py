"""Training rows from the tree search's games against itself."""

import math
import random
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ....errors import at_least, between
from ...inference.backends import Backend
from ...inference.features import FeatureSet
from ...inference.network import Network
from ...interface import Budget, Columns, DataSource
from ...selfplay import GameBatch, lambda_returns, play_games
from .engine import TreeNet, TreeSearcher
from .nodes import DECISION
from .policy_tree import PolicyTree
from .rules import TreeGame
from .tree import Node, Tree
from .value_tree import ValueTree

_UNTAUGHT_BATCH = 16  # shares the cost of a call among games


@dataclass(frozen=True, kw_only=True)
class TreeSelfPlay(DataSource):
    """Rows with `eval` in points for seat 0, and for a network with a policy head, `policy`."""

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
    policy: bool = False
    """Begin with rows for a policy head, if the game can have one. With `net`, its heads decide."""
    opening_moves: int = 0
    """A game begins with a random number of random moves, up to this."""
    searched_rows: Literal["always", "with_chance", "never"] = "always"
    """Without a policy head: whether each position that a search expanded is a row, played or not.

    `with_chance` takes the searches that met a chance event, whose means are free of a game's luck.
    """
    symmetries: bool = False
    """Without a policy head: each row is repeated in each of the game's symmetries."""
    keep_tree: bool = False
    """Without a policy head: a search adds its `nodes` to the tree below the move just played."""
    engine: TreeNet = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, nodes=self.nodes)
        at_least(0, temperature=self.temperature, opening_moves=self.opening_moves)
        between(0, 1, random_moves=self.random_moves, td_lambda=self.td_lambda)
        engine = TreeNet(plays=self.plays, net=self.net, backend=self.backend)
        object.__setattr__(self, "engine", engine)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @property
    def batch_size(self) -> int:
        return self.engine.batch_size if self.network else _UNTAUGHT_BATCH

    @property
    def has_policy(self) -> bool:
        """Whether the search uses a policy, and the rows teach one."""
        if self.network:
            return bool(self.network.extra_heads)
        return self.policy and self.plays.policy_rules is not None

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        searcher = TreeSearcher(self.engine, self.has_policy, for_training=True)
        return partial(play_games, partial(_Games, self, searcher), at_once=self.batch_size)


class _Games(GameBatch):
    max_turns = 1000  # a game that is cut off keeps its last value

    def __init__(self, source: TreeSelfPlay, searcher: TreeSearcher, seeds: Sequence[int]) -> None:
        self._searcher, self._budget = searcher, Budget(source.nodes)
        kind = _PolicyGame if source.has_policy else _ValueGame
        self._games = [kind(source, searcher.scale, seed) for seed in seeds]

    def move(self, games: list[int], turn: int) -> list[bool]:
        playing, growing = [self._games[index] for index in games], []
        for game in playing:
            if game.tree is None:
                game.tree = self._searcher.new_tree(game.position)
                growing.append(game.tree)
            elif game.tree.find_leaf():
                growing.append(game.tree)
        self._searcher.grow(growing, self._budget, time.thread_time)
        return [game.move() for game in playing]

    def rows(self) -> list[Columns]:
        return [game.rows() for game in self._games]


class _Game(ABC):
    """One game, with the values of its searches. A subclass makes the rows."""

    def __init__(self, source: TreeSelfPlay, scale: float, seed: int) -> None:
        self._source, self._rules, self._seed = source, source.plays, seed
        self._rng, self._spread = random.Random(seed), source.temperature * scale or 1e-9
        self.position = self._rules.chance(self._rules.initial(), seed, 0)
        self._best: list[float] = []  # by search, for seat 0
        self._played: list[float] = []
        self._decays: list[float] = []
        self._turn, self._keeps_tree = 0, source.keep_tree and not source.has_policy
        self.tree: Tree | None = None
        """The search of `position`, once there is one."""
        self._last_opening_move: tuple[Any, int] | None = None  # with its position
        if source.opening_moves:
            self._play_opening(self._rng.randint(0, source.opening_moves))

    def _play_opening(self, moves: int) -> None:
        """Random moves, short of any that would end the game."""
        rules = self._rules
        while self._turn < moves:
            legal = rules.moves(self.position)
            move = self._rng.randrange(len(legal))
            after = rules.play(self.position, legal[move])
            if not rules.outcome(after):
                after = rules.chance(after, self._seed, self._turn + 1)
            if rules.outcome(after):
                return
            self._last_opening_move = self.position, move
            self.position, self._turn = after, self._turn + 1

    def move(self) -> bool:
        """Note what the search found and make a move; whether the game goes on."""
        tree, rules, source = self.tree, self._rules, self._source
        assert tree
        root = tree.root
        children = tree.children(root)
        shares = self._shares(tree, root, children)
        if self._turn < rules.opening_moves or self._rng.random() < source.random_moves:
            move = self._rng.randrange(len(children))
        else:
            values = {i: root.sign * child.value for i, child in enumerate(children) if shares[i]}
            top = max(values.values())
            weights = [
                shares[i] * math.exp((value - top) / self._spread) for i, value in values.items()
            ]
            move = self._rng.choices(list(values), weights)[0]
        self._best.append(children[tree.ranking(root, children)[0]].value)
        self._played.append(children[move].value)
        decay = source.td_lambda if source.network else 1.0
        self._decays.append(decay if tree.has_value(children[move]) else 0.0)
        self._turn += 1
        if self._keeps_tree and children[move].kind == DECISION:
            self._record(tree, children, shares, move)
            self.position = tree.move_root(move)
            return True
        after = rules.play(self.position, rules.moves(self.position)[move])
        is_over = rules.outcome(after) is not None
        self._record(tree, children, shares, None if is_over else move)
        self.tree = None
        self.position = after if is_over else rules.chance(after, self._seed, self._turn)
        return not rules.outcome(self.position)

    def _returns(self) -> list[float]:
        """The λ-return before each move, and last the game's end."""
        outcome = self._rules.outcome(self.position)
        end = outcome.points if outcome else self._played[-1]
        return lambda_returns(self._best, self._decays, end, self._played)

    def _columns(self, rows: list[bytes], labels: list[float]) -> Columns:
        features, most = np.frombuffer(bytearray().join(rows), np.uint8), self._rules.max_points
        return {
            "features": features.reshape(-1, len(self._rules.features)),
            "eval": np.array(labels, np.float32).clip(-most, most),
        }

    @abstractmethod
    def _shares(self, tree: Tree, root: Node, children: list[Node]) -> list[float]:
        """How much the search favours each move, apart from its value."""

    @abstractmethod
    def _record(
        self, tree: Any, children: list[Node], shares: list[float], move: int | None
    ) -> None:
        """Keep what the rows need of a search. `move` is None if it ended the game."""

    @abstractmethod
    def rows(self) -> Columns: ...


class _ValueGame(_Game):
    """A row for each position after a move that was played, or that a search expanded."""

    def __init__(self, source: TreeSelfPlay, scale: float, seed: int) -> None:
        super().__init__(source, scale, seed)
        self._searched: list[tuple[bytes, float]] = []
        self._after_moves: list[bytes | None] = []

    def _shares(self, tree: Tree, root: Node, children: list[Node]) -> list[float]:
        return [1.0] * len(children)

    def _record(
        self, tree: ValueTree, children: list[Node], shares: list[float], move: int | None
    ) -> None:
        assert tree.features
        root, when = tree.root, self._source.searched_rows
        is_wanted = root.by_chance if when == "with_chance" else when == "always"
        if is_wanted and self._source.network:
            self._searched += [(row.tobytes(), value) for row, value in tree.labelled()]
        self._after_moves.append(None if move is None else tree.features[root.slot][move].tobytes())

    def rows(self) -> Columns:
        played = [*zip(self._after_moves, self._returns()[1:], strict=True)]
        pairs = self._searched + [(row, label) for row, label in reversed(played) if row]
        if not pairs and self._last_opening_move:  # its first searched move ended the game
            position, move = self._last_opening_move
            row = self._rules.successors(position).features[move]
            pairs = [(bytes(row), self._returns()[0])]
        columns = self._columns([row for row, _ in pairs], [label for _, label in pairs])
        orders = self._rules.symmetries if self._source.symmetries else ()
        images = [columns["features"].take(order, axis=1) for order in orders]
        return {
            "features": np.concatenate([columns["features"], *images]),
            "eval": np.tile(columns["eval"], 1 + len(images)),
        }


class _PolicyGame(_Game):
    """A row for each position played. `policy` has each move's share, and -1 for an illegal one."""

    def __init__(self, source: TreeSelfPlay, scale: float, seed: int) -> None:
        super().__init__(source, scale, seed)
        self._features: list[bytes] = []
        self._policies: list[tuple[list[int], list[float]]] = []

    def _shares(self, tree: Tree, root: Node, children: list[Node]) -> list[float]:
        """By visits; but a proven move gets all with its equals if it is best, and else none."""
        best = children[tree.ranking(root, children)[0]]
        if best.exact:
            weights = [int(child.exact and child.value == best.value) for child in children]
        else:
            weights = [0 if child.exact else child.visits for child in children]
        if not any(weights):  # every move that was tried loses
            weights = [int(not child.exact) for child in children]
        total = sum(weights)
        return [weight / total for weight in weights]

    def _record(
        self, tree: PolicyTree, children: list[Node], shares: list[float], move: int | None
    ) -> None:
        self._features.append(tree.root_features)
        self._policies.append(([child.action for child in children], shares))

    def rows(self) -> Columns:
        assert self._rules.policy_rules
        policy = np.full((len(self._policies), self._rules.policy_rules.actions), -1, np.float16)
        for row, (actions, shares) in zip(policy, self._policies, strict=True):
            row[actions] = shares
        return self._columns(self._features, self._returns()[:-1]) | {"policy": policy}
