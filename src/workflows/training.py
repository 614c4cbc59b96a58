"""One training from top to bottom: get the rows, fit, export the network, and play it."""

from collections.abc import Callable
from dataclasses import field, replace
from typing import Any, cast

import numpy as np

from ..data.dataset import Dataset
from ..data.gendata import check_data_folder, check_no_replay, find_or_generate, start_games
from ..data.shards import joined
from ..data.table.source import TableData
from ..engines.inference.backends import check_exportable
from ..engines.inference.network import Network
from ..engines.interface import DataSource
from ..engines.selfplay import ReplaySource
from ..errors import RunError, UserError
from ..models.checkpoint import Fitted, History
from ..models.int8 import mean_error, with_int8_layers
from ..models.margin import MarginModel
from ..models.model import Model, TakesNetwork
from ..models.optimization import Parts
from ..models.trainer import Trainer
from ..runs.console import log
from ..runs.files import write_atomically
from ..runs.result import Metric, Result
from ..runs.run import Job, Run
from ..runs.seeds import derive
from ..runs.versions import described
from ..settings import checked, unwrapped, with_defaults
from .training_report import add_training

NETWORK = "net.safetensors"
_TRIAL_GAMES = 40
_INT8_ROWS, _INT8_GAMES = 2**15, 500  # more would hardly lower the error


@checked
class Training(Job):
    model: Model
    data: DataSource | TableData
    trainer: Trainer
    optimizer: Callable[..., Any] | None = None
    """Takes the parameters. None is the model's own, as a rule AdamW."""
    scheduler: Callable[..., Any] | None = None
    """Takes the optimiser. None is a cosine."""
    callbacks: dict[str, Any] | None = None
    """Lightning callbacks by name, besides our own."""
    datamodule: Callable[..., Any] | None = None
    """Makes a LightningDataModule, in place of ours."""
    match: Job | None = None
    """An arena whose `candidate` gets the new network."""
    notes: tuple[str, ...] = field(default=(), repr=False)
    """For the report."""

    def __post_init__(self) -> None:
        if isinstance(self.data, DataSource):
            self.model.check_source(self.data)
            if self.data.dir:
                check_data_folder(self.data.dir)
        if self.match:
            self.model.check_engine("match.candidate", getattr(self.match, "candidate", None))
        self.trainer.check(self.model, self._parts)

    def unused_keys(self) -> dict[str, str]:
        unused = {"model.optimizer": "the optimizer group is set"} if self.optimizer else {}
        for group, maker, names in (
            ("optimizer", self.optimizer, ("lr", "weight_decay")),
            ("scheduler", self.scheduler, ("final_lr_ratio",)),
        ):
            if maker:
                offered = {name: getattr(self.model, name) for name in names}
                given = unwrapped(with_defaults(maker, **offered))[1]
                for name in names:
                    if given.get(name) != offered[name]:
                        unused[f"model.{name}"] = f"this {group} takes no {name} from the model"
        return unused

    def check_alone(self) -> None:
        if self._replays() and isinstance(self.data, TakesNetwork) and self.data.net:
            raise UserError("data.net is for gendata; to begin from a net, set model.init")

    @property
    def is_trial(self) -> bool:
        return bool(self.trainer.arguments.get("fast_dev_run"))

    def run(self, run: Run) -> Result:
        job = self._shortened() if self.is_trial else self
        data = None if job._replays() else job.dataset(run)
        fitted = job.fit(data, run)
        result = job.conclude(network := job.export(fitted, data, run), run)
        add_training(result, fitted.history, data, job._games(fitted.history, data))
        if network.int8:
            result.metrics["int8_error"] = Metric(network.training["int8_error"])
        return result

    def _games(self, history: History, data: Dataset | None) -> int | None:
        """Those that were learnt from, if that is known."""
        if isinstance(self.data, TableData):
            return data.games if data and self.data.layout.game is not None else None
        epochs = history.kept or len(history)
        return data.games if data else self.data.games * epochs // self.trainer.max_epochs

    def dataset(self, run: Run) -> Dataset:
        """The table's rows, the shards in `data.dir`, or else newly generated ones."""
        assert run.folder
        if isinstance(self.data, TableData):
            notes: list[str] = []
            folder, features = run.folder / "data", self.model.feature_set
            shards = self.data.write_shards(folder, features, notes.append)
            log.info(*notes)
            return Dataset(shards, notes)
        check_no_replay(self.data)
        return Dataset(find_or_generate(self.data, run))

    def fit(self, data: Dataset | None, run: Run) -> Fitted:
        """Train, from the folder's checkpoint if it has one. With no `data`, by replay."""
        if data:
            log.info(f"{sum(shard.rows for shard in data.shards):,} stored rows")
        return self.trainer.fit(self.model, self._parts, data, run)

    def _datamodule(self, data: Dataset | None, run: Run) -> Any:
        from ..datamodules.replay import ReplayDataModule
        from ..datamodules.shards import ShardDataModule

        return with_defaults(
            self.datamodule or (ShardDataModule if data else ReplayDataModule),
            data=data,
            source=self.data,
            epochs=self.trainer.max_epochs,
            batch_size=self.trainer.batch_size,
            seed=run.seed,
            executor=run.executor,
        )()

    def export(self, fitted: Fitted, data: Dataset | None, run: Run) -> Network:
        """Write the network with how it was trained, unless a back end could overflow on it."""
        assert run.folder
        facts = {"seed": run.seed, "code": run.executor.code, "rows": data and data.training_rows}
        facts |= self._recipe() | fitted.history.validation()
        if isinstance(self.data, DataSource):
            facts |= self.data.findings(list(data.whole_columns()) if data else [])
        network = fitted.network
        try:
            if self.model.int8:
                learnt, held_out = self._rows_for_int8(network, data, derive(run.seed, "int8"))
                network = with_int8_layers(network, learnt)
                facts["int8_error"] = mean_error(network, fitted.network, held_out)
            check_exportable(network)
        except UserError as error:
            raise RunError(f"not exported: {error}") from None
        network = replace(network, training=facts | {"inputs": self.model.feature_set.labels})
        write_atomically(run.folder / NETWORK, network.to_bytes())
        return network

    def _rows_for_int8(self, network: Network, data: Dataset | None, seed: int) -> list[np.ndarray]:
        """Features to fit int8 layers on, and those of other games to measure them on."""
        if data:
            size = min(_INT8_ROWS, data.training_rows)
            parts = [next(data.training(size, seed)), next(data.validation(_INT8_ROWS))]
        else:
            source = cast(ReplaySource, self.data).played_by(network)
            play, games = start_games(source, seed), min(_INT8_GAMES, source.games)
            parts = [joined(play(range(games))), joined(play(range(games, games + 1 + games // 8)))]
        rng, width = np.random.default_rng(seed), len(self.model.feature_set)
        rows = (self.model.features_in(part).reshape(-1, width) for part in parts)
        return [rng.permutation(each)[:_INT8_ROWS] for each in rows]

    def conclude(self, network: Network, run: Run) -> Result:
        """Make `network` the run's own, and play the closing match."""
        assert run.folder
        write_atomically(path := run.folder / NETWORK, network.to_bytes())
        run.tracker.save_network(path, self.model.name)
        result = Result(f"Trained {self.model.name}", {})
        if self.match:
            result = play_match(self.match, network, run.part("match"))
            result.title = f"Trained {self.model.name}; {result.title}"
            result.notes.append("The candidate is the new network, in its closing match.")
        result.notes = [*self.notes, *result.notes, f"Network: {path}"]
        return result

    @property
    def _parts(self) -> Parts:
        """Null switches a callback off."""
        callbacks = {
            name: each for name, each in (self.callbacks or {}).items() if each is not None
        }
        is_own = self.datamodule is not None
        return Parts(self.optimizer, self.scheduler, callbacks, self._datamodule, is_own)

    def _replays(self) -> bool:
        return isinstance(self.data, ReplaySource) and not self.data.dir

    def _shortened(self) -> "Training":
        """For `fast_dev_run`, which should be over in seconds."""
        data = self.data
        if isinstance(data, DataSource) and not data.dir:
            data = replace(data, games=min(data.games, _TRIAL_GAMES))
        note = f"fast_dev_run generates {_TRIAL_GAMES} games at most, and plays no match."
        return replace(self, data=data, match=None, notes=(*self.notes, note))

    def _recipe(self) -> dict[str, Any]:
        recipe = {"model": described(self.model), "trainer": described(self.trainer)}
        if isinstance(self.data, DataSource) and not self.data.dir:  # else its shards say it
            recipe["data"] = described(self.data)
        recipe["trainer"] |= _plain_values(self.trainer.arguments)
        loss = self.model.loss if isinstance(self.model, MarginModel) else None
        makers = {"optimizer": self.optimizer, "scheduler": self.scheduler, "loss": loss}
        for key, maker in makers.items():
            if maker:
                kind, keywords = unwrapped(maker)
                recipe[key] = {
                    "kind": getattr(kind, "__name__", type(kind).__name__)
                } | _plain_values(keywords)
        return recipe


def _plain_values(arguments: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in arguments.items() if isinstance(value, int | float | str)}


def play_match(arena: Any, network: Network, run: Run) -> Result:
    """Run `arena` with `network` in its candidate."""
    return replace(arena, candidate=replace(arena.candidate, net=network)).run(run)
