"""The app's saved games of formats 1 and 2, in which one person played one engine."""

from typing import Any


def with_players(game: Any) -> Any:
    """A game's JSON with `players` in place of `engine`. Anything else is given back as it is."""
    if not (isinstance(game, dict) and "engine" in game and isinstance(game.get("names"), list)):
        return game
    seats = range(len(game["names"]))
    return {"players": [None if s == game.get("seat", 0) else game["engine"] for s in seats]} | game
