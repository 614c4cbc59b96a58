"""What the conventions against a 1NT opening share: their shapes, and how partner goes on."""

from collections.abc import Iterable, Iterator

from ..hand_sets.constraints import ANY, Constraint, every, hcp, length
from ..hand_sets.valuation import best_suit, good_suit, needed
from ..laws.auction import DOUBLE, PASS
from ..laws.cards import MAJORS, SUITS
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule

MOST_HCP = 15


def over_notrump(*continuations: str) -> list[str]:
    """Patterns for their 1NT, in the second seat or the last, with each continuation."""
    starts = ("(1NT)", "(1NT) Pass (Pass)")
    return [f"{start} {rest}" for start in starts for rest in continuations or [""]]


def five_four(first: str, second: str) -> Constraint:
    """Five or more cards in one of the suits, and four or more in the other."""
    return (length[first] >= 4) & (length[second] >= 4) & (length[first] + length[second] >= 9)


def values(p: Position, least: int) -> Constraint:
    """The points to come in with: one more when vulnerable, and at most a 1NT opening's."""
    return hcp.between(least + 1 if p.vulnerable else least, MOST_HCP)


def raise_majors(p: Position, majors: tuple[str, ...]) -> Iterator[Rule]:
    """Game and invitations, opposite length in each of `majors`."""
    us = Outlook(p)
    for major in majors:
        fit = best_suit(major, majors) & us.trumps(major)
        game = us.likely(major, needed(4, major)) | us.trumps(major, 10 + p.vulnerable)
        yield Rule(f"4{major}", fit & game, "game with a fit", Force.CLOSE)
        if p.ours:
            yield Rule(f"3{major}", fit & us.likely(major, needed(4, major) - 2), "invites game")


def choose_major(p: Position) -> Iterator[Rule]:
    """Partner has both majors: name the longer one, and over a bid only with a fit."""
    us = Outlook(p)
    for major in ("H", "S"):
        if p.level(major) <= 3:
            worth = ANY if p.ours else us.trumps(major, p.level(major) + 6)
            call = PASS if p.ours and p.calls[-2][1:] == major else p.bid(major)
            yield Rule(call, best_suit(major, MAJORS) & worth, "the better major")
    yield from double_or_pass(p)


def double_or_pass(p: Position) -> Iterator[Rule]:
    """The last rules of a table for partner of the overcaller."""
    if (theirs := p.calls[-1][1:]) in SUITS:
        stack = (length[theirs] >= 4) & good_suit(theirs) & (hcp >= 10)
        yield Rule(DOUBLE, stack, "penalty double", Force.CLOSE)
    yield Rule(PASS, ANY, "nothing to say")


def pass_or_correct(p: Position, suits: Iterable[str], cards: int) -> Iterator[Rule]:
    """Name the suit of `cards` cards that partner has asked for. Over a bid, it takes more."""
    suits = tuple(suits)
    for suit in suits:
        held = (length[suit] >= cards) & best_suit(suit, suits)
        if p.ours and p.contract and p.contract.strain == suit:
            yield Rule(PASS, held, "that is the suit")
        elif p.ours:
            yield Rule(p.bid(suit), held, "names the suit")
        elif p.level(suit) <= 3 and suit not in p.their_suits:
            yield Rule(p.bid(suit), held & (length[suit] >= p.level(suit) + 4), "names the suit")
    yield Rule(PASS, ANY, "has told the story")


def short_in(*suits: str) -> Constraint:
    return every(*(length[suit] <= 2 for suit in suits))
