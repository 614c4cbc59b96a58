"""CSV as people save it, streamed through the standard library's parser."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from ...errors import UserError
from ...text import decoded
from .columns import CHUNK_ROWS, LABELS, Chunk, Layout, normal

Decimal = Literal["auto", "point", "comma"]
_DELIMITERS = ",;\t| "
_TITLE_LINES, _MAX_LINE = 100, 2**20
_CHUNK_CELLS = 2**20
_MAX_SKIPPED, _SKIPPED_A_ROW = 2**20, 10  # a spreadsheet may save all its 2**20 lines
_SHORT_LINE = 128  # characters; a longer line counts as several skipped ones
_TOTAL = re.compile(r"((grand|sub)[ _-]?)?(totals?|sum|mean|average):?", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,][0-9]{3})+")


class _Row(NamedTuple):
    number: int  # of its first line
    cells: list[str]


def _lines(path: Path) -> Generator[str, None, None]:
    with path.open("rb") as file:
        if file.peek().startswith(b"PK\x03\x04"):
            raise UserError("it is a workbook or a zip archive; save it as CSV")
        raw = gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
        with decoded(raw) as text:
            while line := text.readline(_MAX_LINE + 1):
                if len(line) > _MAX_LINE:
                    raise UserError(f"it has a line of more than {_MAX_LINE:,} characters")
                yield line.removeprefix("\ufeff")  # files joined end to end have one each


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip().replace(",", ".")))


class Delimited:
    def __init__(self, path: Path, ignore: Sequence[str], decimal: Decimal) -> None:
        self._path, self.skipped = path, Counter[str]()
        with closing(_lines(path)) as lines:
            head = list(islice(lines, _TITLE_LINES + 1))
        self._header_line, self._delimiter, names = _find_header(head[:_TITLE_LINES])
        self._header = [normal(name) for name in names]
        if self._has_row_names(head[self._header_line :], len(names)):
            names = ["", *names]
        self.layout = Layout.of(names, ignore)
        self._chunk_rows = max(1, min(CHUNK_ROWS, _CHUNK_CELLS // len(names)))
        self._comma = self._guess_comma() if decimal == "auto" else decimal == "comma"

    def _has_row_names(self, lines: list[str], width: int) -> bool:
        """R writes a name before each row, quoted or counting from 1, and none in the header."""
        lines = [line for line in lines if line.strip() and not line.startswith("#")]
        rows = [_split(line, self._delimiter) for line in lines]
        rows = [row for row in rows if [*map(normal, row)] != self._header]
        if not rows or any(len(row) != width + 1 or not row[-1].strip() for row in rows):
            return False
        counts = [row[0] for row in rows] == [str(n) for n in range(1, len(rows) + 1)]
        quoted = all(line.startswith('"') for line in lines)
        return quoted or (counts and len(rows) > 1)

    def _guess_comma(self) -> bool:
        doubtful = None
        for number, cells in islice(self._rows(), CHUNK_ROWS):
            if "," not in "".join(cells):
                continue
            for place in self.layout.places:
                if "," not in (text := cells[place].strip()):
                    continue
                if self._delimiter == ";" or not _MAYBE_THOUSANDS.fullmatch(text):
                    return text.rfind(",") > text.rfind(".")
                doubtful = doubtful or (number, place, f"'{text}' may be a fraction or thousands")
        if doubtful:
            error = self.layout.refusal(*doubtful)
            raise UserError(f"{error}; give data.decimal=comma, or save it without separators")
        return False

    def chunks(self) -> Iterator[Chunk]:
        """The rows. `skipped` then counts the other lines, by kind."""
        rows, game = self._rows(), self.layout.game
        some, sums = list(islice(rows, self._chunk_rows)), np.zeros(len(self.layout.places))
        while some:
            numbers = self._numbers(some)
            following, sums = list(islice(rows, self._chunk_rows)), sums + numbers.sum(axis=0)
            if not following and _adds_up(numbers, sums):
                self.skipped["total"] += 1
                some, numbers = some[:-1], numbers[:-1]
            games = None if game is None else [row.cells[game].strip() for row in some]
            if some:
                yield Chunk(numbers, games, [row.number for row in some])
            some = following

    def _rows(self) -> Iterator[_Row]:
        self.skipped = Counter({"title": self._header_line - 1})
        width, start = len(self.layout.names), 0  # `start` is 0 between two rows
        allowance = _MAX_SKIPPED

        def skip(kind: str, characters: int) -> None:
            nonlocal allowance
            self.skipped[kind] += 1
            allowance -= 1 + characters // _SHORT_LINE
            if allowance < 0:
                raise UserError(f"it has too many {kind} lines for the rows that it holds")

        def data_lines() -> Iterator[str]:
            """The parser must not see a comment, since a quote in it would run on."""
            nonlocal start
            for number, line in islice(enumerate(_lines(self._path), 1), self._header_line, None):
                if not start and (kind := self._skipped_as(line)):
                    skip(kind, len(line))
                else:
                    start = start or number
                    yield line

        try:
            for cells in csv.reader(data_lines(), delimiter=self._delimiter, skipinitialspace=True):
                number, start = start, 0
                if kind := self._heading_or_total(cells):
                    skip(kind, sum(map(len, cells)))
                    continue
                allowance += _SKIPPED_A_ROW
                self._check_quotes(number, cells)
                if "".join(cells[width:]).strip():
                    raise UserError(f"row {number} has {len(cells)} cells, and the header {width}")
                yield _Row(number, cells + [""] * (width - len(cells)))
        except csv.Error as error:
            raise UserError(f"row {start}: {error}; is a quote left open?") from None

    def _skipped_as(self, line: str) -> str | None:
        if not line.strip(_DELIMITERS + '"\n\x1a\xa0'):
            return "blank"
        if not line.lstrip().startswith("#"):
            return None
        if line.count(self._delimiter) < max(self.layout.places):
            return "comment"
        # A whole row that begins with an id such as `#12`, or with Excel's `#N/A`, is data.
        cells, places = _split(line.lstrip(), self._delimiter), self.layout.places
        is_whole = len(cells) > max(places) and sum(map(_is_number, cells)) >= len(places) - 1
        commented_out = cells[0].lstrip("#")[:1] in ("", " ") or (
            0 in places and _is_number(cells[0].lstrip("#"))
        )
        return None if is_whole and not commented_out else "comment"

    def _heading_or_total(self, cells: list[str]) -> str | None:
        names, game = self._header, self.layout.game or 0
        if normal(cells[0]) == names[0] and [*map(normal, cells)] == names:
            return "repeated header"
        captions = cells[0], *cells[game : game + 1]
        return "total" if any(_TOTAL.fullmatch(cell.strip()) for cell in captions) else None

    def _check_quotes(self, number: int, cells: list[str]) -> None:
        """A quoted cell may have several lines, but one that holds rows has swallowed them."""
        if "\n" in "".join(cells):
            for cell in cells:
                numbers = sum(
                    map(_is_number, cell.replace("\n", self._delimiter).split(self._delimiter))
                )
                if "\n" in cell.strip() and numbers >= len(self.layout.places):
                    raise UserError(f"row {number} opens a quote that takes in the rows after it")

    def _numbers(self, rows: list[_Row]) -> np.ndarray:
        pick = itemgetter(*self.layout.places)
        table = [pick(row.cells) for row in rows]
        text = "".join(map("".join, table))
        if not self._comma and text.isascii() and "_" not in text:  # Python reads 1_0 as 10
            with suppress(ValueError):
                return np.array(table, np.float64)
        places = self.layout.places
        return np.array([[self._number(row, place) for place in places] for row in rows])

    def _number(self, row: _Row, place: int) -> float:
        cell = row.cells[place].strip()
        if cell.isascii() and cell.isdigit():
            return float(cell)
        text = cell.replace("−", "-")
        if self._comma:
            if "." in text:
                problem = f"'{cell[:40]}' has a point, in a table with decimal commas"
                raise self.layout.refusal(row.number, place, problem)
            text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text):
            raise self.layout.not_a_number(row.number, place, cell)
        return float(text)


def _adds_up(numbers: np.ndarray, sums: np.ndarray) -> bool:
    """Whether the last of `numbers` totals the rows above it. `sums` are of them and itself."""
    last, others = numbers[-1], numbers[:-1]
    exceeds_all = (last > others.max(axis=0, initial=0)).any()  # or a copy of a row would count
    return bool(exceeds_all and np.allclose(last, sums - last, rtol=1e-3, atol=0.01))


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The number, delimiter and cells of the widest line that names a label.

    A title may name one too, but is narrower.
    """
    for delimiters in (_DELIMITERS[:-1], " "):
        splits = (
            (number, delimiter, _split(line.removeprefix("#"), delimiter))
            for number, line in enumerate(lines, 1)
            for delimiter in delimiters
        )
        headers = [s for s in splits if len(s[2]) > 1 and {*map(normal, s[2])} & {*LABELS}]
        if headers:
            return max(headers, key=lambda header: sum(map(bool, header[2])))
    raise UserError("it has no header with a column called eval, margin or result")
