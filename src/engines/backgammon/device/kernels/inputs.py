"""A network's inputs, made in registers. `features.py` defines them, and is the reference.

The inputs of M boards are five *tiles* [M, 64], each with 32 pairs of lanes: one for the side on
roll and one for the other. Four are the planes, with a pair for each place. The fifth holds the
counted inputs. Until they become tiles, values have an element for each side of each board: [2 M].
"""

import triton.language as tl

from ....inference.triton.language import constant, inline, kernel
from .rules import (
    BAR,
    CHECKERS,
    HOME,
    OFF,
    POINTS,
    blots,
    count_on,
    highest_place,
    load_side,
    made_points,
    mirrored,
    occupied,
    own_items,
    popcount,
    rearmost,
)

PLANES = ("one", "two", "three", "more")
COUNTED = (
    *("off", "has_off", "race", "rearmost"),
    *("half_pips", "half_pips_to_home", "pips_ahead", "pips_behind", "race_chance"),
    *("half_pips_to_pass", "free_pips", "timing", "rearmost_point", "best_anchor", "anchors"),
    *("back_checkers", "straggle", "widest_gap", "exposed_blots"),
    *("hitting_rolls", "double_hits", "hit_pips"),
    *("escapes", "rolls_blocked", "rolls_blocked_squared", "containment", "mobility"),
    *("prime", "dancing_rolls", "bar_loss"),
)
"""The pairs of the fifth tile. The first `SIMPLE` cost next to nothing."""
SIMPLE = 4
TILES, LANES = constant(len(PLANES) + 1), constant(32)
_HIS_HOME, _HOME_POINTS = constant(19), constant(0b1111110)
_REACH = constant(12)


@inline
def is_race(me, him):
    return rearmost(me) + rearmost(him) <= BAR


@inline
def _places():
    """[32, 1], to meet values of shape [2 M]. Triton then gives each thread a side of its own;
    with the axes the other way round, 32 threads would each work out all of one side's inputs."""
    return tl.arange(0, LANES)[:, None]


@inline
def _checkers(side):
    """[32, 2 M]: the count on each place."""
    rows = side[0][None, :], side[1][None, :], side[2][None, :], side[3][None, :]
    return count_on(rows, _places())


@inline
def _pips_to(checkers, goal):
    return tl.sum(checkers * tl.maximum(_places() - goal, 0), 0)


@inline
def _checkers_behind(checkers, place):
    return tl.sum(tl.where(_places() > place, checkers, 0), 0)


@inline
def _escapes(escape_table, blocks, place):
    ahead = ((blocks.to(tl.int64) << _REACH) >> place) & ((1 << _REACH) - 1)
    return tl.load(escape_table + ahead).to(tl.int32)


@inline
def _longest_run(mask, MOST: tl.constexpr):
    length = tl.zeros_like(mask)
    for _ in range(MOST):
        length += tl.minimum(mask, 1)
        mask &= mask >> 1
    return length


@inline
def _has_several(mask):
    return (mask & (mask - 1)) != 0


@inline
def _shots(me, blocks, targets):
    """Of 36 rolls: those that hit, those that hit twice, and the sum of the pips they cost him."""
    rolls, double_hits, pips = tl.zeros_like(blocks), tl.zeros_like(blocks), tl.zeros_like(blocks)
    free, waiting = POINTS & ~blocks, count_on(me, BAR)
    exactly_two = me[1] & ~(me[0] | me[2] | me[3])
    hitters = occupied(me) & POINTS & ~(exactly_two & _HOME_POINTS)
    leaders = tl.where(waiting > 0, 1 << BAR, hitters)
    followers = tl.where(waiting > 1, 1 << BAR, hitters)
    carries_on = tl.where(waiting > 1, 0, -1)
    for high in range(2, 7):
        by_high = (leaders >> high) & free
        after_high = tl.where(by_high != 0, followers, 0) | (by_high & carries_on)
        for low in range(1, high):
            by_low = (leaders >> low) & free
            after_low = tl.where(by_low != 0, followers, 0) | (by_low & carries_on)
            then_low, then_high = (after_high >> low) & targets, (after_low >> high) & targets
            hit = ((by_high | by_low) & targets) | then_low | then_high
            in_pairs = ((by_high & targets) != 0) & (then_low != 0)
            in_pairs |= ((by_low & targets) != 0) & (then_high != 0)
            rolls += tl.where(hit != 0, 2, 0)
            double_hits += tl.where(in_pairs & _has_several(hit), 2, 0)
            pips += highest_place(hit) << 1
    for die in range(1, 7):
        entered = tl.where(waiting > 0, (1 << (BAR - die)) & free, 0)
        moves = tl.where((entered != 0) | (waiting == 0), 4 - waiting, 0)
        reached, struck = hitters | entered, entered & targets
        for move in range(4):
            reached = tl.where(moves > move, (reached >> die) & free, 0)
            struck |= reached & targets
        rolls += tl.where(struck != 0, 1, 0)
        double_hits += tl.where(_has_several(struck), 1, 0)
        pips += highest_place(struck)
    return rolls, double_hits, pips >> 2


@inline
def _race_inputs(checkers, pips, his_pips):
    lead = his_pips - pips + 4
    spread = lead.to(tl.float64) / tl.sqrt((pips + his_pips + 8).to(tl.float64))
    chance = (128 + 127 * spread / tl.sqrt(1 + spread * spread)).to(tl.int32)
    ahead, behind = tl.minimum(tl.maximum(lead, 0), 100), tl.minimum(tl.maximum(-lead, 0), 100)
    return (pips + 1) >> 1, (_pips_to(checkers, HOME) + 1) >> 1, ahead, behind, chance


@inline
def _structure_inputs(me, him, checkers, pips):
    made, his_rear = made_points(me), BAR - rearmost(him)
    to_pass = _pips_to(checkers, his_rear[None, :])
    unpassed = _checkers_behind(checkers, his_rear[None, :])
    anchors = made >> (_HIS_HOME - 1)  # his bar point, and then his home
    holds_anchor = (checkers >= 2) & (_places() >= _HIS_HOME - 1) & (_places() < BAR)
    timing = _pips_to(tl.where(holds_anchor, checkers - 2, checkers), HOME)
    mean = pips // tl.maximum(CHECKERS - count_on(me, OFF), 1)
    gaps = ~made & ((1 << rearmost(me)) - 1) & ~_HOME_POINTS
    return (
        (to_pass + unpassed + 1) >> 1,
        tl.minimum(pips - to_pass - unpassed * his_rear, 255),
        tl.minimum(timing, 255),
        highest_place(made),
        tl.where(anchors != 0, 7 - highest_place(anchors & -anchors), 0),
        popcount(anchors >> 1),
        _checkers_behind(checkers, _HIS_HOME - 1),
        tl.minimum(_pips_to(checkers, mean[None, :]), 255),
        _longest_run(gaps, BAR - 1 - HOME),
        popcount(blots(me) >> his_rear),
    )


@inline
def _blockade_inputs(me, checkers, blocks, escape_table):
    rear = rearmost(me)
    from_rear = _escapes(escape_table, blocks, rear)
    escapes = _escapes(escape_table, blocks[None, :], _places())
    mobility = _pips_to(checkers * escapes, HOME)
    on_his_side = tl.where((_places() >= 16) & (_places() <= BAR), escapes, 36)
    in_my_way = tl.where(_places() <= rear[None, :], on_his_side, 36)
    fewest, fewest_ahead = tl.min(on_his_side, 0), tl.minimum(tl.min(in_my_way, 0), from_rear)
    blocked, closed = 36 - fewest_ahead, popcount(blocks >> _HIS_HOME)
    return (
        from_rear,
        blocked,
        (blocked * blocked) >> 3,
        36 - fewest,
        tl.minimum(mobility >> 4, 255),
        _longest_run(blocks & ((1 << rear) - 1), 6),
        closed * closed,
        tl.minimum(closed * (closed + 4) * count_on(me, BAR), 255),
    )


@inline
def _counted_inputs(me, him, checkers, escape_table, ALL: tl.constexpr):
    """In the order of `COUNTED`: all of them, or the simple ones."""
    off, race = count_on(me, OFF), is_race(me, him)
    inputs = off, tl.minimum(off, 1), race.to(tl.int32), rearmost(me)
    if ALL:
        pips, blocks = _pips_to(checkers, OFF), mirrored(made_points(him))
        inputs += _race_inputs(checkers, pips, _pips_to(_checkers(him), OFF))
        contact = _structure_inputs(me, him, checkers, pips)
        contact += _shots(me, blocks, mirrored(blots(him)))
        contact += _blockade_inputs(me, checkers, blocks, escape_table)
        for index in tl.static_range(len(contact)):
            inputs += (tl.where(race, 0, contact[index]),)
    return inputs


@inline
def _as_tile(lanes):
    """From [32, 2 M], where the sides on roll come first."""
    return tl.trans(tl.reshape(lanes.to(tl.float16), (2 * LANES, lanes.shape[1] // 2)))


@inline
def describe(boards, count, escape_table, ALL: tl.constexpr, M: tl.constexpr):
    """Two tiles for this program's boards: each place's checkers, and the counted inputs."""
    index = tl.arange(0, 2 * M)
    board, side = tl.minimum(tl.program_id(0) * M + index % M, count - 1), index // M
    me, him = load_side(boards, board, side), load_side(boards, board, 1 - side)
    checkers = _checkers(me)
    inputs, counted = _counted_inputs(me, him, checkers, escape_table, ALL), tl.zeros_like(checkers)
    for own in tl.static_range(len(inputs)):
        counted = tl.where(_places() == own, inputs[own][None, :], counted)
    return _as_tile(checkers), _as_tile(counted)


@inline
def input_tile(number, checkers, counted):
    """Exactly one, two or more, three or more, the number above three, or the counted inputs."""
    if number == 0:
        tile = (checkers == 1).to(tl.float16)
    elif number < 3:
        tile = (checkers > number).to(tl.float16)
    elif number == 3:
        tile = tl.where(checkers > 3, checkers - 3, 0).to(tl.float16)
    else:
        tile = counted
    return tile


@kernel
def write_rows(
    count, boards, escape_table, columns, rows, width, ALL: tl.constexpr, BLOCK: tl.constexpr
):
    """For training: uint8 `rows` [count, width]. Each lane goes to its column, if not -1."""
    checkers, counted = describe(boards, count, escape_table, ALL, BLOCK)
    board, live = own_items(count, BLOCK)
    row = rows + board.to(tl.int64)[:, None] * width
    for number in range(TILES):
        column = tl.load(columns + number * 2 * LANES + tl.arange(0, 2 * LANES))[None, :]
        tile = input_tile(number, checkers, counted).to(tl.int32)
        tl.store(row + column, tile, live[:, None] & (column >= 0))
