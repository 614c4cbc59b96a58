"""Matches into the library. Each is judged once, and a bad one does not stop the rest."""

import hashlib
import io
import json
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path, PurePath
from typing import NamedTuple, TypeAlias
from zipfile import BadZipFile, ZipFile, ZipInfo

from ...arenas.moves.grader import Judge
from ...errors import UserError
from ...migrations.reviews import upgraded
from ...runs.executor import Executor
from ...runs.versions import fingerprints, users_files
from ...settings import walk
from .judging import Progress, judge_matches
from .records import Match, Review, Turn, digest
from .store import Library

GRADING = "review/2"
"""Its version rises when a change to the grader makes the kept reviews out of date."""
MAX_BYTES, MAX_FILES = 16 * 2**20, 20_000
_TOO_LONG = f"it is longer than the limit of {MAX_BYTES:,} bytes"
_AT_ONCE = 16
"""The matches whose turns the workers are sent together."""
_SAME_ANSWERS = ("threads", "batch")
"""An engine's settings that do not change what it finds."""
_UNREADABLE = ValueError, OSError, EOFError, RuntimeError, BadZipFile, zlib.error, lzma.LZMAError
File: TypeAlias = tuple[str, bytes | Path]
"""A name, with the content or where to find it."""


class _Entry(NamedTuple):
    name: str
    match: Match | None = None
    file: str | None = None  # the digest of its content and its judge
    key: str | None = None  # of its review, if the library knows the file
    problem: str | None = None


def add_matches(
    library: Library,
    matches: Sequence[Match],
    judge: Judge,
    executor: Executor | None = None,
    *,
    own_seats: bool = False,
) -> Iterator[Progress]:
    """With `own_seats`, a kept review will not do if it has other names or has them swapped."""
    entries = [_Entry(match.source, match) for match in matches]
    return _Import(library, judge, executor, len(entries), own_seats).run(entries)


def add_files(
    library: Library,
    files: Iterable[File],
    read: Callable[[bytes], Match],
    judge: Judge,
    executor: Executor | None = None,
) -> Iterator[Progress]:
    """A zip file stands for the files in it."""
    open_zip = lru_cache(maxsize=1)(_open_zip)  # a process may have only so many files open
    loaders = [loader for file in files for loader in _loaders(*file, open_zip)]
    if len(loaders) > MAX_FILES:
        raise UserError(f"{len(loaders):,} files are more than the limit of {MAX_FILES:,} at once")
    work, known = _Import(library, judge, executor, len(loaders)), library.files()

    def entry(name: str, load: Callable[[], bytes]) -> _Entry:
        try:
            if len(content := load()) > MAX_BYTES:
                raise UserError(_TOO_LONG)
            file = digest(hashlib.sha256(content).hexdigest(), work.judge_id)
            if key := known.get(file):
                return _Entry(name, key=key)
            return _Entry(name, read(content).model_copy(update={"source": name}), file)
        except _UNREADABLE as error:
            reason = getattr(error, "strerror", None) or str(error) or "it is cut short"
            return _Entry(name, problem=reason)

    return work.run(entry(name, load) for name, load in loaders)


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts if part != "..")


def _open_zip(content: bytes | Path) -> ZipFile:
    return ZipFile(content if isinstance(content, Path) else io.BytesIO(content))


def _loaders(
    name: str, content: bytes | Path, open_zip: Callable[[bytes | Path], ZipFile]
) -> list[tuple[str, Callable[[], bytes]]]:
    """Each gives one byte more than `MAX_BYTES` at most."""
    name = name.encode(errors="replace").decode()  # a file's name need not be text

    def load() -> bytes:
        with content.open("rb") if isinstance(content, Path) else io.BytesIO(content) as file:
            return file.read(MAX_BYTES + 1)

    def load_member(member: ZipInfo) -> bytes:
        if member.file_size > MAX_BYTES:  # bzip2 would unpack it whole, however little is read
            raise UserError(_TOO_LONG)
        if member.flag_bits & 1:
            raise UserError("it needs a password")
        with open_zip(content).open(member) as file:
            return file.read(MAX_BYTES + 1)

    def refuse(reason: str) -> bytes:
        raise UserError(reason)

    if not name.lower().endswith(".zip"):
        return [(name, load)]
    try:
        members = open_zip(content).infolist()
    except _UNREADABLE as error:
        return [(name, partial(refuse, f"it cannot be read as a zip file ({error})"))]
    return [
        (f"{name}/{member.filename}", partial(load_member, member))
        for member in members
        if not (member.is_dir() or is_hidden(PurePath(member.filename)))
    ] or [(name, partial(refuse, "it holds no file"))]


class _Import:
    def __init__(
        self,
        library: Library,
        judge: Judge,
        executor: Executor | None,
        total: int,
        own_seats: bool = False,
    ) -> None:
        self._library, self._judge, self._executor = library, judge, executor or Executor(1)
        self._done, self._total, self._own_seats = 0, total, own_seats
        self._waiting: dict[str, list[_Entry]] = {}  # the copies of each match, by their `twins`
        settings = [
            (entry.key, entry.fingerprint or str(entry.value))
            for entry in walk(judge)
            if not (entry.is_group or entry.value == entry.default)
            and not entry.key.endswith(_SAME_ANSWERS)
        ]
        code = [hashlib.sha256(file.read_bytes()).hexdigest() for file in users_files(judge, {})]
        self.judge_id = digest(GRADING, judge.engine.name, settings, fingerprints(judge), *code)

    def run(self, entries: Iterable[_Entry]) -> Iterator[Progress]:
        for entry in entries:
            entry = entry if entry.match is None else self._looked_up(entry, entry.match)
            if entry.key or entry.problem:
                yield self._ended(entry, known=bool(entry.key))
            if len(self._waiting) == _AT_ONCE:
                yield from self._judge_waiting()
        yield from self._judge_waiting()

    def _looked_up(self, entry: _Entry, match: Match) -> _Entry:
        """With the key of its review or its problem, or else it now waits to be judged."""
        try:
            if not match.turns:
                raise UserError("; ".join(["there is no move to review", *match.warnings]))
            twins = digest(match.course(), match.rules, self.judge_id)
        except UserError as error:
            return entry._replace(problem=str(error))
        keys = self._library.twin_keys(twins)
        if self._own_seats:
            keys = [key for key in keys if key == self._key(match)]
        if keys:
            return entry._replace(key=keys[0])
        self._waiting.setdefault(twins, []).append(entry)
        return entry

    def _key(self, match: Match) -> str:
        return digest(match.model_dump(mode="json", exclude={"source"}), self.judge_id)

    def _judge_waiting(self) -> Iterator[Progress]:
        waiting, self._waiting = self._waiting, {}
        firsts = {twins: first.match for twins, (first, *_) in waiting.items() if first.match}
        twins_of = {self._key(match): twins for twins, match in firsts.items()}
        matches = {key: firsts[twins] for key, twins in twins_of.items()}
        for key, share, end in judge_matches(self._library, matches, self._judge, self._executor):
            copies = waiting[twins_of[key]]
            if end is None:
                yield Progress(self._done + share, self._total, copies[0].name)
            elif isinstance(end, UserError):
                yield from (self._ended(copy._replace(problem=str(end))) for copy in copies)
            else:
                self._library.add(end, matches[key].course(), twins_of[key])
                for number, copy in enumerate(copies):
                    yield self._ended(copy._replace(key=key), known=number > 0)

    def _ended(self, entry: _Entry, known: bool = False) -> Progress:
        if entry.file and entry.key:
            self._library.note_file(entry.file, entry.key)
        self._done += 1
        return Progress(self._done, self._total, entry.name, entry.key, entry.problem, known)


def import_old_reviews(library: Library, folder: Path) -> list[str]:
    """Read in the app's reviews of format 1, each once. Gives what is wrong with any of them."""
    known, faults = library.files(), []
    for path in sorted(folder.glob("*.json")):
        if (file := f"web/{path.name}") in known or path.is_symlink():
            continue
        try:
            review = Review.model_validate(upgraded(json.loads(path.read_bytes()), path.stem))
            turns = [Turn(position=one.position, move=one.move) for one in review.judgements]
            summed = review.summed_up()
            summed.totals = review.totals or summed.totals
            summed = Review.model_validate_json(summed.model_dump_json())  # it must read back
            course = Match(game=review.game, names=review.names, turns=turns).course()
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as e:
            faults.append(f"{path} is damaged ({e!s:.200})")
            continue
        library.add(summed, course)
        library.note_file(file, review.key)
    return faults
