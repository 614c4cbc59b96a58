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
    "plyground.engines.bridge.auction": "plyground.engines.bridge.laws.auction",
    "plyground.engines.bridge.cards": "plyground.engines.bridge.laws.cards",
    "plyground.engines.bridge.dealing": "plyground.engines.bridge.deals.dealing",
    "plyground.engines.bridge.hands": "plyground.engines.bridge.hand_sets.constraints",
    "plyground.engines.bridge.outlook": "plyground.engines.bridge.rulebook.outlook",
    "plyground.engines.bridge.position": "plyground.engines.bridge.rulebook.position",
    "plyground.engines.bridge.reading": "plyground.engines.bridge.hand_sets.reading",
    "plyground.engines.bridge.rules": "plyground.engines.bridge.rulebook.rules",
    "plyground.engines.bridge.valuation": "plyground.engines.bridge.hand_sets.valuation",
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
