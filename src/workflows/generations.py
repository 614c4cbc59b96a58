"""Self-play generations: play, fine-tune from the parent, and promote only through a gate.

Each stage resumes from its own files, so starting again simply passes through the finished ones.
"""

from collections import deque
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from ..data.dataset import Dataset
from ..data.gendata import check_no_replay, generate
from ..data.shards import Shard
from ..engines.inference.network import Network
from ..engines.interface import DataSource
from ..errors import UserError
from ..models.model import TakesNetwork
from ..runs.console import log
from ..runs.result import Chart, Metric, Result, Series, Table
from ..runs.run import Job, Run
from ..runs.tracking import Tracker
from ..settings import Settings, checked, unwrapped
from .training import Training, play_match
from .training_report import training_metrics


@checked
class SelfPlay(Settings):
    generations: NonNegativeInt
    buffer: PositiveInt = 3
    """The latest generations whose games are trained on."""
    lr: NonNegativeFloat = 3e-4
    """For fine-tuning; `model.lr` is for a generation that has to begin from fresh weights."""
    gate: Job | None = None
    """An arena between the new network and its parent. None promotes every one."""
    measure_every: PositiveInt = 1
    """The closing match is also played after each generation whose number is a multiple of this."""


@dataclass(frozen=True)
class _Generation:
    number: int
    training: dict[str, Metric]
    gate: Result | None
    promoted: bool
    strength: Metric | None  # of the champion from then on


class _EpochsInARow(Tracker):
    """Logs each generation's epochs after those of the generation before it."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._epochs, self.generation = tracker, 0, 0

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        self._epochs += 1
        self._tracker.log({**metrics, "generation": self.generation}, axis, self._epochs)


@checked(kw_only=False)
class Generations(Job):
    extendable = ("selfplay.generations",)

    training: Training
    selfplay: SelfPlay

    def __post_init__(self) -> None:
        if self._source.dir:
            raise UserError("data.dir cannot be set: self-play makes each generation's data")
        if not (isinstance(self._source, TakesNetwork) or self._source.network):
            raise UserError("selfplay needs data that a network plays")
        if self.training.is_trial:
            raise UserError("trainer.fast_dev_run tries one training; add selfplay.generations=0")
        if self.selfplay.gate:
            for role in ("candidate", "baseline"):
                engine = getattr(self.selfplay.gate, role, None)
                self.training.model.check_engine(f"selfplay.gate.{role}", engine)

    @property
    def _source(self) -> DataSource:
        assert isinstance(self.training.data, DataSource)
        return self.training.data

    def unused_keys(self) -> dict[str, str]:
        return self.training.unused_keys()

    def run(self, run: Run) -> Result:
        model, source = self.training.model, self._source
        check_no_replay(source)
        champion = model.parent or source.network
        start = champion if champion and model.can_start_from(champion) else None
        strength = self._strength(champion, run, 0) if champion else None
        history = [_Generation(0, {}, None, True, strength)]
        buffer, epochs = deque[list[Shard]](maxlen=self.selfplay.buffer), _EpochsInARow(run.tracker)
        for number in range(1, self.selfplay.generations + 1):
            log.info(f"Generation {number} of {self.selfplay.generations}")
            stage, epochs.generation = _stage(run, number), number
            assert stage.folder
            playing = source.played_by(champion) if champion else source
            buffer.append(generate(playing, stage.folder / "data", stage))
            data = Dataset([shard for shards in buffer for shard in shards])
            training = self._training(playing, start)
            fitted = training.fit(data, replace(stage, tracker=epochs))
            network = training.export(fitted, data, stage)
            gate = self._gate(network, champion, stage)
            promoted = gate is None or gate.passes
            if promoted:
                champion, strength = network, self._strength(network, run, number)
            # A champion of another shape cannot be fine-tuned, so the challenger is, until it wins.
            start = champion if champion and model.can_start_from(champion) else network
            metrics = training_metrics(fitted.history)
            history.append(_Generation(number, metrics, gate, promoted, strength))
            _announce(history[-1], run.tracker)
        assert champion
        result = _with_history(self.training.conclude(champion, run), history)
        last = max(generation.number for generation in history if generation.promoted)
        result.metrics["training_games"] = Metric(last * source.games)
        if last:
            result.notes[-1:-1] = [
                f"The network is generation {last}'s. Up to there, self-play made "
                f"{last * source.games:,} games to learn from, {source.games:,} a generation."
            ]
        return result

    def _training(self, source: DataSource, start: Network | None) -> Training:
        """One generation's, which fine-tunes `start` if there is one."""
        model, optimizer = replace(self.training.model, init=start), self.training.optimizer
        if start:
            model = replace(model, lr=self.selfplay.lr)
            if optimizer and "lr" in unwrapped(optimizer)[1]:
                optimizer = partial(optimizer, lr=self.selfplay.lr)
        callbacks = deepcopy(self.training.callbacks)
        return replace(
            self.training, model=model, data=source, optimizer=optimizer, callbacks=callbacks
        )

    def _gate(self, network: Network, champion: Network | None, stage: Run) -> Result | None:
        gate: Any = self.selfplay.gate
        if not (gate and champion):
            return None
        against_parent = replace(gate, baseline=replace(gate.baseline, net=champion))
        return play_match(against_parent, network, stage.part("gate"))

    def _strength(self, network: Network, run: Run, number: int) -> Metric | None:
        """The closing match's headline, on deals that generations share and no gate has seen."""
        if not self.training.match or number % self.selfplay.measure_every:
            return None
        stage = replace(_stage(run, number).part("match"), seed=run.part("strength").seed)
        return play_match(self.training.match, network, stage).headline[1]


def _stage(run: Run, number: int) -> Run:
    return run.quiet_part(f"generation-{number:03}")


def _announce(generation: _Generation, tracker: Tracker) -> None:
    gate, strength = generation.gate and generation.gate.headline[1], generation.strength
    figures = {"gate": gate, "strength": strength} | generation.training
    values = {name: metric.value for name, metric in figures.items() if metric}
    tracker.log(values | {"promoted": int(generation.promoted)}, "generation", generation.number)
    shown = [f"{name} {m.cells()[0]}" for name, m in (("gate", gate), ("strength", strength)) if m]
    outcome = "promoted" if generation.promoted else "not promoted"
    log.info(", ".join([f"Generation {generation.number} {outcome}", *shown]))


def _with_history(result: Result, history: list[_Generation]) -> Result:
    promoted = [generation for generation in history[1:] if generation.promoted]
    result.metrics |= (promoted or history)[-1].training | {"promotions": Metric(len(promoted))}
    if not promoted:
        result.metrics |= {key: Metric(None) for key in result.metrics if key.startswith("val_")}
        result.warnings.append("no generation passed the gate: the network is the first parent")
    rows: list[tuple[str | float | None, ...]] = [
        (
            g.number,
            g.training.get("val_loss", Metric(None)).value,
            f"{g.gate.verdict}, n = {g.gate.headline[1].cells()[2]}" if g.gate else "",
            ("yes" if g.promoted else "no") if g.gate else "",
            *(g.strength.cells()[:2] if g.strength else ("", "")),
        )
        for g in history
        if g.number or g.strength
    ]
    header = ("generation", "val_loss", "gate", "promoted", "strength", "95% interval")
    result.details["generations"] = [
        {"generation": g.number, "promoted": g.promoted, "gate": g.gate and g.gate.verdict}
        | {"strength": g.strength and g.strength.to_json()}
        for g in history
    ]
    filled = [any(cell != "" for cell in column) for column in zip(*rows, strict=True)]
    names, *cells = ([*compress(row, filled)] for row in (header, *rows))
    result.sections.insert(0, Table("Generations", [*map(str, names)], cells, printed=True))
    points = [
        (g.number, s.value, *(s.ci95 or (s.value,) * 2)) for g in history if (s := g.strength)
    ]
    if points:
        series, unit = Series("champion", *zip(*points, strict=True)), result.headline[0]
        result.sections.insert(0, Chart("Strength by generation", "generation", unit, [series]))
    return result
