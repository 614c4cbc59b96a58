"""Opener's rebid after a response at the one level, and responder's ways to force after it."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, NEVER, every, hcp, length, some
from ..hand_sets.valuation import (
    SLAM_IN_VIEW,
    balanced,
    best_suit,
    good_suit,
    needed,
    points,
    second_longest,
    semi_balanced,
    stopper,
)
from ..laws.auction import HEIGHT, PASS
from ..laws.cards import MAJORS, SUITS
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook

BOOK = SystemBook()


@BOOK.after("1x (Pass|X|1x) 1x|1NT (Pass|X)")
def openers_rebids(p: Position) -> Iterator[Rule]:
    opened, answer = p.calls[0][1], p.calls[2][1:]
    new = tuple(s for s in SUITS if s not in (opened, answer, *p.their_suits))
    if answer in MAJORS:
        yield from raises(p, answer)
    for major in ("H", "S"):
        if major in new:
            yield Rule(f"1{major}", (length[major] >= 4) & (hcp <= 18), "second suit")
    # The 1NT rebid lies above a weak 1NT opening and below a strong one; 2NT is above both.
    low, high = p.knobs["notrump_min"], p.knobs["notrump_max"]
    weak = low <= 13
    jump = max(high + 1, 18 if weak and high >= 14 else 17)
    in_range = hcp.between(high + 1, jump - 1) if weak else hcp < low
    if answer == "NT":
        yield Rule("3NT", semi_balanced & (hcp >= 19) & (length[opened] <= 5), "to play")
    yield Rule("2NT", balanced & (hcp >= jump), "strong and balanced")
    if answer == "NT":
        yield Rule(PASS, balanced, "balanced")
    yield Rule("1NT", balanced & (in_range if weak else ANY), "balanced")
    if answer == "D":
        yield from raises(p, answer)
    if opened in MAJORS:
        yield Rule(f"4{opened}", (length[opened] >= 6) & (points[opened] >= 21.5), "to play")
    for suit in new:
        second = (length[suit] >= 4) & best_suit(suit, new)
        if p.level(suit) == 2 and HEIGHT[f"2{suit}"] > HEIGHT[f"2{opened}"]:
            yield Rule(p.bid(suit), second & (hcp >= 17), "reverse", Force.ROUND)
        else:
            yield Rule(p.bid(suit, 1), second & (hcp >= 19), "jump shift", Force.GAME)
    six = length[opened] >= 6
    yield Rule("3NT", (hcp >= 19) | (six & (hcp >= 18)), "long suit and stoppers")
    yield Rule(f"3{opened}", six & (hcp + length[opened] >= 22) & (hcp >= 14), "jump rebid")
    for suit in new:
        if p.level(suit) == 2 and HEIGHT[f"2{suit}"] < HEIGHT[f"2{opened}"]:
            second = (
                (length[suit] >= 4)
                & best_suit(suit, new)
                & (~six | (length[suit] >= 5) | (hcp >= 14))
            )
            yield Rule(f"2{suit}", second, "second suit")
    yield Rule(f"2{opened}", six, "long suit")
    if answer == "NT":
        yield Rule("2NT", hcp >= 17, "strong and balanced")
        yield Rule(PASS, ANY, "nothing to add")
        return
    yield Rule("1NT", in_range & (length[answer] >= 2), "balanced")
    yield Rule(f"2{opened}", length[opened] >= 5, "long suit")
    yield Rule("1NT", in_range if weak else ANY, "balanced")
    yield Rule(f"2{opened}", ANY, "nothing else to rebid")


def raises(p: Position, suit: str) -> Iterator[Rule]:
    support = length[suit] >= (3 if p.partner.length[suit].min >= 5 else 4)
    if suit in MAJORS:
        yield Rule(f"4{suit}", support & (points[suit] >= 19.5), "raise to game")
    yield Rule(f"3{suit}", support & (points[suit] >= 16.5), "jump raise")
    yield Rule(f"2{suit}", support, "single raise")


@BOOK.after("1M (Pass) 2m (Pass)", "1S (Pass) 2H (Pass)")
def jump_rebid(p: Position) -> Iterator[Rule]:
    major, answer = p.calls[0][1], p.calls[2][1]
    if p.game_forced:
        one_suit = (
            (length[major] >= 6) & (second_longest <= 4) & (length[answer] <= 2 + (answer != "H"))
        )
        strong = good_suit(major) & (hcp + length[major] >= 22)
        yield Rule(f"3{major}", one_suit & strong, "jump rebid", Force.GAME)


@BOOK.after("1x (Pass) 1M (Pass) 1NT|2NT (Pass)")
def checkback(p: Position) -> Iterator[Rule]:
    major, us = p.calls[2][1], Outlook(p)
    values = us.possible("NT", needed(3, "NT") + 0.5) & us.sure("NT", 22.5)
    if p.calls[4] == "2NT":
        values = us.likely("NT", needed(3, "NT") - 0.5)
    when = values & length[major].between(5, 5)
    yield Rule(p.bid("C"), when, "checkback", Force.ROUND, "asks about the majors")


@BOOK.after(
    "1x (Pass) 1M (Pass) 1NT (Pass) 2C (Pass|X)", "1x (Pass) 1M (Pass) 2NT (Pass) 3C (Pass|X)"
)
def checkback_answers(p: Position) -> Iterator[Rule]:
    major = p.calls[2][1]
    if p.level(major) == 2:
        yield Rule(f"3{major}", (length[major] >= 3) & (hcp >= p.me.hcp.high), "support, maximum")
    force = Force.GAME if p.level(major) > 2 else Force.NONE
    yield Rule(p.bid(major), length[major] >= 3, "support", force)
    yield Rule("2NT", hcp >= p.me.hcp.high, "no support, maximum")
    yield Rule(p.bid("D"), ANY, "no support", Force.ROUND, "denies three trumps")


@BOOK.after("1x (Pass) 1x (Pass) 1x|2x (Pass)")
def new_suit_forcing(p: Position) -> Iterator[Rule]:
    """The cheapest unbid suit forces to game, for a hand that does not yet know where to play."""
    opened, answer, rebid = (call[1] for call in p.calls[::2])
    if rebid == answer or p.game_forced:
        return
    us = Outlook(p)
    unbid = [suit for suit in SUITS if suit not in (opened, answer, rebid)]
    suit = min(unbid, key=lambda suit: HEIGHT[p.bid(suit)])
    no_fit = every(*(~us.trumps(major) for major in MAJORS if us.supported(major)))
    five = length[answer].between(5, 5) if answer in MAJORS else NEVER
    unsure = five | ~stopper(*unbid) | us.likely("NT", SLAM_IN_VIEW)
    solo = some(*(us.trumps(major) & ~us.likely("NT", SLAM_IN_VIEW) for major in MAJORS))
    when = us.enough("NT", needed(3, "NT")) & no_fit & unsure & ~solo
    yield Rule(
        p.bid(suit, p.level(suit) == 1), when, "new suit forcing", Force.GAME, "forces to game"
    )
