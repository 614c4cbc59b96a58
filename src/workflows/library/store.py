"""The library's SQLite file. Each change is one transaction, so a kill leaves it whole."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from ...arenas.moves.judgement import Judgement
from ...errors import UserError
from .records import Review, Summary, beginning, is_part

FORMAT = 1
_SECONDS_TO_WAIT = 60  # for another process's transaction
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS reviews (
    key TEXT PRIMARY KEY, game TEXT, course TEXT, twins TEXT, summary TEXT, errors BLOB, review BLOB
);
CREATE INDEX IF NOT EXISTS reviews_by_twins ON reviews (twins);
CREATE TABLE IF NOT EXISTS files (digest TEXT PRIMARY KEY, key TEXT);
CREATE TABLE IF NOT EXISTS stretches (key TEXT, start INT, judged TEXT, PRIMARY KEY (key, start));
CREATE TABLE IF NOT EXISTS cards (problem TEXT PRIMARY KEY, due REAL, streak INT);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_JUDGEMENTS = TypeAdapter(list[Judgement])


class NoSuchReview(UserError):
    """The library has no review with the key that was given."""


class Card(NamedTuple):
    """Where a problem stands in the drill."""

    due: float  # as `time.time` counts
    streak: int  # of right answers


@dataclass(frozen=True)
class Library:
    """Opens its file for each call, so threads and processes can share it."""

    path: Path

    def summaries(
        self, game: str | None = None, keys: Collection[str] | None = None
    ) -> list[Summary]:
        """One for each match, the newest first: its longest copy, and then one rechecked."""
        with self._open() as db:
            query = "SELECT key, course, summary FROM reviews WHERE game = coalesce(?, game)"
            found = [
                (course, Summary.model_validate_json(summary))
                for key, course, summary in db.execute(f"{query} ORDER BY rowid", (game,))
                if keys is None or key in keys
            ]
        found.sort(key=lambda row: (len(row[0]), bool(row[1].rechecked), row[1].time))
        kept, wholes = [], defaultdict[tuple[str, str], list[str]](list)
        for course, summary in reversed(found):
            alike = wholes[beginning(course)]
            if not any(is_part(course, whole) for whole in alike):
                alike.append(course)
                kept.append(summary)
        return sorted(kept, key=lambda summary: summary.time, reverse=True)

    def review(self, key: str) -> Review:
        with self._open() as db:
            return Review.model_validate_json(zlib.decompress(self._column(db, "review", key)))

    def errors(self, keys: Sequence[str]) -> list[list[Judgement]]:
        """Each review's errors alone, which are quicker to read."""
        with self._open() as db:
            packed = (self._column(db, "errors", key) for key in keys)
            return [_JUDGEMENTS.validate_json(zlib.decompress(one)) for one in packed]

    def add(self, review: Review, course: str, twins: str = "") -> None:
        """Reviews with the same `twins` are of one match, by one judge."""
        with self._open() as db:
            row = review.key, review.game, course, twins, *_columns(review)
            db.execute("INSERT OR IGNORE INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            db.execute("DELETE FROM stretches WHERE key = ?", (review.key,))

    def update(self, review: Review) -> None:
        with self._open() as db:
            change = "UPDATE reviews SET summary = ?, errors = ?, review = ? WHERE key = ?"
            db.execute(change, (*_columns(review), review.key))

    def delete(self, key: str) -> None:
        """With the other reviews of its match, which `summaries` hides behind it."""
        with self._open() as db:
            whole = str(self._column(db, "course", key))
            db.create_function("is_part", 2, is_part)
            db.execute("DELETE FROM reviews WHERE is_part(course, ?)", (whole,))

    def twin_keys(self, twins: str) -> list[str]:
        with self._open() as db:
            query = "SELECT key FROM reviews WHERE twins = ? ORDER BY rowid"
            return [key for (key,) in db.execute(query, (twins,))]

    def files(self) -> dict[str, str | None]:
        """The key of each file's review, by its digest; None once that has been deleted."""
        with self._open() as db:
            query = "SELECT digest, reviews.key FROM files LEFT JOIN reviews USING (key)"
            return dict(db.execute(query).fetchall())

    def note_file(self, digest: str, key: str) -> None:
        with self._open() as db:
            db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (digest, key))

    def stretches(self, key: str) -> dict[int, list[Judgement]]:
        """What is judged of an unfinished review, by the index of each stretch's first turn."""
        with self._open() as db:
            rows = db.execute("SELECT start, judged FROM stretches WHERE key = ?", (key,))
            return {start: _JUDGEMENTS.validate_json(judged) for start, judged in rows}

    def add_stretch(self, key: str, start: int, judged: list[Judgement]) -> None:
        with self._open() as db:
            row = key, start, _JUDGEMENTS.dump_json(judged).decode()
            db.execute("INSERT OR REPLACE INTO stretches VALUES (?, ?, ?)", row)

    def cards(self) -> dict[str, Card]:
        with self._open() as db:
            return {problem: Card(*card) for problem, *card in db.execute("SELECT * FROM cards")}

    def set_card(self, problem: str, card: Card) -> None:
        with self._open() as db:
            db.execute("INSERT OR REPLACE INTO cards VALUES (?, ?, ?)", (problem, *card))

    def _column(self, db: sqlite3.Connection, name: str, key: str) -> bytes:
        if row := db.execute(f"SELECT {name} FROM reviews WHERE key = ?", (key,)).fetchone():
            return row[0]
        raise NoSuchReview(f"{self.path} has no review called {key}")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, _SECONDS_TO_WAIT)) as db, db:
                query = "SELECT user_version, (SELECT count(*) FROM sqlite_master)"
                version, tables = db.execute(f"{query} FROM pragma_user_version").fetchone()
                if version > FORMAT:
                    raise UserError(f"its format is {version}, which needs a newer Plyground")
                if tables and not version:
                    raise UserError("it is another program's database")
                if not version:
                    db.executescript(_SCHEMA)
                yield db
        except NoSuchReview:
            raise
        except (sqlite3.Error, OSError, zlib.error, ValueError) as error:
            raise UserError(f"cannot use the library {self.path}: {error}") from None


def _columns(review: Review) -> tuple[str, bytes, bytes]:
    errors = _JUDGEMENTS.dump_json([one for one in review.judgements if one.is_error])
    summary = review.model_dump_json(include=set(Summary.model_fields))
    return summary, zlib.compress(errors), zlib.compress(review.model_dump_json().encode())
