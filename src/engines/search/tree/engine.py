"""The tree search over a network, as an engine."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from ....errors import UserError
from ....settings import checked
from ...analysis import Proven
from ...inference.backends import choose_backend, open_evaluator
from ...inference.cpu.backend import CpuEvaluator
from ...inference.heads import policy
from ...inference.net_engine import NetEngine
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from . import minimax, puct
from .nodes import Node
from .policy_tree import PolicyTree
from .rules import TreeGame
from .search import search_alone, search_together
from .tree import Tree
from .value_tree import ValueTree

_DEFAULT_BUDGET = Budget(nodes=2000)
_DEVICE_BATCH = 256
_LEAST_MS = 0.001
_ROOT_NOISE = 0.25  # in self-play, so that a move which the policy dislikes is still tried


@checked
class TreeNet(NetEngine[Any]):
    plays: TreeGame[Any]
    label: str = "tree_net"
    exploration: Annotated[float, Field(ge=0.001)] = 0.4
    """The bonus for a move that was searched little, as a share of the network's usual value."""
    batch: Annotated[int, Field(ge=1, le=4096)] | None = None
    """The games that it searches at once. By default 256 on torch or triton, and otherwise 1."""

    def __post_init__(self) -> None:
        self.plays.feature_sets()  # refuses a game that has none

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
        game, heads = self.plays, network.extra_heads
        if (network.features, network.head) != (game.features.name, "scalar"):
            raise UserError(
                f"net must have the features '{game.features.name}' and the scalar head"
            )
        if heads and not (game.policy_actions and heads == (policy(game.policy_actions),)):
            raise UserError(f"net has a {heads[0].name} head that {game.name} cannot use")

    def start(self) -> Player[Any]:
        self.check_ready()
        player = TreePlayer(self, has_policy=bool(self.network.extra_heads))
        player.compile()
        return player


class TreePlayer(Player[Any]):
    """Searches positions with one network. Without one, every position is worth 0."""

    def __init__(self, engine: TreeNet, has_policy: bool, for_training: bool = False) -> None:
        self._game, self._has_policy, self._for_training = engine.game, has_policy, for_training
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
        arguments = self._game, position, self._exploration, self._on_cpu
        if self._has_policy:
            return PolicyTree(*arguments, root_noise=_ROOT_NOISE if self._for_training else 0.0)
        return ValueTree(*arguments, keep_features=self._for_training)

    def _zeros(self, rows: np.ndarray) -> np.ndarray:
        return np.zeros((len(rows), 1 + self._game.policy_actions), np.float32)

    def compile(self) -> None:
        self.analyze(self._game.chance(self._game.initial(), 0, 0), Budget(nodes=50))
        rule: Any = puct if self._has_policy else minimax
        rule.go_on.compile("(int64, float64)")  # a search may first need these long after it began
        if rule is minimax:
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
        is_shown = child.visits or (tree.has_value(child) and not has_searched)
        choices.append(Choice(line[0], value if is_shown else None, line, proven))
    return Analysis(choices, tree.nodes, len(choices[0].line))


def _verdict(child: Node, value: float, won: float) -> Proven | None:
    """An exact average over chance events proves nothing, unless it is the most or the least."""
    if not child.exact or (abs(value) < won and child.by_chance):
        return None
    return "win" if value > 0 else "loss" if value < 0 else "draw"
