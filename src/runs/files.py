"""Writes that leave either the old file or the whole new one, and name the file when they fail."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import filelock

from ..errors import RunError, UserError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure, such as a full disk, into a message that names `path`."""
    try:
        yield
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole."""
    partial = path.with_name(f".{path.name}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(
            content.encode(errors="backslashreplace") if isinstance(content, str) else content
        )


def write_json(path: Path, content: Any) -> None:
    write_atomically(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def read_json(path: Path, newest_format: int) -> dict[str, Any]:
    """One of our own versioned JSON files."""
    try:
        content = json.loads(path.read_bytes())
        newer = content["format"] > newest_format
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error})") from None
    if newer:
        raise UserError(f"{path} has format {content['format']}, which needs a newer Plyground")
    return content


@contextmanager
def exclusive(folder: Path, name: str = ".lock") -> Iterator[None]:
    """Create `folder` and keep other runs out. The lock goes with the process, however it ends."""
    # The web app holds the lock for an instant when it asks whether a run is still going.
    lock = filelock.FileLock(folder / name, timeout=0.25)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise UserError(f"another run is using {folder} (it holds {folder / name})") from None
    except OSError as error:
        raise UserError(f"cannot use the folder {folder}: {error.strerror}") from None
    try:
        yield
    finally:
        lock.release()
