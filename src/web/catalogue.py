"""The games and engines that the app offers: those it was started with, and trained networks.

A request names an engine only by its key here, never by a class, a command or a path.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import safetensors

from ..engines.inference.net_engine import NetEngine
from ..engines.interface import Engine
from ..errors import UserError
from . import opponents
from .files import files_under, key_of
from .opponents import Offer
from .view import GameView, view_of


class Entry(NamedTuple):
    """An engine that a request chose."""

    key: str
    label: str
    engine: Engine[Any]
    identity: tuple[Any, ...]  # differs whenever a worker would have to load something else


class Catalogue:
    def __init__(self, engines: Mapping[str, Mapping[str, Engine[Any]]], runs: Path) -> None:
        """`engines` is by game and then by name. It may hold some that still need a network."""
        self._engines, self._runs = engines, runs
        self._ready = {
            game: {name: engine for name, engine in named.items() if _is_ready(engine)}
            for game, named in engines.items()
        }
        self.views: dict[str, GameView[Any]] = {
            game: view_of(next(iter(named.values())).game) for game, named in engines.items()
        }

    def view(self, game: str) -> GameView[Any]:
        if game not in self.views:
            raise UserError(f"this server has no game called {game}")
        return self.views[game]

    def offers(self) -> dict[str, dict[str, Offer]]:
        """For each game that has any, its engines by key, the strongest first."""
        trained = networks_under(self._runs)
        offers = {game: self._offers(game, trained) for game in self._engines}
        return {game: keys for game, keys in offers.items() if keys}

    def entry(self, game: str, key: str | None = None) -> Entry:
        """The engine with this key; without one, the game's strongest."""
        self.view(game)
        ready = self._ready[game]
        offers = self._offers(game, {} if key in ready else networks_under(self._runs))
        if (key := key or next(iter(offers), "")) not in offers:
            raise UserError(f"this server has no engine {key} for {game}")
        label = offers[key].label
        if key in ready:
            return Entry(key, label, ready[key], (game, key))
        path = self._runs / label
        return Entry(key, label, self._with_network(game, path), (path, path.stat().st_mtime_ns))

    def _offers(self, game: str, trained: dict[Path, str]) -> dict[str, Offer]:
        ranked = [
            (opponents.rank(name, engine), name, opponents.offer(name, engine))
            for name, engine in self._ready[game].items()
        ]
        for path, plays in trained.items():
            if plays == game and self._network_engines(game):
                offer = opponents.trained(str(path.relative_to(self._runs)))
                ranked.append((opponents.TRAINED_RANK, key_of(path, self._runs), offer))
        return {key: offer for _, key, offer in sorted(ranked, key=lambda item: item[0])}

    def _network_engines(self, game: str) -> list[NetEngine[Any]]:
        engines = self._engines.get(game, {}).values()
        return [engine for engine in engines if isinstance(engine, NetEngine)]

    def _with_network(self, game: str, path: Path) -> Engine[Any]:
        """The first of the game's engines that takes this network."""
        refusals = []
        for engine in self._network_engines(game):
            try:
                (loaded := replace(engine, net=path)).check_ready()
                return self.view(game).suited(loaded)
            except UserError as error:
                refusals.append(error)
        raise refusals[0]


def _is_ready(engine: Engine[Any]) -> bool:
    try:
        engine.check_ready()
    except UserError:
        return False
    return True


def networks_under(folder: Path) -> dict[Path, str]:
    """Each network file and its game, newest first. Shards and checkpoints have the same suffix."""
    found = []
    for path in files_under(folder, "*.safetensors"):
        try:
            with safetensors.safe_open(path, "np") as file:
                header = json.loads(file.metadata()["plyground"])
            if header["kind"] == "network":
                found.append((path.stat().st_mtime, path, str(header["game"])))
        except (safetensors.SafetensorError, OSError, LookupError, TypeError, ValueError):
            continue
    return {path: game for _, path, game in sorted(found, reverse=True)}
