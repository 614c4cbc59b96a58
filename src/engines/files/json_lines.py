"""Reading a user's file with one position or decision a line, gzipped or not."""

import gzip
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from ...errors import UserError

T = TypeVar("T")
MAX_BYTES = 2**28
MAX_LINES = 10**6
_GZIP = b"\x1f\x8b"


def read_lines(path: Path, parse: Callable[[str], T]) -> list[T]:
    """`parse` of each line that is not blank. Its `UserError` gets the file and the line number."""
    text = _text(path).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{path}: it has more than the limit of {MAX_LINES:,} lines")
    parsed = []
    for number, line in enumerate(text.split("\n"), 1):
        # Files that were joined have a byte order mark in the middle.
        if content := line.removeprefix("\ufeff").strip():
            try:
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


def _text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            data = stream.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: it has more than the limit of {MAX_BYTES // 2**20} MiB")
    return data.decode(json.detect_encoding(data), errors="replace")
