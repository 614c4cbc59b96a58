"""Responses to a natural 1NT or 2NT, opened or overcalled: Stayman, and natural bids."""

from collections.abc import Iterator
from typing import NamedTuple

from ..hand_sets.constraints import ANY, Constraint, hcp, length
from ..hand_sets.valuation import best_suit, flat, four_card_major, longest, needed, points
from ..laws.auction import DOUBLE, PASS
from ..laws.cards import MAJORS, MINORS
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()

ONE_NOTRUMP = ("1NT", "(1x) 1NT", "(1x) Pass (Pass) 1NT")
TWO_NOTRUMP = ("2NT", "2C (Pass|X) 2D (Pass|X) 2NT", "(2D|2M) 2NT", "(2D|2M) Pass (Pass) 2NT")


def after_notrump(over_one: str, over_two: str) -> list[str]:
    """Patterns for every natural 1NT followed by `over_one`, and 2NT by `over_two`."""
    ones = [f"{start} {over_one}" for start in ONE_NOTRUMP]
    return ones + [f"{start} {over_two}" for start in TWO_NOTRUMP]


class Strength(NamedTuple):
    """Responder's hand against the no-trump bidder's range; each is that much or more."""

    invite: Constraint
    game: Constraint
    slam_try: Constraint


def strength(p: Position) -> Strength:
    shown = p.partner.hcp
    game = points["NT"] >= needed(3, "NT") - min(shown.low + 0.5, shown.mean)
    invite = points["NT"] >= needed(3, "NT") + 0.5 - shown.high
    slam_try = points["NT"] >= needed(6, "NT") - shown.high
    return Strength(game | invite if p.level("C") == 2 else game, game, slam_try)


def stayman(p: Position, when: Constraint) -> Rule:
    return Rule(p.bid("C"), when, "Stayman", Force.ROUND, "asks for a four-card major")


@BOOK.after(*after_notrump("(Pass)", "(Pass)"))
def responses(p: Position) -> Iterator[Rule]:
    invite, game, slam_try = strength(p)
    us, room = Outlook(p), p.level("C") == 2
    for major in MAJORS:
        six = (length[major] >= 6) & best_suit(major, MAJORS)
        yield Rule(f"4{major}", six & us.likely(major, needed(4, major)) & ~slam_try, "to play")
    for major in MAJORS:
        five = (length[major] >= 5) & best_suit(major, MAJORS)
        yield Rule(f"3{major}", five & game, "five-card major", Force.GAME)
        yield Rule(f"2{major}", five & ~invite, "to play", Force.CLOSE)
    hope = invite | (hcp >= needed(3, "NT") - p.partner.hcp.high) if room else invite
    yield stayman(p, hope & four_card_major & ~flat)
    for minor in MINORS if room else ():
        long = (length[minor] >= 6) & us.possible(minor, needed(6, minor))
        yield Rule(f"3{minor}", long, "slam try in a minor", Force.GAME)
    yield Rule("7NT", us.sure("NT", needed(7, "NT")), "grand slam on power")
    yield Rule("6NT", us.likely("NT", needed(6, "NT")), "slam on power")
    yield Rule("4NT", slam_try, "invites 6NT")
    yield Rule("3NT", game, "to play")
    yield Rule("2NT", invite, "invites 3NT")
    yield Rule("2D", length["D"] >= 6, "to play", Force.CLOSE)
    yield Rule(PASS, ANY, "no game")


@BOOK.after(*after_notrump("(Pass) 2C (Pass|X)", "(Pass) 3C (Pass|X)"))
def stayman_answers(p: Position) -> Iterator[Rule]:
    for major in ("H", "S"):
        yield Rule(
            p.bid(major),
            (length[major] >= 4) & best_suit(major, MAJORS),
            "has the major",
            Force.ROUND,
        )
    yield Rule(p.bid("D"), ANY, "no major", Force.ROUND, "no four-card major")


@BOOK.after(*after_notrump("(Pass) 2C (bid)", "(Pass) 3C (bid)"))
def stayman_overcalled(p: Position) -> Iterator[Rule]:
    theirs = p.calls[-1][1:]
    for major in ("H", "S"):
        if major != theirs and p.level(major) == int(p.calls[-2][0]):
            yield Rule(p.bid(major), length[major] >= 4, "has the major")
    if theirs in length:
        yield Rule(DOUBLE, length[theirs] >= 4, "penalty double", Force.CLOSE)
    yield Rule(PASS, ANY, "nothing to show")


@BOOK.after(*(f"{start} (Pass) 2C (Pass|X) 2x (Pass|X)" for start in ONE_NOTRUMP))
def five_cards_after_stayman(p: Position) -> Iterator[Rule]:
    answer = p.calls[-2][1]
    for major in MAJORS:
        if major != answer:
            no_fit = length[answer] <= 3 if answer in MAJORS else ANY
            five = (length[major] >= 5) & no_fit & ~strength(p).game & (hcp <= 12)
            yield Rule(f"2{major}", five, "invites with five")


@BOOK.after(*after_notrump("(Pass) 2C (Pass|X) 2D (Pass)", "(Pass) 3C (Pass|X) 3D (Pass)"))
def no_major_found(p: Position) -> Iterator[Rule]:
    slam = Outlook(p).likely("NT", needed(6, "NT"))
    yield Rule("4NT", strength(p).slam_try & ~slam & (longest <= 4), "invites 6NT")


@BOOK.after("1NT (X)")
def doubled(p: Position) -> Iterator[Rule]:
    game = strength(p).game
    for suit in (*MAJORS, *MINORS):
        yield Rule(
            f"2{suit}", (length[suit] >= 5) & best_suit(suit) & ~game, "escapes", Force.CLOSE
        )
