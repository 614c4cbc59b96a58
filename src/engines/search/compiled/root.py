"""Iterative deepening: the search's first ply, and what it does with its budget."""

import numpy as np

from ...compiler.jit import Record, array_at, copy_record, inline, int64, kernel
from ...inference.cpu.simd import byte_at, record_reader
from ..alpha_beta import join_line, out_of_budget, rank_root_move, start_budget
from . import frames
from .memory import FULL, INFINITY, MAX_PLY, NO_MOVE, SEARCH, won_value
from .negamax import search_child

_NODES_A_CLOCK_CHECK = 128  # few, since a game's nodes may be slow
_search_at = record_reader(SEARCH)


@inline
def _iterate(search: Record, roots: np.ndarray, count: int, top: int, depth: int) -> int:
    """Search the root moves in order, for exact values of the best `top`; how many it finished."""
    for index in range(count):
        if depth > 1 and out_of_budget(search):
            return index
        root, guesses = roots[index], search.guesses
        move = int64(root.line.moves[0])
        alpha = int64(roots[top - 1].value) if index >= top else -INFINITY
        frames.make(search, int64(0), search.functions.play, move)
        value = INFINITY
        if index >= top:
            value = search_child(search, int64(1), depth - 1, alpha, alpha + 1)
        if value > alpha and not search.stopped:
            search.guesses = guesses
            value = search_child(search, int64(1), depth - 1, alpha, int64(INFINITY))
        if search.stopped:
            return index
        root.value, root.guessed = value, search.guesses != guesses
        join_line(root.line, move, search.frames[1].line)
        rank_root_move(roots, index)
    return count


@kernel
def think(
    address: int,
    state: np.ndarray,
    roots: np.ndarray,
    results: np.ndarray,
    top: int,
    max_depth: int,
    nodes: int,
    time_ns: int,
) -> tuple[int, int, int]:
    """Deepen until the game is solved or a limit is met. The first iteration always finishes.

    `address` is a `SEARCH`'s. `roots` and `results` are `ROOT_MOVE`s, with room for every action
    and one more. Gives the number of moves in `results`, the nodes and the last finished depth.
    """
    search = _search_at(address, 0)
    start_budget(search, nodes, time_ns, int64(_NODES_A_CLOCK_CHECK))
    first = search.frames[0]
    own_bytes = array_at(first.state, len(state), np.uint8)
    for i in range(len(state)):
        own_bytes[i] = state[i]
    first.seat = byte_at(first.state + search.seat_offset)
    for frame in search.frames:
        frame.killer = NO_MOVE
    count, finished = frames.list_moves(search, first, search.functions.legal_moves), 0
    top = min(top or count, count)
    for index in range(count):
        roots[index].line.moves[0] = array_at(first.actions, search.actions, np.int32)[index]
    for depth in range(1, max_depth + 1):
        search.guesses = 0
        done = _iterate(search, roots, count, top, depth)
        if done >= top:
            for index in range(count):
                copy_record(results[index], roots[index])
        finished += done == count
        certain = won_value(int64(FULL), int64(MAX_PLY))
        decided = roots[top - 1].value >= certain or roots[0].value <= -certain
        if out_of_budget(search) or search.guesses == 0 or decided:
            break
    return count, search.nodes, finished
