"""The rule of the search with a policy head, and its kernels, which are called as `minimax`'s."""

import math

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel
from ...inference.cpu import forward
from . import nodes
from .nodes import DECISION, Next, add_children, child_of, tree_at

# As multiples of `exploration`:
_POLICY_BONUS = 3.5  # PUCT's constant
_UNTRIED_PENALTY = 0.7  # how far below its parent a move is taken to be, until it is tried


@inline
def _choose_move(tree: Record, node: Record) -> int:
    visits, tried_share = 0, 0.0
    for index in range(node.children):
        child = child_of(tree, node, index)
        visits += child.visits
        tried_share += child.share if child.visits else 0.0
    untried = node.sign * node.value - _UNTRIED_PENALTY * tree.exploration * math.sqrt(tried_share)
    bonus, best, best_score = tree.exploration * _POLICY_BONUS * math.sqrt(visits + 1), 0, -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        value = node.sign * child.value if child.visits else untried
        score = value + bonus * child.share / (1 + child.visits)
        if score > best_score and not child.exact:
            best, best_score = index, score
    return best


@inline
def _mean_by_visits(tree: Record, node: Record) -> float:
    total, visits = node.sign * node.estimate, 1
    for index in range(node.children):
        child = child_of(tree, node, index)
        if not child.exact:
            total, visits = total + child.visits * node.sign * child.value, visits + child.visits
    return total / visits


_step = nodes.step_by(_choose_move, _mean_by_visits, forced_visits=1)


@kernel
def expand(
    address: int, seat: int, count: int, actions: np.ndarray, rows: np.ndarray, outputs: np.ndarray
) -> Next:
    """Give the leaf its own value and a child for each of the first `count` actions.

    `rows` has the leaf's one row, and `outputs` its value and then a logit for each action.
    """
    tree = tree_at(address, 0)
    if tree.net:
        net, row = nodes.net_at(tree.net, 0), int64(rows.ctypes.data)
        forward.refresh(net, row, net.accumulator)
        forward.write_outputs(net, nodes.bucket_of(net, row), outputs[0])
    leaf, logits = add_children(tree, int64(DECISION), seat, count), outputs[0, 1:]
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
    return _step(tree, True)


@kernel
def go_on(address: int, points: float) -> Next:
    tree = tree_at(address, 0)
    return _step(tree, nodes.set_result(tree, points))
