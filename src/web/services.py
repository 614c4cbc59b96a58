"""What all requests share."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Request

from ..engines.interface import Engine
from .catalogue import Catalogue
from .files import Store
from .records import Review, SavedGame
from .workers import Workers


class Services:
    def __init__(
        self,
        engines: Mapping[str, Mapping[str, Engine[Any]]],
        other_engines: Mapping[str, object],
        runs: Path,
        workers: int,
    ) -> None:
        """`engines` is by game and then by name. `other_engines` play no two-seat `Game`."""
        self.runs, self.other_engines = runs, other_engines
        self.catalogue = Catalogue(engines, runs)
        self.workers = Workers(workers)
        self.games = Store(runs, "games", SavedGame)
        self.reviews = Store(runs, "reviews", Review)
        self.changing_a_game = threading.Lock()


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _body(request: Request) -> bytes:
    return await request.body()


Shared: TypeAlias = Annotated[Services, Depends(_services)]
Upload: TypeAlias = Annotated[bytes, Depends(_body)]
"""A file, sent as the request's whole body."""
