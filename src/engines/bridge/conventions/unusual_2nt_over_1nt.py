"""Over their 1NT opening, 2NT shows five or more cards in each minor."""

from collections.abc import Iterator

from ..hand_sets.constraints import ANY, hcp, length
from ..hand_sets.valuation import best_suit, good_suit, needed, stopper
from ..laws.auction import DOUBLE, PASS
from ..laws.cards import MAJORS, MINORS, SUIT_NAMES
from ..rulebook.outlook import Outlook
from ..rulebook.position import Force, Position
from ..rulebook.rules import Convention, Rule

CONVENTION = Convention(
    default=False, rare=True, additive=True, obstructive=True, card={"Unusual 2NT": True}
)
book, defence = CONVENTION.book, CONVENTION.defence

_STARTS = ("(1NT) 2NT", "(1NT) Pass (Pass) 2NT")


@book.after("(1NT)", "(1NT) Pass (Pass)")
def overcall(p: Position) -> Iterator[Rule]:
    minors = (length["C"] >= 5) & (length["D"] >= 5) & hcp.between(9 if p.vulnerable else 7, 15)
    yield Rule("2NT", minors, "unusual 2NT", Force.ROUND, "five or more cards in each minor")


@book.after(*(f"{start} (*)" for start in _STARTS))
def advance(p: Position) -> Iterator[Rule]:
    us, free = Outlook(p), not p.forced
    for minor in ("C", "D"):
        better = best_suit(minor, MINORS)
        game = us.likely(minor, needed(5, minor)) | us.trumps(minor, 11 if p.vulnerable else 10)
        yield Rule(f"5{minor}", better & us.trumps(minor) & game, "game or a save", Force.CLOSE)
    yield Rule("3NT", us.likely("NT", 26) & stopper(*MAJORS), "to play", Force.CLOSE)
    for major in MAJORS if not free else ():
        own = (length[major] >= 7) & (length["C"] <= 2) & (length["D"] <= 2)
        yield Rule(f"3{major}", own, "a suit of its own", Force.CLOSE)
    for minor in ("C", "D"):
        if p.level(minor) <= 4:
            fit = us.trumps(minor, p.level(minor) + 5) if free else ANY
            yield Rule(p.bid(minor), best_suit(minor, MINORS) & fit, "the better minor")
    if (theirs := p.calls[-1][1:]) in MAJORS:
        stack = (length[theirs] >= 4) & good_suit(theirs) & (hcp >= 10)
        yield Rule(DOUBLE, stack, "penalty double", Force.CLOSE)
    yield Rule(PASS, ANY, "no fit at this level")


@book.after(*(f"{start} (*) Pass|3m (*)" for start in _STARTS))
def overcaller_again(p: Position) -> Iterator[Rule]:
    if p.calls[-2] != PASS and not p.ours:
        minor = p.calls[-2][1]
        yield Rule(f"4{minor}", length[minor] >= 6, "a sixth trump")
    yield Rule(PASS, ANY, "has told the whole story")


@defence.after("1NT (2NT)")
def against(p: Position) -> Iterator[Rule]:
    """Three of a major only competes; a stronger hand with five goes through their suit."""
    us = Outlook(p)
    game = us.enough("NT", needed(3, "NT"))
    for major, cue in (("S", "3D"), ("H", "3C")):
        five = (length[major] >= 5) & best_suit(major, MAJORS)
        six = five & (length[major] >= 6) & us.likely(major, needed(4, major))
        yield Rule(f"4{major}", six & ~us.likely(major, needed(6, major)), "to play")
        yield Rule(
            cue, five & game, "forcing major", Force.GAME, f"five or more {SUIT_NAMES[major]}"
        )
        yield Rule(f"3{major}", five & us.likely(major, needed(3, major) - 1), "competes")
    yield Rule("3NT", game & ~us.likely("NT", needed(6, "NT")), "to play")
    yield Rule(DOUBLE, us.likely(None, 23) & ~game, "the balance of power")
