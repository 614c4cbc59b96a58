"""SPSA over an engine's numeric settings, by self-play.

Each pair of games sets all parameters a step up or down at random, against the opposite signs, and
moves them towards the side that won. The gains fall as in Spall's method, with fishtest's way of
stating them: by their values at the end.
"""

from collections.abc import Callable
from dataclasses import field, replace
from functools import cached_property, partial
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import Field, PositiveFloat

from ..arenas.elo import EloArena
from ..arenas.match.limits import Limits
from ..arenas.match.openings import Openings
from ..arenas.match.records import digest_of
from ..arenas.match.referee import Referee
from ..arenas.match.settings import Length
from ..engines.interface import Budget, Engine
from ..errors import RunError, SettingError, UserError, nearest
from ..runs import records
from ..runs.console import progress
from ..runs.files import write_atomically
from ..runs.folder import flatten, nested
from ..runs.result import Chart, Result, Series, Table
from ..runs.run import Job, Run
from ..runs.seeds import derive
from ..settings import checked, walk

_ALPHA, _GAMMA, _SETTLING = 0.602, 0.101, 0.1
_MAX_MOVES = 2000


@checked
class Tuning(Job):
    extendable = ("confirm_pairs",)

    engine: Engine[Any]
    parameters: tuple[str, ...]
    """Dotted keys of the engine's numbers, or of groups of them."""
    steps: dict[str, Any] = field(default_factory=dict)
    """The last perturbation of any of them; by default a fifth of its size or of the mean size."""
    iterations: Annotated[int, Field(ge=1, le=10**7)] = 300
    batch: Length = 32
    """The pairs of games, each with its own perturbation, between updates."""
    rate: PositiveFloat = 0.004
    """At the end, a won game moves each parameter by this share of its step."""
    nodes: int | None = None
    time_ms: float | None = None
    confirm_pairs: Length = 1000
    """Of the result against the starting values, on fresh deals."""

    def __post_init__(self) -> None:
        Budget(self.nodes, self.time_ms)
        if not self.start:
            raise SettingError("parameters", "must list some of the engine's numbers")
        for key, step in flatten(self.steps).items():
            if key not in self.start or not isinstance(step, int | float) or step <= 0:
                raise SettingError(
                    f"steps.{key}", "must be a positive step for one of the parameters"
                )

    @cached_property
    def start(self) -> dict[str, float]:
        """Each parameter's first value."""
        numbers, start = _numbers(self.engine), dict[str, float]()
        for name in self.parameters:
            if not (found := {k: v for k, v in numbers.items() if f"{k}.".startswith(f"{name}.")}):
                hint = nearest(name, numbers) if numbers else "it has none"
                raise UserError(f"parameters: {self.engine.name} has no number {name}; {hint}")
            start |= found
        return start

    @cached_property
    def last_steps(self) -> np.ndarray:
        given, usual = flatten(self.steps), float(np.mean(np.abs([*self.start.values()]))) or 1.0
        steps = [
            given.get(key, max(abs(value) / 5, usual / 5, isinstance(value, int)))
            for key, value in self.start.items()
        ]
        return np.array(steps, float)

    def run(self, run: Run) -> Result:
        assert run.folder
        if self.time_ms:
            run.warn_if_busy()
        file, path = run.folder / "records.jsonl", [np.array([*self.start.values()], float)]
        path += [np.array([*record["values"].values()]) for record in records.read(file)]
        with progress("iterations", self.iterations, len(path) - 1) as advance:
            for k in range(1, self.iterations + 1):
                if k == len(path):
                    path.append(self._iterate(path[-1], k, run))
                    records.append(file, records.stamp(k - 1, {"values": self._named(path[k])}))
                    advance()
                run.tracker.log(self._named(path[k]), "iteration", k)
        tuned = self._engine_at(path[-1].round(4))
        limits: dict[str, Any] = {"nodes": self.nodes, "time_ms": self.time_ms}
        match = EloArena(candidate=tuned, baseline=self.engine, pairs=self.confirm_pairs, **limits)
        result = match.run(run.part("match"))
        values = {key: _numbers(tuned)[key] for key in self.start}
        write_atomically(run.folder / "tuned.yaml", yaml.safe_dump(nested(values), sort_keys=False))
        advice = "beat" if result.passes else "did not beat"
        result.title = f"{self.engine.name} tuned by SPSA, against its starting values"
        result.notes.append(
            f"The values in {run.folder / 'tuned.yaml'} {advice} the starting ones."
        )
        result.details["tuned"] = values
        rows = [(key, self.start[key], values[key]) for key in values]
        table = Table("Parameters", ("parameter", "start", "tuned"), rows, printed=True)
        result.sections[:0] = [self._chart(np.array(path)), table]
        return result

    def _named(self, values: np.ndarray) -> dict[str, float]:
        return dict(zip(self.start, values.tolist(), strict=True))

    def _engine_at(self, values: np.ndarray) -> Engine[Any]:
        """A value that the engine refuses goes back towards its start until it is accepted."""
        engine = self.engine
        for key, value in self._named(values).items():
            for share in np.linspace(1, 0, 11).tolist():
                near = value if share == 1 else share * value + (1 - share) * self.start[key]
                try:
                    engine = _with(
                        engine, key, round(near) if type(self.start[key]) is int else near
                    )
                    break
                except UserError:
                    continue
        return engine

    def _iterate(self, values: np.ndarray, k: int, run: Run) -> np.ndarray:
        total, settling = self.iterations, _SETTLING * self.iterations
        growth = (total / k) ** _GAMMA
        gain = self.rate * ((total + settling) / (k + settling)) ** _ALPHA / growth**2
        pairs = range((k - 1) * self.batch, k * self.batch)
        setup = partial(self._worker, values, growth * self.last_steps, run.seed)
        gradients = dict(run.executor.map(setup, pairs))  # a pair that repeats counts once
        return values + gain * sum(gradients.values())

    def _worker(
        self, values: np.ndarray, steps: np.ndarray, seed: int
    ) -> Callable[[range], list[tuple[str, np.ndarray]]]:
        limits, openings = Limits(self.nodes, self.time_ms), Openings(self.engine.game)

        def gradient(index: int) -> tuple[str, np.ndarray]:
            """The pair's key, and its perturbation times the games won less those lost."""
            signs = np.random.default_rng(derive(seed, "signs", index)).choice((-1, 1), len(steps))
            up, down = (self._engine_at(values + side * signs * steps) for side in (1, -1))
            referee = Referee((up, down), (limits, limits), seed, _MAX_MOVES, openings)
            (pair,) = referee(range(index, index + 1))
            for game in pair.games:
                if game.forfeit:
                    raise RunError(f"the engine failed while being tuned: {game.forfeit.reason}")
            lead = 2 * (sum(game.score for game in pair.games) - 1)
            return digest_of(pair.key, signs.tolist()), signs * steps * lead

        return lambda indices: [gradient(index) for index in indices]

    def _chart(self, path: np.ndarray) -> Chart:
        moved = ((path - path[0]) / self.last_steps).T.tolist()
        series = [Series(k, range(len(path)), y) for k, y in zip(self.start, moved, strict=True)]
        return Chart("The parameters' paths", "iteration", "steps from the start", series, [0])


def _numbers(engine: Engine[Any]) -> dict[str, float]:
    return {
        entry.key: float(entry.value) if float in entry.types else entry.value
        for entry in walk(engine)
        if type(entry.value) in (int, float)
    }


def _with(settings: Any, key: str, value: float) -> Any:
    name, _, rest = key.partition(".")
    return replace(
        settings, **{name: _with(getattr(settings, name), rest, value) if rest else value}
    )
