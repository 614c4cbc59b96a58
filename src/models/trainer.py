"""The settings of the `trainer` config group. Importing them loads no torch."""

import inspect
from abc import ABC, abstractmethod
from dataclasses import field, replace
from typing import Annotated, Any, TypeAlias

from pydantic import Field, PositiveInt

from ..data.dataset import Dataset
from ..errors import SettingError, UserError
from ..runs.run import Run
from ..settings import Settings, checked, unwrapped
from ..validation import convert
from .checkpoint import Fitted
from .margin import MarginModel
from .model import Model
from .optimization import Parts, constant, cosine

_Devices: TypeAlias = Annotated[int, Field(ge=1, le=64)]
_DEFAULTS: dict[str, Any] = {"max_epochs": 10, "accelerator": "auto", "devices": 1}
_NULL_HAS_A_MEANING = ("check_val_every_n_epoch",)  # any other null is left to Lightning
_SHAPE_THE_MODULE = ("module", "build_module", "new_module", "module_class")


@checked
class Trainer(Settings, ABC):
    max_epochs: PositiveInt = 10
    batch_size: Annotated[int, Field(ge=1, le=2**20)] = 1024
    threads: Annotated[int, Field(ge=1, le=256)] | None = 1
    """None is every core. Not tied to `workers`, since the number changes how sums round."""
    arguments: dict[str, Any] = field(default_factory=dict)
    """For `lightning.Trainer`."""

    @abstractmethod
    def check(self, model: Model, parts: Parts) -> None:
        """Refuse what it could not train, before any data is generated."""

    @abstractmethod
    def fit(self, model: Model, parts: Parts, data: Dataset | None, run: Run) -> Fitted:
        """Train, from the folder's checkpoint if it has one. With no `data`, by replay."""


@checked
class ScratchTrainer(Trainer):
    """NumPy and Numba alone, for the scalar models."""

    def __init__(self, *, threads: Any = None, **others: Any) -> None:
        ours = {name: others.pop(name) for name in ("max_epochs", "batch_size") if name in others}
        super().__init__(threads=threads, **ours)
        if names := others.pop("arguments", {}) | others:  # `dataclasses.replace` passes that one
            _check_names(names)
            raise _cannot_honour(", ".join(f"trainer.{name}" for name in names))

    def check(self, model: Model, parts: Parts) -> None:
        self._equivalent(model, parts)
        if parts.callbacks or parts.has_own_datamodule:
            raise _cannot_honour("callbacks" if parts.callbacks else "a datamodule")

    def fit(self, model: Model, parts: Parts, data: Dataset | None, run: Run) -> Fitted:
        from .scratch.fit import fit

        if not data:
            raise _cannot_honour("data that is learnt as it is played")
        model = self._equivalent(model, parts)
        return fit(model, data, run, self.max_epochs, self.batch_size, self.threads)

    def _equivalent(self, model: Model, parts: Parts) -> MarginModel:
        """The model whose own settings say what the optimiser and scheduler do."""
        if not isinstance(model, MarginModel) or model.architecture is not None:
            raise UserError(f"trainer=scratch cannot train {model.name}; use trainer=lightning")
        if model.loss is not None:
            raise _cannot_honour("model.loss: it has the squared error alone")
        for method in _SHAPE_THE_MODULE:
            if getattr(type(model), method) is not getattr(MarginModel, method):
                raise _cannot_honour(f"{type(model).__name__}.{method}, which may change the loss")
        changes: dict[str, Any] = {}
        if parts.optimizer:
            from torch.optim import AdamW

            kind, keywords = unwrapped(parts.optimizer)
            if kind is not AdamW or keywords.keys() - {"lr", "weight_decay"}:
                raise _cannot_honour("this optimizer: it has AdamW alone, with lr and weight_decay")
            changes |= keywords
        if parts.scheduler:
            kind, keywords = unwrapped(parts.scheduler)
            if kind not in (cosine, constant) or keywords.keys() - {"final_lr_ratio"}:
                raise _cannot_honour("this scheduler: it has cosine and constant, with no warm-up")
            changes |= {"final_lr_ratio": 1.0} if kind is constant else keywords
        return replace(model, **changes) if changes else model


@checked
class LightningTrainer(Trainer):
    """Every argument but `batch_size` and `threads` is one of `lightning.Trainer`'s."""

    def __init__(self, *, batch_size: Any = 1024, threads: Any = 1, **others: Any) -> None:
        given = others.pop("arguments", {}) | others  # as `dataclasses.replace` passes them
        given = {k: v for k, v in given.items() if v is not None or k in _NULL_HAS_A_MEANING}
        chosen = _DEFAULTS | given
        if (epochs := chosen["max_epochs"]) == -1:
            epochs = chosen.get("max_steps")  # an epoch has at least one step
            if not isinstance(epochs, int) or epochs < 1:
                raise SettingError("max_epochs", "can be unlimited only beside max_steps")
        super().__init__(max_epochs=epochs, batch_size=batch_size, threads=threads)
        self.arguments.update(chosen, max_epochs=self.max_epochs)
        is_count = isinstance(devices := chosen["devices"], int) and devices != -1
        if is_count and convert("devices", devices, _Devices) > self.batch_size:
            raise SettingError("batch_size", f"must be at least {devices}, a row for each device")
        if chosen != _DEFAULTS | {"max_epochs": epochs}:  # else spare importing Lightning so soon
            from .lightning_trainer import build_trainer

            _check_names(chosen)
            build_trainer(self.arguments)  # refuses a wrong value before any data is generated

    def check(self, model: Model, parts: Parts) -> None:
        if parts.callbacks or parts.optimizer or parts.scheduler:
            from .lightning_trainer import check_parts

            check_parts(parts)

    def fit(self, model: Model, parts: Parts, data: Dataset | None, run: Run) -> Fitted:
        from .lightning_fit import fit

        return fit(model, parts, data, run, self.arguments, self.threads)


def _cannot_honour(what: str) -> UserError:
    return UserError(f"trainer=scratch cannot honour {what}; use trainer=lightning")


def _check_names(arguments: dict[str, Any]) -> None:
    import lightning

    known = ["batch_size", "threads", *inspect.signature(lightning.Trainer).parameters]
    for name in arguments:
        if name not in known:
            raise SettingError(name, choices=known)
