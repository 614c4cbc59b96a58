"""The tree search over a network, as an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ....errors import UserError, at_least, between
from ...inference.backends import choose_backend, open_evaluator
from ...inference.net_engine import NetEngine
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from .nodes import Decision, Node
from .rules import TreeGame
from .search import Tree, search

_DEFAULT_BUDGET = Budget(nodes=2000)
_DEVICE_BATCH = 256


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


class _TreePlayer(Player[Any]):
    def __init__(self, engine: TreeNet) -> None:
        self._game, self._evaluator = engine.game, open_evaluator(engine.network, engine.backend)
        self._exploration = engine.exploration * abs(engine.network.scale)
        self.clock = self._evaluator.clock
        self.analyze(self._game.chance(self._game.initial(), 0, 0), Budget(nodes=50))  # compiles

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        return self._report(self._search([position], budget)[0], top)

    def analyze_many(self, positions: Sequence[Any], budget: Budget) -> list[Analysis]:
        return [self._report(tree, 1) for tree in self._search(positions, budget)]

    def _search(self, positions: Sequence[Any], budget: Budget) -> list[Tree[Any]]:
        trees = [Tree(self._game, position, self._exploration) for position in positions]
        limited = budget.nodes or budget.time_ms
        search(trees, self._evaluator, budget if limited else _DEFAULT_BUDGET, self.seconds)
        return trees

    def _report(self, tree: Tree[Any], top: int) -> Analysis:
        root, choices = tree.root, []
        for move in root.ranking()[: top or None]:
            line, value = self._line(root, move), min(max(root.values[move], -root.won), root.won)
            choices.append(Choice(line[0], value + 0.0, line, _verdict(root, move)))
        return Analysis(choices, tree.nodes, len(choices[0].line))

    def _line(self, node: Decision, move: int) -> tuple[str, ...]:
        """The expected moves, up to the next chance event."""
        child: Node | None = node
        line: list[str] = []
        while isinstance(child, Decision):
            move = child.ranking()[0] if line else move
            line.append(self._game.moves(child.position)[move])
            child = child.children.get(move)
        return tuple(line)


def _verdict(root: Decision, move: int) -> Literal["win", "loss", "draw"] | None:
    """An exact average over chance events proves nothing, unless it is the most or the least."""
    value = root.values[move]
    if move not in root.proven or (abs(value) < root.won and _by_chance(root.children.get(move))):
        return None
    return "win" if value > 0 else "loss" if value < 0 else "draw"


def _by_chance(node: Node | None) -> bool:
    if not isinstance(node, Decision):
        return node is not None
    return any(map(_by_chance, node.children.values()))
