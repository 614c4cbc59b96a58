"""What a result came from: the code, the libraries and the input files."""

import dataclasses
import hashlib
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from .. import __version__
from ..settings import walk

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = ("numpy", "numba", "torch", "lightning", "triton", "open_spiel", "gnubg-nn", "endplay")


def code_version() -> str:
    """A digest of the package's sources as they are on disk now, committed or not."""
    digest = hashlib.sha256()
    for source in sorted(_PACKAGE.rglob("*.py")):
        name = source.relative_to(_PACKAGE)
        if name.parts[0] != "conf":  # inside the package only when it is installed from a wheel
            digest.update(name.as_posix().encode() + source.read_bytes())
    return digest.hexdigest()[:12]


def library_versions() -> dict[str, str]:
    found = {"plyground": __version__, "python": platform.python_version()}
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            found[library] = metadata.version(library)
    return found


def described(settings: Any) -> dict[str, Any]:
    """The numbers, words and networks in a tree of dataclasses, as JSON values. No paths."""
    found: dict[str, Any] = {"kind": type(settings).__name__}
    for name in (field.name for field in dataclasses.fields(settings)):
        value = getattr(settings, name)
        numbers = isinstance(value, tuple) and all(isinstance(item, int) for item in value)
        if isinstance(value, int | float | str) or numbers:
            found[name] = list(value) if isinstance(value, tuple) else value
        elif hasattr(value, "fingerprint"):
            found[name] = value.fingerprint
        elif dataclasses.is_dataclass(value) and not hasattr(value, "columns_in"):  # a FeatureSet
            found[name] = described(value)
    return found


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
