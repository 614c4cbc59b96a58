"""The tree search over a network, as an engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ....errors import UserError, at_least, between
from ...inference.backends import choose_backend, open_evaluator
from ...inference.cpu.backend import CpuEvaluator
from ...inference.heads import policy
from ...inference.net_engine import NetEngine
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from .kernels import compile_kernels
from .policy_tree import PolicyTree
from .rules import TreeGame
from .search import search_alone, search_together
from .tree import Node, Tree
from .value_tree import BufferedValueTree, ValueTree

_DEFAULT_BUDGET = Budget(nodes=2000)
_DEVICE_BATCH = 256
_ROOT_NOISE = 0.25  # in self-play, so that a move which the policy dislikes is still tried


@dataclass(frozen=True, kw_only=True)
class TreeNet(NetEngine[Any]):
    plays: TreeGame[Any]
    label: str = "tree_net"
    exploration: float = 0.4
    """The bonus for a move that was searched little, as a share of the network's usual value."""
    batch: int | None = None
    """The games that it searches at once. By default 256 on torch or triton, and otherwise 1."""

    def __post_init__(self) -> None:
        at_least(0.001, exploration=self.exploration)
        between(1, 4096, batch=self.batch)
        self.plays.feature_sets()  # refuses a game that has none
        if self.net is None:  # training fills it in
            object.__setattr__(self, "network", None)
            return
        super().__post_init__()
        check_network(self.network, self.plays)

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

    def check_ready(self) -> None:
        if self.net is None:
            raise UserError(
                f"{self.name} needs net=FILE, such as candidate.net=… or engine.net=…: "
                f"no network comes with {self.game.name}"
            )

    def start(self) -> Player[Any]:
        self.check_ready()
        return _TreePlayer(self)


def check_network(network: Network, game: TreeGame[Any]) -> None:
    if (network.features, network.head) != (game.features.name, "scalar"):
        raise UserError(f"net must have the features '{game.features.name}' and the scalar head")
    rules = game.policy_rules
    if network.extra_heads and not (rules and network.extra_heads == (policy(rules.actions),)):
        raise UserError(f"net has a {network.extra_heads[0].name} head that {game.name} cannot use")


class TreeSearcher:
    """Searches positions with one network. Without one, every position is worth 0."""

    def __init__(self, engine: TreeNet, has_policy: bool, for_training: bool = False) -> None:
        self._game, self._has_policy, self._for_training = engine.game, has_policy, for_training
        self.scale = abs(engine.network.scale) if engine.network else 1.0
        """The usual size of a value, in points."""
        self._exploration = engine.exploration * self.scale
        self.evaluator = open_evaluator(engine.network, engine.backend) if engine.network else None
        self._on_cpu = self.evaluator if isinstance(self.evaluator, CpuEvaluator) else None

    def search(
        self, positions: Sequence[Any], budget: Budget, clock: Callable[[], float]
    ) -> list[Tree]:
        trees = [*map(self.new_tree, positions)]
        self.grow(trees, budget, clock)
        return trees

    def grow(self, trees: Sequence[Tree], budget: Budget, clock: Callable[[], float]) -> None:
        if self._on_cpu:
            for tree in trees:
                search_alone(tree, budget, clock)
        else:
            search_together(trees, self.evaluator or self._zeros, budget, clock)

    def new_tree(self, position: Any) -> Tree:
        arguments = self._game, position, self._exploration, self._on_cpu
        if self._has_policy:
            return PolicyTree(*arguments, root_noise=_ROOT_NOISE if self._for_training else 0.0)
        kind = BufferedValueTree if self._on_cpu and self._game.move_writer else ValueTree
        return kind(*arguments, keep_features=self._for_training)

    def _zeros(self, rows: np.ndarray) -> np.ndarray:
        rules = self._game.policy_rules
        return np.zeros((len(rows), 1 + rules.actions if rules else 1), np.float32)


class _TreePlayer(Player[Any]):
    def __init__(self, engine: TreeNet) -> None:
        self._searcher = TreeSearcher(engine, has_policy=bool(engine.network.extra_heads))
        assert self._searcher.evaluator
        self.clock = self._searcher.evaluator.clock
        compile_kernels()
        self.analyze(engine.game.chance(engine.game.initial(), 0, 0), Budget(nodes=50))  # compiles

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        return _report(self._search([position], budget)[0], top)

    def analyze_many(self, positions: Sequence[Any], budget: Budget) -> list[Analysis]:
        return [_report(tree, 1) for tree in self._search(positions, budget)]

    def _search(self, positions: Sequence[Any], budget: Budget) -> list[Tree]:
        is_limited = budget.nodes or budget.time_ms
        return self._searcher.search(
            positions, budget if is_limited else _DEFAULT_BUDGET, self.seconds
        )


def _report(tree: Tree, top: int) -> Analysis:
    root, choices = tree.root, []
    children = tree.children(root)
    for move in tree.ranking(root, children)[: top or None]:
        child, line = children[move], tree.line(move)
        value = min(max(root.sign * child.value, -tree.won), tree.won) + 0.0  # never -0.0
        proven = _verdict(child, value, tree.won)
        choices.append(Choice(line[0], value if tree.has_value(child) else None, line, proven))
    return Analysis(choices, tree.nodes, len(choices[0].line))


def _verdict(child: Node, value: float, won: float) -> Literal["win", "loss", "draw"] | None:
    """An exact average over chance events proves nothing, unless it is the most or the least."""
    if not child.exact or (abs(value) < won and child.by_chance):
        return None
    return "win" if value > 0 else "loss" if value < 0 else "draw"
