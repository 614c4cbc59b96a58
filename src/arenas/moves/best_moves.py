"""Any game's file of positions, each with the moves that are known to be best."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...engines.files.json_lines import json_value, read_lines, required
from ...engines.interface import Game
from ...engines.protocol import playable
from ...errors import UserError
from .exam import MS_PER_MOVE, Exam, Examinee, Graded, Measure, Sitting


class _Problem(NamedTuple):
    position: Any  # in its JSON form, since two engines may hold one game's positions differently
    best: list[str]
    set_name: str | None
    source_game: str | None


class BestMoves(Exam):
    scorer = "best_moves/1"
    measures = (Measure("mistake_rate", "loss", is_rate=True), MS_PER_MOVE)
    deciding = "mistake_rate"
    loss_unit = "mistakes"

    def __init__(self, game: Game[Any], file: Path, games: int | None) -> None:
        groups: dict[str | int, list[_Problem]] = defaultdict(list)
        for number, problem in enumerate(read_lines(file, partial(_problem, game))):
            groups[number if problem.source_game is None else problem.source_game].append(problem)
        self._groups = list(groups.values())[:games]
        self.units, self.source = len(self._groups), f"of {file.name}"
        self.unit_name = "games" if any(len(group) > 1 for group in self._groups) else "positions"

    def start(self) -> Sitting:
        return self._grade

    def _grade(self, index: int, seed: int, engines: Mapping[str, Examinee]) -> list[Graded]:
        return [
            {"kind": "move", "position": one.position, "best": one.best, "set": one.set_name}
            | {role: _answer(one, engine) for role, engine in engines.items()}
            for one in self._groups[index]
        ]


def _problem(game: Game[Any], line: str) -> _Problem:
    entry = json_value(line)
    listed = required(entry, "best")
    moves = listed if isinstance(listed, list) else [listed]
    best = [
        str(move).removesuffix(".0") if isinstance(move, float) else str(move) for move in moves
    ]
    if not best:
        raise UserError('"best" must list at least one move')
    if "position" in entry:
        data, source_game = entry["position"], entry.get("game")
    else:  # the position's own fields stand beside ours, and `game` is one of them
        data = {name: value for name, value in entry.items() if name not in ("best", "set")}
        source_game = None
    position = playable(game, data)
    for move in best:
        game.play(position, move)
    return _Problem(data, best, _text(entry.get("set")), _text(source_game))


def _text(value: Any) -> str | None:
    return None if value is None else str(value).removesuffix(".0")


def _answer(problem: _Problem, engine: Examinee) -> dict[str, Any]:
    """Moves are compared by the positions that they leave, so their spelling does not matter."""
    game = engine.game
    position = game.parse(problem.position)
    answer = engine.ask(position)
    good = [game.dump(game.play(position, move)) for move in problem.best]
    return answer.graded(int(game.dump(answer.after) not in good))
