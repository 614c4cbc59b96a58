"""What Plyground adds to Lightning's loop."""

import io
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import joblib
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.plugins.io import TorchCheckpointIO

from ..runs.console import log, progress
from ..runs.files import write_atomically
from ..runs.seeds import derive
from ..runs.tracking import Tracker
from .checkpoint import Checkpoints, History
from .module import NetworkModule, rows_in

_STEPS_A_CHECK = 32  # reading the loss waits for a GPU, so it is done now and then


class Reproducible(Callback):
    """Fixes the threads and each epoch's random numbers, so a resumed run ends as a whole one."""

    def __init__(self, seed: int, threads: int | None = 1) -> None:
        self._seed, self._threads = seed, threads

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        torch.set_num_threads(self._threads or max(1, joblib.cpu_count() // trainer.world_size))

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        torch.manual_seed(derive(self._seed, "torch", trainer.current_epoch, trainer.global_rank))


class StopOnNan(Callback):
    """Raises `RunError` at a loss or weight that is not finite, before a checkpoint holds it."""

    def __init__(self, folder: Path) -> None:
        self._files = Checkpoints(Path(folder))

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        if index % _STEPS_A_CHECK == 0 and not outputs["loss"].isfinite():
            raise self._files.diverged(trainer.current_epoch + 1)

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        losses = [value for name, value in trainer.callback_metrics.items() if "loss" in name]
        if not all(tensor.isfinite().all() for tensor in (*module.parameters(), *losses)):
            raise self._files.diverged(trainer.current_epoch + 1)


class ExportEachEpoch(Callback):
    """Writes `checkpoints/epoch-001.safetensors` and so on, which engines can play."""

    def __init__(self, folder: Path) -> None:
        self._files = Checkpoints(Path(folder))

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        assert isinstance(module, NetworkModule)
        if trainer.is_global_zero:
            epoch = trainer.current_epoch + 1
            self._files.write_network(module.net.export({"epoch": epoch}), epoch)


class RecordEpochs(Callback):
    """Adds to `history` all that was logged in each epoch, and the epoch's rates."""

    def __init__(self, history: History, tracker: Tracker) -> None:
        self.history, self._tracker = history, tracker

    def on_train_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._began, self._samples, self._validated = time.perf_counter(), 0, False

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        self._samples += rows_in(batch) * trainer.world_size

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._validated = True

    def on_train_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        figures = {
            name: float(value)
            for name, value in trainer.callback_metrics.items()
            if self._validated or not name.startswith("val_")
        }
        figures["lr"] = float(trainer.optimizers[0].param_groups[0]["lr"])
        self.history.add(figures, self._samples, time.perf_counter() - self._began, self._tracker)


class ShowProgress(Callback):
    """The progress bar that the other commands have."""

    def __init__(self) -> None:
        self._bar = ExitStack()

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        on_gpu = module.device.type == "cuda"
        log.info(f"Training on {torch.cuda.get_device_name() if on_gpu else 'the CPU'}")
        self._steps, total = trainer.global_step, int(trainer.estimated_stepping_batches)
        self._advance = self._bar.enter_context(progress("steps", total, self._steps))

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        if index % _STEPS_A_CHECK == 0 or trainer.is_last_batch:
            loss = float(outputs["loss"]) * trainer.accumulate_grad_batches
            note = f"epoch {trainer.current_epoch + 1}, loss {loss:.4g}"
            self._advance(trainer.global_step - self._steps, note)
            self._steps = trainer.global_step

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._bar.close()

    def on_exception(self, trainer: Trainer, module: LightningModule, error: BaseException) -> None:
        self._bar.close()


class LastCheckpoint(ModelCheckpoint):
    """Saves `last.ckpt` after each epoch, with our header."""

    def __init__(self, files: Checkpoints, history: History) -> None:
        super().__init__(
            files.last.parent, "last", save_on_train_epoch_end=True, enable_version_counter=False
        )
        self._files, self._history, self._ended = files, history, False

    def state_dict(self) -> dict[str, Any]:
        """Nothing: the paths that `ModelCheckpoint` keeps would tie a folder to its place."""
        return {}

    def on_save_checkpoint(
        self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]
    ) -> None:
        finished = self._ended or trainer.should_stop
        checkpoint["plyground"] = self._files.header(self._history, finished)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        """Once more, since a callback may have averaged the weights by now."""
        self._ended = True
        if self.best_model_path:  # not in a `fast_dev_run`
            trainer.save_checkpoint(self._files.last, weights_only=False)


class CheckpointFiles(TorchCheckpointIO):
    """A kill leaves the old checkpoint or the whole new one."""

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        content = io.BytesIO()
        torch.save(checkpoint, content)
        write_atomically(Path(path), content.getvalue())
