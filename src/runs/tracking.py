"""Metrics as they come: to metrics.csv, and to wandb without ever asking for anything."""

import csv
import netrc
import os
import shlex
import threading
import urllib.error
import urllib.request
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlparse

from .console import log
from .files import writing
from .result import Result

_PROBE_SECONDS = 3


class Tracker:
    """Keeps nothing; its subclasses do."""

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        """Record figures at a `step` along an `axis`, such as pairs or epoch."""

    def save_network(self, path: Path, name: str) -> None:
        """Record a network that the run made."""

    def finish(self, result: Result | None) -> None:
        """End the run; `result` is None if it failed."""


@dataclass(frozen=True)
class CsvLogger:
    """metrics.csv in the run folder, and nothing else."""

    def start(self, folder: Path, command: str, config: dict[str, Any]) -> Tracker:
        return _CsvTracker(folder)


@dataclass(frozen=True)
class WandbLogger(CsvLogger):
    """wandb as well: online if the user is logged in and the server answers, otherwise offline."""

    project: str = "plyground"
    entity: str | None = None
    group: str | None = None
    mode: Literal["auto", "offline"] = "auto"

    def start(self, folder: Path, command: str, config: dict[str, Any]) -> Tracker:
        wanted = os.environ.get("WANDB_MODE", "online")
        if wanted == "disabled":
            return _CsvTracker(folder)
        online = self.mode == "auto" and wanted == "online" and _logged_in() and _reachable()
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        import wandb  # takes a second, which `logger=csv` is spared

        settings = wandb.Settings(
            mode="online" if online else "offline",
            silent=True,
            console="off",
            init_timeout=15,
            x_disable_stats=True,  # its sampling would compete with timed play
        )
        try:
            run = wandb.init(
                project=self.project,
                entity=self.entity,
                group=self.group,
                name=folder.name,
                job_type=command,
                config=config,
                dir=folder,
                settings=settings,
            )
        except Exception as error:  # whatever ails the tracker must not cost the run
            log.warning(f"wandb did not start ({error}); metrics go to metrics.csv alone")
            return _CsvTracker(folder)
        if online:
            log.info(f"wandb: {run.url}")
        return _WandbTracker(folder, run)


class _CsvTracker(Tracker):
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


class _WandbTracker(_CsvTracker):
    def __init__(self, folder: Path, run: Any) -> None:
        super().__init__(folder)
        self._run, self._defined = run, set[str]()

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        super().log(metrics, axis, step)
        if axis not in self._defined:
            self._defined.add(axis)
            self._run.define_metric(f"{axis}/*", step_metric=axis)
        self._run.log({axis: step} | {f"{axis}/{name}": value for name, value in metrics.items()})

    def save_network(self, path: Path, name: str) -> None:
        try:
            self._run.log_artifact(str(path), name=name, type="model")
        except Exception as error:  # as when its staging folder is read-only
            log.warning(f"wandb did not take the network ({error})")

    def finish(self, result: Result | None) -> None:
        super().finish(result)
        if result:
            self._run.summary["verdict"] = result.verdict
            for name, metric in result.metrics.items():
                self._run.summary[name] = metric.value
                if metric.ci95:
                    self._run.summary[f"{name}_low"], self._run.summary[f"{name}_high"] = (
                        metric.ci95
                    )
        folder, offline = Path(self._run.dir).parent, self._run.offline
        self._run.finish(exit_code=0 if result else 1)
        if offline:
            log.info(f"wandb ran offline; to upload: wandb sync {shlex.quote(str(folder))}")


def _server() -> str:
    return os.environ.get("WANDB_BASE_URL", "https://api.wandb.ai")


def _logged_in() -> bool:
    if os.environ.get("WANDB_API_KEY"):
        return True
    with suppress(OSError, netrc.NetrcParseError):
        return urlparse(_server()).netloc in netrc.netrc(os.environ.get("NETRC")).hosts
    return False


def _reachable() -> bool:
    answered = threading.Event()

    def probe() -> None:
        with suppress(OSError, ValueError):
            with suppress(urllib.error.HTTPError):  # any status is an answer
                urllib.request.urlopen(_server(), timeout=_PROBE_SECONDS).close()
            answered.set()

    # On a thread, because a name look-up ignores the timeout.
    thread = threading.Thread(target=probe, daemon=True)
    thread.start()
    thread.join(_PROBE_SECONDS)
    return answered.is_set()
