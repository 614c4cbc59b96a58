"""A game from its name."""

import importlib
import inspect
from pathlib import Path
from typing import Any

from .interface import Game


def game_named(name: str) -> Game[Any]:
    """The `Game` of the folder with this name, or else OpenSpiel's game."""
    folders = {module.parent.name for module in Path(__file__).parent.glob("*/game.py")}
    own = name in folders - {"openspiel"}
    module = importlib.import_module(f".{name if own else 'openspiel'}.game", __package__)
    defined = (kind for _, kind in inspect.getmembers(module, inspect.isclass))
    kind: Any = next(k for k in defined if issubclass(k, Game) and k.__module__ == module.__name__)
    return kind() if own else kind(name)
