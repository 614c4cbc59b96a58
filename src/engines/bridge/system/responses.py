"""The first response to one of a suit, when the next opponent passes."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, Constraint, hcp, length
from ..hand_sets.valuation import balanced, best_suit, longest, points, worth_a_jump
from ..laws.auction import PASS
from ..laws.cards import MAJORS, MINORS, SUITS
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()

_RESPONDS = (hcp >= 6) | ((hcp >= 4) & (hcp + longest >= 10))


def major_to_show(major: str) -> Constraint:
    """The longer major: spades with five of each, and hearts with four of each."""
    if major == "H":
        return (length["H"] >= 4) & ((length["H"] > length["S"]) | (length["S"] <= 4))
    return (length["S"] >= 4) & ~major_to_show("H")


@BOOK.after("1M (Pass)")
def to_a_major(p: Position) -> Iterator[Rule]:
    major = p.calls[0][1]
    support, value = length[major], points[major]
    strong = (support >= 4) & (value >= 13.5) & (hcp >= 11)
    if not p.passed_hand:
        yield Rule("2NT", strong, "forcing raise", Force.GAME, "four trumps, forcing to game")
    yield Rule(f"4{major}", (support >= 5) & (value >= 7.5) & (hcp <= 10), "preemptive raise")
    limited = ANY if p.passed_hand else (hcp <= 12) & (value <= 13.25)
    yield Rule(f"3{major}", (support >= 3) & (value >= 10) & limited, "limit raise")
    yield Rule(f"2{major}", (support >= 3) & value.between(4.75, 9.75), "single raise")
    forcing = (hcp >= 13) | ((hcp >= 12) & (longest >= 5)) | ((support >= 3) & (value >= 13))
    yield Rule(
        "1S", _RESPONDS & (length["S"] >= 4) & (best_suit("S") | ~forcing), "new suit", Force.ROUND
    )
    for suit in ("H", "D", "C"):
        if suit == major:
            continue
        if p.passed_hand:
            yield Rule(f"2{suit}", (hcp >= 10) & (length[suit] >= 5) & best_suit(suit), "new suit")
            continue
        held = {"H": (length["H"] >= 5) & best_suit("H", ("H", *MINORS)), "C": ANY}
        diamonds = (length["D"] >= 4) & ((length["D"] > length["C"]) | (length["D"] >= 5))
        yield Rule(f"2{suit}", forcing & held.get(suit, diamonds), "two over one", Force.GAME)
    for suit in () if p.passed_hand else SUITS[SUITS.index(major) + 1 :]:
        long = worth_a_jump(suit) & (hcp + length[suit] >= 16) & best_suit(suit)
        yield Rule(f"3{suit}", long, "invites with a long suit")
    yield Rule("1NT", _RESPONDS, "no raise and no new suit")
    yield Rule(PASS, ANY, "too weak to respond")


@BOOK.after("1m (Pass)")
def to_a_minor(p: Position) -> Iterator[Rule]:
    minor = p.calls[0][1]
    other = "D" if minor == "C" else "C"
    long_minor = (hcp >= 13) & (length[other] >= 5) & best_suit(other, SUITS)
    for major in MAJORS:
        first = (length[major] >= 5) | ~long_minor
        yield Rule(f"1{major}", _RESPONDS & major_to_show(major) & first, "new suit", Force.ROUND)
    yield Rule("3NT", balanced & hcp.between(13, 15), "13-15 balanced")
    yield Rule("2NT", balanced & hcp.between(11, 12) & (length[minor] <= 4), "11-12 balanced")
    longer = (length[other] >= 4) & (length[other] > length[minor])
    yield Rule("1D", _RESPONDS & longer & (~balanced | (hcp >= 11)), "new suit", Force.ROUND)
    if minor == "D":
        yield Rule("2C", longer & (hcp >= 12), "two over one", Force.GAME)
        yield Rule("3C", worth_a_jump("C") & hcp.between(10, 11), "invites with a long suit")
    alert = "10+ points with support"
    good = (hcp >= 11) | ((hcp >= 10) & (length[minor] >= 5))
    yield Rule(
        f"2{minor}", good & ((length[minor] >= 4) | (hcp >= 13)), "strong raise", Force.ROUND, alert
    )
    yield Rule(f"3{minor}", (length[minor] >= 5) & ~balanced & (hcp >= 5), "weak raise")
    yield Rule("1NT", _RESPONDS, "no major")
    yield Rule(PASS, ANY, "too weak to respond")
