"""The search for a network with a policy head."""

from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import puct
from .nodes import Node
from .rules import TreeGame
from .tree import Tree


class PolicyTree(Tree):
    """PUCT with proofs. An expansion evaluates one position, whose policy guides its moves."""

    _go_on = staticmethod(puct.go_on)

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        root_noise: float = 0.0,
    ) -> None:
        super().__init__(game, exploration, evaluator, root_noise)
        self.waiting, size = np.zeros((1, len(game.features)), np.uint8), game.policy_actions
        self._outputs, self._actions = np.empty((1, 1 + size), np.float32), np.empty(size, np.int32)
        self._leaf, (self._seat, self._legal) = position, game.observe(position, None, self.waiting)
        self.root_features = self.waiting.copy()

    def grow(self, outputs: np.ndarray | None = None) -> None:
        self.nodes += 1
        if count := len(self._legal):
            self._positions.append(self._leaf)
            self._reserve(count)
            self._actions[:count] = self._legal
            outputs = self._outputs if outputs is None else outputs
            self._next = puct.expand(
                self._address, self._seat, count, self._actions, self.waiting, outputs
            )
        else:
            outcome = self.game.outcome(self._leaf)
            assert outcome
            self._next = puct.go_on(self._address, float(outcome.points))

    def find_leaf(self) -> bool:
        if not self._positions:  # the root, which is observed
            return True
        slot, action, moved = self._next
        if slot >= 0:
            self._leaf = self.game.follow(self._positions[slot], action)
            self._seat, self._legal = self.game.observe(self._leaf, moved, self.waiting)
        return slot >= 0

    def has_value(self, child: Node) -> bool:
        return child.visits > 0

    def ranking(self, node: Node, children: list[Node]) -> list[int]:
        """By visits. A proven move gets no more of them, so it goes by its value instead."""
        open_moves = [child for child in children if child.visits and not child.exact]
        most_visited = max(open_moves, key=lambda child: child.visits, default=None)
        bar = node.sign * most_visited.value if most_visited else -self.won

        def merit(move: int) -> tuple[float, ...]:
            child = children[move]
            value = node.sign * child.value
            if child.exact:
                return 1 if value >= bar and value > -self.won else -1, value, child.visits
            return 0, child.visits, value if child.visits else child.share

        return sorted(range(len(children)), key=merit, reverse=True)
