"""Released module paths that have moved. Importing an old path gives the new module."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

MOVED = {
    "plyground.arenas.doubles": "plyground.arenas.backgammon.doubles",
    "plyground.arenas.money": "plyground.arenas.backgammon.money",
    "plyground.datamodules.table": "plyground.data.table",
    "plyground.datamodules.table.source": "plyground.data.table.source",
    "plyground.engines.azul.positions": "plyground.engines.azul.sources",
    "plyground.engines.tree": "plyground.engines.search.tree",
    "plyground.models.equity": "plyground.models.backgammon.equity",
    "plyground.workflows.train": "plyground.workflows.choose_training",
    "plyground.workflows.plies": "plyground.workflows.backgammon.plies",
}


def current_path(target: str) -> str:
    """Where the class with this dotted path is today."""
    module, _, name = target.rpartition(".")
    return f"{MOVED[module]}.{name}" if module in MOVED else target


class Forwarder:
    """An import finder and loader for the paths in `MOVED`."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make a placeholder, which `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(MOVED[module.__name__])
