"""A tree in compiled code: one array of nodes, in which a node's children are neighbours.

A node that has been reached has a *slot*. That holds two vectors [S]: its value, and the estimate
that it began with. Each seat's entry is its points less the mean of all seats' points.
"""

import math

import numba
import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, subroutine
from ...inference.cpu.simd import record_reader

LEAF, DECISION, CHANCE, WORLDS, OVER = range(5)
"""`WORLDS` follows each move at the root of a game with hidden cards. Its child n is that move in
the n-th position that was drawn to fit the view, so all moves are compared on the same cards."""
GROWING, WAITING, FINISHED, FULL = range(4)
"""A tree may wait for the network's outputs, have nothing left to decide, or need more memory."""
FOR_SEAT_0, FOR_MOVER, FROM_MOVER = range(3)
"""A network gives one value, or one for each seat, beginning with the mover's."""
MOST_WORLDS = 512

NODE = np.dtype(
    [
        ("logit", "f4"),
        ("share", "f4"),  # its action's probability, by chance or by the policy
        ("value", "f4"),  # for the seat that moves here
        *[(name, "i4") for name in ("visits", "action", "parent", "first", "children", "slot")],
        ("kind", "i1"),
        ("seat", "i1"),  # to move; -1 for chance
        ("exact", "?"),  # whether its value is proven
        ("by_chance", "?"),  # whether that is a mean over chance events
    ]
)
TREE = np.dtype(
    [
        # Addresses:
        *[(name, "i8") for name in ("nodes", "vectors")],
        ("states", "i8"),  # by slot, if the rules are compiled
        ("net", "i8"),  # a `forward.NET`, or 0 if Python brings the outputs
        *[(name, "i8") for name in ("row", "outputs")],  # the leaf's: uint8 [F] and float32 [K]
        ("root_row", "i8"),  # a copy of the root's
        ("actions", "i8"),  # int32 [width]: the leaf's moves or chance events
        ("numbers", "i8"),  # float64 [width]: those events' probabilities, or scratch
        ("points", "i8"),  # float64 [S]: how the game or a rollout ended
        ("noise", "i8"),  # float64 [width]: a variate for each move at the root
        # The game and the network:
        *[
            (name, "i8")
            for name in ("seats", "width", "features", "hides", "layout", "has_network")
        ],
        ("won", "f8"),  # no value is greater, and this one ends a search
        # The rule:
        *[(name, "i8") for name in ("is_gumbel", "considered")],
        *[(name, "f8") for name in ("scale", "exploration", "rollouts", "root_noise")],
        # One search:
        *[(name, "i8") for name in ("room", "used", "slot_room", "slots", "leaf", "status")],
        *[(name, "i8") for name in ("simulations", "limit", "planned", "seed", "random")],
        ("guess", "f8"),  # the network's own value of the root, for the mover
        ("focus", "i8"),  # the one child of the root that is searched, or 0 for all
        *[(name, "i8") for name in ("survivors", "rounds", "level", "turns")],  # of the halving
    ]
)
tree_at, node_at = record_reader(TREE), record_reader(NODE)
_FLOAT = 4  # bytes
_pasted = numba.njit(inline="always")  # a function that is compiled alone cannot give an array


@inline
def child_of(tree: Record, node: Record, index: int) -> Record:
    return node_at(tree.nodes, node.first + index)


@_pasted
def values_of(tree: Record, node: Record) -> np.ndarray:
    return array_at(tree.vectors + 2 * node.slot * tree.seats * _FLOAT, tree.seats, np.float32)


@_pasted
def estimate_of(tree: Record, node: Record) -> np.ndarray:
    at = tree.vectors + (2 * node.slot + 1) * tree.seats * _FLOAT
    return array_at(at, tree.seats, np.float32)


@_pasted
def numbers_of(tree: Record, node: Record) -> np.ndarray:
    """Scratch, with a number for each child."""
    return array_at(tree.numbers, int64(node.children), np.float64)


@inline
def uniform(tree: Record) -> float:
    """The tree's next random number from 0 to 1, by SplitMix64."""
    tree.random += -0x61C8864680B583EB
    bits = np.uint64(tree.random)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (bits >> np.uint64(11)) / 2.0**53


@inline
def take_slot(tree: Record, node: Record, kind: int, seat: int) -> None:
    node.kind, node.seat, node.slot = kind, seat, tree.slots
    tree.slots += 1


@subroutine
def add_children(tree: Record, index: int, count: int) -> None:
    """Give the node at `index` so many equally likely children, whose actions count from 0."""
    node = node_at(tree.nodes, index)
    node.first, node.children = tree.used, count
    tree.used += count
    for place in range(count):
        child = child_of(tree, node, place)
        child.logit, child.share, child.value, child.visits = 0, 1 / count, 0, 0
        child.action, child.parent, child.children = place, index, 0
        child.kind, child.exact, child.by_chance = LEAF, False, False


@inline
def is_passed_through(tree: Record, node: Record) -> bool:
    """Whether a simulation goes on from this new decision: the network would value it from the
    view of another seat, who does not know the searching seat's cards."""
    return tree.hides != 0 and tree.has_network != 0 and node.seat != node_at(tree.nodes, 0).seat


@inline
def _add(total: np.ndarray, part: np.ndarray, weight: float) -> None:
    for seat in range(len(total)):
        total[seat] += weight * part[seat]


@inline
def _update_decision(tree: Record, node: Record) -> None:
    """The mean of the simulations through its open moves, unless a proven move is better."""
    values, estimate = values_of(tree, node), estimate_of(tree, node)
    weight = 0.0 if is_passed_through(tree, node) else 1.0
    for seat in range(len(values)):
        values[seat] = weight * estimate[seat]
    proven, best, all_exact = -1, -math.inf, True
    for index in range(node.children):
        child = child_of(tree, node, index)
        all_exact &= child.exact
        if child.exact:
            node.by_chance |= child.by_chance
            if child.value > best:
                proven, best = index, child.value
        elif child.visits:
            _add(values, values_of(tree, child), child.visits)
            weight += child.visits
    node.exact = all_exact or best >= tree.won
    if node.exact or (best * weight >= values[node.seat] and proven >= 0):
        weight, source = 1.0, values_of(tree, child_of(tree, node, proven))
    else:
        source = values
    for seat in range(len(values)):
        values[seat] = source[seat] / weight


@inline
def _update_between_two(tree: Record, node: Record) -> None:
    """The same for two seats with nothing hidden, where one number does, in half the time."""
    total, weight = float(estimate_of(tree, node)[node.seat]), 1
    best, all_exact = -math.inf, True
    for index in range(node.children):
        child = child_of(tree, node, index)
        if child.exact:
            best, node.by_chance = max(best, child.value), node.by_chance | child.by_chance
        else:
            total, weight, all_exact = (
                total + child.visits * child.value,
                weight + child.visits,
                False,
            )
    node.exact = all_exact or best >= tree.won
    value, values = best if node.exact else max(best, total / weight), values_of(tree, node)
    values[node.seat], values[1 - node.seat] = value, -value


@inline
def _update_chance(tree: Record, node: Record) -> None:
    """The mean of the events that have been tried."""
    values, weight, proven = values_of(tree, node), 0.0, 0
    lowest, highest = math.inf, -math.inf
    values[:] = 0
    for index in range(node.children):
        child = child_of(tree, node, index)
        if child.visits:
            own = values_of(tree, child)
            _add(values, own, child.share)
            weight, proven = weight + child.share, proven + child.exact
            lowest, highest = min(lowest, own[0]), max(highest, own[0])
        elif node.kind == WORLDS:  # they are tried in order
            break
    node.exact, node.by_chance = proven == node.children, True
    for seat in range(len(values)):
        values[seat] /= weight
    if lowest == highest and len(values) == 2:  # rounding would spoil a win
        values[0], values[1] = lowest, -lowest


@subroutine
def back_up(tree: Record) -> None:
    """End a simulation: pass the leaf's value up to the root."""
    index = tree.leaf
    node = node_at(tree.nodes, index)
    node.visits += 1
    while index:
        index = int64(node.parent)
        child, node = node, node_at(tree.nodes, index)
        if node.kind == DECISION:
            child.value = values_of(tree, child)[node.seat]
            if tree.seats == 2 and not tree.hides:
                _update_between_two(tree, node)
            else:
                _update_decision(tree, node)
        else:
            _update_chance(tree, node)
        node.visits += 1
    tree.simulations += 1
    tree.leaf = 0
