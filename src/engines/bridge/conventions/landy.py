"""Over their 1NT, 2C shows both majors, five-four or longer. Other calls stay natural."""

from collections.abc import Iterator

from ..convention import MAJORS, PASS, Convention, Force, Knob, Position, Rule, length
from ..system import notrump_defences as shared

CONVENTION = Convention(
    knobs={"landy_min": Knob(9, low=0, high=shared.MOST_HCP)},
    rivals=("dont", "cappelletti"),
    rare=True,
    obstructive=True,
    card={"Landy": True},
)
book = CONVENTION.book


@book.after(*shared.over_notrump())
def overcall(p: Position) -> Iterator[Rule]:
    majors = shared.five_four(*MAJORS) & shared.values(p, p.knobs["landy_min"])
    yield Rule("2C", majors, "Landy", Force.ROUND, "both majors")


@book.after(*shared.over_notrump("2C (*)"))
def advance(p: Position) -> Iterator[Rule]:
    yield from shared.raise_majors(p, ("H", "S"))
    if p.ours:
        yield Rule(PASS, (length["C"] >= 6) & shared.short_in(*MAJORS), "long clubs", Force.CLOSE)
        equal = (length["H"] >= length["S"]) & (length["S"] >= length["H"]) & (length["H"] <= 3)
        yield Rule("2D", equal, "asks", Force.ROUND, "asks for the longer major")
    yield from shared.choose_major(p)


@book.after(*shared.over_notrump("2C (Pass|X) 2D (*)"))
def longer_major(p: Position) -> Iterator[Rule]:
    yield from shared.pass_or_correct(p, ("H", "S"), 5)
