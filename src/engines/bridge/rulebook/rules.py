"""Rules, and the books that say where in an auction they apply."""

import functools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from ....errors import UserError
from ..hand_sets.constraints import Constraint
from ..laws.auction import BIDS, CALLS, HEIGHT, Auction
from ..laws.cards import MAJORS, MINORS, SUITS
from .facts import Facts
from .position import Force, Position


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
Table: TypeAlias = Callable[[Position], Iterable[Rule]]
FactsTable: TypeAlias = Callable[[Facts], Iterable[Rule]]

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


def can_match(pattern: Pattern) -> bool:
    """Whether some legal, unfinished auction matches `pattern`."""

    def goes_on(auction: Auction) -> bool:
        if len(auction.calls) == len(pattern):
            return not auction.is_over
        calls = pattern[len(auction.calls)] & auction.legal_calls
        bids = sorted(calls & HEIGHT.keys(), key=HEIGHT.__getitem__)
        others = calls - HEIGHT.keys() if auction.calls else ()
        return any(goes_on(auction.then(call)) for call in [*bids[:1], *others])

    return goes_on(Auction(0, "None"))


class Book:
    """Tables of rules, each for the auctions that match its patterns."""

    def __init__(self) -> None:
        self.tables: list[tuple[list[Pattern], Table]] = []
        self.answered: set[str] = set()
        self.narrow: set[Table] = set()
        """Tables without patterns that most positions can skip."""

    def after(self, *patterns: str) -> Callable[[Table], Table]:
        """Decorate a function that yields the rules for the next call after any of `patterns`."""

        parsed = [parse_pattern(text) for text in patterns]

        def register(table: Table) -> Table:
            self.tables.append((parsed, table))
            return table

        return register

    def anywhere(self, table: Table) -> Table:
        """Decorate a function that is asked in every position, and itself says if it applies."""
        return self.after()(table)

    def answering(self, *names: str) -> Callable[[Table], Table]:
        """Decorate a table for wherever partner's last call was by a rule of one of these names."""

        def register(table: Table) -> Table:
            answers = functools.wraps(table)(lambda p: table(p) if p.said(2).name in names else ())
            self.answered.update(names)
            self.narrow.add(self.anywhere(answers))
            return table

        return register


class SystemBook(Book):
    """A book of the system's, which may also have tables that look at the facts alone."""

    def __init__(self) -> None:
        super().__init__()
        self.facts_tables: list[FactsTable] = []

    def while_partner_is_silent(self, table: FactsTable) -> FactsTable:
        """Decorate a table for wherever partner has only passed. It is given the facts alone."""
        self.facts_tables.append(table)
        self.narrow.add(self.anywhere(lambda p: () if p.facts.partner_acted else table(p.facts)))
        return table


@dataclass(frozen=True)
class Knob:
    """A setting of a convention: a switch, or a number that may have bounds."""

    default: bool | int | float
    low: float = -math.inf
    high: float = math.inf

    def check(self, name: str, value: object) -> None:
        """Refuse a value of another kind than the default, or outside the bounds."""
        if isinstance(self.default, bool):
            kind, fits = "true or false", isinstance(value, bool)
        elif isinstance(self.default, int):
            kind, fits = "a whole number", type(value) is int
        else:
            kind, fits = "a number", not isinstance(value, bool)
        if not (fits and isinstance(value, int | float) and math.isfinite(value)):
            raise UserError(f"knobs.{name} must be {kind}, not {value}")
        if not self.low <= value <= self.high:
            raise UserError(f"knobs.{name} must be from {self.low} to {self.high}, not {value}")


@dataclass(frozen=True, eq=False, kw_only=True)
class Convention:
    """What one knob adds to the system. Its name is that of its file."""

    default: bool = False
    """Whether a shipped convention is on. One in `convention_files` is on until switched off."""
    knobs: Mapping[str, Knob | bool | int | float] = field(default_factory=dict)
    """Its own settings with their defaults. A table reads one as `position.knobs[name]`."""
    rivals: tuple[str, ...] = ()
    """Conventions that give its calls other meanings, and so cannot be on beside it."""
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

    def __post_init__(self) -> None:
        if isinstance(self.rivals, str):
            raise UserError(f"rivals must be a tuple of names, such as ({self.rivals!r},)")
        for name in ("knobs", "card"):
            if not isinstance(value := getattr(self, name), Mapping):
                raise UserError(f"{name} must be a dict by name, not {value!r}")
        for name, knob in self.declared.items():
            knob.check(name, knob.default)

    @property
    def declared(self) -> dict[str, Knob]:
        return {name: k if isinstance(k, Knob) else Knob(k) for name, k in self.knobs.items()}
