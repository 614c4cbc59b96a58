"""The steps of a simulation, for whoever holds the positions.

`descend` finds a leaf. Its position is then given by `add_end`, by `add_events`, or by `add_moves`
with its features in `tree.row`. If that leaves the tree `WAITING`, `take_outputs` follows.
"""

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, subroutine
from ...inference.cpu import forward
from ...inference.cpu.simd import byte_at, record_reader
from . import nodes
from .nodes import (
    add_children,
    back_up,
    child_of,
    estimate_of,
    node_at,
    numbers_of,
    take_slot,
    values_of,
)
from .selection import choose_event, choose_move, softmax

_net_at = record_reader(forward.NET)


@subroutine
def descend(tree: Record) -> bool:
    """Go on down from `tree.leaf` to a position that is new; False if the search has to stop."""
    root = node_at(tree.nodes, 0)
    if tree.status != nodes.GROWING or root.kind == nodes.LEAF:
        return tree.status == nodes.GROWING
    most = tree.width + nodes.MOST_WORLDS
    if tree.used + most > tree.room or tree.slots + tree.width >= tree.slot_room:
        tree.status = nodes.FULL
        return False
    if tree.leaf == 0:
        is_forced = root.children == 1 and root.visits > 1
        if node_at(tree.nodes, tree.focus).exact or (is_forced and not tree.focus):
            tree.status = nodes.FINISHED
        if tree.status == nodes.FINISHED or tree.simulations >= tree.limit:
            return False
        tree.leaf = tree.focus
    node = node_at(tree.nodes, tree.leaf)
    while node.kind != nodes.LEAF:
        if node.kind == nodes.DECISION:
            index = choose_move(tree, node, tree.leaf == 0)
        else:
            if not node.children:
                add_children(tree, tree.leaf, int64(nodes.MOST_WORLDS))
            index = choose_event(tree, node)
        tree.leaf = node.first + index
        node = node_at(tree.nodes, tree.leaf)
    return True


@inline
def _lead(tree: Record, seat: int) -> float:
    points, total = array_at(tree.points, tree.seats, np.float64), 0.0
    for own in points:
        total += own
    return points[seat] - total / tree.seats


@subroutine
def add_end(tree: Record) -> None:
    """The game ends at the leaf, with `tree.points`."""
    leaf = node_at(tree.nodes, tree.leaf)
    take_slot(tree, leaf, nodes.OVER, -1)
    leaf.exact, values = True, values_of(tree, leaf)
    for seat in range(tree.seats):
        values[seat] = _lead(tree, seat)
    back_up(tree)


@subroutine
def add_events(tree: Record, count: int) -> None:
    """Chance is due at the leaf: `tree.actions`, with the probabilities in `tree.numbers`."""
    leaf = node_at(tree.nodes, tree.leaf)
    take_slot(tree, leaf, nodes.CHANCE, -1)
    add_children(tree, tree.leaf, count)
    actions, shares = (
        array_at(tree.actions, count, np.int32),
        array_at(tree.numbers, count, np.float64),
    )
    for index in range(count):
        child = child_of(tree, leaf, index)
        child.action, child.share = actions[index], max(shares[index], 1e-30)


@inline
def wants_rollout(tree: Record, seat: int) -> bool:
    """Whether `add_moves` will need the end of a random game from the leaf in `tree.points`."""
    is_other = tree.hides and tree.has_network and seat != node_at(tree.nodes, 0).seat
    return tree.rollouts > 0 and not (is_other and tree.leaf)


@subroutine
def add_moves(tree: Record, seat: int, count: int) -> None:
    """`seat` has the first `count` of `tree.actions` to choose from at the leaf."""
    leaf = node_at(tree.nodes, tree.leaf)
    take_slot(tree, leaf, nodes.DECISION, seat)
    add_children(tree, tree.leaf, count)
    actions = array_at(tree.actions, count, np.int32)
    for index in range(count):
        child = child_of(tree, leaf, index)
        child.action = actions[index]
        if tree.hides and tree.leaf == 0:
            take_slot(tree, child, nodes.WORLDS, -1)
    if tree.leaf == 0:
        row, copy = (
            array_at(tree.row, tree.features, np.uint8),
            array_at(tree.root_row, tree.features, np.uint8),
        )
        for index in range(tree.features):
            copy[index] = row[index]
    if tree.net:
        _evaluate(tree, actions)
    if tree.net or not tree.has_network:
        take_outputs(tree)
    else:
        tree.status = nodes.WAITING


@inline
def _value_outputs(tree: Record) -> int:
    return tree.seats if tree.layout == nodes.FROM_MOVER else 1


@inline
def _evaluate(tree: Record, actions: np.ndarray) -> None:
    """Only the legal moves' logits are computed, which may be a small part of the policy."""
    net, values = _net_at(tree.net, 0), _value_outputs(tree)
    forward.refresh(net, tree.row, net.accumulator)
    hidden, outputs = forward.last_hidden(net), array_at(tree.outputs, net.head_width, np.float32)
    bucket = min(int64(byte_at(tree.row + net.bucket)), net.buckets - 1) if net.bucket >= 0 else 0
    for index in range(values + len(actions)):
        column = index if index < values else values + actions[index - values]
        outputs[column] = forward.last_layer_output(net, hidden, bucket * net.head_width + column)


@inline
def _network_value(tree: Record, outputs: np.ndarray, mover: int, seat: int) -> float:
    if tree.layout == nodes.FROM_MOVER:
        return outputs[(seat - mover + tree.seats) % tree.seats]
    owner = mover if tree.layout == nodes.FOR_MOVER else 0
    return outputs[0] if seat == owner else -outputs[0]


@subroutine
def take_outputs(tree: Record) -> None:
    """Give the leaf its value and its moves their priors, from `tree.outputs`."""
    leaf, first = node_at(tree.nodes, tree.leaf), _value_outputs(tree)
    outputs = array_at(tree.outputs, first + tree.width, np.float32)
    shares = numbers_of(tree, leaf)
    # Values from a few deals are too noisy to overrule a weak policy that is sure of itself.
    trust = 1.0 - tree.rollouts if tree.hides else 1.0
    for index in range(leaf.children):
        child = child_of(tree, leaf, index)
        shares[index] = child.logit = trust * outputs[first + child.action]
    softmax(shares)
    noise = array_at(tree.noise, tree.width, np.float64)
    mix = tree.root_noise if tree.leaf == 0 and not tree.is_gumbel else 0.0
    for index in range(leaf.children):
        child_of(tree, leaf, index).share = shares[index] + mix * (noise[index] - shares[index])
    values, estimate = values_of(tree, leaf), estimate_of(tree, leaf)
    rolled = tree.rollouts if wants_rollout(tree, leaf.seat) else 0.0
    for seat in range(tree.seats):
        value = max(-tree.won, min(tree.won, _network_value(tree, outputs, leaf.seat, seat)))
        values[seat] = estimate[seat] = value + rolled * (_lead(tree, seat) - value)
    if tree.leaf == 0:
        tree.guess = _network_value(tree, outputs, leaf.seat, leaf.seat)
    tree.status = nodes.GROWING
    if not nodes.is_passed_through(tree, leaf):
        back_up(tree)


@inline
def begin(tree: Record, seed: int) -> None:
    """Forget the last search. The root is the next leaf."""
    root = node_at(tree.nodes, 0)
    root.kind, root.visits, root.exact, root.by_chance = nodes.LEAF, 0, False, False
    tree.used, tree.slots, tree.leaf, tree.focus, tree.status = 1, 0, 0, 0, nodes.GROWING
    tree.simulations, tree.seed, tree.random = 0, seed, seed
    tree.survivors = tree.rounds = tree.level = tree.turns = tree.root_noise = 0
