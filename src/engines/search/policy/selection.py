"""The rules that choose a node's child. A proven move is never chosen: there is nothing to learn.

Gumbel AlphaZero follows Danihelka, Guez, Schrittwieser and Silver, "Policy improvement by planning
with Gumbel" (2022), and PUCT follows Silver and others, "A general reinforcement learning
algorithm that masters chess, shogi, and Go through self-play" (2018).
"""

import math

import numpy as np

from ...compiler.jit import Record, array_at, inline, subroutine
from .nodes import WORLDS, child_of, estimate_of, is_passed_through, numbers_of, uniform, values_of

# The paper's c_visit and c_scale, for values that are spread from 0 to 1.
_VISIT_OFFSET, _VALUE_SCALE = 50.0, 0.1
# As multiples of `exploration`, in points:
LEAST_SPREAD = 1.25  # values that differ by less are not spread as far, since that would be noise
POLICY_BONUS = 3.5  # PUCT's constant
UNTRIED_PENALTY = 0.7  # how far below its parent PUCT takes a move to be, until it is tried
_WIDENING = 0.8  # n visits to a chance event are shared among 2 n ** this of its outcomes


@subroutine
def improve_logits(tree: Record, node: Record, logits: np.ndarray) -> None:
    """Write each move's logit plus sigma of its completed value: the paper's (8), (10), (33)."""
    visits, most, tried, mean = 0, 0, 0.0, 0.0
    for index in range(node.children):
        child = child_of(tree, node, index)
        if child.visits:
            visits, most = visits + child.visits, max(most, child.visits)
            share = max(child.share, 1e-30)
            tried, mean = tried + share, mean + share * child.value
    mixed = float(estimate_of(tree, node)[node.seat])
    if visits:
        mixed = (mixed + visits * mean / tried) / (1 + visits)
    low, high = math.inf, -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        logits[index] = child.value if child.visits else mixed
        low, high = min(low, logits[index]), max(high, logits[index])
    spread = max(high - low, LEAST_SPREAD * tree.exploration * tree.scale)
    factor = (_VISIT_OFFSET + most) * _VALUE_SCALE / spread
    for index in range(node.children):
        logits[index] = child_of(tree, node, index).logit + factor * (logits[index] - low)


@subroutine
def softmax(numbers: np.ndarray) -> None:
    highest, total = -math.inf, 0.0
    for number in numbers:
        highest = max(highest, number)
    for index in range(len(numbers)):
        numbers[index] = math.exp(np.float32(numbers[index] - highest))
        total += numbers[index]
    for index in range(len(numbers)):
        numbers[index] *= 1 / total


@inline
def _by_improved_policy(tree: Record, node: Record) -> int:
    """The move whose share of the visits lags most behind the improved policy: equation 14."""
    shares, visits = numbers_of(tree, node), 1
    improve_logits(tree, node, shares)
    for index in range(node.children):
        child = child_of(tree, node, index)
        if child.exact:
            shares[index] = -math.inf
        else:
            visits += child.visits
    softmax(shares)
    best, best_lag = 0, -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        lag = shares[index] - child.visits / visits
        if lag > best_lag and not child.exact:
            best, best_lag = index, lag
    return best


@subroutine
def best_at_level(tree: Record, root: Record, level: int) -> int:
    """Of the open moves whose visits are nearest to `level`, the best; -1 if none is open."""
    logits, noise = numbers_of(tree, root), array_at(tree.noise, tree.width, np.float64)
    improve_logits(tree, root, logits)
    best, best_key = -1, (-math.inf, -math.inf)
    for index in range(root.children):
        child = child_of(tree, root, index)
        gap = level - child.visits
        key = (-abs(gap - 0.25), logits[index] + tree.root_noise * noise[index])
        if key > best_key and not child.exact:
            best, best_key = index, key
    return best


@inline
def _by_halving(tree: Record, root: Record) -> int:
    """Sequential halving: the survivors take turns, and after each phase half of them drop out."""
    considered = min(tree.considered, root.children)
    if tree.survivors == 0:
        tree.survivors = considered
    elif tree.turns == tree.survivors:
        tree.turns, tree.level, tree.rounds = 0, tree.level + 1, tree.rounds + 1
        phases = max(1, math.ceil(math.log2(considered)))
        if tree.rounds >= (tree.planned - 1) // (phases * tree.survivors):
            tree.survivors, tree.rounds = min(considered, max(2, tree.survivors // 2)), 0
    tree.turns += 1
    return best_at_level(tree, root, tree.level)


@inline
def _by_puct(tree: Record, node: Record) -> int:
    tried = 0.0
    for index in range(node.children):
        child = child_of(tree, node, index)
        tried += child.share if child.visits else 0.0
    unit = tree.exploration * tree.scale
    untried = values_of(tree, node)[node.seat] - UNTRIED_PENALTY * unit * math.sqrt(tried)
    bonus, best, best_score = POLICY_BONUS * unit * math.sqrt(node.visits), 0, -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        value = child.value if child.visits else untried
        score = value + bonus * child.share / (1 + child.visits)
        if score > best_score and not child.exact:
            best, best_score = index, score
    return best


@inline
def _drawn(tree: Record, node: Record, untried: float) -> int:
    """One of the untried children, whose shares add up to `untried`, by its share."""
    left, chosen = uniform(tree) * untried, 0
    for index in range(node.children):
        child = child_of(tree, node, index)
        if not child.visits and left >= 0:
            left, chosen = left - child.share, index
    return chosen


@inline
def choose_move(tree: Record, node: Record, is_root: bool) -> int:
    if not node.visits and is_passed_through(tree, node):
        return _drawn(tree, node, 1.0)
    if not tree.is_gumbel:
        return _by_puct(tree, node)
    return _by_halving(tree, node) if is_root else _by_improved_policy(tree, node)


@inline
def choose_event(tree: Record, node: Record) -> int:
    """A new event while few have been tried, and else one of those, in proportion to its share."""
    best, best_urgency, tried, untried = -1, -1.0, 0, 0.0
    for index in range(node.children):
        child = child_of(tree, node, index)
        if child.visits:
            tried += 1
            if not child.exact and child.share / child.visits > best_urgency:
                best, best_urgency = index, child.share / child.visits
        elif node.kind == WORLDS:
            break
        else:
            untried += child.share
    if tried < node.children and (best < 0 or tried < 2 * node.visits**_WIDENING):
        return tried if node.kind == WORLDS else _drawn(tree, node, untried)
    return best
