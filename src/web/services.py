"""What all requests share."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from fastapi import Depends, Request, Response

from ..engines.interface import Engine
from ..errors import UserError
from ..workflows.library import Library, import_old_reviews
from .catalogue import Catalogue
from .files import is_inside
from .playing import has_secrets
from .records import SavedGame, SavedGames
from .view import GameView
from .workers import Workers


class Services:
    def __init__(
        self, engines: Mapping[str, Mapping[str, Engine[Any]]], runs: Path, workers: int
    ) -> None:
        """`engines` is by game and then by name. Bridge's have a page of their own."""
        self.runs, self.bidders = runs, engines.get("bridge", {})
        self.catalogue = Catalogue({g: own for g, own in engines.items() if g != "bridge"}, runs)
        self.workers = Workers(workers)
        self.games = SavedGames(runs)
        self.changing_a_game = threading.Lock()

    @property
    def library(self) -> Library:
        path = self.runs / "library.sqlite"
        if path.is_symlink() and not is_inside(path, self.runs):
            raise UserError(f"{path} is a link that leads out of {self.runs}")
        return Library(path)

    def import_old_reviews(self) -> list[str]:
        """What is wrong with any review files of format 1. The others are then in the library."""
        return import_old_reviews(self.library, self.runs / "web" / "reviews")

    def saved_game(self, key: str, whole: bool = False) -> tuple[GameView[Any], SavedGame]:
        """`whole` says that the person is to see all of it."""
        game = self.games.load(key)
        view = self.catalogue.view(game.game)
        seats = view.rules.seats_in(view.read(game.position))
        if not game.seat < len(game.names) == len(game.players) == seats:
            raise UserError("the saved game is damaged (its names and seat do not fit the game)")
        if whole and has_secrets(view, game):
            raise UserError("that would show what is hidden from you, so finish the game first")
        return view, game


def attachment(name: str, content: str | bytes) -> Response:
    """A file for the browser to save. `name` must be plain ASCII."""
    disposition = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")


async def _services(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _body(request: Request) -> bytes:
    return await request.body()


Shared: TypeAlias = Annotated[Services, Depends(_services)]
Upload: TypeAlias = Annotated[bytes, Depends(_body)]
"""A file, sent as the request's whole body."""
