"""The tree search over a network, as an engine."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from ....errors import SettingError, UserError
from ....settings import checked
from ...analysis import Proven
from ...inference.backends import choose_backend, open_evaluator
from ...inference.cpu.backend import CpuEvaluator
from ...inference.heads import SCALAR
from ...inference.net_engine import NetEngine
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from ...selfplay import Share
from ..policy.forest import Forest, Rule, RuleName
from ..policy.player import PolicyPlayer
from . import minimax
from .nodes import Node
from .rules import TreeGame
from .search import search_alone, search_together
from .tree import Tree

_DEFAULT_BUDGET = Budget(nodes=2000)
_DEVICE_BATCH = 256
_LEAST_MS = 0.001
ROLLOUTS = "rollouts"
"""The key in a network's `training` with the weight that rollouts should have beside it."""


def fallback_weight(game: TreeGame[Any]) -> float:
    """The weight of rollouts in a position's value, if the network is worse than they are.

    It is greater with hidden cards, since a rollout knows the deal that was drawn.
    """
    return 0.7 if game.hides else 0.5


@checked
class TreeNet(NetEngine[Any]):
    """The policy search for a network with a policy head, and else the value search."""

    plays: TreeGame[Any]
    label: str = "tree_net"
    exploration: Annotated[float, Field(ge=0.001)] = 0.4
    """The bonus for a move that was searched little, as a share of the network's usual value."""
    batch: Annotated[int, Field(ge=1, le=4096)] | None = None
    """The games that it searches at once. By default 256 on torch or triton, and otherwise 1."""
    rule: RuleName | None = None
    """How the policy search shares its simulations. By default `puct`, or with hidden cards
    `gumbel`, which tries the moves that it compares on the same deals."""
    rollouts: Literal["auto"] | Share = "auto"
    """The weight of a random game in a new position's value; `auto` is what training found."""

    def __post_init__(self) -> None:
        self.plays.feature_sets()  # refuses a game that has none
        if self.plays.needs_policy and not self.plays.policy_actions:
            raise UserError(f"{self.plays.name} needs move_names, which number a policy's moves")

    @property
    def name(self) -> str:
        return self.label

    @property
    def game(self) -> TreeGame[Any]:
        return self.plays

    @property
    def batch_size(self) -> int:
        return self.batch or (
            1 if choose_backend(self.network, self.backend) == "cpu" else _DEVICE_BATCH
        )

    def check_network(self, network: Network) -> None:
        super().check_network(network)
        game = self.plays.with_features(network.features) if network.extra_heads else self.plays
        if network.features != game.features.name:
            raise UserError(f"net must have the features '{game.features.name}'")
        wanted = game.policy_heads if network.extra_heads or game.needs_policy else (SCALAR,)
        if network.heads != wanted:
            found, needed = (
                [f"{h.name} ({h.width})" for h in hs] for hs in (network.heads, wanted)
            )
            raise UserError(f"net has the heads {found}, and {game.name} needs {needed}")

    def check_ready(self) -> None:
        super().check_ready()
        for key in () if self.network.extra_heads else ("rule", "rollouts"):
            if getattr(self, key) != getattr(TreeNet, key):
                raise SettingError(key, "applies only to a network with a policy head")

    @property
    def policy_game(self) -> TreeGame[Any]:
        """The game as the policy search plays it, with the network's features."""
        return (
            self.plays.with_features(self.network.features)
            if self.network
            else self.plays.policy_game
        )

    def forest(self) -> Forest:
        """Without a network, it values positions by rollouts alone."""
        network, rollouts = self.network, self.rollouts
        if rollouts == "auto":
            rollouts = network.training.get(ROLLOUTS, 0.0) if network else 1.0
        evaluator = open_evaluator(network, self.backend) if network else None
        rule = self.rule or ("gumbel" if self.plays.hides else "puct")
        return self.policy_game.forest(Rule(rule, self.exploration, float(rollouts)), evaluator)

    def start(self) -> Player[Any]:
        self.check_ready()
        game = self.plays
        if not self.network.extra_heads:
            player = TreePlayer(self)
            player.compile()
            return player
        guided = PolicyPlayer(
            self.forest(), lambda p: game.seen(p, game.to_move(p)), game.move_text
        )
        guided.analyze(game.chance(game.initial(), 0, 0), Budget(nodes=20))  # compiles
        return guided


class TreePlayer(Player[Any]):
    """The value search. Without a network, every position is worth 0."""

    def __init__(self, engine: TreeNet, for_training: bool = False) -> None:
        self._game, self._for_training = engine.game, for_training
        self.scale = abs(engine.network.scale) if engine.network else 1.0
        """The usual size of a value, in points."""
        self._exploration = engine.exploration * self.scale
        self.evaluator = open_evaluator(engine.network, engine.backend) if engine.network else None
        self.clock = self.evaluator.clock if self.evaluator else "cpu"
        self._on_cpu = self.evaluator if isinstance(self.evaluator, CpuEvaluator) else None

    def grow(self, trees: Sequence[Tree], budget: Budget) -> None:
        if self._on_cpu:
            for tree in trees:
                search_alone(tree, budget, self.seconds)
        else:
            search_together(trees, self.evaluator or self._zeros, budget, self.seconds)

    def new_tree(self, position: Any) -> Tree:
        return Tree(self._game, position, self._exploration, self._on_cpu, self._for_training)

    def _zeros(self, rows: np.ndarray) -> np.ndarray:
        return np.zeros((len(rows), 1), np.float32)

    def compile(self) -> None:
        self.analyze(self._game.chance(self._game.initial(), 0, 0), Budget(nodes=50))
        rule: Any = minimax  # a search may first need these long after it began
        rule.go_on.compile("(int64, float64)")
        rule.expand_chance.compile("(int64, float64[::1])")

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        if top == 1:
            return self.analyze_many([position], budget)[0]
        budget, tree, began = _limited(budget), self.new_tree(position), self.seconds()
        nodes, time_ms = budget.nodes, budget.time_ms
        self.grow([tree], Budget(nodes and max(1, nodes // 2), time_ms and time_ms / 2))
        listed = tree.ranking(tree.root, tree.children(tree.root))[: top or None]
        # A best-first search hardly looks at a poor move, so the listed ones share the other half.
        for left, move in zip(range(len(listed), 0, -1), listed, strict=True):
            more_nodes = nodes and tree.nodes + (nodes - tree.nodes) // left
            more_ms = time_ms and (time_ms - 1000 * (self.seconds() - began)) / left
            if more_ms is None or more_ms >= _LEAST_MS:
                tree.focus(move)
                self.grow([tree], Budget(more_nodes, more_ms))
        return _report(tree, listed)

    def analyze_many(self, positions: Sequence[Any], budget: Budget) -> list[Analysis]:
        trees = [*map(self.new_tree, positions)]
        self.grow(trees, _limited(budget))
        return [_report(tree) for tree in trees]


def _limited(budget: Budget) -> Budget:
    return budget if budget.nodes or budget.time_ms else _DEFAULT_BUDGET


def _report(tree: Tree, listed: Sequence[int] = ()) -> Analysis:
    """The `listed` moves, or else the best. Beside a searched one, the rest have no value."""
    root, choices = tree.root, []
    children = tree.children(root)
    ranking = tree.ranking(root, children)
    moves = [move for move in ranking if move in listed] or ranking[:1]
    has_searched = any(children[move].visits and not children[move].exact for move in moves)
    for move in moves:
        child, line = children[move], tree.line(move)
        value = min(max(root.sign * child.value, -tree.won), tree.won) + 0.0  # never -0.0
        proven = _verdict(child, value, tree.won)
        is_shown = child.visits or not has_searched
        choices.append(Choice(line[0], value if is_shown else None, line, proven))
    return Analysis(choices, tree.nodes, len(choices[0].line))


def _verdict(child: Node, value: float, won: float) -> Proven | None:
    """An exact average over chance events proves nothing, unless it is the most or the least."""
    if not child.exact or (abs(value) < won and child.by_chance):
        return None
    return "win" if value > 0 else "loss" if value < 0 else "draw"
