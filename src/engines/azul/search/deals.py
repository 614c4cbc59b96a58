"""A second opinion on a solved round's best moves: the next round, played out on sampled deals.

The deals are drawn from the tiles in the bag and the lid with the search's own random numbers, so
they say nothing of the deal that will come. Every rival meets the same numbers.

The playouts choose a move and give no value: theirs are on another scale than the search's, so a
value that they had changed would compare with no other.
"""

from ...compiler.jit import Record, copy_record, inline, int64, subroutine
from ...search.alpha_beta import out_of_budget
from ..rules.moves import fill_factories, list_moves, make_move
from .alpha_beta import INFINITY, INTERIOR, step, without_win
from .evaluation import key_of, prepare_root

_SEARCH_WEIGHT = 100  # the search's own value counts as so many playouts
_MULTIPLIER, _INCREMENT = 6364136223846793005, 1442695040888963407  # Knuth's MMIX generator


@inline
def _list_rivals(search: Record, count: int, lowest: int) -> int:
    """Make a rival of each distinct end that the first `count` lines reach; count the rivals."""
    rivals = 0
    for index in range(count):
        root, new = search.roots[index], search.rivals[rivals]
        copy_record(new.end, search.frames[0].state)
        for ply in range(root.line.length):
            make_move(new.end, int64(root.line.moves[ply]))
        is_rival = root.value > lowest and not (new.end.over or new.end.table)
        if index == 0 and not is_rival:
            return 0
        for earlier in search.rivals[:rivals]:
            is_rival &= key_of(earlier.end) != key_of(new.end)
        new.root, new.total = index, _SEARCH_WEIGHT * root.value
        rivals += is_rival
    return rivals


@inline
def _best_at_one_ply(search: Record, ply: int) -> int:
    frame = search.frames[ply]
    best, best_move = -INFINITY, 0
    for move in frame.moves[: list_moves(frame.state, frame.moves, True)]:
        if out_of_budget(search):
            break
        value = step(search, ply, int64(move), int64(1))
        if value > best:
            best, best_move = value, move
    return best_move


@inline
def _next_round(search: Record, end: Record) -> int:
    """Deal by `search.luck` and play the round by one-ply searches: its value for seat 0."""
    copy_record(search.frames[0].state, end)
    fill_factories(search.frames[0].state, search.luck)
    prepare_root(search)
    ply, value = int64(0), int64(INTERIOR)
    while value == INTERIOR:
        move = _best_at_one_ply(search, ply)
        if search.stopped:
            return 0
        value = step(search, ply, move, int64(2))
        ply += 1
    value = without_win(value)
    return -value if search.frames[ply - 1].state.to_move else value


@subroutine
def play_out(search: Record, count: int, lowest: int) -> int:
    """The index of the best by playouts, of those of the first `count` roots above `lowest`.

    Overwrites the frames.
    """
    sign, seed = 1 - 2 * int64(search.frames[0].state.to_move), key_of(search.frames[0].state)
    rivals = search.rivals[: _list_rivals(search, count, lowest)]
    if len(rivals) < 2:
        return int64(0)
    search.plays_out = True
    for _ in range(search.deals):
        for draw in range(len(search.luck)):
            seed = seed * _MULTIPLIER + _INCREMENT
            search.luck[draw] = (seed >> 32 & 0xFFFFFFFF) / 2**32
        for rival in rivals:
            rival.last = sign * _next_round(search, rival.end)
        if search.stopped:
            break
        for rival in rivals:
            rival.total += rival.last
    search.plays_out, best = False, rivals[0]
    for rival in rivals:
        if rival.total > best.total:
            best = rival
    return best.root
