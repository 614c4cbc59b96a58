"""CSV as people save it, streamed."""

import codecs
import csv
import gzip
import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Literal, TextIO

import numpy as np

from ...errors import UserError
from .columns import LABELS, Chunk, Layout, normal

Decimal = Literal["auto", "point", "comma"]
_DELIMITERS = ",;\t| "
_TITLE_LINES, _CHUNK_LINES, _MAX_LINE = 100, 4096, 2**20
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,][0-9]{3})+")
_NOT_PLAIN = re.compile(r'["_\0]|[^\x00-\x7f]')


def _open(path: Path) -> TextIO:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    raw = gzip.open(path) if zipped else path.open("rb")  # noqa: SIM115
    start = raw.read(4)
    raw.seek(0)
    if start.startswith(b"PK\x03\x04"):
        raw.close()
        raise UserError("it is a workbook or a zip archive; save it as CSV")
    # Names and numbers are nearly always ASCII, so an old code page needs no decoding.
    marked = start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = json.detect_encoding(start) if marked or b"\0" in start else "utf-8"
    return io.TextIOWrapper(raw, encoding, errors="backslashreplace")


def _lines(file: TextIO) -> Iterator[str]:
    while line := file.readline(_MAX_LINE + 1):
        if len(line) > _MAX_LINE:
            raise UserError(f"it has a line of more than {_MAX_LINE:,} characters")
        yield line


def _split(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _blank(line: str) -> bool:
    return not line.strip(_DELIMITERS + '"\n\x1a\xa0') or line.lstrip().startswith("#")


class Delimited:
    def __init__(self, path: Path, ignore: Sequence[str], decimal: Decimal) -> None:
        self._path = path
        with _open(path) as file:
            head = list(islice(_lines(file), _TITLE_LINES + _CHUNK_LINES))
        self._skip, self._delimiter, names = self._find_header(head[:_TITLE_LINES])
        self.layout = Layout.of(names, ignore)
        self._comma = (
            self._guess_comma(head[self._skip :]) if decimal == "auto" else decimal == "comma"
        )

    @staticmethod
    def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
        """The widest line that names a label; a title may name one too, but is narrower."""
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

    def _guess_comma(self, lines: list[str]) -> bool:
        places = self.layout.places
        doubtful = None
        for number, line in enumerate(lines, self._skip + 1):
            if _blank(line) or ("," if self._delimiter != "," else '"') not in line:
                continue
            cells = _split(line, self._delimiter)
            for place in (p for p in places if p < len(cells) and "," in cells[p]):
                text = cells[place].strip()
                if self._delimiter == ";" or not _MAYBE_THOUSANDS.fullmatch(text):
                    return text.rfind(",") > text.rfind(".")
                doubtful = doubtful or (number, place, f"'{text}' may be a fraction or thousands")
        if doubtful:
            error = self.layout.refusal(*doubtful)
            raise UserError(f"{error}; give data.decimal=comma, or save it without separators")
        return False

    def chunks(self) -> Iterator[Chunk]:
        with _open(self._path) as file:
            lines, first = islice(_lines(file), self._skip, None), self._skip + 1
            while block := list(islice(lines, _CHUNK_LINES)):
                chunk, used = self._plain(block, first), len(block)
                if chunk is None:
                    chunk, used = self._careful(block, lines, first)
                first += used
                if chunk.rows:
                    yield chunk

    def _plain(self, block: list[str], first: int) -> Chunk | None:
        """The quick way, for lines that hold no surprise."""
        layout, delimiter, text = self.layout, self._delimiter, "".join(block)
        if _NOT_PLAIN.search(text) or "#" in text or (self._comma and "." in text):
            return None
        if {line.count(delimiter) for line in block} != {len(layout.names) - 1}:
            return None
        if self._comma and delimiter != ",":
            text = text.replace(",", ".")
        with suppress(ValueError):
            numbers = np.loadtxt(
                io.StringIO(text), delimiter=delimiter, usecols=layout.places, ndmin=2
            )
            game = layout.game
            games = (
                None
                if game is None
                else [line.split(delimiter, game + 1)[game].strip() for line in block]
            )
            return Chunk(numbers, games, range(first, first + len(block)))
        return None

    def _careful(self, block: list[str], more: Iterator[str], first: int) -> tuple[Chunk, int]:
        """Cell by cell. A quoted cell may run on into `more`; also gives the lines used."""
        layout, numbers, games, rows = self.layout, [], [], []
        reader = csv.reader(chain(block, more), delimiter=self._delimiter, skipinitialspace=True)
        while reader.line_num < len(block):
            row, blank = first + reader.line_num, _blank(block[reader.line_num])
            try:
                cells = [cell.strip() for cell in next(reader)]
            except csv.Error as error:
                raise UserError(f"row {row}: {error}") from None
            if blank or cells == [name.strip() for name in layout.names]:  # files joined end to end
                continue
            if any(cells[len(layout.names) :]):
                raise UserError(
                    f"row {row} has {len(cells)} cells, and the header {len(layout.names)}"
                )
            cells += [""] * (len(layout.names) - len(cells))
            numbers.append([self._number(cells[place], row, place) for place in layout.places])
            games.append(None if layout.game is None else cells[layout.game])
            rows.append(row)
        return Chunk(
            np.array(numbers), None if layout.game is None else games, rows
        ), reader.line_num

    def _number(self, cell: str, row: int, place: int) -> float:
        if cell.isascii() and cell.isdigit():
            return float(cell)
        text = cell.replace("−", "-")
        if self._comma:
            if "." in text:
                problem = f"'{cell[:40]}' has a point, in a table with decimal commas"
                raise self.layout.refusal(row, place, problem)
            text = text.replace(",", ".")
        if not _NUMBER.fullmatch(text):
            raise self.layout.not_a_number(row, place, cell)
        return float(text)
