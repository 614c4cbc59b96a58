"""The loop of `trainer=scratch`, with its own checkpoints."""

import json
import math
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

import joblib
import numpy as np
import safetensors
import safetensors.numpy

from ...engines.interface import Columns
from ...runs.console import progress
from ...runs.files import write_atomically
from ...runs.run import Run
from ...runs.seeds import derive
from ..margin import MarginModel, Task
from ..model import Rows
from ..trainer import (
    Fitted,
    ScratchTrainer,
    check_checkpoint,
    diverged,
    epoch_network,
    reading_checkpoint,
)
from .learner import Learner

FORMAT = 1
_ROWS_A_THREAD = 128  # fewer would not repay waking it


class Batches(Rows, Protocol):
    training_rows: int
    fingerprint: str

    def training(self, batch_size: int, seed: int) -> Iterator[Columns]: ...

    def validation(self, batch_size: int) -> Iterator[Columns]: ...


def fit(settings: ScratchTrainer, model: MarginModel, data: Batches, run: Run) -> Fitted:
    """Train on the batches that Lightning would get, from the folder's checkpoint if it has one."""
    assert run.folder
    path, task = run.folder / "checkpoints" / "last.scratch", model.task(data)
    size = min(settings.batch_size, data.training_rows)
    threads = settings.threads or max(1, min(joblib.cpu_count(), size // _ROWS_A_THREAD))
    learner = Learner(model, task, derive(run.seed, "weights"), threads)
    history = _restore(learner, path, data.fingerprint) if path.exists() else []
    for epoch, figures in enumerate(history, 1):
        run.tracker.log(figures, "epoch", epoch)
    steps = settings.max_epochs * (data.training_rows // size)
    learner.predict(next(data.validation(1))["features"])  # compiles, off the clock
    with progress("steps", steps, learner.steps) as advance, np.errstate(all="ignore"):
        for epoch in range(len(history) + 1, settings.max_epochs + 1):
            began, total, count = time.perf_counter(), 0.0, 0
            for count, batch in enumerate(
                data.training(size, derive(run.seed, "epoch", epoch - 1)), 1
            ):
                lr, targets = model.lr_at(learner.steps / steps), _targets(task, batch)
                total += learner.learn(batch["features"], targets, lr, model.weight_decay)
                if not math.isfinite(total):
                    raise diverged(epoch, path)
                advance(note=f"epoch {epoch}, loss {total / count:.4g}")
            figures = {"train_loss": total / count} | _validate(learner, task, data)
            if not (np.isfinite(learner.state).all() and np.isfinite([*figures.values()]).all()):
                raise diverged(epoch, path)
            history.append(
                figures | {"samples": count * size, "seconds": time.perf_counter() - began}
            )
            network = learner.export({"epoch": epoch})
            write_atomically(epoch_network(run.folder, epoch), network.to_bytes())
            _save(learner, path, history, data.fingerprint)
            run.tracker.log(history[-1], "epoch", epoch)
    return Fitted(learner.export(), history)


def _targets(task: Task, batch: Columns) -> np.ndarray:
    first, *others = (
        weight * batch[name].astype(np.float32) for name, weight in task.target.items()
    )
    return sum(others, first)


def _validate(learner: Learner, task: Task, data: Batches) -> dict[str, float]:
    sums, rows = defaultdict[str, float](float), 0
    for batch in data.validation(8192):
        values = learner.predict(batch["features"]).astype(np.float64)
        rows += len(values)
        sums["val_loss"] += float(np.square(values - _targets(task, batch)).sum())
        if "margin" in batch:
            sums["val_mse_margin"] += float(np.square(values - batch["margin"]).sum())
    return {name: total / rows for name, total in sums.items()}


def _save(learner: Learner, path: Path, history: list[dict[str, float]], data_id: str) -> None:
    header = {"kind": "checkpoint", "format": FORMAT, "steps": learner.steps, "history": history}
    header |= {"data": data_id, "crc32": zlib.crc32(learner.state.data)}
    content = safetensors.numpy.save({"state": learner.state}, {"plyground": json.dumps(header)})
    write_atomically(path, content)


def _restore(learner: Learner, path: Path, data_id: str) -> list[dict[str, float]]:
    with reading_checkpoint(path), safetensors.safe_open(path, "np") as file:
        header = json.loads(file.metadata()["plyground"])
        check_checkpoint(path, header, FORMAT, data_id)
        learner.state[:], learner.steps = file.get_tensor("state"), header["steps"]
        if zlib.crc32(learner.state.data) != header["crc32"]:
            raise ValueError("it does not match its checksum")
    return header["history"]
