"""records.jsonl: a line for each finished unit of work, in order."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..errors import UserError
from .files import writing

FORMAT = 1


def _encode(record: dict[str, Any]) -> bytes:
    return json.dumps(record, separators=(",", ":"), allow_nan=False).encode()


def stamp(index: int, record: dict[str, Any]) -> dict[str, Any]:
    """The record as it will be read back, with its format, index and checksum."""
    content = _encode({"format": FORMAT, "index": index} | record)
    return json.loads(content) | {"crc32": zlib.crc32(content)}


def append(path: Path, record: dict[str, Any]) -> None:
    with writing(path), path.open("ab") as file:
        file.write(_encode(record) + b"\n")


def read(path: Path) -> Iterator[dict[str, Any]]:
    """Every whole record. A torn last line is cut off, so that its unit is done again."""
    if not path.exists():
        return
    with path.open("rb") as file:
        size = 0
        for index, line in enumerate(file):
            record = _decode(line, index, path)
            if record is None:
                if file.read(1):
                    raise UserError(
                        f"{path}: line {index + 1} is damaged; "
                        "delete the lines from there on to have them played again"
                    )
                with writing(path), path.open("r+b") as torn:
                    torn.truncate(size)
                return
            size += len(line)
            yield record


def _decode(line: bytes, index: int, path: Path) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
        newer = record["format"] > FORMAT
        content = {key: value for key, value in record.items() if key != "crc32"}
        intact = newer or (record["index"], record["crc32"]) == (
            index,
            zlib.crc32(_encode(content)),
        )
    except (ValueError, LookupError, TypeError):
        return None
    if newer:
        raise UserError(f"{path} has format {record['format']}, which needs a newer Plyground")
    return record if intact and line.endswith(b"\n") else None
