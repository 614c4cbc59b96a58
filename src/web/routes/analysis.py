"""Questions about one position: its board, the position after a move, and the engine's view."""

from collections.abc import Iterator
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel

from ...engines.interface import Budget
from ...engines.protocol import Analyst, playable
from ...runs.seeds import fresh_seed
from .. import board
from ..judging import LEVELS, expected_line, ranked
from ..services import Shared
from ..view import GameView, Scene
from ..workers import Message

router = APIRouter(prefix="/api")
_ANALYSED_MOVES, _ROLLED_OUT_MOVES, _HINTED_MOVES = 8, 4, 5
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
    for name, engines in shared.catalogue.offers().items():
        view = shared.catalogue.view(name)
        games.append(
            {
                "name": name,
                "title": view.title,
                "featured": type(view) is not GameView,
                "engines": [(key, *offer) for key, offer in engines.items()],
                "variants": list(view.variants.items()),
                "can_resign": view.can_resign,
                "can_flip": view.can_flip,
                "has_editor": view.editor is not None,
                "seat_names": view.seat_names(view.rules.seats),
                "seat_counts": view.seat_counts,
                "allows_any_mix": view.allows_any_mix,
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
    played, warnings = None, rules.warnings(view.data(request.position)) if request.position else []
    if request.move is not None:
        before, current = current, rules.chance(rules.play(current, request.move), seed, 0)
        played = {
            "seat": rules.to_move(before),
            "roll": view.roll(before),
            "label": view.label(before, request.move),
        }
    elif request.deal:
        current = rules.chance(current, seed, 0)
    is_over, names = rules.outcome(current) is not None, view.seat_names(rules.seats_in(current))
    return {
        "position": view.write(current),
        "played": played,
        "warnings": warnings,
        "seat_names": names,
        "to_move": rules.to_move(current),
        "result": view.result(current, names) if is_over else None,
        "can_deal": not is_over and not rules.moves(current),
    }


@router.post("/analysis")
def analysis(shared: Shared, game: str, request: AnalysisRequest) -> Response:
    """One quick answer, as for a hint, or ever deeper ones."""
    view = shared.catalogue.view(game)
    position = playable(view.rules, view.data(request.position))
    seen = view.rules.dump(view.rules.seen(position, view.rules.to_move(position)))

    def work(analyst: Analyst) -> Iterator[Message]:
        if request.deepen:
            is_rollout = analyst.name == view.rollout_engine
            answers = analyst.deepen(seen, _ROLLED_OUT_MOVES if is_rollout else _ANALYSED_MOVES)
        else:
            budget = Budget(time_ms=LEVELS["strong"].time_ms)
            answers = iter([analyst.answer(seen, budget, _HINTED_MOVES)])
        for answer in answers:
            details = {key: answer.get(key) for key in _DETAILS}
            choices = ranked(view, position, answer["moves"])
            for choice, move in zip(choices, answer["moves"], strict=True):
                if len(line := move.get("line", ())) > 1:
                    choice["line"] = expected_line(view, position, line)
            yield details | {"choices": choices}

    return shared.workers.respond(shared.catalogue.entry(game, request.engine), work)
