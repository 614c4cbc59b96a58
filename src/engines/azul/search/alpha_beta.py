"""Principal-variation search below the root, to the end of the round, for both evaluations.

Values are hundredths of a point for the side to move. A finished game adds `WIN` to the winner's
margin, so that the search plays to win first. A round's end is a leaf: the next deal is not known.
"""

from ...compiler.jit import Record, address_of, copy_record, inline, int64, subroutine
from ...search.alpha_beta import (
    AT_LEAST,
    AT_MOST,
    FIRST_KEY,
    MAX_FUTILE_DEPTH,
    SOLVED,
    bounds_of,
    history_bonus,
    join_line,
    look_up,
    next_key,
    out_of_budget,
    prefetch_entry,
    store_entry,
)
from ..rules.moves import is_legal, make_move, winner
from .evaluation import MAX_GUESS, evaluate, prepare_child
from .ordering import MOVE_MASK, list_keys, update_history
from .stack import NO_MOVE

WIN = 1_000_000
INFINITY = 2 * WIN
INTERIOR = 3 * WIN  # in place of a value: the node needs a search of its own
_GUESSED = 4  # a table entry's flag: its value rests on an evaluation


@inline
def without_win(value: int) -> int:
    """A finished game's value as its margin alone."""
    if abs(value) > MAX_GUESS:
        return value - WIN if value > 0 else value + WIN
    return value


@inline
def final_value(state: Record, seat: int) -> int:
    value = WIN * winner(state) + 100 * (int64(state.boards[0].score) - state.boards[1].score)
    return -value if seat else value


@subroutine
def step(search: Record, ply: int, move: int, depth: int) -> int:
    """Make a move into the next frame: its value for the mover if it is a leaf, or `INTERIOR`."""
    parent, child = search.frames[ply], search.frames[ply + 1]
    state = child.state
    search.nodes += 1
    copy_record(state, parent.state)
    make_move(state, move)
    child.move, child.line.length = move, 0
    if state.over:
        return final_value(state, parent.state.to_move)
    prepare_child(search, parent, child)
    if depth > 1 and state.table:
        prefetch_entry(search, child.key)
        return INTERIOR
    search.guessed += 1
    search.cut_short += state.table != 0
    value = evaluate(search, ply + 1)
    return value if state.to_move == parent.state.to_move else -value


@subroutine
def negamax(search: Record, ply: int, depth: int, alpha: int, beta: int) -> int:
    frame = search.frames[ply]
    state, key = frame.state, frame.key
    is_shallow_scout = depth <= MAX_FUTILE_DEPTH and beta - alpha == 1
    may_be_futile = search.futility and is_shallow_scout and abs(beta) < MAX_GUESS
    guess = evaluate(search, ply) if may_be_futile else 0  # while the table's entry is on its way
    found, stored, hashed, known, flags = look_up(search, key)
    settles = flags & (AT_LEAST if stored >= beta else AT_MOST)
    if found and beta - alpha == 1 and settles and known >= depth:  # its lines count as searched
        search.cut_short += known != SOLVED
        search.guessed += flags & _GUESSED
        return stored
    hashed = hashed if found else NO_MOVE
    margin = search.futility * depth
    if may_be_futile and not alpha - margin < guess < beta + margin:
        search.cut_short += 1
        search.guessed += 1
        return guess - margin if guess >= beta else guess + margin
    cut_short, guessed, floor = search.cut_short, search.guessed, alpha
    early = hashed, int64(frame.killers[0]), int64(frame.killers[1])
    best, best_move, stage, count, last, tried = -INFINITY, hashed, 0, 0, FIRST_KEY, 0
    while not out_of_budget(search):
        if stage < len(early):  # these often refute the node before any move is generated
            move = early[stage]
            stage += 1
            if not is_legal(state, move) or (stage > 1 and move == hashed):
                continue
        else:
            count = count or list_keys(search, frame)
            last = next_key(address_of(frame), count, last)  # `moves` is a frame's first field
            move = last & MOVE_MASK
            if last == 0:
                break
            if (move == early[0]) | (move == early[1]) | (move == early[2]):
                continue
        reduced, unsolved = depth - search.reductions[depth, tried], search.cut_short
        value, tried = step(search, ply, move, reduced), tried + 1
        if reduced < depth and search.frames[ply + 1].state.table:
            if value == INTERIOR:
                value = -negamax(search, ply + 1, reduced - 1, -alpha - 1, -alpha)
            if search.stopped:
                break
            if value > alpha:  # a late move that looks good gets the full depth after all
                value, search.cut_short = INTERIOR, unsolved
        if value == INTERIOR:
            scout = tried > 1 and beta - alpha > 1
            if scout:
                value = -negamax(search, ply + 1, depth - 1, -alpha - 1, -alpha)
            if not scout or alpha < value < beta:
                value = -negamax(search, ply + 1, depth - 1, -beta, -alpha)
            if search.stopped:
                break
        best = max(best, value)
        if value >= beta:
            _record_refutation(search, frame, move, depth, count, last)
            best_move = move
            break
        if value > alpha:
            alpha, best_move = value, move
            join_line(frame.line, move, search.frames[ply + 1].line)
    if not search.stopped:
        known = SOLVED if search.cut_short == cut_short else depth
        flags = bounds_of(best, floor, beta) | (_GUESSED if search.guessed != guessed else 0)
        store_entry(search, key, best, best_move, known, flags)
    return best


@inline
def _record_refutation(
    search: Record, frame: Record, move: int, depth: int, count: int, last: int
) -> None:
    """Remember a refutation, and think less of the generated moves that came before it."""
    if frame.killers[0] != move:
        frame.killers[0], frame.killers[1] = move, frame.killers[0]
    amount = history_bonus(depth)
    update_history(search, frame.state, move, amount)
    for i in range(count):
        if frame.moves[i] > last:
            update_history(search, frame.state, frame.moves[i] & MOVE_MASK, -amount)
