"""Reading a user's file with one position or decision a line, gzipped or not."""

import gzip
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ...errors import UserError
from ...text import decode

T = TypeVar("T")
MAX_MIB = 256
MAX_LINES = 10**6
MAX_LINE_LENGTH = 2**20
_GZIP = b"\x1f\x8b"


def read_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """`parse` of each line that is not blank. Its `UserError` gets the file and the line number."""
    try:
        text = decode(_content(path))
    except (OSError, EOFError, zlib.error, UserError) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    parsed = []
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined have a byte order mark in the middle.
        if content := line.removeprefix("\ufeff").strip():
            try:
                if len(content) > MAX_LINE_LENGTH:
                    raise UserError(f"it is longer than the limit of {MAX_LINE_LENGTH:,}")
                parsed.append(parse(content))
            except UserError as error:
                raise UserError(f"{path}, line {number}: {error}") from None
    if not parsed:
        raise UserError(f"{path}: it is empty")
    return parsed


def json_value(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise UserError(f"not one JSON object ({error})") from None


def required(entry: Any, name: str) -> Any:
    """A field of a JSON object."""
    if not isinstance(entry, dict) or entry.get(name) is None:
        raise UserError(f'an object with "{name}" is needed, not {json.dumps(entry):.60}')
    return entry[name]


def _content(path: Path) -> bytes:
    """Read a piece at a time, so that a file is refused as soon as it passes a limit."""
    pieces, lines = [], 0
    with path.expanduser().open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
        while piece := stream.read(2**20):
            pieces.append(piece)
            lines += max(piece.count(b"\n"), piece.count(b"\r"))
            if lines > MAX_LINES:
                raise UserError(f"it has more than the limit of {MAX_LINES:,} lines")
            if len(pieces) > MAX_MIB:
                raise UserError(f"it has more than the limit of {MAX_MIB} MiB")
    return b"".join(pieces)
