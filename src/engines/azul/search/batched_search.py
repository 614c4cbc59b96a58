"""Alpha-beta that pauses for the network, so that many positions share each batch.

Each position has a *lane*: a search with its own stack. `advance` runs every lane until it needs
values, which it asks for all the moves of a node at once. They order the moves of an inner node,
and settle a node on the last ply. A lane never sees another, so its result is the same in any
company. Values are those of `search`: hundredths of a point, with `WIN` added to a win.
"""

import numpy as np

from ...compiler.jit import Record, copy_record, inline, int64, kernel, subroutine
from ...inference.cpu.simd import record_reader
from ...search.alpha_beta import join_line, rank_root_move
from ..rules.moves import is_legal, list_moves, make_move
from ..rules.state import MAX_MOVES, MAX_PLIES, STATE
from .alpha_beta import INFINITY, WIN, final_value
from .evaluation import MAX_GUESS, limited
from .round_ends import ROUND_ENDS, value_of_end
from .stack import LINE, NO_MOVE, ROOT_MOVE

_TAKEN = -3 * WIN  # in place of the value of a move that has been searched
_GAME_OVER, _LEAF, _INNER = range(3)  # what a move leads to
_NEW, _KILLER, _ALL = range(3)  # which moves a node has listed
_ends_at = record_reader(ROUND_ENDS)

_NODE = np.dtype(
    [
        ("state", STATE),
        *[(name, "i4") for name in ("stage", "alpha", "beta", "best", "count", "current")],
        ("killer", "i4"),  # the move that refuted the last node on this ply, if one did
        ("moves", "i2", MAX_MOVES),
        ("values", "i4", MAX_MOVES),  # static, for the mover
        ("kinds", "i1", MAX_MOVES),
        ("signs", "i1", MAX_MOVES),  # turns the network's value to the mover's; 0 if not asked
        ("line", LINE),
    ],
    align=True,
)
LANE = np.dtype(
    [
        *[(name, "i8") for name in ("top", "max_depth", "max_nodes")],  # the request
        *[(name, "i8") for name in ("ply", "depth", "nodes", "searched", "done")],
        ("ends", "i8"),  # the address of a `ROUND_ENDS`
        ("written", "i8"),  # the positions in the batch so far
        ("trying", "i8"),  # whether the positions asked for are those of `_try_reply`
        ("finished", "i8"),  # the depth of `results`
        ("cut_short", "i8"),  # counts the lines that ended in mid-round
        ("guessed", "i8"),  # counts those that ended before the game did, for one root move
        ("results", ROOT_MOVE, MAX_MOVES),  # best first
        ("roots", ROOT_MOVE, MAX_MOVES),  # the first `searched` of this iteration, best first
        ("stack", _NODE, MAX_PLIES + 1),
    ],
    align=True,
)


@inline
def _enter(node: Record, alpha: int, beta: int) -> None:
    node.stage, node.count, node.line.length = _NEW, 0, 0
    node.alpha, node.beta, node.best = alpha, beta, -INFINITY


@subroutine
def _add_move(lane: Record, ply: int, i: int, move: int, asked: np.ndarray) -> None:
    """Fill in entry `i` of the node at `ply` for `move`, asking the network if need be."""
    node, after = lane.stack[ply], lane.stack[ply + 1].state
    seat, last_ply = node.state.to_move, ply + 1 == lane.depth
    copy_record(after, node.state)
    make_move(after, move)
    lane.nodes += 1
    node.signs[i] = node.values[i] = 0
    if after.over:
        node.kinds[i], node.values[i] = _GAME_OVER, final_value(after, seat)
        return
    leaf = last_ply or after.table == 0
    node.kinds[i] = _LEAF if leaf else _INNER
    lane.guessed += leaf
    lane.cut_short += last_ply and after.table != 0
    ends, sign = _ends_at(lane.ends, 0), 1 if after.to_move == seat else -1
    if ends.has_network and not after.table:
        node.values[i] = sign * limited(value_of_end(ends, after))
    elif leaf or node.count > 1:  # a lone move needs no ordering
        copy_record(asked[lane.written], after)
        node.signs[i] = sign
        lane.written += 1


@inline
def _try_reply(lane: Record, node: Record, child: Record, asked: np.ndarray) -> None:
    """Two plies from the end, try the reply just found against all the moves that are left.

    Most fall to it, in one batch rather than one each. The child's entries hold the answers.
    """
    reply = int64(child.moves[child.current])
    child.count, lane.trying = node.count, True
    for i in range(node.count):
        child.signs[i], child.values[i] = 0, -INFINITY
        if node.values[i] != _TAKEN and node.kinds[i] == _INNER:
            copy_record(child.state, node.state)
            make_move(child.state, int64(node.moves[i]))
            if is_legal(child.state, reply):
                _add_move(lane, lane.ply + 1, i, reply, asked)


@inline
def _record_root_move(lane: Record, root: Record, value: int) -> None:
    """Place it among those searched. It stays behind its equals, as it may be only a bound."""
    entry, kind = lane.roots[lane.searched], root.kinds[root.current]
    entry.value, entry.guessed = value, lane.guessed > 0 if kind == _INNER else kind == _LEAF
    join_line(entry.line, root.moves[root.current], lane.stack[1].line)
    rank_root_move(lane.roots, lane.searched)
    lane.searched, lane.guessed = lane.searched + 1, 0
    if 0 < lane.top <= lane.searched:
        root.alpha = lane.roots[lane.top - 1].value


@subroutine
def _record_value(lane: Record, value: int) -> None:
    """The current node's current move is worth `value`."""
    node = lane.stack[lane.ply]
    node.values[node.current] = _TAKEN
    if lane.ply == 0:
        _record_root_move(lane, node, value)
        return
    node.best = max(node.best, value)
    if value > node.alpha:
        node.alpha = value
        join_line(node.line, node.moves[node.current], lane.stack[lane.ply + 1].line)
    if lane.ply + 1 == lane.depth:  # the best leaf came first
        node.count = 0


@inline
def _best_left(node: Record) -> int:
    """The index of the most promising move not yet searched, or -1."""
    best = np.int32(_TAKEN)
    for i in range(node.count):
        best = max(best, node.values[i])
    for i in range(node.count):
        if node.values[i] == best != _TAKEN:
            return i
    return -1


@inline
def _list_next(node: Record) -> None:
    """First the killer alone, which spares most refuted nodes all other values; then the rest."""
    if node.stage == _NEW and is_legal(node.state, int64(node.killer)):
        node.stage, node.count, node.moves[0] = _KILLER, 1, node.killer
        return
    node.stage, listed, node.count = _ALL, list_moves(node.state, node.moves, True), 0
    for i in range(listed):
        node.moves[node.count] = node.moves[i]
        node.count += node.moves[i] != node.killer


@inline
def _end_iteration(lane: Record) -> None:
    """Keep the results, and let them order the root's moves for the next."""
    root = lane.stack[0]
    for rank in range(root.count):
        result = lane.results[rank]
        copy_record(result, lane.roots[rank])
        copy_record(lane.stack[1].state, root.state)
        make_move(lane.stack[1].state, int64(result.line.moves[0]))
        root.moves[rank], root.values[rank] = result.line.moves[0], result.value
        ending = _GAME_OVER if lane.stack[1].state.over else _LEAF
        root.kinds[rank] = _INNER if lane.stack[1].state.table else ending
    lane.finished = lane.depth
    lane.done = lane.depth >= lane.max_depth or not lane.cut_short
    lane.depth += 1
    lane.searched = lane.cut_short = lane.guessed = 0
    root.alpha = -INFINITY


@inline
def _drop_refuted(lane: Record, node: Record, child: Record) -> None:
    for i in range(node.count):
        if -child.values[i] <= node.alpha:
            node.current = i
            _record_value(lane, -int64(child.values[i]))
    child.killer, lane.trying = NO_MOVE, False  # those that are left have withstood it


@inline
def _leave(lane: Record, node: Record, asked: np.ndarray) -> None:
    """Hand a node's value to its parent."""
    node.killer = node.moves[node.current] if node.best >= node.beta else NO_MOVE
    lane.ply -= 1
    _record_value(lane, -int64(node.best))
    parent = lane.stack[lane.ply]
    can_refute = parent.stage == _ALL and -INFINITY < parent.alpha < parent.beta
    if lane.ply + 2 == lane.depth and can_refute:
        _try_reply(lane, parent, node, asked)


@subroutine
def _step(lane: Record, asked: np.ndarray) -> None:
    node, child = lane.stack[lane.ply], lane.stack[lane.ply + 1]
    if lane.trying:
        _drop_refuted(lane, node, child)
    refuted = node.best >= node.beta
    index = -1 if refuted else _best_left(node)
    if index >= 0:
        node.current = index
        _enter(child, -int64(node.beta), -int64(node.alpha))
        if node.kinds[index] == _INNER:
            copy_record(child.state, node.state)
            make_move(child.state, int64(node.moves[index]))
            lane.ply += 1
        else:
            _record_value(lane, int64(node.values[index]))
    elif node.stage == _ALL or refuted:
        if lane.ply:
            _leave(lane, node, asked)
        else:
            _end_iteration(lane)
    elif lane.finished and lane.nodes >= lane.max_nodes:
        lane.done = True
    else:
        _list_next(node)
        for i in range(node.count):
            _add_move(lane, lane.ply, i, int64(node.moves[i]), asked)


@kernel
def begin(lanes: np.ndarray, states: np.ndarray, top: int, depth: int, nodes: int) -> None:
    """Give each lane one of `states`, to deepen until a limit is met or the round is solved."""
    for i in range(len(states)):
        lane = lanes[i]
        lane.top, lane.max_depth, lane.max_nodes = top, depth, nodes
        lane.ply = lane.nodes = lane.searched = lane.done = 0
        lane.finished = lane.trying = lane.cut_short = lane.guessed = 0
        lane.depth = 1
        for node in lane.stack:
            node.killer = NO_MOVE
        copy_record(lane.stack[0].state, states[i])
        _enter(lane.stack[0], int64(-INFINITY), int64(INFINITY))


@kernel
def advance(lanes: np.ndarray, outputs: np.ndarray, asked: np.ndarray) -> int:
    """Take the network's `outputs` for the last positions, write the next, and give their number.

    `asked` has room for `MAX_MOVES` `STATE`s a lane. None are written once every lane is done.
    """
    read = written = int64(0)
    for lane in lanes:
        if lane.done:
            continue
        node = lane.stack[lane.ply + lane.trying]
        for i in range(node.count):
            if node.signs[i]:
                points = max(-MAX_GUESS, min(MAX_GUESS, 100.0 * outputs[read, 0]))
                node.values[i] = node.signs[i] * int64(np.rint(points))
                read += 1
        lane.written = written
        while lane.written == written and not lane.done:
            _step(lane, asked)
        written = lane.written
    return written
