"""Best-first expectiminimax: grow the tree along its best line, one expansion at a time.

Shapes: N rows, F features.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeAlias

import numpy as np

from ...interface import Budget, P
from .nodes import Chance, Decision, Node
from .rules import Successors, TreeGame

Evaluate: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From uint8 [N, F] to [N, 1], in points for seat 0."""
_SEARCH_SHARE = 0.95  # of a time budget; the answer and freeing the tree take the rest


class Tree(Generic[P]):
    """The search of one position. `exploration` is in points."""

    root: Decision

    def __init__(
        self, game: TreeGame[P], position: P, exploration: float, keep_features: bool = False
    ) -> None:
        self.nodes = 0
        self._game, self._won = game, game.max_points
        self._exploration, self._keep_features = exploration, keep_features
        self._path: list[tuple[Node, int]] = []
        self._leaf = position
        self._successors: Successors = game.successors(position)

    @property
    def waiting(self) -> np.ndarray:
        """The rows whose values `grow` needs."""
        return self._successors.features

    def grow(self, values: list[float]) -> None:
        """Add the leaf, and pass its value up to the root."""
        seat = self._game.to_move(self._leaf)
        leaf = Decision(self._leaf, seat, self._successors, values, self._won)
        if self._keep_features:
            leaf.features = self.waiting
        self.nodes += len(values)
        if not self._path:
            self.root = leaf
            return
        parent, index = self._path[-1]
        parent.children[index] = leaf
        self._back_up(leaf.value, leaf.exact)

    def find_leaf(self) -> bool:
        """Go down to the next position to expand; False if there is nothing left to decide."""
        game, exploration = self._game, self._exploration
        while not self.root.exact and len(self.root.values) > 1:
            node: Node | None = self.root
            self._path = path = []
            while node:
                parent, index = node, node.select(exploration)
                path.append((parent, index))
                node = parent.children.get(index)
            position = parent.positions[index]
            if type(parent) is Chance and (outcome := game.outcome(position)):
                self._back_up(float(outcome.points), True)
            elif chances := game.chances(position):
                parent.children[index] = Chance(chances)
            else:
                self._leaf, self._successors = position, game.successors(position)
                return True
        return False

    def _back_up(self, value: float | None, exact: bool) -> None:
        for node, index in reversed(self._path):
            if value is None:  # no visit is counted, so the next descent goes on with this event
                return
            node.hear(index, value, exact)
            value, exact = node.value, node.exact

    def labelled(self) -> Iterator[tuple[np.ndarray, float]]:
        """The features and searched value of each position after a move. Needs `keep_features`."""
        stack: list[Any] = [self.root]
        while stack:
            node = stack.pop()
            stack += node.children.values()
            if type(node) is Decision:
                assert node.features is not None
                for move, child in node.children.items():
                    if child.value is not None:
                        yield node.features[move], child.value


def search(
    trees: Sequence[Tree[Any]], evaluate: Evaluate, budget: Budget, clock: Callable[[], float]
) -> None:
    """Grow the trees side by side, each within `budget`, with one batch of rows for a round."""
    nodes, seconds = budget.nodes or np.inf, _SEARCH_SHARE * (budget.time_ms or np.inf) / 1000
    spent, last = 0.0, clock()
    while trees:
        rows = np.concatenate([t.waiting for t in trees]) if trees[1:] else trees[0].waiting
        values, start = evaluate(rows)[:, 0].tolist(), 0
        for tree in trees:
            end = start + len(tree.waiting)
            tree.grow(values[start:end])
            start = end
        if budget.time_ms:
            share = ((now := clock()) - last) / len(trees)
            spent, last = spent + share, now
            if spent + share > seconds:  # another round would not fit
                return
        trees = [tree for tree in trees if tree.nodes < nodes and tree.find_leaf()]
