"""Opening bids, and what follows a strong 2C or a preempt."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, hcp, length
from ..hand_sets.valuation import (
    balanced,
    best_suit,
    good_suit,
    longest,
    opening_values,
    semi_balanced,
)
from ..laws.auction import PASS
from ..laws.cards import MAJORS, SUITS
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()


@BOOK.after("")
def openings(p: Position) -> Iterator[Rule]:
    strong = (hcp >= 22) | ((hcp >= 19) & (hcp + longest >= 27))
    yield Rule("2C", strong, "strong 2C", Force.ROUND, "22+ points or close to game, any shape")
    yield Rule("2NT", balanced & hcp.between(20, 21), "2NT opening")
    in_range = hcp.between(p.knobs["notrump_min"], p.knobs["notrump_max"])
    yield Rule("1NT", balanced & in_range, "1NT opening")
    for major in MAJORS:
        suit = (length[major] >= 5) & best_suit(major)
        yield Rule(f"1{major}", opening_values & suit, "five-card major")
    diamonds = (length["D"] > length["C"]) | ((length["D"] >= 4) & (length["D"] >= length["C"]))
    yield Rule("1D", opening_values & diamonds, "better minor")
    yield Rule("1C", opening_values, "better minor")
    if len(p.auction.calls) < 3:
        weak = hcp.between(6 if p.vulnerable else 4, 10)
        for major in MAJORS:
            yield Rule(f"4{major}", weak & (length[major] >= 8), "preempt")
        for suit_name in SUITS:
            long = (length[suit_name] >= 7) & (good_suit(suit_name) if p.vulnerable else ANY)
            yield Rule(f"3{suit_name}", weak & long, "preempt")
    yield Rule(PASS, ANY, "too weak to open")


@BOOK.after("2C (Pass|X)")
def waiting(p: Position) -> Iterator[Rule]:
    yield Rule("2D", ANY, "waiting", Force.ROUND, "says nothing")


@BOOK.after("2C (Pass|X) 2D (Pass|X)", "2C (bid) Pass (*)")
def strong_rebids(p: Position) -> Iterator[Rule]:
    even = semi_balanced & (longest <= 5) & Outlook(p).stopped
    yield Rule("2NT", balanced & even & (hcp <= 24), "22-24 balanced")
    for suit in SUITS:
        when = (length[suit] >= 5) & best_suit(suit)
        if suit not in p.their_suits and p.level(suit) <= 4:
            yield Rule(p.bid(suit), when & (ANY if suit in MAJORS else ~even), "suit", Force.GAME)
    if p.ours:
        yield Rule("2NT", hcp <= 24, "22-24 balanced")
        yield Rule("3NT", ANY, "25+ balanced")


@BOOK.after("3x (Pass|X)")
def over_a_preempt(p: Position) -> Iterator[Rule]:
    suit = p.calls[0][1]
    if suit in MAJORS:
        yield Rule(f"4{suit}", (length[suit] >= 3) & (hcp <= 17), "raises the preempt")
        yield Rule(f"4{suit}", (length[suit] >= 1) & hcp.between(15, 19), "raises the preempt")
