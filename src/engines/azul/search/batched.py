"""Azul's part in the policy search, which shares each batch among many positions.

Azul's networks have no policy head. So a new position has all its moves valued at once: their
softmax is its policy, and the best its value. A line ends with the round, or at the depth.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...compiler.jit import Record, array_at, copy_record, inline, int64, kernel, subroutine
from ...inference.cpu.simd import record_reader
from ...inference.evaluator import Evaluator
from ...inference.network import Network
from ...interface import Analysis, Budget
from ...search.policy import nodes, steps
from ...search.policy.forest import Forest, Rule, Shape
from ...search.policy.nodes import back_up, child_of, node_at, values_of
from ...search.policy.player import PolicyPlayer
from ..formats.notation import MOVE_TEXT
from ..game import Azul
from ..rules.moves import list_moves, make_move, winner
from ..rules.state import MAX_MOVES, MAX_PLIES, STATE
from .round_ends import ROUND_ENDS, attach_network, value_of_end

DEFAULT_DEPTH = 3
_SCALE = 2.0  # points, in which the search explores; one point makes a move e times as likely
_TIE_BREAK = 0.001  # points
_SHAPE = Shape(2, max(MOVE_TEXT) + 1, 1, hides=False, layout=nodes.FOR_MOVER, won=1e9)
_SETTINGS = np.dtype([("ends", ROUND_ENDS), ("depth", "i8"), ("lists_moves", "i8")], align=True)
_state_at = record_reader(STATE)


@inline
def _ply(tree: Record, index: int) -> int:
    ply = 0
    while index:
        index, ply = int64(node_at(tree.nodes, index).parent), ply + 1
    return ply


@inline
def _ask(tree: Record, ends: Record, state: Record, asked: np.ndarray, written: int) -> int:
    """Give the leaf its moves, and write the positions that need the network to `asked`.

    Until that answers, a move's `share` is the sign that turns the answer to the mover's, or 0.
    """
    count = list_moves(state, array_at(tree.actions, tree.width, np.int32), tree.leaf != 0)
    steps.add_moves(tree, int64(state.to_move), count)
    tree.simulations += count - 1
    for index in range(count):
        child, after = child_of(tree, node_at(tree.nodes, tree.leaf), index), asked[written]
        copy_record(after, state)
        make_move(after, int64(child.action))
        child.share = 1 if after.to_move == state.to_move else -1
        if after.over:
            margin = int64(after.boards[0].score) - after.boards[1].score
            lead = margin + (margin == 0) * _TIE_BREAK * winner(after)
            child.value, child.share = -lead if state.to_move else lead, 0
        elif ends.has_network and not after.table:
            child.value, child.share = child.share * value_of_end(ends, after) / 100, 0
        else:
            written += 1
    return written


@inline
def _take_values(tree: Record, depth: int, values: np.ndarray, read: int) -> int:
    leaf, outputs = (
        node_at(tree.nodes, tree.leaf),
        array_at(tree.outputs, 1 + tree.width, np.float32),
    )
    best = child_of(tree, leaf, 0)
    for index in range(leaf.children):
        child = child_of(tree, leaf, index)
        if child.share:
            child.value, read = child.share * values[read], read + 1
        outputs[1 + child.action] = child.value
        best = child if child.value > best.value else best
    outputs[0] = best.value
    if tree.leaf and _ply(tree, tree.leaf) + 1 == depth:  # only its best move is kept, for the line
        child_of(tree, leaf, 0).action, tree.used = best.action, leaf.first + 1
        leaf.children, leaf.visits, leaf.exact, leaf.by_chance = 1, 1, True, True
    steps.take_outputs(tree)
    return read


@subroutine
def _best_proven(tree: Record, node: Record) -> float:
    best = -math.inf
    for index in range(node.children):
        child = child_of(tree, node, index)
        best = max(best, child.value) if child.exact else best
    return best


@subroutine
def _close_refuted(tree: Record, index: int, lists_moves: bool) -> None:
    """Above the node at `index`, give up each move that a reply makes worse than a proven one."""
    while index and node_at(tree.nodes, index).exact:
        index = int64(node_at(tree.nodes, index).parent)
        node = node_at(tree.nodes, index)
        if index == 0 or node.exact or (lists_moves and node.parent == 0):
            continue
        reply = _best_proven(tree, node)
        if -reply <= _best_proven(tree, node_at(tree.nodes, node.parent)):
            values, bound = values_of(tree, node), reply + _TIE_BREAK
            values[node.seat], values[1 - node.seat] = bound, -bound
            node.exact, node.by_chance, tree.leaf = True, True, index
            back_up(tree)


@kernel
def _advance(trees: np.ndarray, settings: np.ndarray, values: np.ndarray, asked: np.ndarray) -> int:
    """Take the network's `values` for the last positions, write the next, and give their number."""
    own, read, written = settings[0], int64(0), int64(0)
    for tree in trees:
        if tree.status == nodes.WAITING:
            index = tree.leaf
            read = _take_values(tree, own.depth, values, read)
            _close_refuted(tree, index, own.lists_moves != 0)
        while steps.descend(tree):
            index, state = tree.leaf, _state_at(tree.states, tree.slots)
            leaf = node_at(tree.nodes, index)
            if index:
                parent = node_at(tree.nodes, leaf.parent)
                copy_record(state, _state_at(tree.states, parent.slot))
                make_move(state, int64(leaf.action))
                if own.depth == 1 or not state.table:
                    points = array_at(tree.points, 2, np.float64)
                    points[parent.seat], points[1 - parent.seat] = leaf.value, -leaf.value
                    leaf.by_chance = not state.over  # so that no win is claimed
                    steps.add_end(tree)
                    _close_refuted(tree, index, own.lists_moves != 0)
                    continue
            written = _ask(tree, own.ends, state, asked, written)
    return written


class _Forest(Forest):
    def __init__(self, evaluator: Evaluator, game: Azul, round_end: Network | None) -> None:
        self._game, self._features = game, game.feature_set(evaluator.network.features)
        self.settings, self._values = np.zeros(1, _SETTINGS), np.empty(0, np.float32)
        self._ends_memory = round_end and attach_network(self.settings["ends"], round_end)
        super().__init__(_SHAPE, Rule("puct"), evaluator)

    def _make_lanes(self, count: int) -> None:
        super()._make_lanes(count)
        self.trees["net"], self.trees["scale"] = 0, _SCALE
        self._asked = np.zeros(count * MAX_MOVES + 1, STATE)

    def _slot_bytes(self) -> dict[str, int]:
        return super()._slot_bytes() | {"states": STATE.itemsize}

    def _set_root(self, lane: int, position: np.ndarray, seed: int) -> None:
        self._memory[lane]["states"][: STATE.itemsize] = position.view(np.uint8)

    def _advance(self, count: int) -> None:
        self._written = _advance(self.trees[:count], self.settings, self._values, self._asked)

    def _evaluate(self, lanes: np.ndarray) -> None:
        assert self.evaluator
        if self._written:
            rows = self._game.features_of(self._asked[: self._written], self._features)
            self._values = self.evaluator(rows)[:, 0].copy()


class BatchedPlayer(PolicyPlayer):
    """Searches many positions side by side. `game` makes the network's features."""

    values_untried_moves = True

    def __init__(
        self, evaluator: Evaluator, depth: int | None, round_end: Network | None, game: Azul
    ) -> None:
        forest = _Forest(evaluator, game, round_end)
        super().__init__(forest, lambda position: position, MOVE_TEXT.__getitem__)
        self._settings, self._depth = forest.settings, depth
        self.analyze(game.chance(game.initial(), seed=0, turn=0), Budget(nodes=1))  # compiles

    def _set_up(self, budget: Budget, lists_moves: bool) -> Budget:
        """Without a budget, the search goes on until every line to its depth is settled."""
        is_open = not (budget.nodes or budget.time_ms)
        self._settings["depth"] = self._depth or (DEFAULT_DEPTH if is_open else MAX_PLIES + 1)
        self._settings["lists_moves"] = lists_moves
        return Budget(nodes=10**15) if is_open else budget

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        return super().analyze(position, budget if top == 1 else self._set_up(budget, True), top)

    def analyze_many(self, positions: Sequence[Any], budget: Budget) -> list[Analysis]:
        return super().analyze_many(positions, self._set_up(budget, False))
