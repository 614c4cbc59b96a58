"""Everything that a pair has agreed, and the rules that this gives in a position."""

import functools
from typing import NamedTuple

import numpy as np

from ..laws.auction import PASS
from .agreed_rules import NO_RULES, SYSTEM, AgreedRules, merged
from .facts import FACTS, Facts
from .position import KnobValues, Position
from .rules import Book, Convention, FactsTable, Pattern, Rule, SystemBook, Table


class Played(NamedTuple):
    """A convention that is switched on, with the values of the knobs that it declares."""

    name: str
    convention: Convention
    knobs: tuple[tuple[str, bool | int | float], ...] = ()


class System(NamedTuple):
    """Everything that a pair has agreed."""

    books: tuple[SystemBook, ...]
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


@functools.cache
def _narrow_tables(
    books: tuple[Book, ...],
) -> tuple[tuple[FactsTable, ...], set[str], set[Table]]:
    return (
        tuple(t for book in books if isinstance(book, SystemBook) for t in book.facts_tables),
        {name for book in books for name in book.answered},
        {table for book in books for table in book.narrow},
    )


class TableIndex:
    """One side's tables that match an auction so far. `after` follows the auction by a call."""

    def __init__(self, entries: list[_Entry], books: tuple[Book, ...] = ()) -> None:
        self._entries, self._books = entries, books
        self.settled = all(entry.patterns is None for entry in entries)
        matching = [entry for entry in entries if entry.patterns is None or () in entry.patterns]
        self._system = [entry.table for entry in matching if entry.source == SYSTEM]
        self._facts_tables, self.answered, narrow = _narrow_tables(books)
        """`answered` are the names of partner's rules that have a table to answer them."""
        self._conventions = [entry for entry in matching if entry.source != SYSTEM]
        self._unprompted = [entry for entry in self._conventions if entry.table not in narrow]
        self.needs_position = any(entry.table not in narrow for entry in matching)
        """If not, and partner's call is not among the `answered`, `plain_rules` will do."""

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
            ],
            tuple(book for book, _, _ in books),
        )

    def after(self, call: str) -> "TableIndex":
        if self.settled:
            return self
        entries = []
        for entry in self._entries:
            table, source, knobs, patterns = entry
            if patterns is None:
                entries.append(entry)
            elif rest := [p[1:] for p in patterns if p and call in p[0]]:
                entries.append(_Entry(table, source, knobs, rest))
        return TableIndex(entries, self._books)

    def rules(self, position: Position) -> AgreedRules:
        base: list[Rule] = []
        for table in self._system:
            base += table(position)
        added: list[tuple[Rule, str]] = []
        is_answer = position.said(2).name in self.answered
        for entry in self._conventions if is_answer else self._unprompted:
            added += [(r, entry.source) for r in entry.table(position.with_knobs(entry.knobs))]
        return merged(tuple(base), tuple(added))

    def plain_rules(self, partner_acted: bool, facts: np.ndarray) -> AgreedRules:
        """The same as `rules`, from a position's `facts_record` alone."""
        return NO_RULES if partner_acted else _from_facts(self._facts_tables, facts.tobytes())


@functools.lru_cache(maxsize=16384)
def _from_facts(tables: tuple[FactsTable, ...], facts: bytes) -> AgreedRules:
    named = Facts._make(np.frombuffer(facts, FACTS).item())
    return merged(tuple([rule for table in tables for rule in table(named)]))


class Indices:
    """The tables of both sides, the dealer's first."""

    def __init__(self, by_side: tuple[TableIndex, TableIndex], opened: bool = False) -> None:
        self.by_side, self._opened = by_side, opened
        self._after: dict[str, Indices] = {}

    def after(self, call: str) -> "Indices":
        if call not in self._after:
            first, second = self.by_side
            # Patterns leave out the passes before the opening.
            same = (first.settled and second.settled) or (call == PASS and not self._opened)
            following = self if same else Indices((first.after(call), second.after(call)), True)
            self._after[call] = following
        return self._after[call]
