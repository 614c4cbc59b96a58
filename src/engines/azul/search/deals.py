"""A second opinion on a solved round's best moves: the next round, played out on sampled deals.

The deals are drawn from the tiles in the bag and the lid with the search's own random numbers, so
they say nothing of the deal that will come. Every rival meets the same numbers.
"""

from ...compiler.jit import Record, copy_record, inline, int64, subroutine
from ..rules.moves import fill_factories, make_move
from .alpha_beta import INFINITY, INTERIOR, negamax, step, without_win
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
        root.rival = -1
        if root.value > lowest and not (new.end.over or new.end.table):
            new.value, new.surprise, root.rival = root.value, 0, 0
            while key_of(search.rivals[root.rival].end) != key_of(new.end):
                root.rival += 1
            rivals += root.rival == rivals
    return rivals


@inline
def _next_round(search: Record, end: Record) -> int:
    """Deal by `search.luck` and play the round by one-ply searches: its value for seat 0."""
    copy_record(search.frames[0].state, end)
    fill_factories(search.frames[0].state, search.luck)
    prepare_root(search)
    ply, value = int64(0), int64(INTERIOR)
    while value == INTERIOR:
        negamax(search, ply, int64(1), int64(-INFINITY), int64(INFINITY))
        if search.stopped:
            return 0
        value = step(search, ply, int64(search.frames[ply].line.moves[0]), int64(2))
        ply += 1
    value = without_win(value)
    return -value if search.frames[ply - 1].state.to_move else value


@subroutine
def play_out(search: Record, count: int, lowest: int) -> None:
    """Move the values above `lowest`, of the first `count` roots, towards those of the playouts.

    Only their differences change, so that they still compare with the rest. Overwrites the frames.
    """
    sign, seed = 1 - 2 * int64(search.frames[0].state.to_move), key_of(search.frames[0].state)
    rivals, deals = search.rivals[: _list_rivals(search, count, lowest)], 0
    if len(rivals) < 2:
        return
    while deals < search.deals:
        for draw in range(len(search.luck)):
            seed = seed * _MULTIPLIER + _INCREMENT
            search.luck[draw] = (seed >> 32 & 0xFFFFFFFF) / 2**32
        for rival in rivals:
            rival.last = sign * _next_round(search, rival.end)
        if search.stopped:
            break
        deals += 1
        for rival in rivals:
            rival.surprise += rival.last - rival.value
    shared = 0
    for rival in rivals:
        shared += rival.surprise
    for root in search.roots[:count]:
        if root.rival >= 0:
            own = rivals[root.rival].surprise - shared // len(rivals)
            root.value += own // (deals + _SEARCH_WEIGHT)
