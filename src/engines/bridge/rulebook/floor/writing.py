"""Adding a rule to a plan. A call goes by its place in `CALLS`."""

from ....compiler.jit import Record, inline, int64, subroutine
from ..facts import ONE_CLUB
from .plan import (
    ANY,
    CODE,
    HONOURS,
    MAY,
    MUST,
    NEVER,
    NOTRUMP,
    both,
    cards,
    either,
    hcp,
    lowest_level,
    other_shapes,
)
from .reasons import ANY_HONOURS, CODES, IS_FORCING, NOT_STOPPED, STOPPED


@inline
def bid(level: int, strain: int) -> int:
    return ONE_CLUB + 5 * (level - 1) + (4 if strain == NOTRUMP else 3 - strain)


@inline
def cheapest_bid(p: Record, strain: int) -> int:
    return bid(lowest_level(p, strain), strain)


@inline
def is_free(p: Record, call: int) -> bool:
    return bool(p.free >> call & 1)


@subroutine
def _add(p: Record, call: int, reason: int, honours: int, may: int, must: int) -> None:
    if not (is_free(p, call) or (IS_FORCING[reason] and p.forcing >> call & 1)):
        return
    if IS_FORCING[reason] and not p.game_forced:  # even if no hand makes it, the call now forces
        p.free &= ~(1 << call)
        p.forcing |= 1 << call
    if may != NEVER:
        fields = p.rules[p.rule_count]
        fields[CODE], fields[HONOURS] = CODES[reason] + call, honours
        fields[MAY], fields[MUST] = may, must
        p.rule_count += 1


@inline
def rule(p: Record, call: int, when: int, reason: int) -> None:
    _add(p, call, reason, ANY_HONOURS, when, when)


@subroutine
def rule_with_aces(p: Record, call: int, when: int, aces: int, excused: int, reason: int) -> None:
    """The hand also holds at least so many `aces`, unless it is in the row `excused`."""
    may = both(p, when, either(p, excused, hcp(p, 4.0 * aces)))
    _add(p, call, reason, aces, may, both(p, when, excused))


@subroutine
def _no_void_in_their_suits(p: Record) -> int:
    row = ANY
    for suit in range(4):
        if p.theirs[suit]:
            row = both(p, row, cards(p, suit, int64(1)))
    return row


@subroutine
def rule_with_stoppers(p: Record, call: int, when: int, reason: int) -> None:
    """Our side also stops their suits."""
    if p.needs_stopper and when != NEVER:
        _add(p, call, reason, STOPPED, both(p, when, _no_void_in_their_suits(p)), NEVER)
    else:
        rule(p, call, when, reason)


@subroutine
def rule_without_stoppers(p: Record, call: int, when: int, excused: int, reason: int) -> None:
    """One of their suits is also open, unless the hand is in the row `excused`."""
    if p.needs_stopper and when != NEVER:
        surely = either(p, excused, other_shapes(p, _no_void_in_their_suits(p)))
        _add(p, call, reason, NOT_STOPPED, when, both(p, when, surely))
    else:
        rule(p, call, both(p, when, excused), reason)
