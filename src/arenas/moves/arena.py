"""The settings of `arena=moves`, and the figures that it gives for any exam."""

import importlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...engines.interface import Budget, Engine
from ...errors import UserError, between
from ...runs.result import Metric, Result
from ...runs.run import Job, Run
from ...runs.seeds import derive
from ..match.counts import ROLES, summed
from ..match.limits import Limits
from ..match.naming import versus
from ..match.settings import MAX_UNITS, paired
from ..stats.intervals import FEW_UNITS, rate, ratio, verdict
from .best_moves import BestMoves
from .exam import Exam, Examinee, Measure

_GAME_MODULES = {"backgammon": "plyground.arenas.backgammon.moves"}
"""The games that have exams of their own. Each module has `prepared` and `exam_for`."""
_DEFAULT_GAME = "backgammon"  # for an external engine that names none


@dataclass(frozen=True, kw_only=True)
class MovesArena(Job):
    extendable = ("games",)

    candidate: Engine[Any]
    baseline: Engine[Any] | None = None
    """A second engine, for the paired difference."""
    file: Path | None = None
    games: int | None = None
    """The games to take decisions from: all of a file's, or 200."""
    judge_ply: int | None = None
    """Without a file: the depth of the judge, 2 unless set."""
    nodes: int | None = None
    time_ms: float | None = None
    exam: Exam = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        between(1, MAX_UNITS, games=self.games)
        budget = Budget(self.nodes, self.time_ms)
        if self.file and self.judge_ply is not None:
            raise UserError("judge_ply is for sampled decisions; a file has its own answers")
        exam = None
        if module_name := _GAME_MODULES.get(self._game_name()):
            module = importlib.import_module(module_name)
            for role, engine in self.engines.items():
                object.__setattr__(self, role, module.prepared(engine))
            engines = list(self.engines.values())
            exam = module.exam_for(self.file, self.games, self.judge_ply, engines, budget)
        if self.baseline:
            for role, engine in zip(ROLES, paired(self.candidate, self.baseline), strict=True):
                object.__setattr__(self, role, engine)
        if exam is None:
            if self.file is None:
                games = " and ".join(_GAME_MODULES)
                raise UserError(f"file must be set: decisions are sampled only for {games}")
            exam = BestMoves(self.candidate.game, self.file, self.games)
        object.__setattr__(self, "exam", exam)

    def _game_name(self) -> str:
        for engine in self.engines.values():
            with suppress(UserError):  # it takes its game from its opponent
                return engine.game.name
        return _DEFAULT_GAME

    @property
    def engines(self) -> dict[str, Engine[Any]]:
        both = zip(ROLES, (self.candidate, self.baseline), strict=True)
        return {role: engine for role, engine in both if engine}

    def check_alone(self) -> None:
        for engine in self.engines.values():
            engine.check_ready()

    def run(self, run: Run, isolate: bool = False) -> Result:
        """`isolate` keeps the engines out of this process, and so from what it has cached."""
        exam, worker = self.exam, partial(self._worker, run.seed)
        saved = run.records(worker, exam.units, exam.unit_name, isolate=isolate)
        records = [_upgraded(record) for record in saved]
        decisions = sum(len(record["decisions"]) for record in records)
        names = versus(self.candidate, self.baseline, [Limits(self.nodes, self.time_ms)])
        result = Result(
            f"{names}: {decisions:,} decisions {exam.source}",
            self._metrics(records),
            scorer=exam.scorer,
            details={"decisions": decisions},
        )
        for role, engine in self.engines.items():
            counts = summed(record["engines"][role] for record in records)
            clock = records[0]["engines"][role].get("clock", "cpu")
            result.engines[role] = {"name": engine.name, **counts, "clock": clock}
            if clock == "wall":
                result.warnings.append(f"the {role} was timed by wall time, not CPU time")
            if (overruns := counts["overruns"]) > counts["moves"] / 100:
                result.warnings.append(f"the {role} overran its budget on {overruns:,} moves")
        if self.baseline:
            result.verdict = verdict(result.metrics[f"{exam.deciding}_advantage"])
        if exam.units < FEW_UNITS:
            few = f"fewer than {FEW_UNITS} {exam.unit_name}"
            result.warnings.append(f"with {few} the interval is only rough")
        exam.explain(result, records, run)
        return result

    def _worker(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        budget = Budget(self.nodes, self.time_ms)
        engines = {role: Examinee(role, engine, budget) for role, engine in self.engines.items()}
        grade = self.exam.start()

        def examine(index: int) -> dict[str, Any]:
            unit_seed = derive(seed, "game", index)
            for engine in engines.values():
                engine.new_game(unit_seed)
            decisions = grade(index, unit_seed, engines)
            counts = {role: engine.counts for role, engine in engines.items()}
            return {"decisions": decisions, "engines": counts}

        return lambda indices: [examine(index) for index in indices]

    def _metrics(self, records: Sequence[dict[str, Any]]) -> dict[str, Metric]:
        metrics, advantages = {}, {}
        for role, suffix in zip(self.engines, ("", "_baseline"), strict=False):
            for measure in self.exam.measures:
                sums, counts = _by_unit(records, role, measure)
                metrics[measure.name + suffix] = (rate if measure.is_rate else ratio)(sums, counts)
                if role == "baseline" and measure.field == "loss":
                    gains = sums - _by_unit(records, "candidate", measure)[0]
                    advantages[f"{measure.name}_advantage"] = ratio(gains, counts)
        return metrics | advantages


def _by_unit(records: Sequence[dict[str, Any]], role: str, measure: Measure) -> np.ndarray:
    """[2, units]: the sum of an engine's answers, and their number."""
    rows = []
    for record in records:
        answers = [one[role] for one in record["decisions"] if one["kind"] in measure.kinds]
        rows.append((measure.scale * sum(one[measure.field] for one in answers), len(answers)))
    return np.array(rows, float).T


def _upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """Records of the scorer pr/1 hold only moves, and have one time for all of a game's."""
    for decision in record["decisions"]:
        decision.setdefault("kind", "move")
        for role, counts in record["engines"].items():
            decision[role].setdefault("seconds", counts["cpu_seconds"] / counts["moves"])
    return record
