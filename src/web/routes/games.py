"""A person's games against an engine. Every change is saved before it is answered."""

from collections.abc import Iterator
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from ...engines.protocol import WorkerAnalyst
from ...errors import UserError
from ...runs.seeds import derive, fresh_seed
from .. import board, judging, playing
from ..files import files_under
from ..records import SavedGame, Seat, Strength
from ..services import Services, Shared, attachment
from ..view import JUDGING, Look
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
    points: PositiveInt = 1  # that a resignation gives up


@router.get("")
def list_games(shared: Shared) -> dict[str, Any]:
    """Every game, the newest first, and what is wrong with those that cannot be opened."""
    items, problems = [], []
    for path in files_under(shared.games.folder, "*.json"):
        try:
            items.append(playing.summary(*shared.saved_game(path.stem)))
        except UserError as error:
            problems.append(str(error) if str(path) in str(error) else f"{path}: {error}")
    items.sort(key=lambda item: item["time"], reverse=True)
    return {"items": items, "problems": problems}


@router.post("")
def create(shared: Shared, request: NewGame) -> dict[str, Any]:
    view = shared.catalogue.view(request.game)
    if request.variant is not None and request.variant not in view.variants:
        raise UserError(f"{view.title} has no variant called {request.variant}")
    if request.position is None:
        position, seat = view.start(request.seed, request.variant), request.seat
    else:
        position = view.start_from(view.read(request.position), request.seed)
        seat = view.rules.to_move(position)
    return _begin(shared, request.model_copy(update={"seat": seat}), position)


@router.post("/{key}/rematch")
def rematch(shared: Shared, key: str) -> dict[str, Any]:
    """A new game on the same terms, from the next seat."""
    view, game = shared.saved_game(key)
    seat = (game.seat + 1) % len(game.names)
    request = NewGame(game=game.game, engine=game.engine, strength=game.strength, seat=seat)
    first = view.read(game.turns[0].position if game.turns else game.position)
    return _begin(shared, request, view.start_again(first, request.seed))


def _begin(shared: Services, request: NewGame, position: Any) -> dict[str, Any]:
    view, seat = shared.catalogue.view(request.game), request.seat
    entry = shared.catalogue.entry(request.game, request.engine)
    seats = view.rules.seats_in(position)
    if seat >= seats:
        raise UserError(f"this game has {seats} seats, numbered from 0")
    if view.rules.outcome(position):
        raise UserError("the game is over")
    view.check_opponent(entry.engine, position)
    engine_names = [f"{entry.label} {n + 1}" if seats > 2 else entry.label for n in range(seats)]
    game = SavedGame(
        game=request.game,
        names=["You" if other == seat else name for other, name in enumerate(engine_names)],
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
    return playing.describe(*shared.saved_game(key))


@router.post("/{key}/board")
def show_board(
    shared: Shared, key: str, look: Look, after: NonNegativeInt | None = None
) -> dict[str, Any]:
    view, game = shared.saved_game(key)
    return board.show(view, playing.scene(view, game, look, after))


@router.delete("/{key}")
def delete(shared: Shared, key: str) -> dict[str, Any]:
    shared.games.path(key).unlink()
    return {}


@router.get("/{key}/file")
def download(shared: Shared, key: str) -> Response:
    """As the game's own kind of match file if it has one, and otherwise as it is stored."""
    view, game = shared.saved_game(key, whole=True)
    suffix = view.file_suffix(game)
    content = game.model_dump_json(indent=1) if suffix == ".json" else view.write_match(game)
    return attachment(f"plyground-{key}{suffix}", content)


@router.post("/{key}/resignation")
def resignation(shared: Shared, key: str) -> Response:
    """The `points` that it would cost to resign now."""
    view, game = shared.saved_game(key)

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        answer = analyst.answer(view.data(game.position), JUDGING, 1)
        yield {"points": view.resignation(view.read(game.position), answer)}

    return shared.workers.respond(shared.catalogue.entry(game.game), work)


@router.post("/{key}/reply")
def reply(shared: Shared, key: str) -> Response:
    """The game after the engine's move. If it is not its turn, this only loads the engine."""
    view, game = shared.saved_game(key)

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        seed = derive(game.seed, "engine", len(game.turns))
        analyst.new_game(seed)
        if (seat := playing.seat_to_move(view, game)) is not None and seat != game.seat:
            move = judging.choose_move(analyst, view, view.read(game.position), game.strength, seed)
            with shared.changing_a_game:
                if shared.games.load(key) == game:  # no undo came first, and no other window
                    shared.games.save(playing.after_move(view, game, move, seat))
        yield playing.describe(*shared.saved_game(key))

    return shared.workers.respond(shared.catalogue.entry(game.game, game.engine), work)


@router.post("/{key}/verdict")
def verdict(shared: Shared, key: str, turn: int, engine: str | None = None) -> Response:
    """The tutor on a move of the person's. By default it is the game's strongest engine."""
    view, game = shared.saved_game(key)
    if not 0 <= turn < len(game.turns):
        raise UserError(f"the game has no turn {turn}")
    position, move = view.read(game.turns[turn].position), game.turns[turn].move
    if view.rules.to_move(position) != game.seat:
        raise UserError("the tutor judges only your own moves")

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        (judgement,) = analyst.run(judging.judge, view.rules.dump(position), move)
        yield judging.shown(view, judgement) | {"position": None}

    return shared.workers.respond(shared.catalogue.entry(game.game, engine), work)


@router.post("/{key}/{action}")
def act(
    shared: Shared, key: str, action: Literal["move", "undo", "next", "resign"], change: Change
) -> dict[str, Any]:
    with shared.changing_a_game:
        view, game = shared.saved_game(key)
        if game.changes != change.seen:
            raise UserError("the game has moved on in another window")
        if action == "move":
            game = playing.after_move(view, game, change.move, game.seat)
        elif action == "resign":
            game = playing.after_resigning(view, game, change.points)
        else:
            game = (playing.undone if action == "undo" else playing.with_next_game)(view, game)
        game.changes += 1
        shared.games.save(game)
    return playing.describe(view, game)
