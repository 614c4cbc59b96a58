"""Metrics as they come: always to metrics.csv, and to wandb or a Lightning logger as well."""

import csv
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...errors import SettingError, UserError
from ...settings import Settings, checked
from ..files import writing
from ..result import Result

if TYPE_CHECKING:
    from lightning.pytorch.loggers import Logger


class Tracker:
    """Keeps nothing; its subclasses do."""

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        """Record figures at a `step` along an `axis`, such as pairs or epoch."""

    def lightning_loggers(self) -> list["Logger"]:
        """The loggers through which a Lightning `Trainer` reaches the same place."""
        return []

    def save_network(self, path: Path, name: str) -> None:
        """Record a network that the run made."""

    def finish(self, result: Result | None) -> None:
        """End the run; `result` is None if it failed."""


@checked
class CsvLogger(Settings):
    """metrics.csv in the run folder, and nothing else."""

    def start(self, folder: Path, command: str, config: dict[str, Any]) -> Tracker:
        return CsvTracker(folder)


@checked(kw_only=False)
class LightningLogger(CsvLogger):
    """Any of Lightning's loggers as well. A partial one gets the run folder as its `save_dir`."""

    logger: Any

    def __post_init__(self) -> None:
        from lightning.pytorch.loggers import Logger

        kind = self.logger.func if isinstance(self.logger, partial) else type(self.logger)
        if not (isinstance(kind, type) and issubclass(kind, Logger)):
            raise UserError("it must be csv, wandb, tensorboard or a Lightning logger")

    def start(self, folder: Path, command: str, config: dict[str, Any]) -> Tracker:
        logger = self.logger
        try:
            if isinstance(logger, partial):
                logger = logger(save_dir=logger.keywords.get("save_dir") or str(folder))
            getattr(logger, "experiment", None)  # some loggers use their arguments only now
        except TypeError as error:
            raise SettingError("logger", f"cannot be built: {error}") from None
        logger.log_hyperparams(config)
        return _LightningTracker(folder, logger)


class CsvTracker(Tracker):
    def __init__(self, folder: Path) -> None:
        # A resumed run logs its earlier steps again, from its records or checkpoint.
        self._path = folder / "metrics.csv"
        self._write("w", [("axis", "step", "metric", "value")])

    def _write(self, mode: str, rows: list[tuple[Any, ...]]) -> None:
        with writing(self._path), self._path.open(mode, newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        self._write("a", [(axis, step, name, value) for name, value in metrics.items()])

    def finish(self, result: Result | None) -> None:
        if result:
            self._write("a", [("final", "", name, m.value) for name, m in result.metrics.items()])


class _LightningTracker(CsvTracker):
    def __init__(self, folder: Path, logger: "Logger") -> None:
        super().__init__(folder)
        self._logger = logger

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        super().log(metrics, axis, step)
        known = {f"{axis}/{name}": value for name, value in metrics.items() if value is not None}
        self._logger.log_metrics(known, step)

    def lightning_loggers(self) -> list["Logger"]:
        return [self._logger]

    def finish(self, result: Result | None) -> None:
        super().finish(result)
        if result:
            figures = final_figures(result).items()
            self._logger.log_metrics({f"final/{k}": v for k, v in figures if v is not None}, 0)
        self._logger.finalize("success" if result else "failed")


def final_figures(result: Result) -> dict[str, float | None]:
    """Each metric's value, and the ends of its interval as `NAME_low` and `NAME_high`."""
    figures = {}
    for name, metric in result.metrics.items():
        figures[name] = metric.value
        if metric.ci95:
            figures[f"{name}_low"], figures[f"{name}_high"] = metric.ci95
    return figures
