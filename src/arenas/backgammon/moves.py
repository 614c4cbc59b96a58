"""Backgammon's exams for `arena=moves`: the equity lost on moves and on cube decisions."""

import gzip
import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.formats.ids import board_from_id, position_id
from ...engines.backgammon.formats.notation import write_move
from ...engines.backgammon.game import BACKGAMMON, DOUBLE, DROP, ROLL, TAKE, Position
from ...engines.backgammon.gnubg import Gnubg, budget_warnings, require_gnubg, warn_if_deep
from ...engines.backgammon.phases import phase_of
from ...engines.backgammon.rules.moves import play_to
from ...engines.files.json_lines import json_value, read_lines
from ...engines.interface import Budget, Engine
from ...errors import UserError
from ...runs.files import write_atomically
from ...runs.result import Result
from ...runs.run import Run
from ..moves.exam import (
    MS_PER_MOVE,
    SAMPLED_GAMES,
    Answer,
    Exam,
    Examinee,
    Graded,
    Measure,
    Sitting,
)
from ..moves.judgement import loss_of
from .moves_file import Decision, KnownCube, read_decisions
from .moves_sampler import Sampler

SCORER = "pr/2"
MATCH_SCORER = "match_decisions/1"
_JUDGE_PLY = 2
_MANY_UNLISTED = 0.05
_PR = Measure("pr", "loss", 500)
_UNLISTED_RATE = Measure("unlisted_rate", "unlisted", is_rate=True)
_MATCH_MEASURES = (
    Measure("move_error", "loss", 1000),
    Measure("cube_error", "loss", 1000, ("cube",)),
    Measure("error", "loss", 1000, ("move", "cube")),
    _UNLISTED_RATE,
    MS_PER_MOVE,
    Measure("ms_per_cube", "seconds", 1000, ("cube",)),
)


def prepared(engine: Engine[Any]) -> Engine[Any]:
    """The engine, set to play backgammon one position at a time."""
    engine = engine.against(BgNet(backend="cpu"))
    return engine.for_single_positions() if isinstance(engine, BgNet) else engine


def exam_for(
    file: Path | None,
    games: int | None,
    judge_ply: int | None,
    engines: Sequence[Engine[Any]],
    budget: Budget,
) -> Exam | None:
    """None for a file of best moves, as any game can have."""
    warnings = budget_warnings(engines, budget)
    if file is None:
        ply = _JUDGE_PLY if judge_ply is None else judge_ply
        return _SampledExam(games or SAMPLED_GAMES, ply, warnings)
    first = read_lines(file, json_value)[0]
    if isinstance(first, dict) and "best" in first and not first.keys() & {"moves", "no_double"}:
        return None
    exam = _FileExam(file, games, warnings)
    if exam.scorer == MATCH_SCORER and any(isinstance(engine, Gnubg) for engine in engines):
        raise UserError(f"gnubg has no cube, which {file.name} needs; use gnubg_cli")
    return exam


class _EquityExam(Exam):
    scorer = SCORER
    measures: Sequence[Measure] = (_PR, _UNLISTED_RATE, MS_PER_MOVE)
    deciding = "pr"
    loss_unit = "equity"
    warnings: list[str]

    def explain(self, result: Result, records: Sequence[dict[str, Any]], run: Run) -> None:
        moves = [one for each in records for one in each["decisions"] if one["kind"] == "move"]
        result.warnings += self.warnings
        for role in result.engines:
            result.warnings += _unlisted_warnings(role, moves)
        if any(one["candidate"]["unlisted"] for one in moves):
            result.notes.append(
                "An unlisted move is charged the worst listed error, which flatters it."
            )


class _FileExam(_EquityExam):
    def __init__(self, file: Path, games: int | None, warnings: list[str]) -> None:
        self._games = read_decisions(file)[:games]
        self.units, self.source, self.warnings = len(self._games), f"of {file.name}", warnings
        if self._games[0][0].position.stakes is not None:
            self.scorer, self.deciding, self.unit_name = MATCH_SCORER, "error", "matches"
            kinds = {_kind(one) for game in self._games for one in game}
            self.measures = [each for each in _MATCH_MEASURES if kinds.intersection(each.kinds)]

    def start(self) -> Sitting:
        return self._grade

    def _grade(self, index: int, seed: int, engines: Mapping[str, Examinee]) -> list[Graded]:
        return [
            _graded_cube(one, engines)
            if isinstance(one, KnownCube)
            else _graded_move(one, {role: e.ask(one.position) for role, e in engines.items()})
            for one in self._games[index]
        ]


class _SampledExam(_EquityExam):
    def __init__(self, games: int, ply: int, warnings: list[str]) -> None:
        require_gnubg("the moves arena without file=")
        self._ply = warn_if_deep(ply)
        self.units, self.source, self.warnings = games, f"judged by gnubg at {ply}-ply", warnings

    def start(self) -> Sitting:
        return partial(self._grade, Sampler(self._ply))

    def _grade(
        self, sampler: Sampler, index: int, seed: int, engines: Mapping[str, Examinee]
    ) -> list[Graded]:
        positions = sampler.positions(seed)
        # The engines answer before the judge, whose cache would shorten GNUBG's time.
        asked = [{role: engine.ask(p) for role, engine in engines.items()} for p in positions]
        graded = []
        for position, answers in zip(positions, asked, strict=True):
            picks = [position_id(answer.after.board) for answer in answers.values()]
            decision = Decision(position, sampler.equities(position, picks))
            graded.append(_graded_move(decision, answers))
        return graded

    def explain(self, result: Result, records: Sequence[dict[str, Any]], run: Run) -> None:
        super().explain(result, records, run)
        if run.folder:
            result.notes.append(f"To use these decisions again: file={_save(records, run.folder)}")


def _kind(decision: Decision | KnownCube) -> str:
    return "cube" if isinstance(decision, KnownCube) else "move"


def _described(kind: str, position: Position, best: str) -> Graded:
    text, phase = BACKGAMMON.dump(position), phase_of(position.board)
    return {"kind": kind, "position": text, "phase": phase, "best": [best]}


def _graded_move(decision: Decision, answers: Mapping[str, Answer]) -> Graded:
    position, equities = decision
    best = board_from_id(max(equities, key=equities.__getitem__))
    move = write_move(position.board, play_to(position.board, position.roll(), best))
    graded = _described("move", position, move) | {"equities": equities}
    for role, answer in answers.items():
        result = position_id(answer.after.board)
        graded[role] = answer.graded(loss_of(result, equities), unlisted=result not in equities)
    return graded


def _graded_cube(decision: KnownCube, engines: Mapping[str, Examinee]) -> Graded:
    """Each engine decides for both sides, and is charged the doubler's error and the taker's."""
    position, no_double, double_take, double_pass = decision
    actions = {ROLL: no_double, DOUBLE: min(double_take, double_pass)}
    responses = {TAKE: -double_take, DROP: -double_pass}
    best = (max(values, key=values.__getitem__) for values in (actions, responses))
    graded = _described("cube", position, ", ".join(best))
    for role, engine in engines.items():
        answer = engine.ask(position)
        action, seconds = DOUBLE if answer.after.doubled else ROLL, answer.seconds
        if cube := answer.analysis.details.get("cube"):  # it has judged the answer too
            drops = cube["double_take"] > cube["double_pass"]
        else:
            reply = engine.ask(BACKGAMMON.play(position, DOUBLE))
            drops, seconds = reply.after.dropped, seconds + reply.seconds
        response = DROP if drops else TAKE
        loss = loss_of(action, actions) + loss_of(response, responses)
        graded[role] = {"move": f"{action}, {response}", "loss": loss, "seconds": seconds}
    return graded


def _unlisted_warnings(role: str, moves: list[Graded]) -> list[str]:
    unlisted, found = [one for one in moves if one[role]["unlisted"]], []
    if len(unlisted) > _MANY_UNLISTED * len(moves):
        found.append(f"{len(unlisted):,} of the {role}'s moves are unlisted: its true PR is worse")
    if free := sum(len(one["equities"]) == 1 for one in unlisted):
        found.append(f"{free:,} unlisted moves of the {role} cost nothing: only one move is listed")
    return found


def _save(records: Sequence[dict[str, Any]], folder: Path) -> Path:
    lines = [
        json.dumps(Decision(BACKGAMMON.parse(one["position"]), one["equities"]).to_json(r["index"]))
        for r in records
        for one in r["decisions"]
    ]
    path = folder / "decisions.jsonl.gz"
    write_atomically(path, gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))
    return path
