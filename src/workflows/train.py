"""The train command: data, training, export, and a closing match."""

import dataclasses
import difflib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..datamodules.dataset import Dataset, open_shards
from ..datamodules.gendata import generate, unfinished_seed
from ..datamodules.shards import PATTERN
from ..engines.backgammon.sources import SelfPlay
from ..engines.inference.network import Network
from ..engines.inference.quantise import quantise
from ..engines.interface import DataSource
from ..errors import RunError, UserError
from ..models.model import Model
from ..models.trainer import Fitted, LightningTrainer
from ..runs.console import log
from ..runs.executor import Executor
from ..runs.files import write_atomically
from ..runs.result import Chart, Metric, Result, Series
from ..runs.run import Job, Run


@dataclass(frozen=True, kw_only=True)
class Training:
    model: Model
    data: DataSource
    trainer: LightningTrainer
    match: Job | None = None
    """An arena whose `candidate` gets the new network."""

    def __post_init__(self) -> None:
        self.model.check_rows(self.data.features)
        if self.data.dir:
            _check_data_folder(self.data.dir)
        elif isinstance(self.data, SelfPlay) and self.data.net:
            raise UserError(
                "data.net is for gendata; to begin self-play from a net, set model.init"
            )

    def run(self, run: Run) -> Result:
        assert run.folder
        fitted, data = self.fit(run)
        path = run.folder / "net.safetensors"
        network = replace(fitted.network, training=self._provenance(run, fitted, data))
        _export(network, path)
        run.tracker.save_network(path, self.model.name)
        result = self._play(network, run) if self.match else Result("", {})
        result.title = "; ".join(filter(None, [f"Trained {self.model.name}", result.title]))
        result.metrics |= _training_metrics(fitted)
        result.notes.append(f"Network: {path}")
        result.sections.insert(0, _loss_chart(fitted))
        return result

    def fit(self, run: Run) -> tuple[Fitted, Dataset | None]:
        """Train on the shards of `data`, generating them first if need be."""
        if isinstance(self.data, SelfPlay) and not self.data.dir:
            return self._fit_by_replay(self.data, run), None
        data = self._dataset(run)
        log.info(f"{data.training_rows:,} rows to train on, {data.validation_rows:,} to validate")
        run.executor.close()
        from ..datamodules.datamodule import ShardDataModule
        from ..models.fit import fit

        batches = ShardDataModule(data, self.trainer.batch_size, run.seed)
        return fit(self.trainer, self.model, data, batches, run, data.fingerprint), data

    def _fit_by_replay(self, source: SelfPlay, run: Run) -> Fitted:
        from ..datamodules.replay import ReplayDataModule
        from ..models.fit import fit

        trainer = self.trainer
        executor = run.executor if trainer.devices == 1 else Executor(workers=1)  # DDP copies it
        data = ReplayDataModule(source, trainer.max_epochs, trainer.batch_size, run.seed, executor)
        return fit(trainer, self.model, data, data, run)

    def _dataset(self, run: Run) -> Dataset:
        assert run.folder
        folder = self.data.dir or run.folder / "data"
        unfinished = unfinished_seed(folder)
        if not self.data.dir or not any(folder.glob(PATTERN)) or unfinished == run.seed:
            log.info(f"Training data: {self.data.games:,} games, in {folder}")
            return Dataset(generate(self.data, folder, run))
        if unfinished is not None:
            run.warn(f"the generation of {folder} is unfinished; training on the shards so far")
        return Dataset(open_shards(folder))

    def _provenance(self, run: Run, fitted: Fitted, data: Dataset | None) -> dict[str, Any]:
        last = fitted.history[-1]
        return {
            "seed": run.seed,
            "code": run.executor.code,
            "model": _plain_settings(self.model),
            "parent": self.model.parent and self.model.parent.fingerprint,
            "trainer": _plain_settings(self.trainer),
            "data": None if self.data.dir else _plain_settings(self.data),
            "rows": data and data.training_rows,
        } | {name: value for name, value in last.items() if name.startswith("val_")}

    def _play(self, network: Network, run: Run) -> Result:
        match: Any = self.match
        return replace(match, candidate=replace(match.candidate, net=network)).run(
            run.part("match")
        )


def _check_data_folder(folder: Path) -> None:
    """Generating takes minutes, so don't begin it over a slip of the keyboard."""
    if folder.is_file():
        raise UserError(f"data.dir={folder} is a file, not a folder of shards")
    if any((folder / "data").glob(PATTERN)) and not any(folder.glob(PATTERN)):
        raise UserError(f"data.dir={folder} has no shards; did you mean {folder / 'data'}?")
    if not folder.exists():
        others = {shard.parent.name for shard in folder.parent.glob(f"*/{PATTERN}")}
        for close in difflib.get_close_matches(folder.name, others, n=1):
            raise UserError(
                f"data.dir={folder} does not exist; did you mean {folder.with_name(close)}? "
                "To generate data there, create the folder first"
            )


def _plain_settings(settings: Any) -> dict[str, Any]:
    """The numbers and words among some settings, without any of this machine's paths."""
    found: dict[str, Any] = {"kind": type(settings).__name__}
    for name in (field.name for field in dataclasses.fields(settings)):
        value = getattr(settings, name)
        if isinstance(value, int | float | str | tuple):
            found[name] = value
        elif isinstance(value, Network):
            found[name] = value.fingerprint
        elif dataclasses.is_dataclass(value):
            found[name] = _plain_settings(value)
    return found


def _export(network: Network, path: Path) -> None:
    try:
        quantise(network)
    except UserError as error:
        raise RunError(f"not exported: {error}") from None
    write_atomically(path, network.to_bytes())


def _training_metrics(fitted: Fitted) -> dict[str, Metric]:
    samples, seconds = (sum(e[key] for e in fitted.history) for key in ("samples", "seconds"))
    last = fitted.history[-1]
    metrics = {name: Metric(value) for name, value in last.items() if name.startswith("val_")}
    return metrics | {"samples_per_second": Metric(samples / seconds)}


def _loss_chart(fitted: Fitted) -> Chart:
    epochs = range(1, len(fitted.history) + 1)
    series = [
        Series(label, epochs, [epoch[key] for epoch in fitted.history])
        for label, key in (("training", "train_loss"), ("validation", "val_loss"))
        if key in fitted.history[0]
    ]
    return Chart("Loss", "epoch", "loss", series)
