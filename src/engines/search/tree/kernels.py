"""What Python calls to grow a tree. `address` is a `TREE`'s: the cheapest argument to pass."""

import math

import numpy as np

from ...compiler.jit import array_at, int64, kernel
from ...inference.cpu import forward
from .evaluation import run_first_layer
from .nodes import (
    CHANCE,
    DECISION,
    add_children,
    child_of,
    descend,
    evaluate_children,
    net_at,
    node_at,
    tree_at,
    update_ancestors,
)


@kernel
def expand_moves(address: int, seat: int, count: int) -> int:
    """Give the leaf a child for each move, to be valued next; the first child's index."""
    tree = tree_at(address, 0)
    add_children(tree, int64(DECISION), seat, count)
    return node_at(tree.nodes, tree.leaf).first


@kernel
def evaluate_moves(address: int, rows: np.ndarray) -> None:
    """Give each of the leaf's children that has no result the value of its row, by `tree.net`."""
    evaluate_children(tree_at(address, 0), int64(rows.ctypes.data))


@kernel
def set_values(address: int, outputs: np.ndarray) -> None:
    """The same, from the outputs of a network that ran elsewhere."""
    tree = tree_at(address, 0)
    leaf = node_at(tree.nodes, tree.leaf)
    for index in range(leaf.count):
        child = child_of(tree, leaf, index)
        if not child.exact:
            child.value = outputs[index, 0]


@kernel
def expand_with_policy(
    address: int, seat: int, actions: np.ndarray, count: int, rows: np.ndarray, outputs: np.ndarray
) -> None:
    """Give the leaf its own value and a child for each of the first `count` actions.

    `rows` has the leaf's one row, and `outputs` its value and then a logit for each action.
    """
    tree = tree_at(address, 0)
    if tree.net:
        net = net_at(tree.net, 0)
        forward.write_outputs(net, run_first_layer(net, rows[0], int64(0)), outputs[0])
    add_children(tree, int64(DECISION), seat, count)
    leaf, logits = node_at(tree.nodes, tree.leaf), outputs[0, 1:]
    leaf.estimate = max(-tree.won, min(tree.won, outputs[0, 0]))
    highest, total = logits[actions[0]], 0.0
    for index in range(count):
        highest = max(highest, logits[actions[index]])
    for index in range(count):
        child = child_of(tree, leaf, index)
        child.action, child.share = actions[index], math.exp(logits[actions[index]] - highest)
        total += child.share
    noise = tree.root_noise if tree.leaf == 0 else 0.0
    for index in range(count):
        child = child_of(tree, leaf, index)
        child.share = (1 - noise) * child.share / total + noise / count


@kernel
def expand_chance(address: int, probabilities: np.ndarray) -> None:
    tree = tree_at(address, 0)
    add_children(tree, int64(CHANCE), int64(0), len(probabilities))
    for index in range(len(probabilities)):
        child_of(tree, node_at(tree.nodes, tree.leaf), index).share = probabilities[index]


@kernel
def set_result(address: int, index: int, points: float) -> None:
    """The game is over at a node; -1 is the leaf."""
    tree = tree_at(address, 0)
    node = node_at(tree.nodes, tree.leaf if index < 0 else index)
    node.value, node.exact, node.visits = points, True, index >= 0


@kernel
def back_up(address: int) -> None:
    """Pass the leaf's new value up to the root."""
    update_ancestors(tree_at(address, 0))


@kernel
def select_leaf(address: int) -> tuple[int, int, bool]:
    """Go down to the next leaf: its parent's slot, its action, and whether that is by chance.

    The slot is -1 if there is nothing left to decide.
    """
    return descend(tree_at(address, 0))


@kernel
def expand_and_select(
    address: int, seat: int, count: int, rows: int, points: int
) -> tuple[int, int, bool]:
    """A whole expansion from the addresses of a `MoveWriter`'s buffers, and then `select_leaf`."""
    tree = tree_at(address, 0)
    add_children(tree, int64(DECISION), seat, count)
    leaf, results = node_at(tree.nodes, tree.leaf), array_at(points, count, np.float64)
    for index in range(count):
        if not math.isnan(results[index]):
            child = child_of(tree, leaf, index)
            child.value, child.exact, child.visits = results[index], True, 1
    evaluate_children(tree, rows)
    update_ancestors(tree)
    return descend(tree)


def compile_kernels() -> None:
    """Load or compile the kernels that a search may first need long after it began."""
    expand_chance.compile("(int64, float64[::1])")  # type: ignore[attr-defined]
    back_up.compile("(int64,)")  # type: ignore[attr-defined]
    select_leaf.compile("(int64,)")  # type: ignore[attr-defined]
    set_result.compile("(int64, int64, float64)")  # type: ignore[attr-defined]
