"""Rules, and the books that say where in an auction they apply."""

import enum
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ...errors import UserError
from .auction import BIDS, CALLS, STRAINS
from .cards import MAJORS, MINORS, SUITS
from .hands import Constraint

if TYPE_CHECKING:
    from .position import Position


class Force(enum.IntEnum):
    """What a call asks of partner."""

    CLOSE = -1  # pass: the caller has placed the contract
    NONE = 0
    ROUND = 1  # bid once more, unless the next opponent does
    GAME = 2  # do not stop below game


class Rule(NamedTuple):
    """Make `call` with a hand that meets `when`.

    Of the rules that a hand meets, the highest `priority` wins, and then the first. A rule whose
    call is illegal is left out. A call with an `alert` is artificial: the floor never passes it.
    """

    call: str
    when: Constraint
    name: str
    force: Force = Force.NONE
    alert: str = ""
    priority: int = 0


Pattern: TypeAlias = tuple[frozenset[str], ...]
Table: TypeAlias = Callable[["Position"], Iterable[Rule]]

# The cheapest bid in a strain, or a jump, can lie above 7NT. It is illegal, and no mistake.
_WRITABLE = {*CALLS, *(f"{level}{strain}" for level in (8, 9) for strain in STRAINS)}
_CLASSES = {"*": CALLS, "bid": BIDS} | {
    f"{level}{letter}": [f"{level}{suit}" for suit in suits]
    for level in range(1, 8)
    for letter, suits in (("x", SUITS), ("M", MAJORS), ("m", MINORS))
}


def parse_pattern(text: str) -> Pattern:
    """The calls allowed at each turn of a pattern such as `1NT (Pass|X) 2C (*)`.

    A pattern is every call from the opening bid on, the opponents' in brackets. `|` separates
    alternatives; `2x` is any suit at that level, `2M` a major, `2m` a minor; `bid` is any bid and
    `*` any call. The empty pattern is the chance to open.
    """
    words = text.split()
    for turns_ago, word in enumerate(reversed(words)):
        if word.startswith("(") != (turns_ago % 2 == 0):
            raise UserError(f"in {text!r}, brackets go round the last call and every other one")
    turns = tuple(
        frozenset(
            call for name in word.strip("()").split("|") for call in _CLASSES.get(name, [name])
        )
        for word in words
    )
    if unknown := frozenset().union(*turns) - set(CALLS):
        raise UserError(f"in {text!r}, {min(unknown)} is not a call")
    return turns


def begins(pattern: Pattern, calls: tuple[str, ...]) -> bool:
    """Whether `calls` match `pattern` as far as they go."""
    return len(calls) <= len(pattern) and all(map(frozenset.__contains__, pattern, calls))


class Book:
    """Tables of rules, each for the auctions that match its patterns."""

    def __init__(self) -> None:
        self.tables: list[tuple[list[Pattern], Table]] = []

    def after(self, *patterns: str) -> Callable[[Table], Table]:
        """Decorate a function that yields the rules for the next call after any of `patterns`."""

        def register(table: Table) -> Table:
            self.tables.append(([parse_pattern(text) for text in patterns], table))
            return table

        return register

    def anywhere(self, table: Table) -> Table:
        """Decorate a function that is asked in every position, and itself says if it applies."""
        return self.after()(table)

    def rules(self, position: "Position") -> Iterator[Rule]:
        calls = position.calls
        for patterns, table in self.tables:
            if not patterns or any(len(p) == len(calls) and begins(p, calls) for p in patterns):
                for rule in table(position):
                    if rule.call not in _WRITABLE:
                        raise UserError(
                            f"the rule {rule.name!r} makes {rule.call}, which is no call"
                        )
                    yield rule


@dataclass(frozen=True, eq=False, kw_only=True)
class Convention:
    """What one knob adds to the system. Its name is that of its file in `conventions/`."""

    default: bool
    rare: bool = False
    """It fires on so few deals that the arena filters them unless told not to."""
    additive: bool = False
    """It uses an idle call, so that it can ship on evidence of no harm."""
    obstructive: bool = False
    """It aims to take the opponents' room, which double-dummy scoring undervalues."""
    natural: bool = False
    """Its calls mean what they say, so that opponents understand them unadvertised."""
    card: dict[str, bool] = field(default_factory=dict)
    """EPBot's conventions that say the same, as they stand when the knob is on."""
    book: Book = field(default_factory=Book)
    """Our rules. Each takes its call away from the system's, unless the two have one name."""
    defence: Book = field(default_factory=Book)
    """The rules of opponents who have been told of it, for auctions in which it was used."""
