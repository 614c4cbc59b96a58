"""DONT over their 1NT: a double shows one long suit, and two of a suit shows it and a higher one.

2S stays natural, so the double's suit is not spades. There is no penalty double.
"""

from collections.abc import Iterator

from ..convention import (
    ANY,
    DOUBLE,
    MAJORS,
    PASS,
    SUIT_NAMES,
    Convention,
    Force,
    Knob,
    Position,
    Rule,
    hcp,
    length,
    some,
)
from ..system import notrump_defences as shared

CONVENTION = Convention(
    knobs={"dont_min": Knob(8, low=0, high=shared.MOST_HCP)},
    rivals=("landy", "cappelletti"),
    rare=True,
    obstructive=True,
)
book = CONVENTION.book

_HIGHER = {"H": ("S",), "D": ("H", "S"), "C": ("D", "H", "S")}
_LONG_SUITS = ("C", "D", "H")


@book.after(*shared.over_notrump())
def overcall(p: Position) -> Iterator[Rule]:
    least = p.knobs["dont_min"] + p.vulnerable
    for suit, higher in _HIGHER.items():
        shape = some(*(shared.five_four(suit, other) & (length[other] <= 5) for other in higher))
        alert = f"{SUIT_NAMES[suit]} and {' or '.join(SUIT_NAMES[other] for other in higher)}"
        yield Rule(f"2{suit}", shape & (hcp >= least), "DONT", alert=alert)
    long = some(*(length[suit] >= 6 for suit in _LONG_SUITS)) & (length["S"] <= 5)
    yield Rule(DOUBLE, long & (hcp >= least), "DONT", Force.ROUND, "one long suit")


@book.after(*shared.over_notrump("X (*)"))
def relay(p: Position) -> Iterator[Rule]:
    if p.level("C") == 2:
        yield Rule("2S", (length["S"] >= 6) & (hcp >= 6), "a suit of its own", Force.CLOSE)
        yield Rule("2C", ANY, "pass or correct", alert="pass with clubs, or bid the suit")
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after(*shared.over_notrump("X (Pass|XX) 2C (*)", "X (bid) Pass (*)"))
def long_suit(p: Position) -> Iterator[Rule]:
    yield from shared.pass_or_correct(p, _LONG_SUITS, 6)


@book.after(*shared.over_notrump("2m (*)"))
def advance_a_minor(p: Position) -> Iterator[Rule]:
    minor = p.calls[-2][1]
    if p.level(minor) == 3:
        yield Rule(f"3{minor}", length[minor] >= 5, "raises", Force.CLOSE)
    if p.ours:
        yield Rule("2S", (length["S"] >= 6) & (hcp >= 6), "a suit of its own", Force.CLOSE)
        yield Rule(PASS, length[minor] >= 3, "content", Force.CLOSE)
        step = _HIGHER[minor][0]
        yield Rule(f"2{step}", ANY, "pass or correct", alert="asks for the other suit")
    yield from shared.double_or_pass(p)


@book.after(*shared.over_notrump("2C (Pass|X) 2D (*)", "2D (Pass|X) 2H (*)"))
def other_suit(p: Position) -> Iterator[Rule]:
    yield from shared.pass_or_correct(p, _HIGHER[p.calls[-4][1]], 4)


@book.after(*shared.over_notrump("2H (*)"))
def advance_the_majors(p: Position) -> Iterator[Rule]:
    yield from shared.raise_majors(p, MAJORS[::-1])
    yield from shared.choose_major(p)
