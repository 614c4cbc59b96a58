"""An opening 2D, 2H or 2S shows six cards and less than an opening bid."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, every, hcp, length
from ..hand_sets.valuation import best_suit, good_suit, needed, opening_values, points
from ..laws.auction import DOUBLE, PASS
from ..laws.cards import MAJORS, SUITS
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Convention, Rule

CONVENTION = Convention(
    default=True,
    obstructive=True,
    natural=True,
    card={
        f"{kind} natural 2{suit}": kind == "Weak" for kind in ("Weak", "Strong") for suit in "DM"
    },
)
book = CONVENTION.book  # the defence is in the system, which must meet weak twos in any case


@book.after("")
def opening(p: Position) -> Iterator[Rule]:
    if len(p.auction.calls) == 3:
        return
    for suit in ("S", "H", "D"):
        no_major = every(*(length[major] <= 3 for major in MAJORS if major != suit))
        weak = hcp.between(6 if p.vulnerable else 5, 10) & ~opening_values
        when = length[suit].between(6, 6) & best_suit(suit) & good_suit(suit) & no_major & weak
        yield Rule(f"2{suit}", when, "weak two")


@book.after("2D|2M (Pass|X)")
def responses(p: Position) -> Iterator[Rule]:
    suit, us = p.calls[0][1], Outlook(p)
    no_slam = ~us.likely(suit, needed(6, suit))
    if suit in MAJORS:
        game = us.trumps(suit, 10) | (us.trumps(suit) & us.enough(suit, needed(4, suit) + 0.5))
        yield Rule(f"4{suit}", game & no_slam, "to make, or to obstruct", Force.CLOSE)
    for other in SUITS:
        if other != suit:
            own = (length[other] >= (5 if other in MAJORS else 6)) & best_suit(other) & (hcp >= 17)
            own &= length[suit] <= 1 if suit in MAJORS else ANY
            yield Rule(p.bid(other), own & no_slam, "new suit", Force.ROUND)
    hope = us.possible("NT", needed(3, "NT") + 2.5)
    if suit in MAJORS:
        hope |= us.trumps(suit) & us.possible(suit, needed(4, suit) + 1.5)
    yield Rule("2NT", hope & no_slam, "asks", Force.ROUND, "asks for the strength")
    yield Rule(f"3{suit}", us.trumps(suit, 9) & no_slam, "obstructs", Force.CLOSE)
    yield Rule(PASS, no_slam, "no game")


@book.after("2D|2M (Pass|X) 2NT (Pass|X)")
def answers(p: Position) -> Iterator[Rule]:
    suit = p.calls[0][1]
    yield Rule(f"3{suit}", hcp <= 7, "minimum")
    yield Rule("3C", ANY, "maximum", Force.GAME, "a maximum, nothing about clubs")


@book.after("2D|2M (Pass|X) 2NT (bid)")
def ask_overcalled(p: Position) -> Iterator[Rule]:
    suit = p.calls[0][1]
    if p.level(suit) <= 3 + (suit in MAJORS):
        yield Rule(p.bid(suit), (hcp >= 8) & (points[suit] >= 12), "maximum")
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after("2D|2M (bid)")
def overcalled(p: Position) -> Iterator[Rule]:
    suit, theirs, us = p.calls[0][1], p.calls[1][1:], Outlook(p)
    if suit in MAJORS:
        game = us.trumps(suit, 10) | (us.trumps(suit) & us.likely(suit, needed(4, suit)))
        game &= ~us.likely(suit, needed(6, suit))
        yield Rule(f"4{suit}", game, "to make, or to obstruct", Force.CLOSE)
    stack = (length[theirs] >= 4) & (hcp >= 13) if theirs in SUITS else hcp >= 15
    yield Rule(DOUBLE, stack & (length[suit] <= 2), "penalty double", Force.CLOSE)
    modest = hcp <= 15
    worth = us.trumps(suit, 9) | (us.trumps(suit) & us.likely(suit, needed(3, suit)))
    if theirs != "NT":
        yield Rule(f"3{suit}", worth & modest, "competes", Force.CLOSE)
    yield Rule(PASS, modest, "no fit at this level")


@book.after("2D|2M (*) Pass|3x|4x (X|bid)", "2D|2M (X|bid) Pass (Pass)")
def says_no_more(p: Position) -> Iterator[Rule]:
    if not p.forced:
        yield Rule(PASS, ANY, "has told the whole story")
