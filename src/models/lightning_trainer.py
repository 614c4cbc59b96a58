"""`lightning.Trainer`, set up to run inside a command."""

import logging
import re
import signal
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import lightning
import torch
from lightning.fabric.utilities.exceptions import MisconfigurationException
from lightning.pytorch.callbacks import ProgressBar
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.strategies import launchers

from ..errors import SettingError, UserError
from ..settings import with_defaults
from .optimization import Parts, cosine

_CHATTY_LOGGERS = (
    "fabric.utilities",
    "pytorch.utilities.rank_zero",
    "pytorch.accelerators",
    "pytorch.trainer",
)
_EXPECTED_WARNINGS = (
    "Checkpoint directory .* exists",
    "Experiment logs directory .* exists",
    "You have overridden `on_before_batch_transfer`",
    "The number of training batches",
    "Be aware that when using `ckpt_path`",
    "`isinstance.treespec, LeafSpec.` is deprecated",
)


def _quieten() -> None:
    """Hide Lightning's greetings, and its warnings about what we do on purpose."""
    for name in _CHATTY_LOGGERS:
        logging.getLogger(f"lightning.{name}").setLevel(logging.WARNING)
    for message in _EXPECTED_WARNINGS:
        warnings.filterwarnings("ignore", message)


def build_trainer(
    arguments: dict[str, Any],
    callbacks: Sequence[lightning.Callback] = (),
    plugins: Sequence[Any] = (),
    **defaults: Any,
) -> lightning.Trainer:
    """The user's `arguments` win over `defaults`, and add to `callbacks` and `plugins`."""
    _quieten()
    callbacks = [*_listed(arguments.get("callbacks")), *callbacks]
    defaults |= {
        "enable_progress_bar": any(isinstance(each, ProgressBar) for each in callbacks),
        "enable_model_summary": False,
        "num_sanity_val_steps": 0,
    }
    if arguments.get("barebones"):
        defaults["logger"] = False
    chosen = defaults | arguments
    chosen |= {"callbacks": callbacks, "plugins": [*_listed(arguments.get("plugins")), *plugins]}
    if "plugins" not in arguments:  # one machine, even inside a cluster's job
        chosen["plugins"].append(LightningEnvironment())
    devices, gpus = chosen["devices"], torch.cuda.device_count()
    if chosen["accelerator"] == "auto":
        chosen["accelerator"] = "cuda" if gpus else "cpu"
    if chosen["accelerator"] == "cuda" and gpus < max(
        1, devices if isinstance(devices, int) else 1
    ):
        raise SettingError("devices", f"={devices} needs CUDA GPUs, and torch finds {gpus}")
    strategy = deepcopy(chosen.get("strategy", "auto"))  # one object serves one trainer
    if isinstance(strategy, str):  # `ranks` does the spawning
        strategy = re.sub("^ddp_(spawn|fork|notebook)", "ddp", strategy)
    try:
        trainer = lightning.Trainer(**chosen | {"strategy": strategy})
    except (MisconfigurationException, ValueError, TypeError, ImportError) as error:
        raise _refusal(error) from None
    if isinstance(trainer.strategy.launcher, launchers._MultiProcessingLauncher):
        raise SettingError(
            "strategy", "cannot take a start_method: its processes are started for it"
        )
    return trainer


def _refusal(error: Exception) -> UserError:
    return UserError(f"Lightning refuses these settings: {error}")


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


@contextmanager
def ordinary_errors(settings: Sequence[str]) -> Iterator[None]:
    """Around `Trainer.fit`: Ctrl-C comes out of it as from any other work.

    Lightning checks a few of the user's `settings` only now, and quotes the one that it refuses.
    """
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except SystemExit:  # what Lightning makes of Ctrl-C and SIGTERM
        raise KeyboardInterrupt from None
    except MisconfigurationException as error:
        raise _refusal(error) from None
    except (ValueError, RuntimeError) as error:
        if any(f"`{name}`" in str(error) for name in settings):
            raise _refusal(error) from None
        raise
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)


def check_parts(parts: Parts) -> None:
    """Try the user's parts on one weight, so that a slip shows before any data is generated."""
    for name, callback in parts.callbacks.items():
        if not isinstance(callback, lightning.Callback):
            raise UserError(f"callbacks.{name} needs the _target_ of a Lightning callback")
    key = "optimizer"
    try:
        make = with_defaults(parts.optimizer or torch.optim.AdamW, lr=1e-3, weight_decay=0.0)
        optimizer, key = make([torch.zeros(1, 1, requires_grad=True)]), "scheduler"
        shape = {"total_steps": 100, "final_lr_ratio": 0.1, "warm_up_steps": 1}
        with_defaults(parts.scheduler or cosine, **shape)(optimizer)
    except (TypeError, ValueError) as error:
        raise UserError(f"{key} cannot be built: {error}") from None
