"""What a search has found at its root."""

import math

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel, subroutine
from .nodes import DECISION, child_of, node_at, numbers_of, tree_at, uniform, values_of
from .selection import best_at_level, improve_logits, softmax


@inline
def _most_visited(tree: Record, node: Record) -> int:
    """Of the open moves; -1 if there is none."""
    best, best_key = -1, (-1.0, 0.0)
    for index in range(node.children):
        child = child_of(tree, node, index)
        key = float(child.visits), float(child.value if child.visits else child.share)
        if key > best_key and not child.exact:
            best, best_key = index, key
    if best >= 0 and tree.is_gumbel and node.slot == 0:
        return best_at_level(tree, node, int64(best_key[0]))
    return best


@subroutine
def _best_move(tree: Record, node: Record) -> int:
    """A proven move gets no more visits, so it goes by its value. A slow loss beats a quick one."""
    best, proven, best_key = _most_visited(tree, node), -1, (-math.inf, 0)
    for index in range(node.children):
        child = child_of(tree, node, index)
        key = float(child.value), int64(child.visits if child.value < 0 else -child.visits)
        if child.exact and key > best_key:
            proven, best_key = index, key
    if best < 0 or proven < 0:
        return max(best, proven)
    rival = child_of(tree, node, best)
    bar = rival.value if rival.visits else -tree.won
    return proven if best_key[0] >= bar and best_key[0] > -tree.won else best


@inline
def _policy_target(tree: Record, root: Record, best: Record, logits: np.ndarray) -> None:
    """Gumbel's improved policy, or PUCT's visits; but a proof is taken at its word."""
    improve_logits(tree, root, logits)
    is_settled = root.exact or (best.exact and not tree.is_gumbel)
    for index in range(root.children):
        child = child_of(tree, root, index)
        if is_settled:
            logits[index] = child.logit if child.exact and child.value == best.value else -math.inf
        elif child.exact and (child.value <= -tree.won or not tree.is_gumbel):
            logits[index] = -math.inf
        elif not tree.is_gumbel:
            logits[index] = math.log(child.visits + 1e-9)
    softmax(logits)


@kernel
def best_move(address: int) -> int:
    """Its place among the root's children."""
    tree = tree_at(address, 0)
    return _best_move(tree, node_at(tree.nodes, 0))


@kernel
def write_line(address: int, place: int, line: np.ndarray) -> int:
    """Write a root move's action and those expected after it, up to a chance event; their count."""
    tree = tree_at(address, 0)
    node, count = child_of(tree, node_at(tree.nodes, 0), place), 1
    line[0] = node.action
    while count < len(line) and node.kind == DECISION and node.visits > 1:
        node = child_of(tree, node, _best_move(tree, node))
        line[count], count = node.action, count + 1
    return count


@kernel
def teach(address: int, spread: float, policy: np.ndarray, values: np.ndarray) -> int:
    """Write the policy target [A], and draw a move's place from it and from the moves' values.

    A move that is `spread` points worse has e times less chance. `values` [1 + A, S] gets the
    value of that policy, and then each move's, which is NaN if it was not tried.
    """
    tree = tree_at(address, 0)
    root = node_at(tree.nodes, 0)
    chosen = _best_move(tree, root)
    best = child_of(tree, root, chosen)
    shares, weight, odds = numbers_of(tree, root), 1e-30, 0.0
    _policy_target(tree, root, best, shares)
    for seat in range(tree.seats):
        values[0, seat] = weight * values_of(tree, root)[seat]
    for index in range(root.children):
        child = child_of(tree, root, index)
        policy[child.action] = shares[index]
        if not child.visits:
            values[1 + index] = math.nan
            continue
        weight += shares[index]
        for seat in range(tree.seats):
            values[1 + index, seat] = values_of(tree, child)[seat]
            values[0, seat] += shares[index] * values[1 + index, seat]
        own = shares[index] * math.exp(min(child.value - best.value, 0.0) / spread)
        odds += own
        if uniform(tree) * odds < own:
            chosen = index
    for seat in range(tree.seats):
        values[0, seat] /= weight
    return chosen
