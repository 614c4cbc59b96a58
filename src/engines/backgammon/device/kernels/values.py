"""From a network's outputs to the values of `search/values.py`, and the best results of each job.

Chances are six tensors: of winning 1, 2 and 3 points, and of losing 1, 2 and 3.
"""

import triton.language as tl

from ....inference.triton.language import constant, inline, kernel, loop
from ...search import bearoff, exact_bearoffs, values
from .rules import BAR, HOME, MOVER, OFF, OTHER, count_on, load_side, own_items, rearmost

EQUITY, WINS, NODES = constant(values.EQUITY), constant(values.WINS), constant(values.NODES)
VALUE_WIDTH, MAX_ROLLS = constant(values.VALUE_WIDTH), constant(bearoff.MAX_ROLLS)
_INDEX_BITS, _LAST_INDEX = constant(12), constant(4095)  # a job has 3,060 results at most
_LOWEST_KEY, _HIGHEST_KEY = constant(-(2**63)), constant(2**63 - 1)
_LANES, _EXACT_SIDES = constant(32), constant(len(exact_bearoffs.exact_table().equities))


@inline
def _equity(chances):
    equity = tl.zeros_like(chances[0]).to(tl.float64)
    for kind in tl.static_range(3):
        equity += (kind + 1) * (chances[kind].to(tl.float64) - chances[3 + kind].to(tl.float64))
    return equity.to(tl.float32)


@inline
def _without_gammons(single, gammon, backgammon, loser):
    """A side that has borne off a checker loses one point at most."""
    saved = count_on(loser, OFF) > 0
    single = tl.where(saved, single + (gammon + backgammon), single)
    return single, tl.where(saved, 0.0, gammon), tl.where(saved, 0.0, backgammon)


@inline
def _final_chances(winner, loser):
    """Of `winner` having won 1, 2 and 3 points: all 0 while it has a checker on the board."""
    points = tl.where(rearmost(loser) >= BAR - HOME, 3, 2)
    points = tl.where(count_on(loser, OFF) > 0, 1, points)
    points = tl.where(rearmost(winner) == OFF, points, 0)
    return (points == 1).to(tl.float32), (points == 2).to(tl.float32), (points == 3).to(tl.float32)


@inline
def _home_index(side):
    """The side's row of the bear-off table: a sum of binomial coefficients."""
    index, behind = tl.zeros_like(side[0]), tl.zeros_like(side[0])
    for rank in range(1, HOME + 1):
        behind += count_on(side, HOME + 1 - rank)
        choose = tl.zeros_like(behind) + 1
        for factor in range(rank):
            choose = choose * (behind + factor) // (factor + 1)
        index += choose
    return index


@inline
def _rolls_needed(table, row, is_wanted, WIDTH: tl.constexpr):
    """float64 [N, `MAX_ROLLS`]: the chance of needing each number of rolls."""
    rolls = tl.arange(0, MAX_ROLLS)[None, :]
    exists = is_wanted[:, None] & (rolls < WIDTH)
    return tl.load(table + row[:, None] * WIDTH + rolls, exists, 0.0).to(tl.float64)


@inline
def _bearoff_chances(me, him, table, is_wanted):
    all_off, first_off, exact_rows, exact_equities = table
    my_row, his_row = _home_index(me), _home_index(him)
    mine = _rolls_needed(all_off, my_row, is_wanted, MAX_ROLLS)
    his = _rolls_needed(all_off, his_row, is_wanted, MAX_ROLLS)
    my_first = _rolls_needed(first_off, my_row, is_wanted, MAX_ROLLS // 2)
    his_first = _rolls_needed(first_off, his_row, is_wanted, MAX_ROLLS // 2)
    # I roll first, so I am ahead with as many rolls as he needs, and he only with fewer.
    i_am_done, he_was_done = tl.cumsum(mine, 1), tl.cumsum(his, 1) - his
    win = tl.minimum(tl.sum(i_am_done * his, 1), 1.0)
    # Where a gammon is possible the host leaves the exact table, but there both tables agree.
    one, other = (
        tl.load(exact_rows + my_row, is_wanted, -1),
        tl.load(exact_rows + his_row, is_wanted, -1),
    )
    is_exact = tl.minimum(one, other) > 0
    exact = tl.load(exact_equities + one * _EXACT_SIDES + other, is_exact, 0.0)
    win = tl.where(is_exact, (1 + exact.to(tl.float64)) / 2, win)
    gammon = tl.minimum(win, tl.sum(i_am_done * his_first, 1)).to(tl.float32)
    lost_gammon = tl.minimum(1 - win, tl.sum(he_was_done * my_first, 1)).to(tl.float32)
    single, lost_single = (win - gammon).to(tl.float32), (1 - win - lost_gammon).to(tl.float32)
    return single, gammon, tl.zeros_like(gammon), lost_single, lost_gammon, tl.zeros_like(gammon)


@inline
def _either(condition, chances, other_chances):
    chosen = ()
    for kind in tl.static_range(6):
        chosen += (tl.where(condition, chances[kind], other_chances[kind]),)
    return chosen


@inline
def _estimate(output, me, him, OUTPUTS: tl.constexpr, AS_IT_IS: tl.constexpr):
    """The network's equity and chances, without gammons that cannot happen unless `AS_IT_IS`."""
    equity, chances = tl.load(output), ()
    for kind in tl.static_range(6):
        if OUTPUTS == 1:
            chances += (tl.full(equity.shape, float("nan"), tl.float32),)
        else:
            chances += (tl.load(output + 1 + kind),)
    if not AS_IT_IS:
        if OUTPUTS == 1:
            equity = tl.minimum(equity, tl.where(count_on(him, OFF) > 0, 1.0, 3.0))
            equity = tl.maximum(equity, tl.where(count_on(me, OFF) > 0, -1.0, -3.0))
        else:
            wins = _without_gammons(chances[0], chances[1], chances[2], him)
            chances = wins + _without_gammons(chances[3], chances[4], chances[5], me)
            equity = _equity(chances)
    return equity, chances


@inline
def _ranking_key(equity, mover):
    """Greater for a better move. Ties go to more checkers off, then on the 1 point, and so on."""
    bits = equity.to(tl.int32, bitcast=True)
    key = tl.where(bits < 0, -(bits & 0x7FFFFFFF), bits).to(tl.int64)
    for place in tl.static_range(5):
        key = (key << 4) | count_on(mover, place)
    return key << _INDEX_BITS


@kernel
def write_values(
    count,
    boards,
    outputs,
    table,
    rows,
    keys,
    OUTPUTS: tl.constexpr,
    AS_IT_IS: tl.constexpr,
    BLOCK: tl.constexpr,
):
    """Each board's value for the side on roll, and its key as a result of the other side's move."""
    board, live = own_items(count, BLOCK)
    me, him = load_side(boards, board, MOVER), load_side(boards, board, OTHER)
    equity, chances = _estimate(outputs + board * OUTPUTS, me, him, OUTPUTS, AS_IT_IS)

    is_over = tl.minimum(rearmost(me), rearmost(him)) == OFF
    is_bearoff = (tl.maximum(rearmost(me), rearmost(him)) <= HOME) & ~is_over
    chances = _either(is_over, _final_chances(me, him) + _final_chances(him, me), chances)
    if tl.max(is_bearoff.to(tl.int32)) != 0:
        chances = _either(is_bearoff, _bearoff_chances(me, him, table, is_bearoff), chances)
    equity = tl.where(is_over | is_bearoff, _equity(chances), equity)

    row = rows + board * VALUE_WIDTH
    tl.store(row + EQUITY, equity, live)
    for kind in tl.static_range(6):
        tl.store(row + WINS + kind, chances[kind], live)
    tl.store(row + NODES, 1.0, live)
    tl.store(keys + board, _ranking_key(-equity, him), live)


@kernel
def select_best(count, keys, starts, kept_starts, kept, BLOCK: tl.constexpr):
    """For each job, write the indices of its results with the greatest keys, best first.

    Job j has the results from `starts[j]` to `starts[j + 1]`, and its part of `kept` is given
    likewise. Of equal keys the earlier result wins.
    """
    job, live = own_items(count, BLOCK)
    start, kept_start = tl.load(starts + job), tl.load(kept_starts + job)
    results = (tl.load(starts + job + 1) - start).to(tl.int32)
    wanted = (tl.load(kept_starts + job + 1) - kept_start).to(tl.int32)
    most_results = tl.max(results)
    last_kept = tl.full((BLOCK,), _HIGHEST_KEY, tl.int64)
    for rank in loop(tl.max(wanted)):
        best = tl.full((BLOCK, _LANES), _LOWEST_KEY, tl.int64)
        for first in loop(0, most_results, _LANES):
            index = first + tl.arange(0, _LANES)[None, :]
            exists = index < results[:, None]
            key = tl.load(keys + start[:, None] + index, exists, 0) | (_LAST_INDEX - index)
            best = tl.where(exists & (key < last_kept[:, None]), tl.maximum(best, key), best)
        last_kept = tl.max(best, 1)
        chosen = start + _LAST_INDEX - (last_kept & _LAST_INDEX)
        tl.store(kept + kept_start + rank, chosen, live & (wanted > rank))
