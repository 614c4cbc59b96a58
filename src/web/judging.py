"""What the app asks of an engine: a move at some strength, a ranking, or a verdict on a move."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..arenas.moves.grader import Judge, Judgement, grades_of
from ..engines.interface import Budget
from ..engines.protocol import Analyst, EngineAnalyst
from .records import Strength
from .view import JUDGING, GameView

_CANDIDATES = 8


class Level(NamedTuple):
    time_ms: float
    carelessness: float = 0.0
    """It plays any of its best moves that loses less than this many times the least blunder."""


LEVELS: dict[Strength, Level] = {
    "beginner": Level(10, 2.0),
    "casual": Level(30, 0.5),
    "strong": Level(250),
    "maximum": Level(3000),
}


def choose_move(
    analyst: Analyst, view: GameView[Any], position: Any, strength: Strength, seed: int
) -> str:
    rules, level = view.rules, LEVELS[strength]
    if len(legal := rules.moves(position)) == 1:
        return legal[0]
    seen = rules.dump(rules.seen(position, rules.to_move(position)))
    top = _CANDIDATES if level.carelessness else 1
    moves = analyst.answer(seen, Budget(time_ms=level.time_ms), top)["moves"]
    allowed = level.carelessness * grades_of(rules).blunder
    close = [m for m in moves if (loss := _loss(moves[0], m)) is not None and loss < allowed]
    return str(random.Random(seed).choice(close or moves[:1])["move"])


def _loss(best: dict[str, Any], other: dict[str, Any]) -> float | None:
    if best.get("value") is None or other.get("value") is None:
        return None
    return max(0.0, best["value"] - other["value"])


def ranked(
    view: GameView[Any], position: Any, moves: Sequence[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The line protocol's moves, best first, as the pages list them."""
    return [
        {key: move.get(key) for key in ("value", "chances", "ci95", "proven")}
        | {
            "move": str(move["move"]),
            "label": view.label(position, str(move["move"])),
            "loss": _loss(moves[0], move),
            "rank": rank,
        }
        for rank, move in enumerate(moves, 1)
    ]


def expected_line(view: GameView[Any], position: Any, line: Sequence[Any]) -> list[str]:
    """The labels of an engine's line, as far as no deal or roll comes between."""
    labels = []
    for move in map(str, line):
        if move not in view.rules.moves(position):
            break
        labels.append(view.label(position, move))
        position = view.rules.play(position, move)
    return labels


def judge(analyst: EngineAnalyst, position: Any, move: str) -> Iterator[Judgement]:
    """A worker's task: the tutor's verdict."""
    yield Judge(engine=analyst.engine, budget=JUDGING).start(analyst.player).judge(position, move)


def shown(view: GameView[Any], judgement: Judgement) -> dict[str, Any]:
    """A judgement as the pages show it."""
    position, move = view.rules.parse(judgement.position), judgement.move or ""
    choices = ranked(view, position, [choice.model_dump() for choice in judgement.choices])
    return judgement.model_dump() | {
        "position": view.write(position),
        "move": move,
        "is_error": judgement.is_error,
        "label": view.label(position, move) if move else "move unknown",
        "roll": view.roll(position),
        "choices": [choice | {"played": choice["move"] == move} for choice in choices],
    }
