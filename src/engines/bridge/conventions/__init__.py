"""One file a convention. Each defines `CONVENTION`, and the file's name is its knob's."""

import functools
import importlib
import pkgutil

from ..rulebook.convention_files import checked
from ..rulebook.rules import Convention


@functools.cache
def conventions() -> dict[str, Convention]:
    """Every convention in this folder, by name."""
    found = {}
    for name in sorted(module.name for module in pkgutil.iter_modules(__path__)):
        module = importlib.import_module(f"{__name__}.{name}")
        found[name] = checked(vars(module).get("CONVENTION"), str(module.__file__))
    return found
