"""The user's own Python files: which they are, what they import, and where one of them failed."""

import ast
import functools
import importlib.util
import json
import sysconfig
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import RunError, UserError

_OURS = Path(__file__).resolve().parent
_INSTALLED = ("site-packages", "dist-packages")
_PYTHON = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "scripts")]


def is_users(path: Path) -> bool:
    """Whether a source file is neither Plyground's, Python's nor a published library's."""
    path = path.resolve()
    if path.suffix != ".py" or path.is_relative_to(_OURS):
        return False
    if packages := next((each for each in path.parents if each.name in _INSTALLED), None):
        return path.relative_to(packages).parts[0] in _installed_from_source(packages)
    return not any(map(path.is_relative_to, _PYTHON))


@functools.cache
def _installed_from_source(packages: Path) -> set[str]:
    """The top-level names that pip or uv took from a folder or a repository, not from an index."""
    names = set()
    for origin in packages.glob("*.dist-info/direct_url.json"):
        with suppress(OSError, ValueError):
            is_source = json.loads(origin.read_bytes()).keys() & {"dir_info", "vcs_info"}
            if is_source and "conda" not in origin.with_name("INSTALLER").read_text():
                files = origin.with_name("RECORD").read_text().splitlines()
                names |= {line.partition(",")[0].partition("/")[0] for line in files}
    return names


def module_files(name: str) -> list[Path]:
    """The files that importing a dotted name runs, found without running them."""
    top, *rest = name.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except (ImportError, ValueError):
        return []
    if spec and spec.submodule_search_locations:
        return [file for root in spec.submodule_search_locations for file in _under(root, rest)]
    return [Path(spec.origin)] if spec and spec.origin else []


def _under(package: Path | str, names: list[str]) -> Iterator[Path]:
    for depth in range(len(names) + 1):
        base = Path(package, *names[:depth])
        yield from (file for file in (base / "__init__.py", Path(f"{base}.py")) if file.is_file())


def with_imports(files: Iterable[Path]) -> list[Path]:
    """The user's files among `files`, and those of the user's that they import, directly or not."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        if (file := waiting.pop().resolve()) not in found and is_users(file):
            found.add(file)
            with suppress(OSError, SyntaxError, ValueError):  # running it will say what is wrong
                waiting += _imported_by(file)
    return sorted(found)


def _imported_by(file: Path) -> Iterator[Path]:
    """Imports inside functions count too. A script also finds the modules beside it."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            parent, level = getattr(node, "module", None), getattr(node, "level", 0)
            for alias in node.names:
                name = f"{parent}.{alias.name}" if parent else alias.name
                if level:
                    yield from _under(file.joinpath(*[".."] * level).resolve(), name.split("."))
                else:
                    yield from module_files(name) or _under(file.parent, name.split("."))


def located(error: BaseException) -> str:
    """An error in one line, after the last line of the user's files that it passed through."""
    reason = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}: {error.msg}"
    place = place_of(error)
    return f"{place}: {reason}" if place else reason


def place_of(error: BaseException) -> str | None:
    """Such as "rules.py, line 3"; None if no file of the user's took part in the failing call."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        if is_users(Path(name := frame.f_code.co_filename)):
            return f"{name}, line {line}"
    return None


@contextmanager
def located_errors() -> Iterator[None]:
    """Turn an exception that passed through the user's code into a `UserError` with its place."""
    try:
        yield
    except (UserError, RunError, BrokenPipeError):
        raise
    except Exception as error:
        if not place_of(error):
            raise
        raise UserError(located(error)) from error
