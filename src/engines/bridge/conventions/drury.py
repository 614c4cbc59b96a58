"""Reverse Drury: a passed hand answers 1H or 1S with 2C to show a limit raise.

Opener stops in two of the major with a minimum, and otherwise bids game or invites it with 2D.
"""

from collections.abc import Iterator

from ..convention import (
    ANY,
    Convention,
    Force,
    Outlook,
    Position,
    Rule,
    hcp,
    length,
    needed,
    points,
)

CONVENTION = Convention(rare=True, card={"Reverse drury": True})
book = CONVENTION.book

_DRURY = "Drury"


@book.after("1M (Pass)")
def limit_raise(p: Position) -> Iterator[Rule]:
    major = p.calls[0][1]
    if p.passed_hand:
        fit = (length[major] >= 3) & (points[major] >= 10) & ((hcp >= 9) | (length[major] <= 4))
        yield Rule("2C", fit, _DRURY, Force.ROUND, "a limit raise")
        clubs = (length["C"] >= 6) & (length[major] <= 2) & (length["S"] <= 3) & (hcp >= 10)
        yield Rule("3C", clubs, "invites with a long suit")


@book.after("1M (Pass) 2C (Pass|X)")
def answers(p: Position) -> Iterator[Rule]:
    """Hands with slam in view are the floor's."""
    major, us = p.calls[0][1], Outlook(p)
    if p.said(2).name == _DRURY:
        game, slam = (us.likely(major, needed(level, major)) for level in (4, 6))
        yield Rule(f"4{major}", game & ~slam, "to play")
        hope = us.likely(major, needed(4, major) - 1.25)
        yield Rule("2D", hope & ~game, "sound opening", Force.ROUND, "invites game")
        yield Rule(f"2{major}", ~game, "minimum")


@book.after("1M (Pass) 2C (Pass|X) 2D (Pass|X)")
def decision(p: Position) -> Iterator[Rule]:
    major = p.calls[0][1]
    if p.said(4).name == _DRURY:
        yield Rule(f"4{major}", Outlook(p).likely(major, needed(4, major)), "accepts", Force.CLOSE)
        yield Rule(f"2{major}", ANY, "declines")
