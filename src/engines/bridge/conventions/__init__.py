"""One file a convention. Each defines `CONVENTION`, and the file's name is its knob's."""

import functools
import importlib
import pkgutil

from ..rules import Convention


@functools.cache
def conventions() -> dict[str, Convention]:
    """Every convention in this folder, by name."""
    names = sorted(module.name for module in pkgutil.iter_modules(__path__))
    return {name: importlib.import_module(f"{__name__}.{name}").CONVENTION for name in names}
