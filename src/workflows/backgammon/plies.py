"""Two backgammon engines' error rates against their time, from the moves arena at each ply."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from ...arenas.backgammon.moves import SCORER
from ...arenas.moves import MovesArena
from ...engines.interface import Engine
from ...errors import SettingError
from ...runs.charts import write_svg
from ...runs.console import log
from ...runs.result import Chart, Metric, Result, Series, Table
from ...runs.run import Job, Run
from ...settings import checked


@checked
class Plies(Job):
    extendable = ("games",)

    candidate: Engine[Any]
    baseline: Engine[Any]
    plies: tuple[int, ...] = (0, 1, 2)
    file: Path | None = None
    """This and the rest are as in `MovesArena`."""
    games: int | None = None
    judge_ply: int | None = None

    def __post_init__(self) -> None:
        if not self.plies or len(set(self.plies)) < len(self.plies):
            raise SettingError("plies", "must list one or more plies, each once")
        for role in ("candidate", "baseline"):
            if getattr(getattr(self, role), "ply", "absent") not in (None, 0):
                raise SettingError(role, "must be an engine whose ply is left for plies to set")
        for ply in self.plies:
            if self._arena(ply).exam.scorer != SCORER:
                raise SettingError("file", "must hold cubeless decisions, which give a PR")

    def _arena(self, ply: int) -> MovesArena:
        engines: list[Any] = [self.candidate, self.baseline]
        candidate, baseline = (replace(engine, ply=ply) for engine in engines)
        decisions: dict[str, Any] = {k: getattr(self, k) for k in ("file", "games", "judge_ply")}
        return MovesArena(candidate=candidate, baseline=baseline, **decisions)

    def run(self, run: Run) -> Result:
        assert run.folder
        found, warnings = dict[int, dict[str, Metric]](), []
        for ply in sorted(self.plies):
            log.info(f"At {ply}-ply")
            stage = replace(run.quiet_part(f"ply-{ply}"), seed=run.seed)
            with run.executor:  # new workers, or GNUBG would answer from the last ply's cache
                result = self._arena(ply).run(stage, isolate=True)
            found[ply] = result.metrics
            warnings += [f"at {ply}-ply: {warning}" for warning in result.warnings]
        sides = {"": self.candidate.name, "_baseline": self.baseline.name}
        series = [_series(name, side, [*found.values()]) for side, name in sides.items()]
        chart = Chart("PR against time, a point a ply", "ms a move", "PR", series, log_x=True)
        keys = ("pr", "pr_baseline", "pr_advantage", "ms_per_move", "ms_per_move_baseline")
        rows = [(ply, *(metrics[key].value for key in keys)) for ply, metrics in found.items()]
        return Result(
            f"{self.candidate.name} against {self.baseline.name}, ply by ply",
            {f"{key}_{ply}ply": found[ply][key] for key in keys for ply in found},
            notes=[f"Chart: {write_svg(chart, run.folder)}"],
            warnings=warnings,
            scorer=SCORER,
            sections=[chart, Table("By ply", ("ply", *keys), rows)],
        )


def _series(name: str, side: str, plies: list[dict[str, Metric]]) -> Series:
    times, rates = ([metrics[key + side] for metrics in plies] for key in ("ms_per_move", "pr"))
    points = [
        (time.value, rate.value, *(rate.ci95 or (rate.value,) * 2))
        for time, rate in zip(times, rates, strict=True)
        if time.value
    ]
    return Series(name, *zip(*points, strict=True)) if points else Series(name, (), ())
