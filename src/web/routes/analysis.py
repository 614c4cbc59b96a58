"""Questions about one position: its board, the position after a move, and the engine's view."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from ...engines.interface import Budget
from ...engines.protocol import Analyst, playable
from ...runs.seeds import fresh_seed
from .. import board
from ..judging import LEVELS, LISTED_MOVES, judge, ranked
from ..records import Turn
from ..services import Shared
from ..view import Scene
from ..workers import Message

router = APIRouter(prefix="/api")
_ANALYSED_MOVES, _ROLLED_OUT_MOVES = 8, 4
_DETAILS = ("value", "chances", "cube", "cube_ci95", "games", "depth", "nodes")


class PositionRequest(BaseModel):
    position: str | None = None  # None for a new game's
    move: str | None = None
    deal: bool = False  # make the deal or roll that is due


class AnalysisRequest(BaseModel):
    position: str
    engine: str | None = None
    deepen: bool = False


@router.get("/catalogue")
def catalogue(shared: Shared) -> list[dict[str, Any]]:
    """The games, those with a board of their own first."""
    games = []
    for name, engines in shared.catalogue.labels().items():
        view = shared.catalogue.view(name)
        games.append(
            {
                "name": name,
                "title": view.title,
                "featured": view.is_featured,
                "engines": list(engines.items()),
                "variants": list(view.variants.items()),
                "seat_names": view.seat_names,
                "unit": view.unit,
                "decimals": view.decimals,
                "position_help": view.position_help,
                "rollout_engine": view.rollout_engine if view.rollout_engine in engines else None,
                "match_suffixes": view.match_suffixes,
                "unlisted_moves": view.unlisted_moves,
            }
        )
    return sorted(games, key=lambda game: (not game["featured"], game["title"]))


@router.post("/board")
def show_board(shared: Shared, game: str, scene: Scene) -> dict[str, Any]:
    return board.show(shared.catalogue.view(game), scene)


@router.post("/position")
def position(shared: Shared, game: str, request: PositionRequest) -> dict[str, Any]:
    """Check a position, and play a move in it if one is given."""
    view, seed = shared.catalogue.view(game), fresh_seed()
    rules = view.rules
    current = view.start(seed, None) if request.position is None else view.read(request.position)
    if request.move is not None:
        current = rules.advance(current, request.move, seed, 0)
    elif request.deal:
        current = rules.chance(current, seed, 0)
    is_over = rules.outcome(current) is not None
    return {
        "position": view.write(current),
        "to_move": rules.to_move(current),
        "result": view.result(current, view.seat_names) if is_over else None,
        "can_deal": not is_over and not rules.moves(current),
    }


@router.post("/analysis")
def analysis(shared: Shared, game: str, request: AnalysisRequest) -> Response:
    """One quick answer, as for a hint, or ever deeper ones."""
    view = shared.catalogue.view(game)
    position = view.read(request.position)
    playable(view.rules.engine.game, position)

    def work(analyst: Analyst) -> Iterator[Message]:
        if request.deepen:
            is_rollout = analyst.name == view.rollout_engine
            answers = analyst.deepen(position, _ROLLED_OUT_MOVES if is_rollout else _ANALYSED_MOVES)
        else:
            budget = Budget(time_ms=LEVELS["strong"].time_ms)
            answers = iter([analyst.answer(position, budget, LISTED_MOVES)])
        for answer in answers:
            details = {key: answer.get(key) for key in _DETAILS}
            yield details | {"choices": ranked(view, position, answer["moves"])}

    return shared.workers.respond(shared.catalogue.entry(game, request.engine), work)


@router.post("/judgement")
def judgement(shared: Shared, game: str, turn: Turn) -> Response:
    """The tutor, who is the game's default engine whoever the opponent is."""
    view = shared.catalogue.view(game)

    def work(analyst: Analyst) -> Iterator[Message]:
        yield judge(analyst, view, turn).model_dump()

    return shared.workers.respond(shared.catalogue.entry(game), work)
