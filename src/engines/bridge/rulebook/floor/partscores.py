"""The floor's rules for hands that cannot bid game: doubles, invitations and partscores."""

import math

import numpy as np

from ....compiler.jit import Record, int64, lowest_bit, subroutine
from ...hand_sets.reading import MEAN
from ..facts import DOUBLE, ONE_CLUB
from . import reasons
from .plan import (
    ANY,
    CLUBS,
    DIAMONDS,
    HEARTS,
    HIGH_CARDS,
    NEVER,
    NO_VOID,
    NOTRUMP,
    SPADES,
    both,
    cards,
    either,
    fewest,
    for_notrump,
    hcp,
    is_major,
    likely,
    lowest_level,
    needed,
    other_shapes,
    possible,
    rank,
    ranks_first,
    start_ranking,
    supported,
    sure,
    trumps,
)
from .writing import bid, cheapest_bid, is_free, rule, rule_with_stoppers

# By the level of their contract, the high-card points of our side that beat it: in no-trump, and
# in a suit when the doubler has two trumps. Then the fewest trumps that a double takes.
_BEATS_NOTRUMP = np.array([23.0, 22, 21, 18, 18, 18, 18])
_BEATS_A_SUIT = np.array([27, 26, 25.5, 22, 20, 18, 18])
_FEWEST_TRUMPS = np.array([5, 4, 3, 0, 0, 0, 0])


@subroutine
def _has_fit(p: Record) -> bool:
    most = 0
    for suit in range(4):
        most = max(most, fewest(p.me, suit) + fewest(p.partner, suit))
    return most >= 8 or p.game_forced


@subroutine
def _takeout_double(p: Record) -> None:
    """They have a fit and we have found none: short trumps, values, and no suit to bid."""
    no_bid = either(p, p.fit[SPADES], p.fit[HEARTS])
    for suit in range(4):
        no_bid = either(p, no_bid, cards(p, suit, int64(4 if suit == p.strain else 6)))
    values = both(p, hcp(p, 7.0), likely(p, HIGH_CARDS, 17.0 + 2 * p.level))
    short = either(p, other_shapes(p, cards(p, p.strain, int64(3))), likely(p, HIGH_CARDS, 24.0))
    shape = both(p, short, other_shapes(p, no_bid))
    rule(p, DOUBLE, both(p, values, shape), reasons.TAKEOUT_DOUBLE)


@subroutine
def doubles(p: Record) -> None:
    if p.ours or p.doubled:
        return
    if p.strain != NOTRUMP and p.level <= 3 and p.their_trumps >= 7 and not _has_fit(p):
        _takeout_double(p)
    beaten = NEVER
    if p.strain == NOTRUMP:
        beaten = likely(p, HIGH_CARDS, _BEATS_NOTRUMP[p.level - 1])
    else:
        for held in range(_FEWEST_TRUMPS[p.level - 1], 6):
            values = likely(p, HIGH_CARDS, _BEATS_A_SUIT[p.level - 1] - 1.5 * (held - 2))
            beaten = either(p, beaten, both(p, values, cards(p, p.strain, held)))
    rule(p, DOUBLE, both(p, beaten, hcp(p, 6.0)), reasons.PENALTY_DOUBLE)


@subroutine
def _raises(p: Record, suit: int, hope: int) -> None:
    when = both(p, p.fit[suit], hope)
    if when != NEVER:
        for level in range(3, max(lowest_level(p, suit), 2) - 1, -1):
            safe = sure(p, suit, needed(level, suit) - 0.5)
            rule(p, bid(level, suit), both(p, when, safe), reasons.INVITES_WITH_A_FIT)


@subroutine
def invitations(p: Record) -> None:
    if p.game_forced or lowest_level(p, SPADES) > 3:
        return
    for suit in (SPADES, HEARTS):
        _raises(p, suit, possible(p, suit, needed(4, suit) + 0.25))
    hope = possible(p, NOTRUMP, needed(3, NOTRUMP) + 0.25)
    notrump = both(p, NO_VOID, other_shapes(p, either(p, p.fit[SPADES], p.fit[HEARTS])))
    if lowest_level(p, NOTRUMP) <= 2:
        values = both(p, hope, sure(p, NOTRUMP, for_notrump(p, 2) - 0.5))
        rule_with_stoppers(p, bid(2, NOTRUMP), both(p, notrump, values), reasons.INVITES_IN_NOTRUMP)
    for suit in (DIAMONDS, CLUBS):
        _raises(p, suit, hope)
    if lowest_level(p, NOTRUMP) == 1:
        when = both(p, notrump, both(p, likely(p, NOTRUMP, 21.0), hcp(p, 7.0)))
        rule_with_stoppers(p, bid(1, NOTRUMP), when, reasons.PARTSCORE_IN_NOTRUMP)


@subroutine
def _can_prefer(p: Record, suit: int) -> bool:
    highest = 4 if p.doubled else 3
    return not p.theirs[suit] and suit != p.strain and lowest_level(p, suit) <= highest


@subroutine
def preferences(p: Record) -> None:
    """Move our partscore to a better fit."""
    a_level = 0.4 if p.strain == NOTRUMP else 0.8
    start_ranking(p)
    rank(p, p.strain, 7.0 if p.strain == NOTRUMP else 0.0)
    for suit in range(4):
        if _can_prefer(p, suit):
            rank(p, suit, -0.4 - a_level * (lowest_level(p, suit) - p.level))
    for suit in range(4):
        if _can_prefer(p, suit):
            rule(p, cheapest_bid(p, suit), ranks_first(p, suit), reasons.BETTER_PARTSCORE)


@subroutine
def competition(p: Record) -> None:
    """Outbid the opponents with a fit, on points or on the number of trumps."""
    if p.doubled:
        return
    start_ranking(p)
    for suit in range(4):
        if not p.theirs[suit] and lowest_level(p, suit) <= 5:
            rank(p, suit, -0.8 * lowest_level(p, suit))
    for suit in range(4):
        level = lowest_level(p, suit)
        if p.theirs[suit] or level > 5:
            continue
        # Going one down is cheaper than letting them play, so bid a little short of the points.
        margin = (2.0 if level <= 3 else 1.5) - (1.0 if p.vulnerable else 0.0)
        held = math.ceil(np.rint(4 * (7.4 - p.partner[1 + suit, MEAN])) / 4)
        if not supported(p, suit):
            held = max(held, fewest(p.me, suit) + 1, level + 3, 4 if level == 1 else 5)
        when = both(p, likely(p, suit, needed(level, suit) - margin), cards(p, suit, held))
        saves = level == 4 and is_major(suit) and p.level == 4 and not p.vulnerable
        if supported(p, suit) and (level <= 3 or saves):
            when = either(p, when, trumps(p, suit, max(level + 6, 8)))
        rule(p, bid(level, suit), both(p, when, ranks_first(p, suit)), reasons.COMPETES)


@subroutine
def _can_name(p: Record, strain: int) -> bool:
    too_high = strain == NOTRUMP and lowest_level(p, strain) > 3
    return not (p.theirs[strain] or too_high) and is_free(p, cheapest_bid(p, strain))


@subroutine
def compelled(p: Record) -> None:
    """The least bad call, for a player who may not pass."""
    if not p.ours and not p.doubled:
        rule(p, DOUBLE, ANY, reasons.PENALTY_DOUBLE)
    start_ranking(p)
    for strain in range(5):
        if _can_name(p, strain):
            cost = 0.9 * lowest_level(p, strain)
            notrump = 8.2 if p.game_forced else 5.5 if p.needs_stopper else 7.0
            rank(p, strain, notrump - cost if strain == NOTRUMP else -cost)
    for strain in range(5):
        if _can_name(p, strain):
            rule(p, cheapest_bid(p, strain), ranks_first(p, strain), reasons.CHEAPEST_FIT)
    bids = p.free >> ONE_CLUB
    if bids != 0:
        rule(p, ONE_CLUB + lowest_bit(bids), ANY, reasons.CHEAPEST_BID)
