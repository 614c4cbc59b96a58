"""The app's only ways into the runs folder. None of them leads out of it, even by a link."""

import fnmatch
import hashlib
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

import pydantic

from ..errors import UserError
from ..runs.files import write_atomically
from ..text import decode

FORMAT = 2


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


M = TypeVar("M", bound=pydantic.BaseModel)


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


class Document(pydantic.BaseModel, allow_inf_nan=False):
    """Something that the app keeps, as one JSON file."""

    format: int = FORMAT
    key: str = pydantic.Field(default_factory=lambda: secrets.token_hex(6))

    @pydantic.field_validator("format")
    @classmethod
    def _is_known(cls, number: int) -> int:
        if number > FORMAT:
            raise ValueError(f"format {number} needs a newer Plyground")
        return number


D = TypeVar("D", bound=Document)


class Store(Generic[D]):
    """The documents of one kind, in a folder under the runs folder."""

    def __init__(self, runs: Path, name: str, kind: type[D]) -> None:
        self._runs, self._folder, self._kind = runs, runs / "web" / name, kind

    def save(self, document: D) -> None:
        content = document.model_copy(update={"format": FORMAT}).model_dump_json()
        write_atomically(self._folder / f"{document.key}.json", content)

    def load(self, key: str) -> D:
        return read(self._kind, self._path(key)).model_copy(update={"key": key})

    def delete(self, key: str) -> None:
        self._path(key).unlink()

    def listing(self, summary: Callable[[D], dict[str, Any]]) -> dict[str, list[Any]]:
        """Every document's `summary`, newest first, and the `problems` of those that have none."""
        items, problems = [], []
        for path in files_under(self._folder, "*.json"):
            try:
                document = self.load(path.stem)
            except UserError as error:
                problems.append(str(error))
                continue
            try:
                items.append(summary(document))
            except UserError as error:
                problems.append(f"{path} cannot be opened ({error})")
        items.sort(key=lambda item: item["time"], reverse=True)
        return {"items": items, "problems": problems}

    def _path(self, key: str) -> Path:
        path = self._folder / f"{key}.json"
        if not (re.fullmatch(r"[\w-]{1,64}", key) and is_inside(path, self._runs)):
            raise NotFound(f"{self._folder} has nothing called {key}")
        return path
