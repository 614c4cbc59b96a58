"""What the app asks of an engine: a move at some strength, a ranking, or a verdict on a move."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from ..engines.interface import Budget
from ..engines.protocol import Analyst, WorkerAnalyst
from ..errors import UserError
from .records import Grade, Judgement, Match, Strength, Turn
from .view import GameView, Grades

LISTED_MOVES = 5
JUDGING = Budget(time_ms=150)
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


def choose_move(analyst: Analyst, view: GameView, position: Any, level: Level, seed: int) -> str:
    if len(legal := view.rules.moves(position)) == 1:
        return str(legal[0])
    top = _CANDIDATES if level.carelessness else 1
    moves = analyst.answer(position, Budget(time_ms=level.time_ms), top)["moves"]
    allowed = level.carelessness * view.grades.blunder
    close = [m for m in moves if (loss := _loss(moves[0], m)) is not None and loss < allowed]
    return str(random.Random(seed).choice(close or moves[:1])["move"])


def _loss(best: dict[str, Any], other: dict[str, Any]) -> float | None:
    if best.get("value") is None or other.get("value") is None:
        return None
    return max(0.0, best["value"] - other["value"])


def ranked(view: GameView, position: Any, moves: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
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


def judge(analyst: Analyst, view: GameView, turn: Turn) -> Judgement:
    """Compare a move with the engine's best."""
    rules, position = view.rules, view.read(turn.position)
    after = rules.play(position, turn.move)
    for top in (LISTED_MOVES, 0):
        answer = analyst.answer(position, JUDGING, top)
        moves = answer["moves"]
        played = _index_of(turn.move, after, moves, lambda move: rules.play(position, move))
        if played is not None:
            break
    if played and not view.searches_moves_equally:
        pair = moves[0], moves[played]
        values = [_value_after(analyst, view, position, move["move"]) for move in pair]
        if None not in values:
            # Only these two values compare, and the played move may now be the better.
            best, own = (move | {"value": value} for move, value in zip(pair, values, strict=True))
            played = 1 if best["value"] > own["value"] else 0
            answer["moves"] = [best, own] if played else [own, best]
    return judgement(view, turn, answer, played)


def _index_of(
    text: str, after: Any, moves: list[dict[str, Any]], play: Callable[[Any], Any]
) -> int | None:
    """A move may be spelt in another way than the engine's, and is then known by its result."""
    texts = [str(move["move"]) for move in moves]
    if text in texts:
        return texts.index(text)
    return next((index for index, other in enumerate(texts) if play(other) == after), None)


def _value_after(analyst: Analyst, view: GameView, position: Any, move: Any) -> float | None:
    """A move's value, from a search of the position that it leaves; None if chance comes next."""
    rules, seat = view.rules, view.rules.to_move(position)
    after = rules.play(position, move)
    if outcome := rules.outcome(after):
        return -outcome.points if seat else outcome.points
    if not rules.moves(after):
        return None
    value: float | None = analyst.answer(after, JUDGING, 1)["moves"][0].get("value")
    return value if value is None or rules.to_move(after) == seat else -value


def judgement(view: GameView, turn: Turn, answer: dict[str, Any], played: int | None) -> Judgement:
    """`played` is the index of the turn's move in the answer, if it is there."""
    position = view.read(turn.position)
    choices: list[dict[str, Any]] = [
        choice | {"played": index == played}
        for index, choice in enumerate(ranked(view, position, answer["moves"]))
        if index < LISTED_MOVES or index == played
    ]
    loss = None
    if played is not None and len(view.rules.moves(position)) > 1:
        loss = _loss(answer["moves"][0], answer["moves"][played])
    best = choices[0] if choices else {}
    seat, value, chance = view.rules.to_move(position), best.get("value"), None
    if chances := best.get("chances"):
        chance = chances["win"] + chances.get("draw", 0) / 2
    return Judgement(
        **turn.model_dump(),
        seat=seat,
        value=-value if seat and value is not None else value,
        chance=1 - chance if seat and chance is not None else chance,
        label=view.label(position, turn.move),
        roll=view.roll(position),
        loss=loss,
        grade=None if loss is None else grade_of(loss, view.grades),
        choices=choices,
        cube=answer.get("cube"),
    )


def grade_of(loss: float, grades: Grades) -> Grade:
    if loss >= grades.blunder:
        return "blunder"
    if loss >= grades.mistake:
        return "mistake"
    if loss >= grades.doubtful:
        return "doubtful"
    return "good" if loss else "best"


class MatchReviewer:
    """Judges the moves of one match, and sums them up."""

    def __init__(self, view: GameView, analyst: WorkerAnalyst) -> None:
        self.view, self.analyst = view, analyst

    def judge_all(self, match: Match) -> Iterator[Judgement]:
        for number, turn in enumerate(match.turns, 1):
            try:
                yield judge(self.analyst, self.view, turn)
            except UserError as error:
                raise UserError(f"move {number}: {error}") from None

    def totals(self, judgements: Sequence[Judgement], seat: int) -> dict[str, str]:
        """One player's figures, by their labels."""
        own = [each for each in judgements if each.seat == seat and each.loss is not None]
        grades, lost = [each.grade for each in own], sum(each.loss or 0 for each in own)
        return {
            f"Lost, in {self.view.unit}": f"{lost:.{self.view.decimals}f}",
            "Doubtful moves": str(grades.count("doubtful")),
            "Mistakes": str(grades.count("mistake")),
            "Blunders": str(grades.count("blunder")),
        }
