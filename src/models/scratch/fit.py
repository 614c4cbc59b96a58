"""The loop of `trainer=scratch`."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

import joblib
import numpy as np

from ...data.dataset import Dataset
from ...engines.interface import Columns
from ...runs.console import progress
from ...runs.run import Run
from ...runs.seeds import derive
from ..checkpoint import Checkpoints, Fitted
from ..margin import MarginModel, Task
from ..optimization import cosine_factor
from . import checkpoint
from .learner import Learner

_ROWS_A_THREAD = 128  # fewer would not repay waking it


def fit(
    model: MarginModel, data: Dataset, run: Run, epochs: int, batch_size: int, threads: int | None
) -> Fitted:
    """Train on the batches that Lightning would get, from the folder's checkpoint if it has one."""
    assert run.folder
    files, task = Checkpoints(run.folder, data.fingerprint, checkpoint.NAME), model.task(data)
    size = min(batch_size, data.training_rows)
    threads = threads or max(1, min(joblib.cpu_count(), size // _ROWS_A_THREAD))
    learner = Learner(model, task, derive(run.seed, "weights"), threads)
    history = checkpoint.restore(learner, files, run.tracker)
    steps = epochs * (data.training_rows // size)

    def rate() -> float:
        return model.lr * cosine_factor(learner.steps, steps, model.final_lr_ratio)

    _validate(learner, task, islice(data.validation(1), 1))  # compiles, off the clock
    with progress("steps", steps, learner.steps) as advance, np.errstate(all="ignore"):
        for epoch in range(len(history) + 1, epochs + 1):
            began, total, count = time.perf_counter(), 0.0, 0
            for batch in data.training(size, derive(run.seed, "epoch", epoch - 1)):
                targets, count = _targets(task, batch), count + 1
                rows, policies = batch["features"], batch.get("policy")
                total += learner.learn(rows, targets, rate(), model.weight_decay, policies)
                if not math.isfinite(total):
                    raise files.diverged(epoch)
                advance(note=f"epoch {epoch}, loss {total / count:.4g}")
            figures = {"train_loss": total / count}
            figures |= _validate(learner, task, data.validation(8192))
            if not (np.isfinite(learner.state).all() and np.isfinite([*figures.values()]).all()):
                raise files.diverged(epoch)
            seconds = time.perf_counter() - began
            history.add(figures | {"lr": rate()}, count * size, seconds, run.tracker)
            files.write_network(learner.export({"epoch": epoch}), epoch)
            checkpoint.save(learner, files, history)
    return Fitted(learner.export(), history)


def _targets(task: Task, batch: Columns) -> np.ndarray:
    return np.sum([w * batch[name].astype(np.float32) for name, w in task.target.items()], axis=0)


def _validate(learner: Learner, task: Task, batches: Iterable[Columns]) -> dict[str, float]:
    sums, rows = defaultdict[str, float](float), 0
    for batch in batches:
        inputs = batch["features"], _targets(task, batch), batch.get("policy")
        values, losses = (part.astype(np.float64) for part in learner.values_and_losses(*inputs))
        rows += len(values)
        sums["val_loss"] += float(losses.sum())
        if "margin" in batch:
            sums["val_mse_margin"] += float(np.square(values - batch["margin"]).sum())
    return {name: total / rows for name, total in sums.items()}
