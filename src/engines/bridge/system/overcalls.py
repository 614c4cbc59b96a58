"""Our side's first action after the opponents open: overcalls and takeout doubles."""

from collections.abc import Iterator

from ..auction import DOUBLE, PASS
from ..cards import MAJORS, SUITS
from ..hands import NEVER, Constraint, every, hcp, length
from ..position import Position
from ..rules import Book, Force, Rule
from ..valuation import balanced, best_suit, good_suit, longest, points, semi_balanced, stopper

BOOK = Book()

TAKEOUT = "takeout double"

# The high-card points for an overcall at each level, by the length of the suit.
_OVERCALL = {
    1: {5: 8, 6: 7},
    2: {5: 11, 6: 9, 7: 8},
    3: {5: 15, 6: 12, 7: 10},
    4: {6: 14, 7: 11, 8: 8},
    5: {7: 14, 8: 11},
    6: {7: 20, 8: 17},
}


def takeout_shape(p: Position) -> Constraint:
    """Short in the opponents' suit, with support for the others."""
    theirs = p.their_suits
    unbid = [suit for suit in SUITS if suit not in theirs]
    if len(theirs) > 1:
        return every(*(length[suit] >= 4 for suit in unbid))
    return every(*(length[suit] <= 2 for suit in theirs), *(length[suit] >= 3 for suit in unbid))


@BOOK.anywhere
def first_action(p: Position) -> Iterator[Rule]:
    if p.contract is None or p.acted(2) or p.acted(4):
        return
    suits = tuple(suit for suit in SUITS if suit not in p.their_suits)
    shown = p.lho.hcp.low + p.rho.hcp.low
    if shown >= 22:
        shift = 3
    elif p.last_chance:  # partner is marked with values
        shift = -2 if p.contract.level <= 2 and shown < 19 else 0
    else:
        shift = int(shown >= 17)
    if p.contract.strain == "NT" or not p.their_suits:
        yield from _over_notrump(p, suits, shift)
    else:
        yield from _over_a_suit(p, suits, shift)
    yield Rule(PASS, hcp <= 19, "nothing to say")  # the floor finds a call for a stronger hand


def _over_a_suit(p: Position, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    """`shift` is how many more points than usual it takes to act."""
    assert p.contract is not None
    level, named = p.contract.level, p.contract.strain

    def double(when: Constraint) -> Rule:
        sensible = level <= 4 and named in p.their_suits and shift < 3
        return Rule(DOUBLE, when if sensible else NEVER, TAKEOUT, Force.ROUND)

    if len(p.calls) <= 3:
        yield from _notrump_overcalls(p, level)
    if level <= 3:
        yield double(hcp >= (18 if level == 1 else 20))
    majors = [suit for suit in suits if suit in MAJORS]
    for major in majors:
        preempt = (length[major] >= 8) & hcp.between(6, 14)
        strong = (length[major] >= 6) & (points[major] >= 21)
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
    yield double((hcp >= 15 + level + shift) & (length[named] <= 3))
    if level == 4:
        yield double(hcp >= 19)
    if level >= 5 and named in p.their_suits:
        yield Rule(DOUBLE, hcp >= 16 + shift, "penalty double")


def _overcalls(p: Position, suit: str, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    level = p.level(suit)
    for held, least in _OVERCALL.get(level, {}).items():
        when = (length[suit] >= held) & best_suit(suit, suits) & (hcp >= least + shift)
        if held == 5 and level > 1:
            when &= good_suit(suit) | (hcp >= least + shift + 3)
        yield Rule(p.bid(suit), when, "overcall")


def _notrump_overcalls(p: Position, level: int) -> Iterator[Rule]:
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


def _over_notrump(p: Position, suits: tuple[str, ...], shift: int) -> Iterator[Rule]:
    assert p.contract is not None
    if p.contract.bid == "1NT":
        if p.their_suits and len(p.calls) == 3:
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
