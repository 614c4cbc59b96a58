"""The tree in compiled code: one array of nodes, in which a node's children are neighbours.

Every `value` is in points for seat 0.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ...compiler.jit import Record, inline, int64, subroutine
from ...inference.cpu import forward
from ...inference.cpu.simd import byte_at, record_reader

LEAF, DECISION, CHANCE = range(3)


class Node(NamedTuple):
    """A `NODE`, as Python reads it."""

    value: float
    share: float  # its probability, if it is a chance event
    visits: int  # how often a search has changed `value`
    kind: int
    sign: int  # of a decision: 1 if seat 0 is to move, else -1
    slot: int  # counts the expanded nodes; Python keeps their positions by it
    first: int  # child
    children: int
    parent: int
    action: int  # that leads here
    exact: bool  # whether `value` is proven
    by_chance: bool  # whether it includes a mean over chance events


_CODES = {float: "f8", int: "i4", bool: "?"}
NODE = np.dtype([(name, _CODES[kind]) for name, kind in Node.__annotations__.items()], align=True)
TREE = np.dtype(
    [
        ("nodes", "i8"),  # an address
        ("net", "i8"),  # the address of a `forward.NET`, or 0 if Python brings the outputs
        ("exploration", "f8"),  # in points
        ("won", "f8"),  # the most that a move can be worth
        *[(name, "i8") for name in ("used", "slots", "leaf", "root")],
        *[(name, "i8") for name in ("rows", "points")],  # the addresses of the leaf's expansion
        ("focus", "i8"),  # the one child of the root that is searched, or 0 for all
    ]
)
Next: TypeAlias = tuple[int, int, int]
"""The next leaf: its parent's slot, its action, and the seat that takes that, or -1 for chance.
The slot is -1 if there is nothing left to decide."""
tree_at, node_at, net_at = map(record_reader, (TREE, NODE, forward.NET))


@inline
def child_of(tree: Record, node: Record, index: int) -> Record:
    return node_at(tree.nodes, node.first + index)


@subroutine
def add_children(tree: Record, kind: int, seat: int, count: int) -> Record:
    """Expand the leaf, and give it."""
    leaf = node_at(tree.nodes, tree.leaf)
    leaf.kind, leaf.sign, leaf.by_chance = kind, 1 - 2 * seat, kind == CHANCE
    leaf.slot, leaf.first, leaf.children = tree.slots, tree.used, count
    tree.slots += 1
    tree.used += count
    for index in range(count):  # the rest of a new node is zero
        child = child_of(tree, leaf, index)
        child.parent, child.action = tree.leaf, index
    return leaf


@inline
def bucket_of(net: Record, row: int) -> int:
    """The output layer that the features at address `row` need."""
    return min(int64(byte_at(row + net.bucket)), net.buckets - 1) if net.bucket >= 0 else 0


@inline
def set_result(tree: Record, points: float) -> bool:
    """End the game at the leaf, unless `points` is NaN; whether it did."""
    if math.isnan(points):
        return False
    leaf = node_at(tree.nodes, tree.leaf)
    leaf.value, leaf.exact = points, True
    return True


@inline
def _best_proven(tree: Record, node: Record) -> float:
    """The mover's best exact value at a decision, which is marked exact if that settles it."""
    best, all_exact = -math.inf, True
    for index in range(node.children):
        child = child_of(tree, node, index)
        node.by_chance |= child.by_chance
        all_exact &= child.exact
        if child.exact:
            best = max(best, node.sign * child.value)
    node.exact = all_exact or best >= tree.won
    return best


@inline
def _update_chance(tree: Record, node: Record) -> bool:
    """Take the mean, unless an event has no value yet: the mean of a part would be luck."""
    mean, all_exact, all_equal = 0.0, True, True
    for index in range(node.children):
        child = child_of(tree, node, index)
        if not child.visits:
            return False
        mean, all_exact = mean + child.share * child.value, all_exact and child.exact
        all_equal = all_equal and child.value == child_of(tree, node, 0).value
    node.exact = all_exact
    node.value = child_of(tree, node, 0).value if all_equal else mean  # rounding would spoil a win
    return True


@inline
def _select_event(tree: Record, node: Record) -> int:
    """Each event in turn, and from then on in proportion to its probability."""
    best, best_urgency = 0, -1.0
    for index in range(node.children):
        child = child_of(tree, node, index)
        if not child.visits:
            return index
        if not child.exact and child.share / child.visits > best_urgency:
            best, best_urgency = index, child.share / child.visits
    return best


def step_by(
    choose_move: Callable[[Record, Record], int],
    open_value: Callable[[Record, Record], float],
) -> Callable[[Record, bool], Next]:
    """A function that passes the leaf's value up, if it has a new one, and finds the next leaf.

    The rule for decisions is `choose_move` and `open_value`, which is for the mover at a node
    that is not proven.
    """

    @subroutine
    def back_up(tree: Record) -> None:
        index = tree.leaf
        while True:
            node = node_at(tree.nodes, index)
            if node.kind == DECISION:
                best = _best_proven(tree, node)
                node.value = node.sign * (best if node.exact else max(best, open_value(tree, node)))
            elif node.kind == CHANCE and not _update_chance(tree, node):
                return  # no visit is counted above, so the next descent goes on with this event
            node.visits += 1
            if index == tree.root:
                return
            index = int64(node.parent)

    @inline
    def step(tree: Record, has_value: bool) -> Next:
        if has_value:
            back_up(tree)
        parent = node = node_at(tree.nodes, tree.root)
        if tree.focus:
            tree.leaf, node = tree.focus, node_at(tree.nodes, tree.focus)
        is_forced = not tree.focus and node.children == 1 and node.visits > 0
        if node.exact or is_forced:
            return int64(-1), int64(0), int64(0)
        while node.kind != LEAF:
            index = _select_event(tree, node) if node.kind == CHANCE else choose_move(tree, node)
            parent, tree.leaf = node, node.first + index
            node = node_at(tree.nodes, tree.leaf)
        seat = -1 if parent.kind == CHANCE else int64(parent.sign < 0)
        return int64(parent.slot), int64(node.action), seat

    return step
