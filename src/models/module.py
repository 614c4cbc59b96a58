"""The LightningModule that every model's own loss builds on."""

import inspect
from abc import abstractmethod
from typing import Any, TypeAlias

import lightning
import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

from ..settings import unwrapped, with_defaults
from .adamw import LeanAdamW
from .nets import Net
from .optimization import Optimization

Batch: TypeAlias = dict[str, torch.Tensor]
"""Columns of rows, by name."""
_STEPS_A_LOG = 256  # a call of `self.log` costs a good part of a small network's step


def rows_in(batch: Batch) -> int:
    return next(iter(batch.values())).shape[0]


class NetworkModule(lightning.LightningModule):
    """Trains `net`. `net.export()` gives the network that engines play."""

    def __init__(self, net: Net, optimization: Optimization) -> None:
        super().__init__()
        self.net, self.optimization = net, optimization
        self._losses: list[torch.Tensor] = []  # since the last was logged

    def __setattr__(self, name: str, value: Any) -> None:
        """Lightning notes the current hook fifty times a step, and `nn.Module` is slow to set."""
        if name == "_current_fx_name":
            self.__dict__[name] = value
        else:
            super().__setattr__(name, value)

    @abstractmethod
    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """Means over a batch, `loss` among them. Validation logs each as `val_` and its name."""

    def loss(self, batch: Batch) -> torch.Tensor:
        """What training lowers. Override it where the other figures would slow each step."""
        return self.figures(batch)["loss"]

    def training_step(self, batch: Batch, batch_idx: int) -> torch.Tensor:
        loss = self.loss(batch)
        if batch_idx == 0:
            self._losses.clear()
        self._losses.append(loss.detach())
        trainer = self.trainer
        is_last = trainer.is_last_batch or trainer.global_step + 1 == trainer.max_steps
        if is_last or batch_idx % _STEPS_A_LOG == 0:
            mean, steps = torch.stack(self._losses).mean(), len(self._losses)
            self.log(
                "train_loss", mean, on_step=False, on_epoch=True, batch_size=steps, sync_dist=True
            )
            self._losses.clear()
        return loss

    # Lightning inspects this method before each step, which is quick if the answer is at hand.
    training_step.__signature__ = inspect.signature(training_step)  # type: ignore[attr-defined]

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, gradient_clip_algorithm: Any = None
    ) -> None:
        if gradient_clip_val:  # Lightning's own checks its settings anew in every step
            self.clip_gradients(optimizer, gradient_clip_val, gradient_clip_algorithm)

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        figures = {f"val_{name}": mean for name, mean in self.figures(batch).items()}
        self.log_dict(figures, batch_size=rows_in(batch), sync_dist=True)

    def configure_optimizers(self) -> Any:
        """A scheduler that takes `total_steps` is stepped for each batch, any other each epoch."""
        optimizer, make_scheduler = self._optimizer(), self.optimization.scheduler
        interval = "epoch"
        if "total_steps" in inspect.signature(make_scheduler).parameters:
            steps = self.trainer.estimated_stepping_batches
            make_scheduler, interval = with_defaults(make_scheduler, total_steps=steps), "step"
        config = {"scheduler": make_scheduler(optimizer), "interval": interval}
        if isinstance(config["scheduler"], ReduceLROnPlateau):
            config["monitor"] = "val_loss"
        return {"optimizer": optimizer, "lr_scheduler": config}

    def _optimizer(self) -> torch.optim.Optimizer:
        """AdamW is fused, unless Lightning has to clip its gradients in mixed precision."""
        make = self.optimization.optimizer
        kind, keywords = unwrapped(make)
        clips_mixed = self.trainer.gradient_clip_val and "mixed" in self.trainer.precision
        if kind is not torch.optim.AdamW or clips_mixed or keywords.get("foreach"):
            return make(self.parameters())
        if self.device.type == "cpu" and keywords.keys() <= {"lr", "weight_decay"}:
            return LeanAdamW(self.parameters(), **keywords)
        return with_defaults(make, fused=True)(self.parameters())
