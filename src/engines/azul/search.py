"""Principal-variation search to the end of the round, for both evaluations.

Values are hundredths of a point for the side to move. A finished game adds `WIN` to the winner's
margin, so that the search plays to win first. A round's end is a leaf: the next deal is not known.
"""

import numpy as np

from ..jit import Record, copy_record, cpu_ns, inline, int64, kernel, subroutine
from . import classic, incremental
from .ordering import FIRST_KEY, MOVE_BITS, list_keys, next_key, reward
from .rules import is_legal, make_move, winner
from .stack import NO_MOVE, entry_at
from .state import MAX_PLIES, SIZE

WIN = 1_000_000
MAX_GUESS = WIN // 4
_INFINITY = 2 * WIN
_INTERIOR = 3 * WIN  # in place of a value: the node needs a search of its own
_SOLVED = 127  # as a depth: every line reached the end of the round
_AT_LEAST, _AT_MOST, _GUESSED = 1, 2, 4
_NODES_A_CLOCK_CHECK = 512  # reading the CPU clock is a system call
_MOVE_MASK = (1 << MOVE_BITS) - 1
_SALTS = np.random.default_rng(0).integers(-(2**63), 2**63, 16) | 1


@inline
def _hash(state: Record) -> int:
    turn = state.to_move | state.next_first << 1 | state.token_in_centre << 2 | state.round << 3
    key = turn * _SALTS[0]
    for source in range(SIZE + 1):
        key += state.sources[source] * _SALTS[1 + source]
    for seat in range(2):
        board, at = state.boards[seat], 7 + 3 * seat
        key += board.wall * _SALTS[at] + (board.counts | board.colours << 4) * _SALTS[at + 1]
        key += (board.score << 3 | board.floor) * _SALTS[at + 2]
    return key


@inline
def _classic_step(search: Record, parent: Record, child: Record) -> None:
    seat = parent.state.to_move
    board, standing = child.state.boards[seat], child.standings[seat]
    for owner in range(2):
        copy_record(child.standings[owner], parent.standings[owner])
    if board.now != parent.state.boards[seat].now:
        classic.rate_wall(board, search.weights, standing)
    classic.rate_lines(board, search.weights, standing)


@subroutine
def _step(search: Record, ply: int, move: int, depth: int) -> int:
    """Make a move into the next frame: its value for the mover if it is a leaf, or `_INTERIOR`."""
    parent, child = search.frames[ply], search.frames[ply + 1]
    state = child.state
    search.nodes += 1
    copy_record(state, parent.state)
    make_move(state, move)
    child.move, child.line.length = move, 0
    if state.over:
        margin = int64(state.boards[0].score) - state.boards[1].score
        value = WIN * winner(state) + 100 * margin
        return -value if parent.state.to_move else value
    if search.uses_net:
        child.current[0] = child.current[1] = False
    else:
        _classic_step(search, parent, child)
    if depth > 1 and state.table:
        return _INTERIOR
    search.guessed += 1
    search.cut_short += state.table != 0
    if search.uses_net:
        value = incremental.evaluate(search, ply + 1)
    else:
        value = classic.evaluate(state, search.weights, child.standings)
    value = max(-MAX_GUESS, min(MAX_GUESS, value))
    return value if state.to_move == parent.state.to_move else -value


@inline
def _out_of_budget(search: Record) -> bool:
    if search.nodes >= search.next_check:
        late = search.deadline != 0 and cpu_ns() >= search.deadline
        search.stopped = late or search.nodes >= search.max_nodes
        search.next_check = min(search.max_nodes, search.nodes + _NODES_A_CLOCK_CHECK)
    return search.stopped != 0


@inline
def join_line(line: Record, move: int, rest: Record) -> None:
    line.moves[0], line.length = move, rest.length + 1
    for i in range(rest.length):
        line.moves[i + 1] = rest.moves[i]


@inline
def _recalls(search: Record, entry: Record, depth: int, alpha: int, beta: int) -> bool:
    """Whether an entry settles a null-window node; if so, its lines count as searched."""
    bound = _AT_LEAST if entry.value >= beta else _AT_MOST
    if beta - alpha > 1 or entry.depth < depth or not entry.flags & bound:
        return False
    search.cut_short += entry.depth != _SOLVED
    search.guessed += entry.flags & _GUESSED
    return True


@subroutine
def _negamax(search: Record, ply: int, depth: int, alpha: int, beta: int) -> int:
    frame = search.frames[ply]
    state, key, hashed = frame.state, _hash(frame.state), int64(NO_MOVE)
    entry = entry_at(search.entries, key >> 36 & search.entry_mask)
    if entry.key == key:
        if _recalls(search, entry, depth, alpha, beta):
            return int64(entry.value)
        hashed = int64(entry.move)
    cut_short, guessed, floor = search.cut_short, search.guessed, alpha
    early = hashed, int64(frame.killers[0]), int64(frame.killers[1])
    best, best_move, stage, count, last = -_INFINITY, hashed, 0, 0, FIRST_KEY
    while not _out_of_budget(search):
        if stage < len(early):  # these often refute the node before any move is generated
            move = early[stage]
            stage += 1
            if not is_legal(state, move) or (stage > 1 and move == hashed):
                continue
        else:
            count = count or list_keys(search, frame)
            last = next_key(frame, count, last)
            move = last & _MOVE_MASK
            if last == 0:
                break
            if (move == early[0]) | (move == early[1]) | (move == early[2]):
                continue
        value = _step(search, ply, move, depth)
        if value == _INTERIOR:
            scout = best > -_INFINITY and beta - alpha > 1
            if scout:
                value = -_negamax(search, ply + 1, depth - 1, -alpha - 1, -alpha)
            if not scout or alpha < value < beta:
                value = -_negamax(search, ply + 1, depth - 1, -beta, -alpha)
            if search.stopped:
                break
        best = max(best, value)
        if value >= beta:
            _learn(search, frame, move, depth, count, last)
            best_move = move
            break
        if value > alpha:
            alpha, best_move = value, move
            join_line(frame.line, move, search.frames[ply + 1].line)
    if not search.stopped:
        entry.key, entry.value, entry.move = key, best, best_move
        entry.depth = _SOLVED if search.cut_short == cut_short else depth
        bounds = _AT_LEAST * (best > floor) | _AT_MOST * (best < beta)
        entry.flags = bounds | _GUESSED * (search.guessed != guessed)
    return best


@inline
def _learn(search: Record, frame: Record, move: int, depth: int, count: int, last: int) -> None:
    """Remember a refutation, and think less of the generated moves that came before it."""
    if frame.killers[0] != move:
        frame.killers[0], frame.killers[1] = move, frame.killers[0]
    amount = 16 * min(depth * depth, 64)
    reward(search, frame.state, move, amount)
    for i in range(count):
        if frame.moves[i] > last:
            reward(search, frame.state, frame.moves[i] & _MOVE_MASK, -amount)


@inline
def _rank(roots: np.ndarray, index: int) -> None:
    """Move a root move up, among those before it, to its place. The last slot is spare."""
    spare = roots[len(roots) - 1]
    copy_record(spare, roots[index])
    while index > 0 and roots[index - 1].value < spare.value:
        copy_record(roots[index], roots[index - 1])
        index -= 1
    copy_record(roots[index], spare)


@inline
def _iterate(search: Record, count: int, top: int, depth: int) -> None:
    """Search the root moves in order, for exact values of the best `top`."""
    for index in range(count):
        root, guessed = search.roots[index], search.guessed
        move = int64(root.line.moves[0])
        alpha = int64(search.roots[top - 1].value) if index >= top else -_INFINITY
        value = _step(search, int64(0), move, depth)
        if value == _INTERIOR:
            if index >= top:
                value = -_negamax(search, int64(1), depth - 1, -alpha - 1, -alpha)
            if value > alpha:
                value = -_negamax(search, int64(1), depth - 1, int64(-_INFINITY), -alpha)
        if search.stopped:
            return
        root.value, root.guessed = value, search.guessed != guessed
        join_line(root.line, move, search.frames[1].line)
        _rank(search.roots, index)


@kernel
def think(
    searches: np.ndarray, states: np.ndarray, top: int, max_depth: int, nodes: int, time_ns: int
) -> tuple[int, int, int]:
    """Deepen until the round is solved or a limit is met (`time_ns` 0 is none).

    The first iteration always finishes. Gives the number of root moves in `results`, the nodes,
    and the depth.
    """
    search = searches[0]
    search.deadline = cpu_ns() + time_ns if time_ns else 0
    search.nodes = search.next_check = search.stopped = 0
    search.max_nodes, root = nodes, search.frames[0]
    copy_record(root.state, states[0])
    if search.uses_net:
        incremental.prepare(search)
    for seat in range(2):
        classic.rate_wall(root.state.boards[seat], search.weights, root.standings[seat])
        classic.rate_lines(root.state.boards[seat], search.weights, root.standings[seat])
    for frame in search.frames:
        frame.killers[0] = frame.killers[1] = NO_MOVE
    count, last, finished = list_keys(search, root), FIRST_KEY, 0
    for index in range(count):
        last = next_key(root, count, last)
        search.roots[index].line.moves[0] = last & _MOVE_MASK
    for depth in range(1, min(max_depth, MAX_PLIES) + 1):
        search.cut_short = 0
        _iterate(search, count, top or count, depth)
        if search.stopped:
            break
        finished = depth
        for index in range(count):
            copy_record(search.results[index], search.roots[index])
        if not search.cut_short or _out_of_budget(search):
            break
    return count, search.nodes, finished
