"""Iterative deepening: the search's first ply, and what it does with its budget."""

import numpy as np

from ...compiler.jit import Record, address_of, copy_record, inline, int64, kernel, subroutine
from ...search.alpha_beta import (
    FIRST_KEY,
    MAX_DEPTH,
    join_line,
    next_key,
    out_of_budget,
    rank_root_move,
    start_budget,
)
from ..rules.moves import make_move
from .alpha_beta import INFINITY, INTERIOR, negamax, step, without_win
from .deals import play_out
from .evaluation import MAX_GUESS, prepare_root
from .ordering import MOVE_MASK, list_keys
from .stack import NO_MOVE, RIVALS

_NODES_A_CLOCK_CHECK = 512
_CLOSE = 200  # how far behind the best a rival may be
_LEAST_NODES = 10_000  # a smaller budget buys too few playouts to tell anything


@subroutine
def _iterate(search: Record, count: int, top: int, depth: int, lowest: int) -> int:
    """Search the root moves in order, for exact values of the best `top` that are above `lowest`.

    Gives the number of moves that the budget allowed.
    """
    search.cut_short = 0
    for index in range(count):
        if depth > 1 and out_of_budget(search):
            return index
        root, guessed, unsolved = search.roots[index], search.guessed, search.cut_short
        move = int64(root.line.moves[0])
        alpha = max(lowest, int64(search.roots[top - 1].value)) if index >= top else lowest
        value = step(search, int64(0), move, depth)
        if value == INTERIOR:
            reduced = max(2, depth - search.reductions[depth, index]) if index >= top else depth
            if reduced < depth:
                value = -negamax(search, int64(1), reduced - 1, -alpha - 1, -alpha)
            if value > alpha > -INFINITY:
                search.cut_short = unsolved
                value = -negamax(search, int64(1), depth - 1, -alpha - 1, -alpha)
            if value > alpha:
                search.cut_short = unsolved
                value = -negamax(search, int64(1), depth - 1, int64(-INFINITY), -alpha)
        if search.stopped:
            return index
        root.value, root.guessed = value, search.guessed != guessed
        join_line(root.line, move, search.frames[1].line)
        rank_root_move(search.roots, index)
    return count


@inline
def _sample_next_round(search: Record, count: int, depth: int) -> None:
    """Let the deals that may follow a solved round choose among its best moves.

    The choice takes the first place in `results`, whose value stays that of the position.
    """
    lowest, close = int64(search.roots[0].value - _CLOSE), min(count, RIVALS)
    _iterate(search, count, close, depth, lowest)
    if not search.stopped:
        chosen = search.roots[play_out(search, close, lowest)]
        copy_record(search.results[0].line, chosen.line)


@kernel
def think(
    searches: np.ndarray, states: np.ndarray, top: int, max_depth: int, nodes: int, time_ns: int
) -> tuple[int, int, int]:
    """Deepen until the round is solved or a limit is met (`time_ns` 0 is none).

    The first iteration always finishes. Gives the number of root moves in `results`, the nodes,
    and the last depth that was finished.
    """
    search = searches[0]
    start_budget(search, nodes, time_ns, int64(_NODES_A_CLOCK_CHECK))
    root = search.frames[0]
    copy_record(root.state, states[0])
    prepare_root(search)
    for frame in search.frames:
        frame.killers[0] = frame.killers[1] = NO_MOVE
    count, last, finished = list_keys(search, root), FIRST_KEY, 0
    top = min(top or count, count)
    for index in range(count):
        last = next_key(address_of(root), count, last)
        search.roots[index].line.moves[0] = last & MOVE_MASK
    for depth in range(1, max_depth + 1):
        done = _iterate(search, count, top, depth, int64(-INFINITY))
        if done == count or (search.unfinished and done >= top):
            for index in range(count):
                copy_record(search.results[index], search.roots[index])
        finished += done == count
        if out_of_budget(search) or not search.cut_short:
            break
    solved = not (search.stopped or search.cut_short)
    proven = abs(search.roots[0].value) > MAX_GUESS
    may_sample = search.deals and nodes >= _LEAST_NODES and not search.is_helper
    if solved and not proven and top == 1 < count and may_sample:
        _sample_next_round(search, count, finished)
    return count, search.nodes, finished


@kernel
def play_round(searches: np.ndarray, states: np.ndarray, nodes: int) -> tuple[int, int]:
    """Play from `states[0]` to the round's end, and write each position after it.

    Gives the number of moves, and the search's value of the last position for seat 0. It is
    compiled because a small search costs less than Python's call.
    """
    moves, value = 0, 0
    while states[moves].table:
        think(searches, states[moves:], int64(1), int64(MAX_DEPTH), nodes, int64(0))
        best = searches[0].results[0]
        value = -best.value if states[moves].to_move else best.value
        copy_record(states[moves + 1], states[moves])
        moves += 1
        make_move(states[moves], int64(best.line.moves[0]))
    return moves, without_win(value)
