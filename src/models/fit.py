"""Lightning's loop, with checkpoints that resume to the same weights."""

import io
import logging
import math
import signal
import time
import warnings
import zipfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import joblib
import lightning
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.plugins.io import TorchCheckpointIO

from ..runs.console import log, progress, show_logs
from ..runs.files import write_atomically
from ..runs.run import Run
from ..runs.seeds import derive
from ..runs.tracking import Tracker
from .model import Model, Rows
from .module import ValueModule
from .trainer import (
    Fitted,
    LightningTrainer,
    check_checkpoint,
    diverged,
    epoch_network,
    reading_checkpoint,
)

FORMAT = 1
_STEPS_A_LOOK = 32  # reading the loss waits for a GPU, so it is done now and then


def fit(
    settings: LightningTrainer,
    model: Model,
    rows: Rows,
    data: lightning.LightningDataModule,
    run: Run,
    data_id: str = "",
) -> Fitted:
    """Train, from the folder's checkpoint if it has one; that must be for the same `data_id`."""
    assert run.folder
    path = run.folder / "checkpoints" / "last.ckpt"
    torch.manual_seed(derive(run.seed, "weights"))
    module, history = model.module(rows), []
    if path.exists():
        saved = _read(path, data_id)
        history = saved["plyground"]["history"]
        log.info(f"Resuming after epoch {len(history)}")
    logged = len(history)
    _log_epochs(run.tracker, history, 0)
    if len(history) < settings.max_epochs:
        alone = settings.devices == 1  # else the watcher is copied into other processes
        tracker = run.tracker if alone else Tracker()
        threads = settings.threads or max(1, joblib.cpu_count() // settings.devices)
        watcher = _Watcher(run.folder, path, history, data_id, threads, tracker)
        _run_loop(settings, module, data, watcher, path)
        if alone:
            logged = len(history)
        saved = _read(path, data_id)
        history = saved["plyground"]["history"]
        if len(history) < settings.max_epochs:
            raise diverged(len(history) + 1, path)
    _log_epochs(run.tracker, history, logged)
    module.load_state_dict(saved["state_dict"])
    return Fitted(module.mlp.export(), history)


def _run_loop(
    settings: LightningTrainer,
    module: ValueModule,
    data: lightning.LightningDataModule,
    watcher: "_Watcher",
    path: Path,
) -> None:
    gpus = settings.gpus()
    log.info(f"Training on {torch.cuda.get_device_name() if gpus else 'the CPU'}")
    _quieten()
    trainer = lightning.Trainer(
        accelerator="cuda" if gpus else "cpu",
        devices=settings.devices,
        strategy="ddp_spawn" if settings.devices > 1 else "auto",
        max_epochs=settings.max_epochs,
        callbacks=[watcher],
        plugins=[_AtomicCheckpoints(), LightningEnvironment()],
        default_root_dir=path.parent,
        barebones=True,
    )
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        trainer.fit(module, datamodule=data, ckpt_path=path if path.exists() else None)
    except SystemExit:  # what Lightning makes of Ctrl-C and SIGTERM
        raise KeyboardInterrupt from None
    finally:
        watcher.bar.close()
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)
    if not path.exists():
        raise diverged(1, path)


def _quieten() -> None:
    for name in ("lightning", "lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="lightning")


def _log_epochs(tracker: Tracker, history: list[dict[str, float]], start: int) -> None:
    for epoch, figures in enumerate(history[start:], start + 1):
        tracker.log(figures, "epoch", epoch)


def _read(path: Path, data_id: str) -> dict[str, Any]:
    with reading_checkpoint(path):
        with zipfile.ZipFile(path) as archive:  # torch itself ignores the checksums
            if altered := archive.testzip():
                raise ValueError(f"{altered} was altered")
        saved = torch.load(path, map_location="cpu", weights_only=True)
        check_checkpoint(path, saved["plyground"], FORMAT, data_id)
    return saved


class _AtomicCheckpoints(TorchCheckpointIO):
    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        content = io.BytesIO()
        torch.save(checkpoint, content)
        write_atomically(Path(path), content.getvalue())


class _Watcher(lightning.Callback):
    """Shows progress, stops at a loss that isn't finite, and saves each good epoch."""

    def __init__(
        self,
        folder: Path,
        path: Path,
        history: list[dict[str, float]],
        data_id: str,
        threads: int,
        tracker: Tracker,
    ) -> None:
        self.bar = ExitStack()
        self._folder, self._path, self._history, self._data_id = folder, path, history, data_id
        self._threads, self._tracker = threads, tracker
        self._verbose = log.isEnabledFor(logging.INFO)

    def on_train_start(self, trainer: Any, module: Any) -> None:
        torch.set_num_threads(self._threads)
        if trainer.world_size > 1:
            _quieten()
            if self._verbose and trainer.is_global_zero:
                show_logs()
        steps = progress("steps", *module.step_counts())
        self._advance = self.bar.enter_context(steps)

    def on_train_epoch_start(self, trainer: Any, module: Any) -> None:
        self._began, self._losses = time.perf_counter(), list[torch.Tensor]()
        self._loss = self._steps = self._samples = 0

    def on_train_batch_end(
        self, trainer: Any, _: Any, outputs: Any, batch: Any, index: int
    ) -> None:
        self._losses += outputs["losses"].unbind()
        self._samples += sum(len(next(iter(each.values()))) for each in batch) * trainer.world_size
        if len(self._losses) >= _STEPS_A_LOOK:
            self._look(trainer)

    def _look(self, trainer: Any) -> None:
        if self._losses:
            self._loss += trainer.strategy.reduce(torch.stack(self._losses).sum()).item()
            self._steps += len(self._losses)
            note = f"epoch {len(self._history) + 1}, loss {self._loss / self._steps:.4g}"
            self._advance(len(self._losses), note)
            self._losses.clear()
        trainer.should_stop |= not math.isfinite(self._loss)

    def on_train_epoch_end(self, trainer: Any, module: Any) -> None:
        self._look(trainer)
        figures = {"train_loss": self._loss / self._steps} | module.validation_figures()
        weights_finite = all(part.isfinite().all() for part in module.parameters())
        if not (weights_finite and all(map(math.isfinite, figures.values()))):
            trainer.should_stop = True
            return
        figures |= {"samples": self._samples, "seconds": time.perf_counter() - self._began}
        self._history.append(figures)
        epoch = len(self._history)
        if trainer.is_global_zero:
            network = module.mlp.export({"epoch": epoch})
            write_atomically(epoch_network(self._folder, epoch), network.to_bytes())
        trainer.save_checkpoint(self._path)
        self._tracker.log(figures, "epoch", epoch)

    def on_train_end(self, trainer: Any, module: Any) -> None:
        self.bar.close()

    def on_save_checkpoint(self, trainer: Any, module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint["plyground"] = {
            "format": FORMAT,
            "history": self._history,
            "data": self._data_id,
        }
