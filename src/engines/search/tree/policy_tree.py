"""The search for a network with a policy head."""

from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from . import kernels
from .rules import TreeGame
from .tree import Node, Tree


class PolicyTree(Tree):
    """PUCT with proofs. An expansion evaluates one position, whose policy guides its moves."""

    def __init__(
        self,
        game: TreeGame[Any],
        position: Any,
        exploration: float,
        evaluator: CpuEvaluator | None = None,
        root_noise: float = 0.0,
    ) -> None:
        super().__init__(game, exploration, evaluator, has_policy=True, root_noise=root_noise)
        assert game.policy_rules
        self._step, size = game.policy_rules.step, game.policy_rules.actions
        self.waiting = np.zeros((1, len(game.features)), np.uint8)
        self._outputs, self._actions = np.empty((1, 1 + size), np.float32), np.empty(size, np.int32)
        self._leaf, self._seat = position, game.to_move(position)
        self._legal = game.policy_rules.observe(position, self.waiting)
        self.root_features = self.waiting.tobytes()

    def grow(self, outputs: np.ndarray | None = None) -> None:
        count, address = len(self._legal), self._address
        self.nodes += 1
        if count:
            self._positions.append(self._leaf)
            self._reserve(count)
            self._actions[:count] = self._legal
            outputs = self._outputs if outputs is None else outputs
            kernels.expand_with_policy(
                address, self._seat, self._actions, count, self.waiting, outputs
            )
        else:
            outcome = self.game.outcome(self._leaf)
            assert outcome
            kernels.set_result(address, -1, float(outcome.points))
        kernels.back_up(address)

    def find_leaf(self) -> bool:
        slot, action, _ = kernels.select_leaf(self._address)
        if slot < 0:
            return False
        self._leaf, self._seat, self._legal = self._step(
            self._positions[slot], action, self.waiting
        )
        return True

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
