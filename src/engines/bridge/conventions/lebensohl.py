"""When our 1NT is overcalled at the two level, 2NT asks for 3C, on the way to a weak long suit.

A suit at the two level is then to play, and at the three level it forces to game.
"""

from collections.abc import Iterator

from ..convention import (
    ANY,
    MAJORS,
    PASS,
    SUITS,
    Convention,
    Force,
    Outlook,
    Position,
    Rule,
    best_suit,
    hcp,
    length,
    needed,
    some,
)

CONVENTION = Convention(rare=True, card={"Lebensohl after 1NT": True})
book = CONVENTION.book


@book.after("1NT (2x)")
def respond(p: Position) -> Iterator[Rule]:
    us = Outlook(p)
    game = us.likely("NT", needed(3, "NT"))
    suits = tuple(suit for suit in SUITS if p.rho.length[suit].min < 4)
    for suit in suits:
        five = (length[suit] >= 5) & best_suit(suit, suits)
        if suit in MAJORS:
            enough = us.likely(suit, needed(4, suit)) & ~us.likely(suit, needed(6, suit))
            yield Rule(f"4{suit}", (length[suit] >= 6) & enough, "to play")
        forcing = five if suit in MAJORS else five & (length[suit] >= 6) & ~us.stopped
        yield Rule(f"3{suit}", forcing & game, "forcing suit", Force.GAME)
        yield Rule(f"2{suit}", five & ~game & (hcp >= 4), "to play", Force.CLOSE)
    long = some(*(length[suit] >= 6 for suit in suits if p.level(suit) == 3))
    yield Rule("2NT", long & ~game & (hcp >= 3), "Lebensohl", Force.ROUND, "asks for 3C")


@book.after("1NT (2x) 2NT (*)")
def relay(p: Position) -> Iterator[Rule]:
    yield Rule("3C", ANY, "as asked", alert="says nothing about clubs")
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after("1NT (2x) 2NT (Pass|X) 3C (*)")
def sign_off(p: Position) -> Iterator[Rule]:
    for suit in ("S", "H", "D"):
        yield Rule(f"3{suit}", (length[suit] >= 6) & best_suit(suit), "to play", Force.CLOSE)
    yield Rule(PASS, ANY, "to play", Force.CLOSE)
