"""Conventions that users keep in files of their own."""

import functools
import hashlib
import inspect
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ....errors import UserError
from ..hand_sets.constraints import Constraint
from ..laws.auction import CALLS, STRAINS
from .position import Force, Position
from .rules import Book, Convention, Rule, Table, can_match

_KINDS = {"when": Constraint, "name": str, "force": Force, "alert": str, "priority": int}
_MOST_BYTES = 1_000_000
_SHIPPED_PACKAGE = "plyground.engines.bridge.conventions"
# The cheapest bid in a strain, or a jump, can lie above 7NT. It is illegal, and no mistake.
_WRITABLE = {*CALLS, *(f"{level}{strain}" for level in (8, 9, 10) for strain in STRAINS)}


@dataclass(frozen=True)
class ConventionFile:
    """A file's path and content. The content travels to workers, which never read the path."""

    path: str
    source: bytes

    @classmethod
    def read(cls, path: Path | str) -> "ConventionFile":
        try:
            with Path(path).expanduser().open("rb") as file:
                source = file.read(_MOST_BYTES + 1)
        except OSError as error:
            raise UserError(f"cannot read the convention in {path}: {error.strerror}") from None
        if len(source) > _MOST_BYTES:
            raise UserError(f"{path} is too large: a convention has at most {_MOST_BYTES:,} bytes")
        return cls(str(path), source)

    @property
    def name(self) -> str:
        """The name of the convention, and of the knob that switches it."""
        return Path(self.path).stem

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.source).hexdigest()


@functools.cache
def load(file: ConventionFile) -> Convention:
    """Run the file, once in each process. It is on by default, since somebody has asked for it."""
    names: dict[str, object] = {"__file__": file.path}
    names["__package__"] = _SHIPPED_PACKAGE  # for the relative imports in a copy of a shipped file
    try:
        exec(compile(file.source, file.path, "exec", dont_inherit=True), names)
    except Exception as error:
        raise _located(error, file.path) from None
    convention = names.get("CONVENTION")
    if isinstance(convention, Convention):
        for patterns, table in convention.book.tables + convention.defence.tables:
            if patterns and not any(map(can_match, patterns)):
                fault = UserError(
                    "no auction matches this table: a pattern begins with the opening bid, "
                    "and its calls must be legal"
                )
                raise _located(fault, file.path, _first_line(table))
    return replace(checked(convention, file.path), default=True)


def checked(convention: object, path: str) -> Convention:
    """The same convention, with tables whose mistakes are reported by their line of `path`."""
    if not isinstance(convention, Convention):
        raise UserError(f"{path} must define CONVENTION = Convention(...)")
    if not convention.book.tables:
        raise UserError(f"{path} has no rules: put @CONVENTION.book.after(...) on a function")
    books = Book(), Book()
    for copy, book in zip(books, (convention.book, convention.defence), strict=True):
        tables = {table: _checked_table(table, path) for _, table in book.tables}
        copy.tables = [(patterns, tables[table]) for patterns, table in book.tables]
        copy.answered, copy.narrow = book.answered, {tables[table] for table in book.narrow}
    return replace(convention, book=books[0], defence=books[1])


def _first_line(table: Table) -> int | None:
    return inspect.unwrap(table).__code__.co_firstlineno if inspect.isfunction(table) else None


def _checked_table(table: Table, path: str) -> Table:
    first = _first_line(table)

    def checked_rules(position: Position) -> Iterator[Rule]:
        line = first
        try:
            rules = table(position)
            for rule in rules:
                if inspect.isgenerator(rules) and rules.gi_frame:
                    line = rules.gi_frame.f_lineno
                _check_rule(rule)
                yield rule
        except Exception as error:
            auction = " ".join(position.calls) or "no bid"
            raise UserError(f"{_located(error, path, line)} (after {auction})") from None

    return checked_rules


def _check_rule(rule: object) -> None:
    if not isinstance(rule, Rule):
        raise UserError(f"a table must yield Rule(...), not {rule!r}")
    if rule.call not in _WRITABLE:
        raise UserError(f"the rule {rule.name!r} makes {rule.call}, which is no call")
    for field, kind in _KINDS.items():
        if not isinstance(value := getattr(rule, field), kind):
            raise UserError(f"a rule's `{field}` must be a {kind.__name__}, not {value!r}")


def _located(error: Exception, path: str, line: int | None = None) -> UserError:
    """`error` with the last line of `path` that it passed through, or else `line`."""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == path:
            line = number
    reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename == path:
        line, reason = error.lineno, error.msg
    return UserError(f"{path}, line {line}: {reason}" if line else f"{path}: {reason}")
