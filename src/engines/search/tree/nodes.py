"""The tree in compiled code: one array of nodes, in which a node's children are neighbours.

Every `value` is in points for seat 0.
"""

import math

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, subroutine
from ...inference.cpu import forward
from ...inference.cpu.simd import record_reader
from .evaluation import value_of

LEAF, DECISION, CHANCE = range(3)
NODE = np.dtype(
    [
        ("value", "f8"),
        ("visits", "i4"),  # how often a search has changed `value`
        ("exact", "?"),  # whether `value` is proven
        ("by_chance", "?"),  # whether it includes a mean over chance events
        ("kind", "u1"),
        ("sign", "i1"),  # of a decision: 1 if seat 0 is to move, else -1
        ("slot", "i4"),  # counts the expanded nodes; Python keeps their positions by it
        ("first", "i4"),  # child
        ("count", "i4"),  # of children
        ("parent", "i4"),
        ("action", "i4"),  # that leads here
        ("share", "f8"),  # that action's probability, by chance or by the policy head
        ("estimate", "f8"),  # with a policy head: the network's own value
    ],
    align=True,
)
TREE = np.dtype(
    [
        ("nodes", "i8"),  # an address
        ("net", "i8"),  # the address of a `forward.NET`, or 0 if Python brings the outputs
        ("has_policy", "i8"),
        ("exploration", "f8"),  # in points
        ("won", "f8"),  # the most that a move can be worth
        ("root_noise", "f8"),  # the share of the root's policy that is spread evenly
        *[(name, "i8") for name in ("used", "slots", "leaf", "root")],
    ]
)
# With a policy head, as multiples of `exploration`:
_POLICY_BONUS = 3.5  # PUCT's constant
_UNTRIED_PENALTY = 0.7  # how far below its parent a move is taken to be, until it is tried
tree_at, node_at, net_at = map(record_reader, (TREE, NODE, forward.NET))


@inline
def child_of(tree: Record, node: Record, index: int) -> Record:
    return node_at(tree.nodes, node.first + index)


@subroutine
def add_children(tree: Record, kind: int, seat: int, count: int) -> None:
    leaf = node_at(tree.nodes, tree.leaf)
    leaf.kind, leaf.sign, leaf.by_chance = kind, 1 - 2 * seat, kind == CHANCE
    leaf.slot, leaf.first, leaf.count = tree.slots, tree.used, count
    tree.slots += 1
    tree.used += count
    for index in range(count):  # the rest of a new node is zero
        child = child_of(tree, leaf, index)
        child.parent, child.action = tree.leaf, index


@subroutine
def evaluate_children(tree: Record, rows: int) -> None:
    """Value the leaf's children that have no result. `rows` is the address of their features."""
    leaf, net, previous = node_at(tree.nodes, tree.leaf), net_at(tree.net, 0), int64(0)
    size = forward.layer_at(net.layers, 0).inputs
    for index in range(leaf.count):
        child, row = child_of(tree, leaf, index), rows + index * size
        if not child.exact:
            child.value = value_of(net, array_at(row, size, np.uint8), previous)
            previous = row


@inline
def _update_decision(tree: Record, node: Record) -> None:
    """Minimax; or with a policy head, the mean of the open moves by their visits."""
    best = best_exact = -math.inf
    total, visits, all_exact = node.sign * node.estimate, 1, True
    for index in range(node.count):
        child = child_of(tree, node, index)
        value = node.sign * child.value
        best, all_exact = max(best, value), all_exact and child.exact
        node.by_chance |= child.by_chance
        if child.exact:
            best_exact = max(best_exact, value)
        else:
            total, visits = total + child.visits * value, visits + child.visits
    node.exact = all_exact or best_exact >= tree.won
    if node.exact:
        best = best_exact
    elif tree.has_policy:
        best = max(best_exact, total / visits)
    node.value = node.sign * best


@inline
def _update_chance(tree: Record, node: Record) -> bool:
    """Take the mean, unless an event has no value yet: the mean of a part would be luck."""
    mean, all_exact, all_equal = 0.0, True, True
    for index in range(node.count):
        child = child_of(tree, node, index)
        if not child.visits:
            return False
        mean, all_exact = mean + child.share * child.value, all_exact and child.exact
        all_equal = all_equal and child.value == child_of(tree, node, 0).value
    node.exact = all_exact
    node.value = child_of(tree, node, 0).value if all_equal else mean  # rounding would spoil a win
    return True


@inline
def _select_move(tree: Record, node: Record) -> int:
    """The best open move, with a bonus for those that were searched little."""
    visits, tried_share = 0, 0.0
    for index in range(node.count):
        child = child_of(tree, node, index)
        visits += child.visits
        tried_share += child.share if child.visits else 0.0
    untried = node.sign * node.value - _UNTRIED_PENALTY * tree.exploration * math.sqrt(tried_share)
    growth = (
        _POLICY_BONUS * math.sqrt(visits + 1)
        if tree.has_policy
        else math.sqrt(math.log(visits + 2))
    )
    best, best_score = 0, -math.inf
    for index in range(node.count):
        child = child_of(tree, node, index)
        value = node.sign * child.value
        if tree.has_policy:
            value, novelty = value if child.visits else untried, child.share / (1 + child.visits)
        else:
            novelty = 1 / math.sqrt(1 + child.visits)
        score = value + tree.exploration * growth * novelty
        if score > best_score and not child.exact:
            best, best_score = index, score
    return best


@inline
def _select_event(tree: Record, node: Record) -> int:
    """Each event in turn, and from then on in proportion to its probability."""
    best, best_urgency = 0, -1.0
    for index in range(node.count):
        child = child_of(tree, node, index)
        if not child.visits:
            return index
        if not child.exact and child.share / child.visits > best_urgency:
            best, best_urgency = index, child.share / child.visits
    return best


@subroutine
def update_ancestors(tree: Record) -> None:
    index = tree.leaf
    while True:
        node = node_at(tree.nodes, index)
        if node.kind == DECISION:
            _update_decision(tree, node)
        elif node.kind == CHANCE and not _update_chance(tree, node):
            return  # no visit is counted above, so the next descent goes on with this event
        node.visits += 1
        if index == tree.root:
            return
        index = int64(node.parent)


@subroutine
def descend(tree: Record) -> tuple[int, int, bool]:
    parent = node = node_at(tree.nodes, tree.root)
    if node.exact or (node.count == 1 and (node.visits > 1 or not tree.has_policy)):
        return int64(-1), int64(0), False
    while node.kind != LEAF:
        index = _select_event(tree, node) if node.kind == CHANCE else _select_move(tree, node)
        parent, tree.leaf = node, node.first + index
        node = node_at(tree.nodes, tree.leaf)
    return int64(parent.slot), int64(node.action), parent.kind == CHANCE
