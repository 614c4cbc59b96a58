"""A game from its name."""

import importlib
from typing import Any

from .interface import Game

_OWN_GAMES = {"azul": "Azul", "backgammon": "Backgammon"}
"""Each one's class, in its folder's game.py. `connect_four` is not here: it names OpenSpiel's."""


def game_named(name: str) -> Game[Any]:
    """Plyground's game of this name, or else OpenSpiel's."""
    if name in _OWN_GAMES:
        return getattr(importlib.import_module(f".{name}.game", __package__), _OWN_GAMES[name])()
    return importlib.import_module(".openspiel.game", __package__).OpenSpielGame(name)
