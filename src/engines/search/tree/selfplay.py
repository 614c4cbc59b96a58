"""Training rows from the tree search's games against itself."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from ....errors import SettingError
from ....settings import checked, loaded
from ...inference.backends import Backend
from ...inference.features import FeatureSet
from ...inference.network import Network
from ...interface import Budget, Columns, DataSource
from ...selfplay import Found, GameLabeller, Record, Share, lambda_returns, record_games
from .engine import TreeNet, TreePlayer
from .nodes import DECISION, Node
from .policy_tree import PolicyTree
from .rules import TreeGame
from .tree import Tree
from .value_tree import ValueTree

_LEAST_BATCH = 16  # shares the cost of a call among games


@checked
class TreeSelfPlay(DataSource):
    """Rows with `eval` in points for seat 0, and for a network with a policy head, `policy`."""

    labels = ("eval",)

    plays: TreeGame[Any]
    net: Path | Network | None = None
    """Without one, only what the search can prove guides the moves."""
    backend: Backend = "auto"
    nodes: PositiveInt = 28
    """For each move."""
    temperature: NonNegativeFloat = 0.1
    """How freely it strays from the best move, as a share of the network's usual value."""
    random_moves: Share = 0.05
    td_lambda: Share = 0.8
    """For a position that was played: 0 takes the next search's value, and 1 the game's end."""
    policy: bool = False
    """Begin with rows for a policy head, if the game can have one. With `net`, its heads decide."""
    opening_moves: Annotated[int, Field(ge=0, le=500)] = 10
    """A game begins with a random number of random moves, up to this."""
    searched_rows: Literal["always", "with_chance", "never"] = "with_chance"
    """Without a policy head: whether each position that a search expanded is a row, played or not.

    `with_chance` takes the searches that met a chance event, whose means are free of a game's luck.
    """
    symmetries: bool = True
    """Without a policy head: each row is repeated in each of the game's symmetries."""
    keep_tree: bool = True
    """Without a policy head: a search adds its `nodes` to the tree below the move just played."""

    def __post_init__(self) -> None:
        if self.plays.for_mover:
            raise SettingError("plays", "sets for_mover, and these rows are for seat 0")

    @loaded
    def engine(self) -> TreeNet:
        return TreeNet(plays=self.plays, net=self.net, backend=self.backend)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @property
    def network(self) -> Network | None:
        return self.engine.network

    @property
    def batch_size(self) -> int:
        return max(_LEAST_BATCH, self.engine.batch_size if self.network else 1)

    @property
    def has_policy(self) -> bool:
        """Whether the search uses a policy, and the rows teach one."""
        if self.network:
            return bool(self.network.extra_heads)
        return self.policy and self.plays.policy_actions > 0

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        player = TreePlayer(self.engine, self.has_policy, for_training=True)
        return partial(
            record_games,
            partial(_PolicyLabeller if self.has_policy else _ValueLabeller, self, player),
            at_once=self.batch_size,
            opening_moves=self.opening_moves,
            random_moves=self.random_moves,
        )


class _Search(NamedTuple):
    """What the rows need of one search."""

    children: dict[str, Node]  # by move
    shares: list[float]  # how much it favours each move, apart from its value
    rows: np.ndarray  # those of the positions after each move, or with a policy head its own
    searched: Sequence[tuple[bytes, float]] = ()  # further rows, with their labels


class _Labeller(GameLabeller[Any]):
    """Searches and chooses moves. A subclass makes the rows."""

    max_turns = 1000  # a game that is cut off keeps its last value
    game: TreeGame[Any]

    def __init__(self, source: TreeSelfPlay, player: TreePlayer, seeds: Sequence[int]) -> None:
        super().__init__(source.plays, seeds)
        self._source, self._player, self._budget = source, player, Budget(source.nodes)
        self._spread = source.temperature * player.scale or 1e-9
        self._keeps_trees = source.keep_tree and not source.has_policy
        self._trees: dict[int, Tree] = {}  # by the `id` of a record

    def find(self, records: list[Record]) -> list[Found]:
        trees = [*map(self._tree_for, records)]
        self._player.grow(trees, self._budget)
        return [*map(self._choose, records, trees)]

    def _tree_for(self, record: Record) -> Tree:
        if self._keeps_trees and record.turns:
            turn, tree = record.turns[-1], self._trees[id(record)]
            if (children := turn.found.notes.children)[turn.move].kind == DECISION:
                tree.move_root(list(children).index(turn.move))
                return tree
        tree = self._trees[id(record)] = self._player.new_tree(record.position)
        return tree

    def _choose(self, record: Record, tree: Tree) -> Found:
        root, moves = tree.root, self.game.moves(record.position)
        children = tree.children(root)
        best = children[tree.ranking(root, children)[0]]
        search = self._describe(tree, root, dict(zip(moves, children, strict=True)), best)
        if record.moves < self.game.opening_moves:
            return Found(record.rng.choice(moves), best.value, search)
        shares = search.shares
        values = {i: root.sign * child.value for i, child in enumerate(children) if shares[i]}
        top = max(values.values())
        weights = [shares[i] * math.exp((own - top) / self._spread) for i, own in values.items()]
        return Found(moves[record.rng.choices(list(values), weights)[0]], best.value, search)

    @abstractmethod
    def _describe(self, tree: Any, root: Node, children: dict[str, Node], best: Node) -> _Search:
        """Keep what the rows need of a search."""

    def _returns(self, record: Record) -> list[float]:
        """The λ-return before each move, and last the game's end."""
        played = [turn.found.notes.children[turn.move] for turn in record.turns]
        tree, outcome = self._trees[id(record)], self.game.outcome(record.position)
        decay = self._source.td_lambda if self._source.network else 1.0
        return lambda_returns(
            [turn.found.value for turn in record.turns],
            [decay if tree.has_value(child) else 0.0 for child in played],
            outcome.points if outcome else played[-1].value,
            [child.value for child in played],
        )

    def _columns(self, rows: Sequence[Any], labels: Sequence[float]) -> Columns:
        features, most = np.frombuffer(bytearray().join(rows), np.uint8), self.game.max_points
        return {
            "features": features.reshape(-1, len(self.game.features)),
            "eval": np.array(labels, np.float32).clip(-most, most),
        }


class _ValueLabeller(_Labeller):
    """A row for each position after a move that was played, or that a search expanded."""

    def __init__(self, source: TreeSelfPlay, player: TreePlayer, seeds: Sequence[int]) -> None:
        super().__init__(source, player, seeds)
        self._random_moves: dict[tuple[int, int], tuple[Any, str]] = {}  # by record and turn

    def random_move(self, record: Record) -> str:
        move = super().random_move(record)
        self._random_moves[id(record), record.moves] = record.position, move
        return move

    def _describe(
        self, tree: ValueTree, root: Node, children: dict[str, Node], best: Node
    ) -> _Search:
        assert tree.features
        when = self._source.searched_rows
        is_wanted = root.by_chance if when == "with_chance" else when == "always"
        labelled = tree.labelled() if is_wanted and self._source.network else ()
        searched = [(row.tobytes(), value) for row, value in labelled]
        return _Search(children, [1.0] * len(children), tree.features[root.slot], searched)

    def label(self, record: Record) -> Columns:
        game, turns, returns = self.game, record.turns, self._returns(record)
        pairs = [pair for turn in turns for pair in turn.found.notes.searched]
        for index in reversed(range(len(turns) - bool(game.outcome(turns[-1].after)))):
            search: _Search = turns[index].found.notes
            row = search.rows[list(search.children).index(turns[index].move)]
            pairs.append((row.tobytes(), returns[index + 1]))
        if not pairs and record.moves > 1:  # the first move after its opening ended the game
            position, move = self._random_moves[id(record), record.moves - 2]
            row = game.successors(position).features[game.moves(position).index(move)]
            pairs = [(row.tobytes(), returns[0])]
        columns = self._columns([row for row, _ in pairs], [label for _, label in pairs])
        orders = game.symmetries if self._source.symmetries else ()
        images = [columns["features"].take(order, axis=1) for order in orders]
        return {
            "features": np.concatenate([columns["features"], *images]),
            "eval": np.tile(columns["eval"], 1 + len(images)),
        }


class _PolicyLabeller(_Labeller):
    """A row for each position played. `policy` has each move's share, and -1 for an illegal one."""

    def _describe(
        self, tree: PolicyTree, root: Node, children: dict[str, Node], best: Node
    ) -> _Search:
        """Shares go by visits; but a proven move gets all with its equals if it is best."""
        nodes = children.values()
        if best.exact:
            weights = [int(child.exact and child.value == best.value) for child in nodes]
        else:
            weights = [0 if child.exact else child.visits for child in nodes]
        if not any(weights):  # every move that was tried loses
            weights = [int(not child.exact) for child in nodes]
        total = sum(weights)
        return _Search(children, [weight / total for weight in weights], tree.root_features)

    def label(self, record: Record) -> Columns:
        searches: list[_Search] = [turn.found.notes for turn in record.turns]
        policy = np.full((len(searches), self.game.policy_actions), -1, np.float16)
        for row, search in zip(policy, searches, strict=True):
            row[[child.action for child in search.children.values()]] = search.shares
        rows = [search.rows.tobytes() for search in searches]
        return self._columns(rows, self._returns(record)[:-1]) | {"policy": policy}
