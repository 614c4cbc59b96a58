"""From rows to an exported network and its closing match."""

from dataclasses import dataclass, replace
from typing import Any

from ..data.dataset import Dataset
from ..engines.inference.cpu.quantise import quantise
from ..engines.inference.network import Network
from ..errors import RunError, UserError
from ..models.margin import MarginModel
from ..models.model import Model
from ..models.trainer import Fitted, LightningTrainer, ScratchTrainer, Trainer
from ..runs.console import log
from ..runs.files import write_atomically
from ..runs.result import Chart, Metric, Result, Series
from ..runs.run import Job, Run
from ..runs.versions import described

NETWORK = "net.safetensors"


@dataclass(frozen=True, kw_only=True)
class Learning:
    model: Model
    trainer: Trainer
    match: Job | None = None
    """An arena whose `candidate` gets the new network."""

    def __post_init__(self) -> None:
        if isinstance(self.trainer, ScratchTrainer) and not isinstance(self.model, MarginModel):
            raise UserError(
                f"trainer=scratch cannot train {self.model.name}; use trainer=lightning"
            )
        if self.match:
            check_takes_network(
                "match.candidate", getattr(self.match, "candidate", None), self.model
            )

    def fit_on(self, data: Dataset, run: Run) -> Fitted:
        log.info(f"{data.training_rows:,} rows to train on, {data.validation_rows:,} to validate")
        if isinstance(self.trainer, ScratchTrainer) and isinstance(self.model, MarginModel):
            from ..models.scratch.fit import fit as fit_from_scratch

            return fit_from_scratch(self.trainer, self.model, data, run)
        from ..datamodules.datamodule import ShardDataModule
        from ..models.fit import fit

        assert isinstance(self.trainer, LightningTrainer)
        batches = ShardDataModule(data, self.trainer.batch_size, run.seed)
        return fit(self.trainer, self.model, data, batches, run, data.fingerprint)

    def export(self, fitted: Fitted, data: Dataset | None, run: Run) -> Network:
        """Write the network with how it was trained, unless it cannot be quantised."""
        assert run.folder
        figures = {k: value for k, value in fitted.history[-1].items() if k.startswith("val_")}
        history = {"seed": run.seed, "code": run.executor.code, "rows": data and data.training_rows}
        inputs = {"inputs": self.model.feature_set.labels}
        network = replace(fitted.network, training=history | self._recipe() | figures | inputs)
        try:
            quantise(network)
        except UserError as error:
            raise RunError(f"not exported: {error}") from None
        write_atomically(run.folder / NETWORK, network.to_bytes())
        return network

    def _recipe(self) -> dict[str, Any]:
        recipe = described(self)
        recipe.pop("match", None)
        if getattr(getattr(self, "data", None), "dir", None):  # its shards say how they were made
            del recipe["data"]
        return recipe

    def conclude(self, network: Network, run: Run) -> Result:
        """Make `network` the run's own, and play the closing match."""
        assert run.folder
        write_atomically(path := run.folder / NETWORK, network.to_bytes())
        run.tracker.save_network(path, self.model.name)
        result = (
            play_match(self.match, network, run.part("match")) if self.match else Result("", {})
        )
        result.title = "; ".join(filter(None, [f"Trained {self.model.name}", result.title]))
        result.notes.append(f"Network: {path}")
        return result

    def report(self, fitted: Fitted, data: Dataset | None, run: Run) -> Result:
        """Export a finished training and conclude with it."""
        result = self.conclude(self.export(fitted, data, run), run)
        result.metrics |= training_metrics(fitted)
        result.sections.insert(0, _loss_chart(fitted))
        return result


def check_takes_network(key: str, engine: Any, model: Model) -> None:
    """Refuse now an engine that could not play the model's network after it is trained."""
    if not hasattr(engine, "net") or engine.game.name != model.game.name:
        raise UserError(f"{key} must be an engine that plays {model.game.name} with a network")
    if engine.net is not None:
        raise UserError(f"{key}.net cannot be set: it gets the trained network; see model.init")


def play_match(arena: Any, network: Network, run: Run) -> Result:
    return replace(arena, candidate=replace(arena.candidate, net=network)).run(run)


def training_metrics(fitted: Fitted) -> dict[str, Metric]:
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
