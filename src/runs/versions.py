"""What a result came from: the code, the libraries and the input files."""

import hashlib
import os
import platform
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from .. import __version__
from ..settings import Settings, unwrapped, walk
from ..user_code import module_files, with_imports

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("numpy", "numba", "torch", "lightning", "triton", "open_spiel", "gnubg-nn", "endplay")


def code_version(users: Sequence[Path] = ()) -> str:
    """A digest of our sources as they are on disk now, and after a `+`, one of the user's files."""
    ours = []
    for folder, inner, names in os.walk(_PACKAGE):
        # conf is inside the package only when it is installed from a wheel.
        inner[:] = sorted(set(inner) - {"__pycache__", "conf"})
        ours += [Path(folder, name) for name in sorted(names) if name.endswith(".py")]
    return _digest(ours) + (f"+{_digest(users)}" if users else "")


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with suppress(FileNotFoundError):  # so a file that has gone is another version
            digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:12]


def users_files(job: Any, config: dict[str, Any]) -> list[Path]:
    """The user's code in a job: its classes, functions and .py files, and all that those import."""
    files, modules = list[Path](), set[str]()
    for value in (job, *(entry.value for entry in walk(job, load=True))):
        if isinstance(value, Path):
            files.append(value)
        elif callable(value):
            modules.add(getattr(unwrapped(value)[0], "__module__", None) or "builtins")
        modules.add(type(value).__module__)
    targets = [value for key, value in config.items() if key.endswith("_target_") and value]
    for name in {*targets, *modules}:
        if not name.startswith("plyground."):
            own_file = getattr(sys.modules.get(name), "__file__", None)  # a script has no spec
            files += [*module_files(name), Path(own_file or "")]
    return with_imports(files)


def library_versions() -> dict[str, str]:
    found = {"plyground": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def described(settings: Any) -> dict[str, Any]:
    """The numbers, words and networks in a tree of settings, as JSON values. No paths."""
    groups: dict[str, Any] = {"": {"kind": type(settings).__name__}}
    for entry in walk(settings, load=True):
        parent, _, name = entry.key.rpartition(".")
        value, group = entry.value, groups.get(parent, {})
        if isinstance(value, int | float | str):
            group[name] = value
        elif isinstance(value, tuple) and all(isinstance(item, int) for item in value):
            group[name] = list(value)
        elif entry.fingerprint:
            group[name] = entry.fingerprint
        elif entry.is_group and (entry.types or isinstance(value, Settings)):
            group[name] = groups[entry.key] = {"kind": type(value).__name__}
    return groups[""]


def fingerprints(settings: Any) -> dict[str, str]:
    """A digest of each network and input file in a tree of settings, by dotted key."""
    found = {}
    for entry in walk(settings, load=True):
        if entry.fingerprint:
            found[entry.key] = entry.fingerprint[:12]
        elif isinstance(entry.value, Path) and entry.value.is_file():
            with entry.value.open("rb") as file:
                found[entry.key] = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    return found
