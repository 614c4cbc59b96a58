"""The app's only ways into the runs folder. None of them leads out of it, even by a link."""

import fnmatch
import hashlib
import os
import re
import secrets
from pathlib import Path
from typing import Generic, TypeVar

import pydantic

from ..errors import UserError
from ..runs.files import read_json, write_atomically

FORMAT = 1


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


class Document(pydantic.BaseModel):
    """Something that the app keeps, as one JSON file."""

    format: int = FORMAT
    key: str = pydantic.Field(default_factory=lambda: secrets.token_hex(6))


D = TypeVar("D", bound=Document)


class Store(Generic[D]):
    """The documents of one kind, in a folder under the runs folder."""

    def __init__(self, runs: Path, name: str, kind: type[D]) -> None:
        self._runs, self._folder, self._kind = runs, runs / "web" / name, kind

    def save(self, document: D) -> None:
        write_atomically(self._folder / f"{document.key}.json", document.model_dump_json())

    def load(self, key: str) -> D:
        path = self._path(key)
        try:
            return self._kind.model_validate(read_json(path, FORMAT) | {"key": key})
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            raise UserError(f"{path} is damaged ({first['loc'][0]}: {first['msg']})") from None

    def delete(self, key: str) -> None:
        self._path(key).unlink()

    def newest(self, count: int) -> tuple[list[D], list[str]]:
        """The documents that changed last, and what is wrong with those that cannot be read."""
        paths = [path for path in self._folder.glob("*.json") if is_inside(path, self._runs)]
        documents, problems = [], []
        for path in sorted(paths, key=lambda path: -path.stat().st_mtime)[:count]:
            try:
                documents.append(self.load(path.stem))
            except UserError as error:
                problems.append(str(error))
        return documents, problems

    def _path(self, key: str) -> Path:
        path = self._folder / f"{key}.json"
        if not (re.fullmatch(r"[\w-]{1,64}", key) and is_inside(path, self._runs)):
            raise NotFound(f"{self._folder} has nothing called {key}")
        return path
