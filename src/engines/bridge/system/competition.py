"""Contested auctions: raises, free bids, negative and reopening doubles, and advances."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, NEVER, every, hcp, length, some
from ..hand_sets.valuation import balanced, best_suit, good_suit, needed, points, shortest, stopper
from ..laws.auction import DOUBLE, HEIGHT, PASS, REDOUBLE
from ..laws.cards import MAJORS, SUITS
from ..rulebook.facts import Facts
from ..rulebook.floor.reasons import TAKEOUT
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Rule, SystemBook
from .rebids import raises
from .responses import major_to_show

BOOK = SystemBook()

NEGATIVE = "negative double"


def _raises(p: Position, suit: str, invite: float) -> Iterator[Rule]:
    """Direct raises compete to the level of the fit. Hands worth `invite` go through a cue bid."""
    us, value = Outlook(p), points[suit]
    cues = [p.bid(theirs) for theirs in p.their_suits] or ["2NT"]
    cue = min(cues, key=lambda call: HEIGHT.get(call, len(HEIGHT)))
    if suit in MAJORS:
        yield Rule(f"4{suit}", us.trumps(suit, 10) & (value >= 6) & (hcp <= 9), "preemptive raise")
    if HEIGHT.get(cue, len(HEIGHT)) < HEIGHT[f"3{suit}"]:
        good = us.trumps(suit) & (value >= invite) & (hcp >= (9 if suit in MAJORS else 10))
        yield Rule(cue, good, "good raise", Force.ROUND, "support, at least inviting game")
        if p.level(suit) <= 2:
            weak = value.between(4, 7.75) if suit in MAJORS else (value >= 4) & (hcp <= 7)
            yield Rule(f"3{suit}", us.trumps(suit, 9) & weak, "preemptive raise")
            yield Rule(f"2{suit}", us.trumps(suit) & (value >= invite - 5), "single raise")
        else:
            yield Rule(f"3{suit}", us.trumps(suit) & (value >= invite - 4), "single raise")


@BOOK.after("1x (X|1x|2x|3x)")
def responder_in_competition(p: Position) -> Iterator[Rule]:
    opened, stopped = p.calls[0][1], stopper(*p.their_suits)
    new = tuple(suit for suit in SUITS if suit != opened and suit not in p.their_suits)
    no_fit = length[opened] <= 2 if opened in MAJORS else ANY
    if opened in MAJORS:
        yield from _raises(p, opened, 10)
    for rule in _over_a_double(p, new) if p.calls[1] == DOUBLE else _over_an_overcall(p, new):
        yield rule._replace(when=rule.when & no_fit)
    if opened not in MAJORS:
        prefers_notrump = balanced & stopped & (hcp >= 7) if p.their_suits else NEVER
        for rule in _raises(p, opened, 11):
            yield rule._replace(when=rule.when & ~prefers_notrump)
    yield Rule("1NT", no_fit & hcp.between(7, 10) & stopped & (shortest >= 1), "natural")


def _over_a_double(p: Position, new: tuple[str, ...]) -> Iterator[Rule]:
    for major in (suit for suit in new if suit in MAJORS):
        shown = major_to_show(major) if "H" in new else length[major] >= 4
        yield Rule(f"1{major}", shown & (hcp >= 6), "new suit", Force.ROUND)
    yield Rule(REDOUBLE, hcp >= 10, "the balance of power")
    yield Rule("1D", (length["D"] >= 5) & best_suit("D") & (hcp >= 6), "new suit", Force.ROUND)
    for suit in (suit for suit in new if p.level(suit) == 2):
        yield Rule(p.bid(suit), (length[suit] >= 6) & (hcp >= 6), "long suit, not forcing")


def _over_an_overcall(p: Position, new: tuple[str, ...]) -> Iterator[Rule]:
    majors = tuple(suit for suit in new if suit in MAJORS)
    four_in_a_major = some(*(length[major] >= 4 for major in majors))
    if p.calls[1] == "1D":
        yield Rule(
            DOUBLE,
            every(*(length[m].between(4, 4) for m in MAJORS), hcp >= 6),
            NEGATIVE,
            Force.ROUND,
        )
    for major in (major for major in majors if p.level(major) >= 3):
        yield Rule(f"4{major}", (length[major] >= 7) & hcp.between(7, 11), "to play")
    for suit in (suit for suit in new if p.level(suit) <= 3):
        level = p.level(suit)
        least = {1: 6, 2: 10, 3: 12}[level]
        when = (length[suit] >= (4 if p.calls[1] == "1D" and level == 1 else 5)) & (hcp >= least)
        when |= (length[suit] >= 6) & (hcp >= least - 1 - (suit in MAJORS))
        when &= best_suit(suit, majors if level == 1 else new)
        if suit not in MAJORS:
            when &= (hcp >= 13) | ~four_in_a_major
        force = Force.GAME if level == 3 else Force.ROUND
        yield Rule(p.bid(suit), when, "new suit", Force.NONE if p.passed_hand else force)
    if p.calls[1] != "1D":
        shape = four_in_a_major if majors else every(*(length[suit] >= 4 for suit in new))
        yield Rule(DOUBLE, shape & (hcp >= 4 + 2 * int(p.calls[1][0])), NEGATIVE, Force.ROUND)


@BOOK.after("1x (Pass|X|1D) 1M (1S|2x)")
def support_double(p: Position) -> Iterator[Rule]:
    """While two of responder's major is still available, a double shows three and a raise four."""
    major = p.calls[2][1]
    if p.level(major) == 2 and p.partner.length[major].min == 4:
        yield from raises(p, major)
        alert = "three-card support"
        yield Rule(DOUBLE, length[major] == 3, "support double", Force.ROUND, alert)


@BOOK.after("1NT (2x|3x)")
def notrump_overcalled(p: Position) -> Iterator[Rule]:
    if p.their_suits:
        majors = [suit for suit in MAJORS if suit not in p.their_suits]
        four = some(*(length[m] >= 4 for m in majors)) & every(*(length[m] <= 4 for m in majors))
        short = every(*(length[suit] <= 3 for suit in p.their_suits))
        values = Outlook(p).likely(None, 20 + int(p.calls[1][0]) * 1.5)
        yield Rule(DOUBLE, four & short & values, NEGATIVE, Force.ROUND)


@BOOK.answering("overcall")
def advancing_an_overcall(p: Position) -> Iterator[Rule]:
    """Raises of a major, and a suit of one's own. No-trump and minor raises are the floor's."""
    if p.acted(4) or not p.their_suits:
        return
    level, suit = int(p.calls[-2][0]), p.calls[-2][1]
    if suit in MAJORS:
        yield from _raises(p, suit, 11 if level == 1 else 10)
    no_fit = length[suit] <= 2 if suit in MAJORS else ANY
    for major in MAJORS:
        if major != suit and major not in p.their_suits and p.level(major) <= 2:
            own = (length[major] >= 5) & best_suit(major, MAJORS) & (hcp >= 7 + p.level(major))
            yield Rule(
                p.bid(major), own & no_fit, "new suit", Force.NONE if p.only_passed else Force.ROUND
            )


@BOOK.while_partner_is_silent
def doubling_again(p: Facts) -> Iterator[Rule]:
    """With a silent partner and no fit found, a low double by the player who has bid is takeout."""
    if p.ours or p.doubled or not p.acted:
        return
    if p.level > 3 or p.strain not in p.their_suits or p.high_hcp < 12:
        return
    others = [suit for suit in SUITS if suit not in p.their_suits]
    shape = (length[p.strain] <= 2) & every(
        *(length[s].between(2 + (s in MAJORS), 5) for s in others)
    )
    least = 11 + 2 * p.level - 3 * (p.last_chance and p.calls == 4)
    least = max(least, p.low_hcp + 3 * p.just_doubled)
    strong = (hcp >= 19) & (length[p.strain] <= 3) & every(*(length[s] <= 5 for s in others))
    yield Rule(DOUBLE, (shape & (hcp >= least)) | strong, TAKEOUT, Force.ROUND)


@BOOK.answering(TAKEOUT, NEGATIVE)
def advancing_a_double(p: Position) -> Iterator[Rule]:
    """Convert the double with their suit, or name a major at the level that the hand is worth."""
    if p.calls[-1] != PASS:
        return
    assert p.contract is not None
    level, theirs, us = p.contract.level, p.contract.strain, Outlook(p)
    if theirs in SUITS:
        stack = {
            1: (length[theirs] >= 5) & good_suit(theirs) & (hcp >= 7),
            2: (length[theirs] >= 5)
            | ((length[theirs] >= 4) & good_suit(theirs) & us.likely(None, 21)),
            3: (length[theirs] >= 4) & us.likely(None, 19),
        }.get(level, every(*(length[s] <= 4 + (p.level(s) > 4) for s in SUITS if s != theirs)))
        yield Rule(PASS, stack, "converts the double", Force.CLOSE)
    majors = tuple(s for s in MAJORS if s not in p.their_suits and p.partner.length[s].mean >= 3.2)
    for major in majors:
        four = (length[major] >= 4) & best_suit(major, majors)
        four &= ~us.likely(major, needed(6, major))
        if p.level(major) < 4:
            yield Rule(f"4{major}", four & us.enough(major, needed(4, major)), "game in the major")
        if p.level(major) < 3:
            invites = us.sure(major, 21 if p.level(major) == 1 else 24)
            yield Rule(p.bid(major, 1), four & invites, "invites in the major")
        yield Rule(p.bid(major), four, "the major")
