"""The results of whole turns, a die at a time.

A *node* is a turn that is partly played: its job, board and play so far, the dice to come, and the
mask and the number of the legal sources for the next die. Every turn takes four steps. One that
has fewer checker moves first waits, by moving nothing from `OFF` with a die of 0.

Checkers move from the rear forwards. That loses no result, and reaches each result of a double
once. `_repeats` removes the few that other rolls reach twice.
"""

import triton.language as tl

from ....inference.triton.language import constant, inline, kernel, loop
from ...rules.moves import WHOLE_TURN
from .rules import (
    MOVER,
    OFF,
    OTHER,
    after_being_hit,
    after_moving,
    as_columns,
    blots,
    highest_place,
    legal_sources,
    load_side,
    mirrored,
    occupied,
    open_points,
    own_items,
    popcount,
    store_side,
)

STEPS = constant(WHOLE_TURN)
DIE_BITS, PLACE_BITS = constant(3), constant(5)
DIE, PLACE = constant(0b111), constant(0b11111)


@inline
def _can_play_in_order(mover, landings, die, next_die):
    """Whether some move with `die` leaves one with `next_die`. All places are tried at once."""
    place = tl.arange(0, PLACE + 1)[None, :]
    is_legal = (legal_sources(mover, landings, die)[:, None] >> place) & 1
    after = after_moving(as_columns(mover), place, die[:, None])
    goes_on = legal_sources(after, landings[:, None], next_die[:, None]) != 0
    return tl.max(tl.where(goes_on, is_legal, 0), 1) != 0


@inline
def _dice_of_a_double(mover, landings, die):
    """`die` as often as it can be played, which no order of the moves changes."""
    dice = tl.zeros_like(die)
    for step in range(STEPS):
        sources = legal_sources(mover, landings, die)
        played = tl.where(sources != 0, die, 0)
        dice |= played << (DIE_BITS * (STEPS - 1 - step))
        mover = after_moving(mover, highest_place(sources), played)
    return dice


@inline
def _ending_with(die, last_die):
    return (die | (last_die << DIE_BITS)) << (DIE_BITS * (STEPS - 2))


@inline
def _sources_for(mover, landings, die):
    return tl.where(die == 0, 1 << OFF, legal_sources(mover, landings, die))


@inline
def _store_node(nodes, index, live, job, play, dice, sources):
    _, jobs, plays, dice_to_come, masks, counts = nodes
    tl.store(jobs + index, job, live)
    tl.store(plays + index, play, live)
    tl.store(dice_to_come + index, dice, live)
    tl.store(masks + index, sources, live)
    tl.store(counts + index, popcount(sources), live)


@kernel
def begin_turns(count, boards, rolls, nodes, BLOCK: tl.constexpr):
    """Two nodes for each job: its higher die first, and its lower die first."""
    job, live = own_items(count, BLOCK)
    mover, other = load_side(boards, job, MOVER), load_side(boards, job, OTHER)
    one, another = tl.load(rolls + 2 * job).to(tl.int32), tl.load(rolls + 2 * job + 1).to(tl.int32)
    high, low = tl.maximum(one, another), tl.minimum(one, another)
    landings = open_points(other)

    # Both dice must be played if they can be. A lone die must be the higher, if that can be.
    plays_both = _can_play_in_order(mover, landings, high, low)
    plays_both |= _can_play_in_order(mover, landings, low, high)
    lone_die = tl.where(legal_sources(mover, landings, low) != 0, low, 0)
    lone_die = tl.where(legal_sources(mover, landings, high) != 0, high, lone_die)
    high_first = tl.where(plays_both, _ending_with(high, low), _ending_with(0, lone_die))
    high_first = tl.where(high == low, _dice_of_a_double(mover, landings, high), high_first)
    goes_on = occupied(other) != 0
    high_first = tl.where(goes_on, high_first, 0)
    has_low_first = plays_both & (high != low) & goes_on

    sources = _sources_for(mover, landings, high_first & DIE)
    _store_node(nodes, 2 * job, live, job, 0, high_first, sources)
    waiting = tl.where(has_low_first, 1 << OFF, 0)
    _store_node(nodes, 2 * job + 1, live, job, 0, _ending_with(low, high), waiting)
    for order in tl.static_range(2):
        store_side(nodes[0], 2 * job + order, MOVER, mover, live)
        store_side(nodes[0], 2 * job + order, OTHER, other, live)


@kernel
def scatter_steps(count, masks, ends, steps, BLOCK: tl.constexpr):
    """List each node with each of its sources, rearmost first. `ends` is their prefix sum."""
    node, live = own_items(count, BLOCK)
    sources = tl.where(live, tl.load(masks + node), 0)
    number = popcount(sources)
    start = tl.load(ends + node) - number
    for nth in loop(tl.max(number)):
        source = highest_place(sources)
        tl.store(steps + start + nth, (node << PLACE_BITS) | source, sources != 0)
        sources &= ~(1 << source)


@inline
def _repeats(mover, other, landings, source, low, high):
    """After `low` from `source`: the sources for `high` whose results the other order has too."""
    by_low, by_high = tl.maximum(source - low, OFF), tl.maximum(source - high, OFF)
    # One checker may take both dice by either way, which differ only if one of them hits.
    first_half = legal_sources(mover, landings, high) >> source
    second_half = legal_sources(after_moving(mover, source, high), landings, low) >> by_high
    has_other_way = (first_half & second_half & 1) != 0
    hits = (mirrored(blots(other)) & ((1 << by_low) | (1 << by_high))) != 0
    same_checker = tl.where(has_other_way & ~hits, 1 << by_low, 0)
    # If the lower die bore off, the higher bears off a checker ahead of that one, in any order.
    return same_checker | tl.where(by_low == OFF, -1, 1 << source)


@kernel
def play_steps(count, steps, parents, nodes, turn_over, BLOCK: tl.constexpr):
    """Make the node that each step leads to. With `turn_over` 1 the sides change places."""
    node, live = own_items(count, BLOCK)
    step = tl.load(steps + node)
    parent, source = step >> PLACE_BITS, step & PLACE
    boards, jobs, plays, dice_to_come, _, _ = parents
    mover, other = load_side(boards, parent, MOVER), load_side(boards, parent, OTHER)
    dice = tl.load(dice_to_come + parent)
    die, next_die = dice & DIE, (dice >> DIE_BITS) & DIE
    landings = open_points(other)

    moved = after_moving(mover, source, die)
    store_side(nodes[0], node, MOVER + turn_over, moved, live)
    store_side(nodes[0], node, OTHER - turn_over, after_being_hit(other, source, die), live)

    allowed = (2 << source) - 1
    repeats = _repeats(mover, other, landings, source, die, next_die)
    allowed = tl.where(die < next_die, allowed & ~repeats, allowed)
    sources = _sources_for(moved, landings, next_die) & tl.where(die == 0, -1, allowed)
    play = (((tl.load(plays + parent) << PLACE_BITS) | source) << DIE_BITS) | die
    _store_node(nodes, node, live, tl.load(jobs + parent), play, dice >> DIE_BITS, sources)
