"""The settings of the `trainer` config group. Importing them loads no torch."""

import inspect
from dataclasses import dataclass
from typing import Any

from ..errors import SettingError, UserError, at_least, between
from ..settings import Settings

MAX_BATCH_SIZE, MAX_THREADS, MAX_DEVICES = 2**20, 256, 64


@dataclass(frozen=True, kw_only=True)
class Trainer(Settings):
    max_epochs: int = 10
    batch_size: int = 1024
    threads: int | None = 1
    """None is every core. Not tied to `workers`, since the number changes how sums round."""

    def __post_init__(self) -> None:
        at_least(1, max_epochs=self.max_epochs)
        between(1, MAX_BATCH_SIZE, batch_size=self.batch_size)
        between(1, MAX_THREADS, threads=self.threads)


class ScratchTrainer(Trainer):
    """NumPy and Numba alone, for the scalar models."""

    def __init__(
        self,
        *,
        max_epochs: int = 10,
        batch_size: int = 1024,
        threads: int | None = None,
        **others: Any,
    ) -> None:
        super().__init__(max_epochs=max_epochs, batch_size=batch_size, threads=threads)
        if others:
            _check_names(others)
            raise cannot_honour(", ".join(f"trainer.{name}" for name in others))


@dataclass(frozen=True, init=False)
class LightningTrainer(Trainer):
    """Every argument but `batch_size` and `threads` is one of `lightning.Trainer`'s."""

    accelerator: Any
    """`auto` is a CUDA GPU if there is one, and otherwise the CPU."""
    devices: int | list[int] | str
    """More than one is DDP, with each batch shared among the GPUs or CPU processes."""
    others: dict[str, Any]

    def __init__(
        self,
        *,
        max_epochs: int = 10,
        batch_size: int = 1024,
        threads: int | None = 1,
        accelerator: Any = "auto",
        devices: int | list[int] | str = 1,
        **others: Any,
    ) -> None:
        if max_epochs == -1:
            max_epochs = others.get("max_steps", -1)  # an epoch has at least one step
            if not isinstance(max_epochs, int) or max_epochs < 1:
                raise UserError("max_epochs can be unlimited only beside max_steps")
        super().__init__(max_epochs=max_epochs, batch_size=batch_size, threads=threads)
        others = others.pop("others", {}) | others  # as `dataclasses.replace` passes them
        vars(self).update(accelerator=accelerator, devices=devices, others=others)  # it is frozen
        if isinstance(devices, int) and devices != -1:
            between(1, MAX_DEVICES, devices=devices)
            at_least(devices, batch_size=batch_size)
        if others or devices != 1 or accelerator not in ("auto", "cpu"):
            _check_names(others)
            from .lightning_trainer import build_trainer

            build_trainer(self.arguments())  # refuses a wrong value before any data is generated

    @property
    def saves_checkpoints(self) -> bool:
        return bool(self.others.get("enable_checkpointing", not self.others.get("barebones")))

    def arguments(self) -> dict[str, Any]:
        """Those for `lightning.Trainer`."""
        ours = {"accelerator": self.accelerator, "devices": self.devices}
        return {"max_epochs": self.max_epochs} | ours | self.others


def cannot_honour(what: str) -> UserError:
    return UserError(f"trainer=scratch cannot honour {what}; use trainer=lightning")


def _check_names(arguments: dict[str, Any]) -> None:
    import lightning

    known = ["batch_size", "threads", *inspect.signature(lightning.Trainer).parameters]
    for name in arguments:
        if name not in known:
            raise SettingError(name, choices=known)
