"""Our side's first action after the opponents open: overcalls and takeout doubles."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ..hand_sets.constraints import NEVER, Constraint, every, hcp, length, some
from ..hand_sets.valuation import (
    balanced,
    best_suit,
    good_suit,
    longest,
    points,
    second_longest,
    semi_balanced,
    stopper,
)
from ..laws.auction import DOUBLE, LOWEST_LEVELS, PASS
from ..laws.cards import MAJORS, SUITS
from ..rulebook.facts import Facts
from ..rulebook.floor.reasons import TAKEOUT
from ..rulebook.position import Force
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()

# The high-card points for an overcall at each level, by the length of the suit.
_OVERCALL = {
    1: {5: 8, 6: 7},
    2: {5: 11, 6: 9, 7: 8},
    3: {5: 14, 6: 11, 7: 9},
    4: {5: 17, 6: 13, 7: 11, 8: 8},
    5: {7: 14, 8: 11},
    6: {7: 20, 8: 17},
}


class _Situation(NamedTuple):
    """All that a first action depends on. Few differ, so their rules are kept."""

    contract_level: int
    contract_strain: str
    their_suits: tuple[str, ...]
    shift: int  # how many more points than usual it takes to act
    calls: int  # since the opening bid, counted up to four
    last_chance: bool
    vulnerable: bool

    def level(self, strain: str) -> int:
        return LOWEST_LEVELS[f"{self.contract_level}{self.contract_strain}"][strain]

    def bid(self, strain: str) -> str:
        return f"{self.level(strain)}{strain}"


def takeout_shape(p: _Situation) -> Constraint:
    """Short in the opponents' suit, with support for the others."""
    theirs = p.their_suits
    unbid = [suit for suit in SUITS if suit not in theirs]
    if len(theirs) > 1:
        return every(*(length[suit] >= 4 for suit in unbid))
    return every(*(length[suit] <= 2 for suit in theirs), *(length[suit] >= 3 for suit in unbid))


@BOOK.while_partner_is_silent
def first_action(p: Facts) -> list[Rule]:
    if not p.level or p.acted:
        return []
    shown = p.their_hcp
    if shown >= 22:
        shift = 3
    elif p.last_chance:  # partner is marked with values
        shift = -2 if p.level <= 2 and shown < 19 else 0
    else:
        shift = int(shown >= 17)
    calls, last_chance, vulnerable = min(p.calls, 4), bool(p.last_chance), bool(p.vulnerable)
    return _first_actions(
        _Situation(p.level, p.strain, p.their_suits, shift, calls, last_chance, vulnerable)
    )


@functools.lru_cache(maxsize=2048)
def _first_actions(p: _Situation) -> list[Rule]:
    suits = tuple(suit for suit in SUITS if suit not in p.their_suits)
    table = _over_notrump if p.contract_strain == "NT" or not p.their_suits else _over_a_suit
    # The floor finds a call for a stronger hand.
    return [*table(p, suits, p.shift), Rule(PASS, hcp <= 19, "nothing to say")]


def _over_a_suit(p: _Situation, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    level, named = p.contract_level, p.contract_strain

    def double(when: Constraint) -> Rule:
        sensible = level <= 4 and named in p.their_suits and shift < 3
        return Rule(DOUBLE, when if sensible else NEVER, TAKEOUT, Force.ROUND)

    if p.calls <= 3:
        yield from _notrump_overcalls(p, level)
    if level <= 3:  # two long suits are hard to show after a double
        too_strong = (hcp >= (18 if level == 1 else 20)) & (second_longest <= 4) & (longest <= 7)
        yield double(too_strong | (hcp >= 22))
    majors = [suit for suit in suits if suit in MAJORS]
    for major in majors:
        preempt = (length[major] >= 8) & hcp.between(6, 14)
        strong = (length[major] >= 6) & (points[major] >= (21 if level == 2 else 19.5))
        yield Rule(f"4{major}", preempt if level == 1 else strong, "jump to game")
    for suit in suits if level == 1 and not p.last_chance else ():
        weak = hcp.between(7 if p.vulnerable else 5, 10) & good_suit(suit)
        yield Rule(f"3{suit}", weak & (length[suit] >= 7), "weak jump overcall")
        if p.level(suit) == 1:
            yield Rule(f"2{suit}", weak & (length[suit] >= 6), "weak jump overcall")
    for major in majors:
        yield from _overcalls(p, major, suits, shift)
    classic = takeout_shape(p) & (hcp >= 10 + max(level, 2) + shift)
    yield double(classic & (longest <= 5))
    for minor in (suit for suit in suits if suit not in MAJORS):
        yield from _overcalls(p, minor, suits, shift)
    yield double(classic | (takeout_shape(p) & (length[named] <= 1) & (hcp >= 9 + level + shift)))
    if level <= 3 and len(p.their_suits) == 1:
        yield double(_off_shape(p, suits) & (hcp >= 11 + 2 * level + shift))
    yield double((hcp >= 15 + level + shift) & (length[named] <= 3))
    if level == 4:
        yield double(hcp >= 19)
    if level >= 5 and named in p.their_suits:
        yield Rule(DOUBLE, hcp >= 16 + shift, "penalty double")


def _off_shape(p: _Situation, suits: tuple[str, ...]) -> Constraint:
    """Three cards in their suit will do with a four-card major; in the last seat, so will a
    doubleton in a minor."""
    majors = [suit for suit in suits if suit in MAJORS]
    support = (length[suit] >= (2 if p.last_chance and suit not in MAJORS else 3) for suit in suits)
    four = some(*(length[major] >= 4 for major in majors))
    return every(length[p.their_suits[0]] <= 3, four, *support)


def _overcalls(p: _Situation, suit: str, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    level = p.level(suit)
    for held, least in _OVERCALL.get(level, {}).items():
        when = (length[suit] >= held) & best_suit(suit, suits) & (hcp >= least + shift)
        if held == 5 and level > 1:
            when &= good_suit(suit) | (hcp >= least + shift + 3)
        yield Rule(p.bid(suit), when, "overcall")


def _notrump_overcalls(p: _Situation, level: int) -> Iterator[Rule]:
    stopped = stopper(*p.their_suits)
    if level == 1:
        low, high = (11, 15) if p.last_chance else (15, 18)
        yield Rule("1NT", balanced & stopped & hcp.between(low, high), "no-trump overcall")
        return
    no_major = every(*(length[suit] <= 4 for suit in MAJORS if suit not in p.their_suits))
    if level == 2:
        yield Rule(
            "2NT", semi_balanced & no_major & stopped & hcp.between(15, 18), "no-trump overcall"
        )
    yield Rule(
        "3NT", semi_balanced & no_major & stopped & (hcp >= (19 if level == 2 else 16)), "to play"
    )


def _over_notrump(p: _Situation, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    if (p.contract_level, p.contract_strain) == (1, "NT"):
        if p.their_suits and p.calls == 3:
            yield Rule(DOUBLE, takeout_shape(p) & (hcp >= 13), TAKEOUT, Force.ROUND)
        elif not p.their_suits:
            yield Rule(DOUBLE, hcp >= 16, "penalty double")
    for suit in suits:
        least = 5 + 2 * p.level(suit) + shift + p.vulnerable
        if p.level(suit) <= 3:
            long = (length[suit] >= 4 + p.level(suit)) & (hcp >= least - 1)
            shapely = (length[suit] >= 5) & ~balanced & (hcp >= least + 1) & good_suit(suit)
            when = long if p.level(suit) == 3 else long | shapely
            yield Rule(p.bid(suit), when & best_suit(suit, suits), "overcall")
