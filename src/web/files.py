"""The app's only ways into the runs folder. None of them leads out of it, even by a link."""

import fnmatch
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import pydantic

from ..errors import UserError
from ..text import decode

M = TypeVar("M", bound=pydantic.BaseModel)


class NotFound(UserError):
    """No game, review or run has the key that a request gave."""


def is_inside(path: Path, root: Path) -> bool:
    """Whether `path` is a file, and under `root` once links are followed."""
    return path.is_file() and path.resolve().is_relative_to(root.resolve())


def files_under(root: Path, pattern: str) -> list[Path]:
    """The files at any depth whose names match `pattern`."""
    paths = (
        Path(folder, name)
        for folder, _, names in os.walk(root)
        for name in fnmatch.filter(names, pattern)
    )
    return [path for path in paths if is_inside(path, root)]


def key_of(path: Path, root: Path) -> str:
    """What requests call a file or a folder under `root`."""
    return hashlib.sha256(os.fsencode(path.relative_to(root))).hexdigest()[:12]


@contextmanager
def validated() -> Iterator[None]:
    """Turn pydantic's refusal into a `UserError` with the first thing that is wrong."""
    try:
        yield
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise UserError(f"{where}: {first['msg']}" if where else first["msg"]) from None


def parse(kind: type[M], content: bytes) -> M:
    with validated():
        return kind.model_validate_json(decode(content))


def read(kind: type[M], path: Path) -> M:
    try:
        return parse(kind, path.read_bytes())
    except (OSError, UserError) as error:
        raise UserError(f"{path} is damaged ({error})") from None
