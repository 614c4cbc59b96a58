"""A double jump in a new suit raises partner's major to game, with at most one card in that suit.

Responder makes it over 1H or 1S, and opener over a response of 1H or 1S. Partner then counts no
king, queen or jack in the short suit, and asks for aces if enough is left.
"""

import functools
from collections.abc import Iterator

from ..convention import (
    ACE_ASK,
    ANY,
    SUIT_NAMES,
    SUITS,
    Constraint,
    Convention,
    Force,
    Outlook,
    Position,
    Rule,
    every,
    hcp,
    honours,
    key_cards,
    length,
    longest,
    points,
    some,
)

CONVENTION = Convention(default=True, rare=True, additive=True, card={"Splinter": True})
book = CONVENTION.book

_SPLINTER = "splinter"
_SLAM = 31  # the two hands' points, when none is wasted
_LESSER = {"K": 3, "Q": 2, "J": 1}


def _splinters(p: Position, major: str, values: Constraint) -> Iterator[Rule]:
    named = {call[1:] for call in p.calls}
    for suit in (suit for suit in SUITS if suit not in named):
        short = (length[major] >= 4) & (length[suit] <= 1) & _wasted(suit, 2)
        alert = f"four trumps, and short in {SUIT_NAMES[suit]}"
        yield Rule(p.bid(suit, 2), short & values, _SPLINTER, Force.GAME, alert)


@book.after("1M (Pass)")
def by_responder(p: Position) -> Iterator[Rule]:
    major = p.calls[0][1]
    yield from _splinters(p, major, hcp.between(9, 13) & (points[major] >= 13) & (longest <= 5))


@book.after("1x (Pass) 1M (Pass)")
def by_opener(p: Position) -> Iterator[Rule]:
    major = p.calls[2][1]
    yield from _splinters(p, major, (hcp >= 15) & (points[major] >= 19.5))


@book.after("1M (Pass) 3S|4x (*)", "1x (Pass) 1M (Pass) 3x|4x (*)")
def answers(p: Position) -> Iterator[Rule]:
    if p.said(2).name != _SPLINTER:
        return
    major, short, us = p.calls[-4][1], p.calls[-2][1], Outlook(p)
    if p.level(major) > 4:
        return
    # Opposite responder's limited hand, it takes more of everything.
    slam, fewest = (_SLAM + 0.25, 2) if len(p.calls) == 4 else (_SLAM, 1)
    # Length opposite the short suit gives ruffs, and shortness there gives none.
    worth = (
        every(length[short] >= held, _wasted(short, lost), us.likely(major, slam + more + lost))
        for held, more in ((0, 2), (2, 0.75), (3, -0.5))
        for lost in range(7)
    )
    controls = key_cards(major, *range(fewest, 6))
    yield Rule("4NT", some(*worth) & controls, ACE_ASK, Force.ROUND, "asks for aces")
    yield Rule(f"4{major}", ANY, "no slam", Force.CLOSE)


@functools.cache
def _wasted(suit: str, most: int) -> Constraint:
    return honours(lambda hand: sum(_LESSER.get(rank, 0) for rank in hand[suit]) <= most)
