"""Tracking with wandb, without ever asking the user for anything."""

import os
import re
import shlex
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ...settings import checked
from ..console import log
from ..result import Result
from .trackers import CsvLogger, CsvTracker, Tracker, final_figures

if TYPE_CHECKING:
    import wandb
    from lightning.pytorch.loggers import Logger

_PROBE_SECONDS = 3


@checked
class WandbLogger(CsvLogger):
    """wandb as well: online if the user is logged in and the server answers, otherwise offline."""

    project: str = "plyground"
    entity: str | None = None
    group: str | None = None
    mode: Literal["auto", "offline"] = "auto"
    tags: tuple[str, ...] = ()
    notes: str | None = None
    name: str | None = None
    """By default, the run folder's."""
    log_model: bool = False
    """Whether a trained network is uploaded as an artifact."""

    def start(self, folder: Path, command: str, config: dict[str, Any]) -> Tracker:
        wanted = os.environ.get("WANDB_MODE", "online")
        if wanted == "disabled":
            return CsvTracker(folder)
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        import wandb  # takes a second, which `logger=csv` is spared

        try:
            online = self.mode == "auto" and wanted == "online" and can_go_online()
            settings = wandb.Settings(
                mode="online" if online else "offline",
                silent=True,
                console="off",
                init_timeout=15,
                x_disable_stats=True,  # its sampling would compete with timed play
            )
            run = wandb.init(
                project=self.project,
                entity=self.entity,
                group=self.group,
                tags=self.tags,
                notes=self.notes,
                name=self.name or folder.name,
                job_type=command,
                config=config,
                dir=folder,
                settings=settings,
            )
        except Exception as error:  # whatever ails the tracker must not cost the run
            log.warning(f"wandb did not start ({error}); metrics go to metrics.csv alone")
            return CsvTracker(folder)
        if online:
            log.info(f"wandb: {run.url}")
        return _WandbTracker(folder, run, self.log_model)


class _WandbTracker(CsvTracker):
    def __init__(self, folder: Path, run: "wandb.Run", log_model: bool) -> None:
        super().__init__(folder)
        self._run, self._log_model, self._axes = run, log_model, set[str]()

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        super().log(metrics, axis, step)
        if axis not in self._axes:
            self._axes.add(axis)
            self._run.define_metric(f"{axis}/*", step_metric=axis)
        self._run.log({axis: step} | {f"{axis}/{name}": value for name, value in metrics.items()})

    def lightning_loggers(self) -> list["Logger"]:
        from lightning.pytorch import loggers

        return [loggers.WandbLogger(experiment=self._run)]

    def save_network(self, path: Path, name: str) -> None:
        if not self._log_model:
            return
        legal_name = "-".join(re.findall(r"[A-Za-z0-9_.-]+", name))[:128]
        try:
            self._run.log_artifact(str(path), name=legal_name, type="model")
        except Exception as error:  # as when its staging folder is read-only
            log.warning(f"wandb did not take the network ({error})")

    def finish(self, result: Result | None) -> None:
        super().finish(result)
        if result:
            self._run.summary.update(final_figures(result) | {"verdict": result.verdict})
        folder, offline = Path(self._run.dir).parent, self._run.offline
        self._run.finish(exit_code=0 if result else 1)
        if offline:
            log.info(f"wandb ran offline; to upload: wandb sync {shlex.quote(str(folder))}")


def can_go_online() -> bool:
    """Whether wandb has the user's credentials, and its server answers."""
    import wandb

    server = wandb.setup(wandb.Settings(silent=True)).settings.base_url
    return wandb.login(prompt=False, verify=False) and _answers(server)


def _answers(server: str) -> bool:
    import urllib.error
    import urllib.request

    answered = threading.Event()

    def probe() -> None:
        with suppress(OSError, ValueError):
            with suppress(urllib.error.HTTPError):  # any status is an answer
                urllib.request.urlopen(server, timeout=_PROBE_SECONDS).close()
            answered.set()

    # On a thread, because a name look-up ignores the timeout.
    thread = threading.Thread(target=probe, daemon=True)
    thread.start()
    thread.join(_PROBE_SECONDS)
    return answered.is_set()
