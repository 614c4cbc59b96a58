"""Everything that a pair has agreed, and the rules that this gives in a position."""

from typing import NamedTuple

from ..laws.auction import PASS
from .position import KnobValues, Position
from .rules import Book, Convention, Pattern, Rule, Table

SYSTEM = "system"


class Played(NamedTuple):
    """A convention that is switched on, with the values of the knobs that it declares."""

    name: str
    convention: Convention
    knobs: tuple[tuple[str, bool | int | float], ...] = ()


class System(NamedTuple):
    """Everything that a pair has agreed."""

    books: tuple[Book, ...]
    conventions: tuple[Played, ...]
    notrump: tuple[int, int]

    @property
    def knobs(self) -> KnobValues:
        """The knobs that every table can read."""
        return KnobValues(notrump_min=self.notrump[0], notrump_max=self.notrump[1])

    def knobs_of(self, played: Played) -> KnobValues:
        """The knobs that one convention's tables can read. The deal filter relies on this."""
        return KnobValues(self.knobs | dict(played.knobs))


class _Entry(NamedTuple):
    table: Table
    source: str
    knobs: KnobValues
    patterns: list[Pattern] | None  # what is left of each pattern; None matches any auction


class AgreedRules(NamedTuple):
    rules: list[tuple[Rule, str]]  # each with its source, in the order of trying
    idle_sources: frozenset[str] = frozenset()
    """Conventions that use only idle calls here. They leave the readings of all other calls as
    they are, so that they change nothing on a deal where they are not used."""


class TableIndex:
    """One side's tables that match an auction so far. `after` follows the auction by a call."""

    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = entries
        self._after: dict[str, TableIndex] = {}
        self._settled = all(entry.patterns is None for entry in entries)
        matching = [entry for entry in entries if entry.patterns is None or () in entry.patterns]
        self._system = [entry.table for entry in matching if entry.source == SYSTEM]
        self._conventions = [entry for entry in matching if entry.source != SYSTEM]

    @classmethod
    def at_opening(cls, ours: System, theirs: System | None) -> "TableIndex":
        """Our tables, and the defences to the conventions that we take `theirs` to play."""
        books = [(c.convention.book, c.name, ours.knobs_of(c)) for c in ours.conventions]
        if theirs:
            books += [
                (c.convention.defence, c.name, theirs.knobs_of(c)) for c in theirs.conventions
            ]
        books += [(book, SYSTEM, ours.knobs) for book in ours.books]
        return cls(
            [
                _Entry(table, source, knobs, patterns or None)
                for book, source, knobs in books
                for patterns, table in book.tables
            ]
        )

    def after(self, call: str) -> "TableIndex":
        if self._settled:
            return self
        if call not in self._after:
            entries = []
            for entry in self._entries:
                if entry.patterns is None:
                    entries.append(entry)
                elif rest := [p[1:] for p in entry.patterns if p and call in p[0]]:
                    entries.append(entry._replace(patterns=rest))
            self._after[call] = TableIndex(entries)
        return self._after[call]

    def rules(self, position: Position) -> AgreedRules:
        base = [(rule, SYSTEM) for table in self._system for rule in table(position)]
        added = [
            (rule, entry.source)
            for entry in self._conventions
            for rule in entry.table(position.with_knobs(entry.knobs))
        ]
        if not added:  # the system's own rules are written in the order of trying
            return AgreedRules(base)
        busy = {PASS, *(rule.call for rule, _ in base)}
        idle = {source for _, source in added} - {s for rule, s in added if rule.call in busy}
        names = {(rule.call, rule.name) for rule, _ in added}
        taken = {call for call, _ in names} - {PASS}
        kept = [(r, s) for r, s in base if r.call not in taken or (r.call, r.name) in names]
        ordered = sorted(added + kept, key=lambda pair: -pair[0].priority)
        return AgreedRules(ordered, frozenset(idle))
