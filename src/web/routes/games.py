"""A person's games against an engine. Every change is saved before it is answered."""

from collections.abc import Callable, Iterator
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from ...engines.protocol import Analyst
from ...errors import UserError
from ...runs.seeds import derive, fresh_seed
from .. import playing
from ..judging import LEVELS, choose_move
from ..records import SavedGame, Seat, Strength
from ..services import Services, Shared
from ..view import GameView
from ..workers import Message

router = APIRouter(prefix="/api/games")


class NewGame(BaseModel):
    game: str
    engine: str | None = None
    strength: Strength = "strong"
    seat: Seat = 0
    variant: str | None = None
    position: str | None = None  # to play on from; the person then takes the side to move
    seed: int = Field(default_factory=fresh_seed, ge=0)


class Change(BaseModel):
    seen: int
    """The game's `changes` as the page knows them, so that a stale page changes nothing."""
    move: str = ""


@router.get("")
def list_games(shared: Shared) -> dict[str, Any]:
    return shared.games.listing(
        lambda game: playing.summary(shared.catalogue.view(game.game), game)
    )


@router.post("")
def create(shared: Shared, request: NewGame) -> dict[str, Any]:
    view = shared.catalogue.view(request.game)
    entry = shared.catalogue.entry(request.game, request.engine)
    if request.variant is not None and request.variant not in view.variants:
        raise UserError(f"{view.title} has no variant called {request.variant}")
    if request.position is None:
        position, seat = view.start(request.seed, request.variant), request.seat
    else:
        position = view.start_from(view.read(request.position), request.seed)
        seat = view.rules.to_move(position)
    if view.rules.outcome(position):
        raise UserError("the game is over")
    view.check_opponent(entry.engine, position)
    game = SavedGame(
        game=request.game,
        names=(entry.label, "You") if seat else ("You", entry.label),
        engine=entry.key,
        strength=request.strength,
        seat=seat,
        seed=request.seed,
        position=view.write(position),
    )
    shared.games.save(game)
    return playing.describe(view, game)


@router.get("/{key}")
def read(shared: Shared, key: str) -> dict[str, Any]:
    game = shared.games.load(key)
    return playing.describe(shared.catalogue.view(game.game), game)


@router.delete("/{key}")
def delete(shared: Shared, key: str) -> dict[str, Any]:
    shared.games.delete(key)
    return {}


@router.get("/{key}/file")
def download(shared: Shared, key: str) -> Response:
    """As the game's own kind of match file if it has one, and otherwise as it is stored."""
    game = shared.games.load(key)
    view = shared.catalogue.view(game.game)
    suffix = view.file_suffix(game)
    content = game.model_dump_json(indent=1) if suffix == ".json" else view.write_match(game)
    disposition = {"Content-Disposition": f'attachment; filename="plyground-{key}{suffix}"'}
    return Response(content, headers=disposition, media_type="application/octet-stream")


@router.post("/{key}/move")
def move(shared: Shared, key: str, change: Change) -> dict[str, Any]:
    def play(view: GameView, game: SavedGame) -> SavedGame:
        return playing.after_move(view, game, change.move, game.seat)

    return _apply(shared, key, change.seen, play)


@router.post("/{key}/undo")
def undo(shared: Shared, key: str, change: Change) -> dict[str, Any]:
    return _apply(shared, key, change.seen, playing.undone)


@router.post("/{key}/next")
def next_game(shared: Shared, key: str, change: Change) -> dict[str, Any]:
    return _apply(shared, key, change.seen, playing.with_next_game)


@router.post("/{key}/reply")
def reply(shared: Shared, key: str) -> Response:
    """The game after the engine's move. If it is not its turn, this only loads the engine."""
    game = shared.games.load(key)
    view, seat = shared.catalogue.view(game.game), 1 - game.seat

    def work(analyst: Analyst) -> Iterator[Message]:
        seed = derive(game.seed, "engine", len(game.turns))
        analyst.new_game(seed)
        if playing.seat_to_move(view, game) == seat:
            position, level = view.read(game.position), LEVELS[game.strength]
            move = choose_move(analyst, view, position, level, seed)
            with shared.changing_a_game:
                if shared.games.load(key) == game:  # no undo came first, and no other window
                    shared.games.save(playing.after_move(view, game, move, seat))
        yield playing.describe(view, shared.games.load(key))

    return shared.workers.respond(shared.catalogue.entry(game.game, game.engine), work)


def _apply(
    shared: Services, key: str, seen: int, change: Callable[[GameView, SavedGame], SavedGame]
) -> dict[str, Any]:
    with shared.changing_a_game:
        game = shared.games.load(key)
        if game.changes != seen:
            raise UserError("the game has moved on in another window")
        view = shared.catalogue.view(game.game)
        game = change(view, game).model_copy(update={"changes": seen + 1})
        shared.games.save(game)
    return playing.describe(view, game)
