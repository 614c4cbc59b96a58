"""The rule of the search without a policy head, and its kernels.

`address` is a `TREE`'s: the cheapest argument to pass. Most give the `Next` leaf.
"""

import math

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, kernel
from ...inference.cpu import forward
from ...inference.cpu.differences import CHUNK, add_differences
from . import nodes
from .nodes import CHANCE, DECISION, Next, add_children, child_of, tree_at


@inline
def _choose_move(tree: Record, node: Record) -> int:
    """The best open move, with a bonus for those that were searched little."""
    visits = 0
    for index in range(node.children):
        visits += child_of(tree, node, index).visits
    bonus, best, best_score = tree.exploration * math.sqrt(math.log(visits + 2)), 0, -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        score = node.sign * child.value + bonus / math.sqrt(1 + child.visits)
        if score > best_score and not child.exact:
            best, best_score = index, score
    return best


@inline
def _best_open_value(tree: Record, node: Record) -> float:
    best = -math.inf
    for index in range(node.children):
        best = max(best, node.sign * child_of(tree, node, index).value)
    return best


_step = nodes.step_by(_choose_move, _best_open_value)


@inline
def _add_moves(tree: Record, seat: int, count: int) -> Record:
    points = array_at(tree.points, count, np.float64)
    leaf = add_children(tree, int64(DECISION), seat, count)
    for index in range(count):
        if not math.isnan(points[index]):
            child = child_of(tree, leaf, index)
            child.value, child.exact, child.visits = points[index], True, 1
    return leaf


@kernel
def read_from(address: int, rows: np.ndarray, points: np.ndarray) -> None:
    """Take the next expansions from these arrays. They seldom change, and are slow to pass."""
    tree = tree_at(address, 0)
    tree.rows, tree.points = rows.ctypes.data, points.ctypes.data


@kernel
def expand(address: int, seat: int, count: int) -> Next:
    """Give the leaf a child for each move, worth its `tree.points` or else `tree.net`'s value."""
    tree, before = tree_at(address, 0), int64(0)
    leaf, net = _add_moves(tree, seat, count), nodes.net_at(tree.net, 0)
    size = forward.layer_at(net.layers, 0).inputs
    for index in range(count):
        child, row = child_of(tree, leaf, index), tree.rows + index * size
        if child.exact:
            continue
        if before and size >= CHUNK:  # two moves from one position give nearly the same row
            add_differences(net, int64(0), row, before, size, net.accumulator)
        else:
            forward.refresh(net, row, net.accumulator)
        bucket = nodes.bucket_of(net, row)
        value = forward.last_layer_output(net, forward.last_hidden(net), bucket)
        child.value, before = np.float32(value), row  # rounded as an `Evaluator`'s is
    return _step(tree, True)


@kernel
def expand_by(address: int, seat: int, count: int, outputs: np.ndarray) -> Next:
    """The same, from the outputs of a network that ran elsewhere."""
    tree = tree_at(address, 0)
    leaf = _add_moves(tree, seat, count)
    for index in range(count):
        child = child_of(tree, leaf, index)
        if not child.exact:
            child.value = outputs[index, 0]
    return _step(tree, True)


@kernel
def expand_chance(address: int, probabilities: np.ndarray) -> Next:
    tree = tree_at(address, 0)
    leaf = add_children(tree, int64(CHANCE), int64(0), len(probabilities))
    for index in range(len(probabilities)):
        child_of(tree, leaf, index).share = probabilities[index]
    return _step(tree, False)


@kernel
def go_on(address: int, points: float) -> Next:
    """Unless `points` is NaN, the game ends with them at the leaf."""
    tree = tree_at(address, 0)
    return _step(tree, nodes.set_result(tree, points))
