"""The settings of `arena=moves`, and the figures that it gives for any exam."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt

from ...engines.games import part_of
from ...engines.interface import Budget, Engine
from ...errors import SettingError, UserError
from ...migrations.moves import upgraded
from ...runs.result import Metric, Result
from ...runs.run import Job, Run
from ...runs.seeds import derive
from ...settings import checked, loaded
from ..match.counts import ROLES, summed
from ..match.naming import pace, versus
from ..match.settings import Length, paired
from ..stats.intervals import FEW_UNITS, rate, ratio, verdict
from .best_moves import BestMoves
from .exam import SAMPLED_GAMES, Exam, Examinee, Measure
from .report import losses_by, worst_decisions
from .sampled import Sampled

_DEFAULT_GAME = "backgammon"  # for an external engine that names none


@checked
class MovesArena(Job):
    extendable = ("games",)

    candidate: Engine[Any]
    baseline: Engine[Any] | None = None
    """A second engine, for the paired difference."""
    file: Path | None = None
    games: Length | None = None
    """The games to take decisions from: all of a file's, or 200."""
    judge: Engine[Any] | None = None
    """Without a file. None is the engines themselves, or for backgammon GNUBG."""
    judge_factor: Annotated[float, Field(ge=1, le=10**6)] = 20
    """The judge's budget, as a multiple of the engines'."""
    judge_ply: NonNegativeInt | None = None
    """For backgammon without a file: the depth of GNUBG as the judge, 2 unless set."""
    nodes: int | None = None
    time_ms: float | None = None

    def __post_init__(self) -> None:
        _ = self.budget
        for key in ("judge", "judge_ply"):
            if self.file and getattr(self, key) is not None:
                raise SettingError(key, "is for sampled decisions; a file has its own answers")
        if self.judge_ply is not None and (self.judge or not self._own_exams()):
            raise SettingError("judge_ply", "is for backgammon with GNUBG as the judge")

    @property
    def budget(self) -> Budget:
        return Budget(self.nodes, self.time_ms)

    @cached_property
    def engines(self) -> dict[str, Engine[Any]]:
        """By role, set to play the same game."""
        engines = [engine for engine in (self.candidate, self.baseline) if engine]
        if exams := self._own_exams():
            engines = [exams.prepared(engine) for engine in engines]
        return dict(zip(ROLES, paired(*engines) if self.baseline else engines, strict=False))

    @loaded
    def exam(self) -> Exam:
        engines, exams = list(self.engines.values()), self._own_exams()
        settings = self.file, self.games, self.judge_ply, engines, self.budget
        if own := exams and not self.judge and exams.exam_for(*settings):
            return own
        if self.file:
            return BestMoves(engines[0].game, self.file, self.games)
        judge = self.judge and self.judge.against(engines[0])
        if judge and judge.game.name != engines[0].game.name:
            raise SettingError("judge", f"plays {judge.game.name}, not {engines[0].game.name}")
        games = self.games or SAMPLED_GAMES
        return Sampled(self.engines, self.budget, games, judge, self.judge_factor)

    def unused_keys(self) -> dict[str, str]:
        has_use = isinstance(self.exam, Sampled) and (not self.judge or self.budget != Budget())
        return {} if has_use else {"judge_factor": "this judge searches by its own settings"}

    def _own_exams(self) -> Any:
        """The game's module with `prepared` and `exam_for`, if it has one."""
        for engine in filter(None, (self.candidate, self.baseline)):
            with suppress(UserError):  # it takes its game from its opponent
                return part_of(engine.game.name, "exam")
        return part_of(_DEFAULT_GAME, "exam")

    def check_alone(self) -> None:
        for engine in filter(None, [*self.engines.values(), self.judge]):
            engine.check_ready()

    def run(self, run: Run, isolate: bool = False) -> Result:
        """`isolate` keeps the engines out of this process, and so from what it has cached."""
        exam, worker = self.exam, partial(self._worker, run.seed)
        saved = run.records(worker, exam.units, exam.unit_name, isolate=isolate)
        records = [upgraded(record) for record in saved]
        decisions = [one for record in records for one in record["decisions"]]
        candidate, roles = self.engines["candidate"], list(self.engines)
        names = versus(candidate, self.engines.get("baseline")) + pace(self.budget)
        result = Result(
            f"{names}: {len(decisions):,} decisions {exam.source}",
            self._metrics(records),
            scorer=exam.scorer,
            details={"decisions": len(decisions)},
            sections=[
                *losses_by("set", decisions, roles),
                *losses_by("phase", decisions, roles),
                *worst_decisions(candidate.game, decisions, exam.loss_unit),
            ],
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
        engines = {role: Examinee(role, one, self.budget) for role, one in self.engines.items()}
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
