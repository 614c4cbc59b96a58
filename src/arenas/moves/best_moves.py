"""Any game's file of positions, each with the moves that are known to be best."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...engines.files.json_lines import json_value, read_lines, required
from ...engines.interface import Game
from ...engines.protocol import playable
from ...errors import UserError
from ...runs.result import Drawing, Picture, Result, Section, Table
from ...runs.run import Run
from .exam import MS_PER_MOVE, Exam, Examinee, Graded, Grader, Measure

_LISTED, _DRAWN = 10, 3


class _Problem(NamedTuple):
    position: Any  # in its JSON form, since two engines may hold one game's positions differently
    best: list[str]
    set_name: str | None
    source_game: str | None


class BestMoves(Exam):
    scorer = "best_moves/1"
    measures = (Measure("mistake_rate", "loss", is_rate=True), MS_PER_MOVE)
    deciding = "mistake_rate"

    def __init__(self, game: Game[Any], file: Path, games: int | None) -> None:
        groups: dict[str | int, list[_Problem]] = defaultdict(list)
        for number, problem in enumerate(read_lines(file, partial(_problem, game))):
            groups[number if problem.source_game is None else problem.source_game].append(problem)
        self._game, self._groups = game, list(groups.values())[:games]
        self.units, self.source = len(self._groups), f"of {file.name}"
        self.unit_name = "games" if any(len(group) > 1 for group in self._groups) else "positions"

    def start(self) -> Grader:
        return self._grade

    def _grade(self, index: int, seed: int, engines: Mapping[str, Examinee]) -> list[Graded]:
        return [
            {"kind": "move", "position": one.position, "best": one.best, "set": one.set_name}
            | {role: _answer(one, engine) for role, engine in engines.items()}
            for one in self._groups[index]
        ]

    def explain(self, result: Result, records: Sequence[dict[str, Any]], run: Run) -> None:
        decisions = [one for record in records for one in record["decisions"]]
        if any(one["set"] is not None for one in decisions):
            result.sections.append(_by_set(decisions, list(result.engines)))
        mistakes = [one for one in decisions if one["candidate"]["loss"]][:_LISTED]
        if mistakes:
            rows = [
                (json.dumps(one["position"]), one["candidate"]["move"], ", ".join(one["best"]))
                for one in mistakes
            ]
            header = ("position", "played", "best")
            result.sections.append(Table("The candidate's first mistakes", header, rows))
        result.sections += [self._board(one) for one in mistakes[:_DRAWN]]

    def _board(self, mistake: Graded) -> Section:
        position = self._game.parse(mistake["position"])
        title = f"Played {mistake['candidate']['move']}, and not {' or '.join(mistake['best'])}"
        if svg := self._game.picture(position, mistake["best"][:1]):
            return Picture(title, svg, code=json.dumps(mistake["position"]))
        return Drawing(title, self._game.draw(position))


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
    loss = int(game.dump(answer.after) not in good)
    return {"move": answer.move, "loss": loss, "seconds": answer.seconds}


def _by_set(decisions: Sequence[Graded], roles: Sequence[str]) -> Table:
    sets = defaultdict(list)
    for one in decisions:
        sets[one["set"] or ""].append(one)
    rows = [
        (name, len(members), *(sum(one[role]["loss"] for one in members) for role in roles))
        for name, members in sorted(sets.items())
    ]
    header = ("set", "positions", *(f"{role}'s mistakes" for role in roles))
    return Table("Mistakes by set", header, rows, printed=True)
