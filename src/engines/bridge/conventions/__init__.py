"""One file a convention. Each defines `CONVENTION`, and the file's name is its knob's."""

import functools
import importlib
import pkgutil

from ....errors import UserError
from ..rules import Convention


@functools.cache
def conventions() -> dict[str, Convention]:
    """Every convention in this folder, by name."""
    found = {}
    for name in sorted(module.name for module in pkgutil.iter_modules(__path__)):
        module = importlib.import_module(f"{__name__}.{name}")
        if not isinstance(getattr(module, "CONVENTION", None), Convention):
            raise UserError(f"{module.__file__} must define CONVENTION = Convention(...)")
        found[name] = module.CONVENTION
    return found
