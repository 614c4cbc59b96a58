"""The fit of `trainer=lightning`."""

from functools import partial
from typing import Any

import torch
from lightning.pytorch.callbacks import EarlyStopping
from lightning.pytorch.loggers import CSVLogger

from ..data.dataset import Dataset
from ..engines.inference.module_network import load_network
from ..migrations.checkpoints import for_lightning, loops_after
from ..runs.run import Run
from ..runs.seeds import derive
from ..runs.tracking import Tracker
from . import callbacks as ours
from .checkpoint import Checkpoints, Fitted, History, resumed
from .lightning_trainer import build_trainer, ordinary_errors
from .model import Model
from .optimization import Parts, cosine_factor
from .ranks import in_ranks


def fit(
    model: Model,
    parts: Parts,
    data: Dataset | None,
    run: Run,
    arguments: dict[str, Any],
    threads: int | None,
) -> Fitted:
    """`arguments` are for `lightning.Trainer`. With early stopping, the best epoch is kept."""
    assert run.folder
    files = Checkpoints(run.folder, data.fingerprint if data else "")
    torch.manual_seed(derive(run.seed, "weights"))
    rows: Any = data or parts.datamodule(None, run)  # a replay buffer stands for its own rows
    module = model.module(rows, parts.optimizer, parts.scheduler)
    datamodule = parts.datamodule(data, run) if data else rows
    history, finished = History(), False
    if files.last.exists():
        saved = _resumable(files, model, arguments)
        history = resumed(saved["plyground"], run.tracker)
        finished = saved["plyground"]["finished"] or len(history) >= arguments["max_epochs"]
        module.load_state_dict(saved["state_dict"])
    if finished:
        network = module.net.export()
    else:
        callbacks = [ours.Reproducible(run.seed, threads), *parts.callbacks.values()]
        loggers = run.tracker.lightning_loggers() or CSVLogger(run.folder, "lightning", "")
        work = partial(_fit_rank, module, datamodule, arguments, callbacks, loggers, files, history)
        trial = build_trainer(arguments)
        if trial.strategy.launcher:
            work = partial(in_ranks, work, trial.num_devices)
        network, history = work(run.tracker)
    for callback in parts.callbacks.values():
        if isinstance(callback, EarlyStopping):
            history.keep_best(callback.monitor, callback.mode)
    if history.kept:
        network = load_network(files.network_of(history.kept), model.architecture)
    return Fitted(network, history)


def _resumable(files: Checkpoints, model: Model, arguments: dict[str, Any]) -> dict[str, Any]:
    """The last checkpoint, which is rewritten if Lightning could not resume from it."""
    saved = files.read()
    done = len(saved["plyground"]["history"])
    if not saved["lr_schedulers"]:
        factor = cosine_factor(done, arguments["max_epochs"], model.final_lr_ratio)
        saved = for_lightning(saved, model.lr * factor)
    elif "max_steps" in arguments:  # then Lightning would count the saved epoch a second time
        saved["loops"] = loops_after(done, saved["global_step"])
    else:
        return saved
    ours.CheckpointFiles().save_checkpoint(saved, files.last)
    return saved


def _fit_rank(
    module: Any,
    datamodule: Any,
    arguments: dict[str, Any],
    callbacks: list[Any],
    loggers: Any,
    files: Checkpoints,
    history: History,
    tracker: Tracker,
) -> Fitted:
    """One process's part, or all of it."""
    callbacks = [
        *callbacks,
        ours.StopOnNan(files.folder),
        ours.RecordEpochs(history, tracker),
        ours.ExportEachEpoch(files.folder),
        ours.ShowProgress(),
    ]
    if arguments.get("enable_checkpointing", not arguments.get("barebones")):
        callbacks.append(ours.LastCheckpoint(files, history))
    plugins = [ours.CheckpointFiles()]
    trainer = build_trainer(
        arguments, callbacks, plugins, logger=loggers, default_root_dir=files.folder
    )
    monitors = [callback.monitor for callback in trainer.early_stopping_callbacks]
    with ordinary_errors([*arguments, *monitors]):
        trainer.fit(module, datamodule=datamodule, ckpt_path=files.last if history else None)
    return Fitted(module.net.export(), history)
