"""A network's inputs for a board before the roll: the raw points, and counts made from them.

Masks are in the numbering of the side described: bit p is its point p, and it moves downwards.
"""

import math
from typing import NamedTuple

import numpy as np

from ..compiler.jit import highest_bit, inline, int64, kernel, lowest_bit, popcount, subroutine
from ..inference.features import FeatureSet
from .rules.board import BAR, CHECKERS, HOME, MOVER, OFF, OTHER, POINTS, rearmost
from .rules.vectors import LANES, holding, mirrored, pips_to, write_planes

GAME = "backgammon"
_HOME_POINTS = (2 << HOME) - 2
_HIS_HOME = BAR - HOME
_REACH = 12
"""How far ahead of a checker a block can stop one roll."""


class _Input(NamedTuple):
    label: str
    limit: int
    typical: float


_PLANES = [_Input("one", 1, 1), _Input("two", 1, 1), _Input("three", 1, 1), _Input("more", 12, 2)]
_RACE_INPUTS = [
    _Input("off", CHECKERS, 5),
    _Input("has_off", 1, 1),
    _Input("half_pips", 188, 60),
    _Input("half_pips_to_home", 143, 30),
    _Input("rearmost", BAR, 16),
]
_CONTACT_INPUTS = [
    _Input("half_pips_to_pass", 195, 50),
    _Input("free_pips", 255, 50),
    _Input("timing", 255, 50),
    _Input("rearmost_point", 24, 16),
    _Input("best_anchor", 7, 4),
    _Input("anchors", 6, 1),
    _Input("back_checkers", CHECKERS, 3),
    _Input("straggle", 255, 40),
    _Input("widest_gap", 24, 8),
    _Input("exposed_blots", CHECKERS, 2),
    _Input("hitting_rolls", 36, 12),
    _Input("double_hits", 36, 6),
    _Input("hit_pips", 216, 30),
    _Input("escapes", 36, 18),
    _Input("rolls_blocked", 36, 18),
    _Input("rolls_blocked_squared", 162, 60),
    _Input("containment", 36, 18),
    _Input("mobility", 255, 60),
    _Input("prime", 6, 3),
    _Input("dancing_rolls", 36, 16),
    _Input("bar_loss", 255, 30),
]
_SHARED_INPUTS = [
    _Input("race", 1, 1),
    _Input("pips_ahead", 100, 25),
    _Input("pips_behind", 100, 25),
    _Input("race_chance", 255, 100),
]
_SIDES = ("mover", "other")
_RAW = [
    plane._replace(label=f"{side}.{plane.label}.{place}")
    for side in _SIDES
    for plane in _PLANES
    for place in range(1, BAR + 1)
]
_COUNTED = [
    one._replace(label=f"{side}.{one.label}")
    for side in _SIDES
    for one in _RACE_INPUTS + _CONTACT_INPUTS
]
_ALL = _RAW + _COUNTED + _SHARED_INPUTS
_RAW_SIDE, _COUNTED_SIDE = len(_RAW) // 2, len(_COUNTED) // 2
_RACE_SIDE, _SHARED_AT = len(_RACE_INPUTS), len(_RAW) + len(_COUNTED)

HANDMADE = FeatureSet(
    GAME,
    "handmade",
    labels=tuple(one.label for one in _ALL),
    limits=tuple(one.limit for one in _ALL),
    typical=tuple(one.typical for one in _ALL),
    bucket=_SHARED_AT,
)
"""Races have an output layer of their own."""

_UNCOUNTED = ("mover.off", "mover.has_off", "other.off", "other.has_off", "race")
_BOARD_ONLY = _RAW + [one for one in _ALL if one.label in _UNCOUNTED]
BOARD_ONLY = FeatureSet(
    GAME,
    "points",
    labels=tuple(one.label for one in _BOARD_ONLY),
    limits=tuple(one.limit for one in _BOARD_ONLY),
    typical=tuple(one.typical for one in _BOARD_ONLY),
    bucket=len(_BOARD_ONLY) - 1,
)
"""The part of `HANDMADE` that a move changes in few places. The picker reads these."""

FEATURE_SETS = (HANDMADE, BOARD_ONLY)

BOARDS = FeatureSet(
    GAME,
    "boards",
    labels=tuple(f"{side}.{place}" for side in _SIDES for place in range(LANES)),
    limits=(CHECKERS,) * 2 * LANES,
    typical=(1,) * 2 * LANES,
)
"""What shards hold: a quarter of the size, and any set of features can be made from it."""


def escape_table() -> np.ndarray:
    """Of the 36 rolls, those with which one checker plays both dice, for each set of blocks."""
    blocks = np.arange(1 << _REACH)
    is_open = [(blocks >> _REACH - distance) & 1 == 0 for distance in range(_REACH + 1)]
    dice = range(1, 7)
    plays = [is_open[a + b] & (is_open[a] | is_open[b]) for a in dice for b in dice]
    return np.sum(plays, axis=0).astype(np.uint8)


_ESCAPES = escape_table()


def encode(boards: np.ndarray, features: FeatureSet = HANDMADE) -> np.ndarray:
    """The rows, uint8 [..., F], of valid boards [..., 2, 32], for one of `FEATURE_SETS`."""
    flat = np.require(boards.reshape(-1, *boards.shape[-2:]), requirements=["C", "W"])
    rows = np.empty((len(flat), len(HANDMADE)), np.uint8)
    _encode_all(flat, rows)
    if features.name != HANDMADE.name:
        rows = rows.take(features.columns_in(HANDMADE), axis=1)
    return rows.reshape(*boards.shape[:-2], len(features))


@kernel
def _encode_all(boards: np.ndarray, rows: np.ndarray) -> None:
    for index in range(len(boards)):
        encode_board(boards[index], rows[index])


@subroutine
def encode_board(board: np.ndarray, row: np.ndarray) -> None:
    write_planes(row, board[MOVER])
    write_planes(row[_RAW_SIDE:], board[OTHER])
    race = rearmost(board[MOVER]) + rearmost(board[OTHER]) <= BAR
    for side in range(2):
        out = row[2 * _RAW_SIDE + side * _COUNTED_SIDE :]
        me = board[side]
        out[0], out[1] = me[OFF], me[OFF] > 0
        out[2], out[3], out[4] = pips_to(me, OFF) + 1 >> 1, pips_to(me, HOME) + 1 >> 1, rearmost(me)
        if race:
            for index in range(_RACE_SIDE, _COUNTED_SIDE):
                out[index] = 0
        else:
            _write_contact(me, board[1 - side], out[_RACE_SIDE:])

    mine, his = pips_to(board[MOVER], OFF), pips_to(board[OTHER], OFF)
    lead = his - mine + 4  # the roll is worth four pips
    spread = lead / math.sqrt(mine + his + 8.0)
    row[_SHARED_AT] = race
    row[_SHARED_AT + 1], row[_SHARED_AT + 2] = min(max(lead, 0), 100), min(max(-lead, 0), 100)
    row[_SHARED_AT + 3] = 128 + 127 * spread / math.sqrt(1 + spread * spread)


@inline
def _escapes(blocks: int, place: int) -> int:
    return int64(_ESCAPES[(blocks << _REACH) >> place & (1 << _REACH) - 1])


@inline
def _write_contact(me: np.ndarray, him: np.ndarray, out: np.ndarray) -> None:
    """`_CONTACT_INPUTS`, in their order."""
    mine, made = holding(me, 1) & ~1, holding(me, 2) & POINTS
    blocks = mirrored(holding(him, 2)) & POINTS
    blots = mirrored(holding(him, 1)) & POINTS & ~blocks
    rear, his_rear = highest_bit(mine), BAR - rearmost(him)
    anchors = made >> _HIS_HOME - 1  # his bar point, and then his home
    pips, to_pass = pips_to(me, OFF), pips_to(me, his_rear)
    unpassed = to_pass - pips_to(me, his_rear + 1)
    mean = pips // (CHECKERS - int64(me[OFF]))
    rolls, double_hits, hit_pips = _shots(me, mine, blocks, blots)

    mobility = timing = 0
    outside = mine >> HOME + 1 << HOME + 1
    while outside:
        place = lowest_bit(outside)
        outside &= outside - 1
        count = int64(me[place])
        mobility += count * (place - HOME) * _escapes(blocks, place)
        holds_anchor = count >= 2 and _HIS_HOME - 1 <= place < BAR
        timing += (count - 2 * holds_anchor) * (place - HOME)
    fewest = fewest_ahead = 36  # escapes, from the worst place on his side and in my way
    for place in range(16, BAR + 1):
        escapes = _escapes(blocks, place)
        fewest = min(fewest, escapes)
        fewest_ahead = min(fewest_ahead, escapes if place <= rear else 36)
    fewest_ahead = min(fewest_ahead, _escapes(blocks, rear))
    closed = popcount(blocks >> _HIS_HOME)

    out[0] = to_pass + unpassed + 1 >> 1
    out[1] = min(pips - to_pass - unpassed * his_rear, 255)
    out[2] = min(timing, 255)
    out[3] = max(highest_bit(made), 0)
    out[4] = 7 - lowest_bit(anchors) if anchors else 0
    out[5] = popcount(anchors >> 1)
    out[6] = pips_to(me, _HIS_HOME - 1) - pips_to(me, _HIS_HOME)
    out[7] = min(pips_to(me, mean), 255)
    out[8] = _longest_run(~made & (1 << rear) - 1 & ~_HOME_POINTS)
    out[9] = popcount((mine & POINTS & ~made) >> his_rear)
    out[10], out[11], out[12] = rolls, double_hits, hit_pips >> 2
    out[13] = _escapes(blocks, rear)
    out[14], out[15] = 36 - fewest_ahead, (36 - fewest_ahead) ** 2 >> 3
    out[16] = 36 - fewest
    out[17] = min(mobility >> 4, 255)
    out[18] = min(_longest_run(blocks & (1 << rear) - 1), 6)
    out[19] = closed * closed
    out[20] = min(closed * (closed + 4) * int64(me[BAR]), 255)


@inline
def _longest_run(mask: int) -> int:
    length = 0
    while mask:
        mask &= mask >> 1
        length += 1
    return length


@inline
def _shots(me: np.ndarray, mine: int, blocks: int, blots: int) -> tuple[int, int, int]:
    """Of 36 rolls: those that hit, those that hit twice, and the sum of the pips they cost him."""
    rolls = double_hits = pips = 0
    if blots & (1 << highest_bit(mine)) - 1 == 0:
        return rolls, double_hits, pips
    free, waiting = POINTS & ~blocks, int64(me[BAR])
    # Nobody gives up a home point to hit.
    hitters = mine & POINTS & ~(holding(me, 2) & ~holding(me, 3) & _HOME_POINTS)
    leaders = 1 << BAR if waiting else hitters
    followers = 1 << BAR if waiting > 1 else hitters
    carries_on = -1 if waiting < 2 else 0
    for high in range(2, 7):
        by_high = leaders >> high & free
        for low in range(1, high):
            by_low = leaders >> low & free
            then_low = ((followers if by_high else 0) | by_high & carries_on) >> low & blots
            then_high = ((followers if by_low else 0) | by_low & carries_on) >> high & blots
            hit = (by_high | by_low) & blots | then_low | then_high
            in_pairs = (by_high & blots != 0) & (then_low != 0) | (by_low & blots != 0) & (
                then_high != 0
            )
            rolls += 2 * (hit != 0)
            double_hits += 2 * (in_pairs & (hit & hit - 1 != 0))
            pips += 2 * highest_bit(hit | 1)
    for die in range(1, 7):
        entered = (1 << BAR - die) & free if waiting else 0
        reached, hit = hitters | entered, entered & blots
        for _ in range(4 - waiting if entered or not waiting else 0):
            reached = reached >> die & free
            hit |= reached & blots
        rolls += hit != 0
        double_hits += hit & hit - 1 != 0
        pips += highest_bit(hit | 1)
    return rolls, double_hits, pips
