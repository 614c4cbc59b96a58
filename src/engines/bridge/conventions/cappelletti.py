"""Over their 1NT, 2C shows one long suit, 2D both majors, and 2H or 2S that major and a minor."""

from collections.abc import Iterator

from ..convention import (
    ANY,
    MAJORS,
    MINORS,
    PASS,
    SUIT_NAMES,
    SUITS,
    Convention,
    Force,
    Knob,
    Outlook,
    Position,
    Rule,
    length,
    longest,
    some,
)
from ..system import notrump_defences as shared

CONVENTION = Convention(
    knobs={"cappelletti_min": Knob(9, low=0, high=shared.MOST_HCP)},
    rivals=("landy", "dont"),
    rare=True,
    obstructive=True,
    card={"Cappelletti": True},
)
book = CONVENTION.book

_NAME = "Cappelletti"


@book.after(*shared.over_notrump())
def overcall(p: Position) -> Iterator[Rule]:
    values = shared.values(p, p.knobs["cappelletti_min"])
    yield Rule("2D", values & shared.five_four(*MAJORS), _NAME, Force.ROUND, "both majors")
    a_minor = some(*(length[minor] >= 4 for minor in MINORS))
    for major in MAJORS:
        alert = f"{SUIT_NAMES[major]} and a minor"
        yield Rule(f"2{major}", values & (length[major] >= 5) & a_minor, _NAME, alert=alert)
    yield Rule("2C", values & (longest >= 6), _NAME, Force.ROUND, "one long suit")


@book.after(*shared.over_notrump("2C (*)"))
def relay(p: Position) -> Iterator[Rule]:
    if p.ours:
        yield Rule(PASS, length["C"] >= 6, "long clubs")
        yield Rule("2D", ANY, "pass or correct", alert="pass with diamonds, or bid the suit")
    yield Rule(PASS, ANY, "leaves it to partner")


@book.after(*shared.over_notrump("2C (Pass|X) 2D (*)", "2C (bid) Pass (*)"))
def long_suit(p: Position) -> Iterator[Rule]:
    yield from shared.pass_or_correct(p, SUITS, 6)


@book.after(*shared.over_notrump("2D (*)"))
def advance_the_majors(p: Position) -> Iterator[Rule]:
    yield from shared.raise_majors(p, ("H", "S"))
    if p.ours:
        yield Rule(
            PASS, (length["D"] >= 6) & shared.short_in(*MAJORS), "long diamonds", Force.CLOSE
        )
    yield from shared.choose_major(p)


@book.after(*shared.over_notrump("2M (*)"))
def advance_a_major(p: Position) -> Iterator[Rule]:
    major = p.calls[-2][1]
    yield from shared.raise_majors(p, (major,))
    if p.ours:
        asks = (length[major] <= 1) & (length["C"] >= 3) & (length["D"] >= 3)
        yield Rule("2NT", asks, "asks", Force.ROUND, "asks for the minor")
    else:
        yield Rule(f"3{major}", Outlook(p).trumps(major, 9), "competes", Force.CLOSE)
    yield from shared.double_or_pass(p)


@book.after(*shared.over_notrump("2M (Pass|X) 2NT (*)"))
def the_minor(p: Position) -> Iterator[Rule]:
    yield from shared.pass_or_correct(p, MINORS, 4)
