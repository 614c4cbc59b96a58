"""Training rows from the tree search's games against itself."""

import math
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
from ..policy.forest import RuleName
from .engine import ROLLOUTS, TreeNet, TreePlayer, fallback_weight
from .images import images_of
from .nodes import DECISION, Node
from .policy_labeller import LAG, PolicyLabeller, Schedule
from .rules import TreeGame
from .tree import Tree

_LEAST_BATCH = 16  # shares the cost of a call among games
_POLICY_KEYS = ("rule", "rollouts", "fast_share", "fast_nodes")


@checked
class TreeSelfPlay(DataSource):
    """Rows with `eval` in points, and for a network with a policy head, `policy`."""

    labels = ("eval",)

    plays: TreeGame[Any]
    net: Path | Network | None = None
    """Without one, the policy search goes by rollouts, and the value search by its proofs."""
    backend: Backend = "auto"
    nodes: PositiveInt = 28
    """For each move."""
    rule: RuleName = "gumbel"
    """Of the policy search, which adds Gumbel or Dirichlet noise at the root."""
    rollouts: Literal["auto"] | Share = "auto"
    """As `TreeNet`'s; but with a network and nothing hidden `auto` is 0, since their noise costs
    a short search more than they tell it."""
    fast_share: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """Playout caps: this share of the moves get only `fast_nodes`, and give no row."""
    fast_nodes: PositiveInt = 8
    temperature: NonNegativeFloat = 0.1
    """How freely it strays from the best move, as a share of the network's usual value."""
    random_moves: Share = 0.05
    td_lambda: Share = 0.8
    """For a position that was played: 0 takes the next search's value, and 1 the game's end."""
    policy: bool = False
    """Begin with rows for a policy head, if the game can have one. With `net`, its heads decide."""
    opening_moves: Annotated[int, Field(ge=0, le=500)] | None = None
    """A game begins with up to so many random moves: by default 10, or none with hidden cards."""
    searched_rows: Literal["always", "with_chance", "never"] = "with_chance"
    """Without a policy head: whether each position that a search expanded is a row, played or not.

    `with_chance` takes the searches that met a chance event, whose means are free of a game's luck.
    """
    symmetries: bool = True
    """Each row is repeated in the game's symmetries; with a policy head, in three at most."""
    keep_tree: bool = True
    """Without a policy head: a search adds its `nodes` to the tree below the move just played."""

    def __post_init__(self) -> None:
        if self.opening_moves is None:  # a deal varies the games, and its first moves may be bids
            vars(self)["opening_moves"] = 0 if self.plays.hides else 10

    @property
    def _is_slow_to_roll_out(self) -> bool:
        """Whether even the games without a network do better to go by proofs alone."""
        return False

    @loaded
    def engine(self) -> TreeNet:
        rollouts = self.rollouts
        if rollouts == "auto" and not self.plays.hides and (self.net or self._is_slow_to_roll_out):
            rollouts = 0.0
        search: dict[str, Any] = {"rule": self.rule, "rollouts": rollouts}
        return TreeNet(plays=self.plays, net=self.net, backend=self.backend, **search)

    @property
    def features(self) -> FeatureSet:
        return (self.engine.policy_game if self.has_policy else self.plays).features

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
        return self.plays.needs_policy or (self.policy and self.plays.policy_actions > 0)

    def findings(self, shards: Sequence[Columns]) -> dict[str, Any]:
        """Whether the networks that played the newest games were worse than rollouts."""
        if LAG not in shards[-1]:
            return {}
        newest = shards[-max(1, len(shards) // 4) :]
        is_worse = sum(rows[LAG].sum() for rows in newest) > 0
        return {ROLLOUTS: fallback_weight(self.plays) if is_worse else 0.0}

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        begin: Callable[[Sequence[int]], GameLabeller[Any]]
        if self.has_policy:
            schedule = Schedule(*(getattr(self, name) for name in Schedule._fields))
            game = self.engine.policy_game
            images = images_of(game) if self.symmetries and len(game.symmetries) else []
            begin = partial(PolicyLabeller, game, self.engine.forest(), schedule, images)
        elif keys := [k for k in _POLICY_KEYS if getattr(self, k) != getattr(TreeSelfPlay, k)]:
            raise SettingError(keys[0], "applies only to a network with a policy head")
        elif self.plays.for_mover:
            raise SettingError(
                "plays", "sets for_mover, and the value search's rows are for seat 0"
            )
        else:
            begin = partial(_Labeller, self, TreePlayer(self.engine, for_training=True))
        return partial(
            record_games,
            begin,
            at_once=self.batch_size,
            opening_moves=self.opening_moves or 0,
            random_moves=self.random_moves,
        )


class _Search(NamedTuple):
    """What the rows need of one search."""

    children: dict[str, Node]  # by move
    rows: np.ndarray  # those of the positions after each move
    searched: Sequence[tuple[bytes, float]] = ()  # further rows, with their labels


class _Labeller(GameLabeller[Any]):
    """A row for each position after a move that was played, or that the value search expanded."""

    max_turns = 1000  # a game that is cut off keeps its last value
    game: TreeGame[Any]

    def __init__(self, source: TreeSelfPlay, player: TreePlayer, seeds: Sequence[int]) -> None:
        super().__init__(source.plays, seeds)
        self._source, self._player, self._budget = source, player, Budget(source.nodes)
        self._spread = source.temperature * player.scale or 1e-9
        self._random_moves: dict[tuple[int, int], tuple[Any, str]] = {}  # by record and turn
        self._trees: dict[int, Tree] = {}  # by the `id` of a record

    def find(self, records: list[Record]) -> list[Found]:
        trees = [*map(self._tree_for, records)]
        self._player.grow(trees, self._budget)
        return [*map(self._choose, records, trees)]

    def _tree_for(self, record: Record) -> Tree:
        if self._source.keep_tree and record.turns:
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
        search = self._describe(tree, root, dict(zip(moves, children, strict=True)))
        if record.moves < self.game.opening_moves:
            return Found(record.rng.choice(moves), best.value, search)
        values = [root.sign * child.value for child in children]
        top = max(values)
        weights = [math.exp((own - top) / self._spread) for own in values]
        return Found(record.rng.choices(moves, weights)[0], best.value, search)

    def _returns(self, record: Record) -> list[float]:
        """The λ-return before each move, and last the game's end."""
        played = [turn.found.notes.children[turn.move] for turn in record.turns]
        outcome = self.game.outcome(record.position)
        decay = self._source.td_lambda if self._source.network else 1.0
        return lambda_returns(
            [turn.found.value for turn in record.turns],
            [decay] * len(played),
            outcome.points if outcome else played[-1].value,
            [child.value for child in played],
        )

    def _columns(self, rows: Sequence[Any], labels: Sequence[float]) -> Columns:
        features, most = np.frombuffer(bytearray().join(rows), np.uint8), self.game.max_points
        return {
            "features": features.reshape(-1, len(self.game.features)),
            "eval": np.array(labels, np.float32).clip(-most, most),
        }

    def random_move(self, record: Record) -> str:
        move = super().random_move(record)
        self._random_moves[id(record), record.moves] = record.position, move
        return move

    def _describe(self, tree: Tree, root: Node, children: dict[str, Node]) -> _Search:
        assert tree.features
        when = self._source.searched_rows
        is_wanted = root.by_chance if when == "with_chance" else when == "always"
        labelled = tree.labelled() if is_wanted and self._source.network else ()
        searched = [(row.tobytes(), value) for row, value in labelled]
        return _Search(children, tree.features[root.slot], searched)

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
