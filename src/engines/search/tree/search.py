"""Growing trees within a budget. Shapes: N rows, F features, K network outputs."""

import math
import sys
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from ...interface import Budget
from .tree import Tree

Evaluate: TypeAlias = Callable[[np.ndarray], np.ndarray]
"""From uint8 [N, F] to float32 [N, K]."""
_SEARCH_SHARE = 0.95  # of a time budget; the answer and freeing the tree take the rest
_MOST_STEPS_UNTIMED = 16  # reading the clock costs a good part of an expansion
_FEWEST_NODES = 2


def _limits(budget: Budget) -> tuple[float, float]:
    """The nodes and the seconds."""
    seconds = _SEARCH_SHARE * (budget.time_ms or math.inf) / 1000
    return max(_FEWEST_NODES, budget.nodes or math.inf), seconds


def search_alone(tree: Tree, budget: Budget, clock: Callable[[], float]) -> None:
    """Grow a tree that has an evaluator of its own."""
    nodes, seconds = _limits(budget)
    if not budget.time_ms:
        tree.advance(sys.maxsize, nodes)
        return
    began, steps, more = clock(), 0, _FEWEST_NODES
    while more and tree.advance(more, nodes):
        steps += more
        spent = max(clock() - began, 1e-9)
        steps_that_fit = int(max(seconds - spent, 0) * steps / spent)
        more = min(_MOST_STEPS_UNTIMED, (steps_that_fit + 1) // 2)


def search_together(
    trees: Sequence[Tree], evaluate: Evaluate, budget: Budget, clock: Callable[[], float]
) -> None:
    """Grow the trees side by side, each within `budget`, with one batch of rows for a round."""
    nodes, seconds = _limits(budget)
    spent, last = 0.0, clock()
    while trees := [tree for tree in trees if tree.nodes < nodes and tree.find_leaf()]:
        outputs, start = evaluate(np.concatenate([tree.waiting for tree in trees])), 0
        for tree in trees:
            end = start + len(tree.waiting)
            tree.grow(np.ascontiguousarray(outputs[start:end], np.float32))
            start = end
        if budget.time_ms:
            share = ((now := clock()) - last) / len(trees)
            spent, last = spent + share, now
            if spent + share > seconds:  # another round would not fit
                trees = [tree for tree in trees if tree.nodes < _FEWEST_NODES]
