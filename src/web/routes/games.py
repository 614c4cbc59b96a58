"""The games that people play in the app. Every change is saved before it is answered."""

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
_MAX_SEATS = 64


class NewGame(BaseModel):
    game: str
    engine: str | None = None
    strength: Strength = "strong"
    seat: Seat = 0
    players: list[str | None] = Field(default=[], max_length=_MAX_SEATS)
    """By seat, an engine or None for a person. By default `seat` plays against `engine`."""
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
    view, players = shared.catalogue.view(request.game), request.players
    if request.variant is not None and request.variant not in view.variants:
        raise UserError(f"{view.title} has no variant called {request.variant}")
    if request.position is None:
        position = view.start(request.seed, request.variant, len(players) if players else None)
        seat = request.seat
    else:
        position = view.start_from(view.read(request.position), request.seed)
        seat = view.rules.to_move(position)
    seats = view.rules.seats_in(position)
    if seat >= seats or (players and len(players) != seats):
        raise UserError(f"this game has {seats} seats, numbered from 0")
    players = players or [None if other == seat else request.engine or "" for other in range(seats)]
    return _begin(shared, request, players, position)


@router.post("/{key}/rematch")
def rematch(shared: Shared, key: str) -> dict[str, Any]:
    """A new game on the same terms, with everyone in the next seat."""
    view, game = shared.saved_game(key)
    request = NewGame(game=game.game, strength=game.strength)
    first = view.read(game.turns[0].position if game.turns else game.position)
    players = [game.players[-1], *game.players[:-1]]
    return _begin(shared, request, players, view.start_again(first, request.seed))


def _begin(
    shared: Services, request: NewGame, players: list[str | None], position: Any
) -> dict[str, Any]:
    view, people = shared.catalogue.view(request.game), players.count(None)
    if people != 1 and not view.allows_any_mix:
        raise UserError(f"{view.title} is for one person against engines")
    if view.rules.outcome(position):
        raise UserError("the game is over")
    entries = [
        None if key is None else shared.catalogue.entry(request.game, key) for key in players
    ]
    names = list(view.seat_names(len(players))) if people > 1 else ["You"] * len(players)
    for seat, entry in enumerate(entries):
        if entry:
            view.check_opponent(entry.engine, position)
            is_only = (len(players), people) == (2, 1)
            names[seat] = entry.label if is_only else f"{entry.label} {seat + 1}"
    game = SavedGame(
        game=request.game,
        names=names,
        players=[entry.key if entry else None for entry in entries],
        strength=request.strength,
        seat=players.index(None) if people else 0,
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
    """The game after an engine's move. On a person's turn, this only loads the next engine."""
    view, game = shared.saved_game(key)
    seat = playing.seat_to_move(view, game)
    engine = next(filter(None, game.players[seat:] + game.players), None)

    def work(analyst: WorkerAnalyst) -> Iterator[Message]:
        seed = derive(game.seed, "engine", len(game.turns))
        analyst.new_game(seed)
        if seat is not None and seat not in game.people:
            move = judging.choose_move(analyst, view, view.read(game.position), game.strength, seed)
            with shared.changing_a_game:
                if shared.games.load(key) == game:  # no undo came first, and no other window
                    shared.games.save(playing.after_move(view, game, move, [seat]))
        yield playing.describe(*shared.saved_game(key))

    return shared.workers.respond(shared.catalogue.entry(game.game, engine), work)


@router.post("/{key}/verdict")
def verdict(shared: Shared, key: str, turn: int, engine: str | None = None) -> Response:
    """The tutor on a move of the person's. By default it is the game's strongest engine."""
    view, game = shared.saved_game(key)
    if not 0 <= turn < len(game.turns):
        raise UserError(f"the game has no turn {turn}")
    position, move = view.read(game.turns[turn].position), game.turns[turn].move
    if view.rules.to_move(position) not in game.people:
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
            game = playing.after_move(view, game, change.move, game.people)
        elif action == "resign":
            game = playing.after_resigning(view, game, change.points)
        else:
            game = (playing.undone if action == "undo" else playing.with_next_game)(view, game)
        game.changes += 1
        shared.games.save(game)
    return playing.describe(view, game)
