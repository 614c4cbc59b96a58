"""A study: variants of one model, trained on the same rows and played on the same deals."""

import re
from copy import deepcopy
from dataclasses import asdict, field, fields, replace
from typing import Any, Literal

from ..arenas.elo import SCORER, EloArena
from ..arenas.match.naming import pace
from ..engines.inference.network import Network
from ..engines.interface import Budget, DataSource
from ..errors import SettingError, UserError
from ..models.margin import MarginModel
from ..runs.charts import write_svg
from ..runs.console import log
from ..runs.result import Intervals, Metric, Result, Table
from ..runs.run import Run
from ..settings import checked
from .training import Training, play_match


@checked
class Arm:
    """What sets a variant apart. None leaves a setting as the study's `model` or `match` has it."""

    features: str | None = None
    hidden: tuple[int, ...] | None = None
    value_mix: float | None = None
    outcome: Literal["margin", "winner"] | None = None
    inference: Literal["incremental", "plain"] | None = None
    time_ms: float | None = None
    """In place of the match's budget."""
    pairs: int | None = None

    def applied(self, settings: Any, *keys: str) -> Any:
        given = asdict(self)
        return replace(settings, **{key: given[key] for key in keys if given[key] is not None})

    def model(self, base: MarginModel) -> MarginModel:
        return self.applied(base, "features", "hidden", "value_mix", "outcome")

    def match(self, base: EloArena) -> EloArena:
        timed = replace(base, nodes=None) if self.time_ms else base
        playing = replace(timed, candidate=self.applied(base.candidate, "inference"))
        return self.applied(playing, "time_ms", "pairs")


def _node_cost(ours: dict[str, Any], theirs: dict[str, Any]) -> float | None:
    """A ratio, because a machine's speed drifts from one match to the next."""
    divisor = theirs["cpu_seconds"] * ours["nodes"]
    if not divisor or not theirs["nodes"]:
        return None
    return float(ours["cpu_seconds"] * theirs["nodes"] / divisor)


@checked
class Study(Training):
    model: MarginModel
    data: DataSource
    match: EloArena = field()  # required, unlike a training's
    arms: dict[str, Arm]

    def __post_init__(self) -> None:
        if not self.arms:
            raise SettingError("arms", "must list one or more variants")
        self._training(Arm())
        for name, arm in self.arms.items():
            if not re.fullmatch(r"[A-Za-z_][\w-]*", str(name)) or name == "data":
                raise SettingError(f"arms.{name}", "needs another name: a word, and not `data`")
            try:
                self._training(arm)
            except UserError as error:
                raise UserError(f"arms.{name}: {error}") from None

    def _training(self, arm: Arm) -> Training:
        shared = {setting.name: getattr(self, setting.name) for setting in fields(Training)}
        shared |= {"model": arm.model(self.model), "match": arm.match(self.match)}
        shared["callbacks"] = deepcopy(self.callbacks)
        return Training(**shared)

    def run(self, run: Run) -> Result:
        assert run.folder
        data, networks = self.dataset(run), dict[MarginModel, Network]()
        rows, elos, warnings = list[Any](), dict[str, Metric](), []
        for name, arm in self.arms.items():
            log.info(f"Variant {len(rows) + 1} of {len(self.arms)}: {name}")
            stage, training = replace(run.quiet_part(name), seed=run.seed), self._training(arm)
            if (model := arm.model(self.model)) not in networks:
                networks[model] = training.export(training.fit(data, stage), data, stage)
            match = arm.match(self.match)
            played = play_match(match, networks[model], stage.part("match"))
            elos[name] = played.metrics["elo"]
            warnings += [f"{name}: {warning}" for warning in played.warnings]
            budget = pace(Budget(match.nodes, match.time_ms)).removeprefix(" at ")
            error = networks[model].training.get("val_mse_margin")
            cost = _node_cost(played.engines["candidate"], played.engines["baseline"])
            rows.append((name, budget.removesuffix(" a move"), *elos[name].cells(), error, cost))
        header = ("variant", "a move", "Elo", "95% interval", "pairs", "error", "node cost")
        chart = Intervals("Each variant against the baseline", "Elo", elos)
        return Result(
            f"{len(elos)} variants on {data.rows:,} positions, against {self.match.baseline.name}",
            {f"elo_{name}": elo for name, elo in elos.items()},
            notes=[
                "The error is against the final margin, in points².",
                "The node cost is the time a node over the baseline's in the same match.",
                f"Chart: {write_svg(chart, run.folder)}",
            ],
            warnings=warnings,
            scorer=SCORER,
            sections=[chart, Table("Variants", header, rows, printed=True)],
        )
