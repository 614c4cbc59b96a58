"""The LightningModule that every model's own loss builds on."""

import inspect
from abc import abstractmethod
from typing import Any, TypeAlias

import lightning
import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

from ..settings import unwrapped, with_defaults
from .nets import Net
from .optimization import Optimization

Batch: TypeAlias = dict[str, torch.Tensor]
"""Columns of rows, by name."""


def rows_in(batch: Batch) -> int:
    return len(next(iter(batch.values())))


class NetworkModule(lightning.LightningModule):
    """Trains `net`. `net.export()` gives the network that engines play."""

    def __init__(self, net: Net, optimization: Optimization) -> None:
        super().__init__()
        self.net, self.optimization = net, optimization

    @abstractmethod
    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """Means over a batch, `loss` among them. Validation logs each as `val_` and its name."""

    def loss(self, batch: Batch) -> torch.Tensor:
        """What training lowers. Override it where the other figures would slow each step."""
        return self.figures(batch)["loss"]

    def training_step(self, batch: Batch, batch_idx: int) -> torch.Tensor:
        loss, rows = self.loss(batch), rows_in(batch)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=rows, sync_dist=True)
        return loss

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        figures = {f"val_{name}": mean for name, mean in self.figures(batch).items()}
        self.log_dict(figures, batch_size=rows_in(batch), sync_dist=True)

    def configure_optimizers(self) -> Any:
        """A scheduler that takes `total_steps` is stepped for each batch, any other each epoch."""
        make_optimizer, make_scheduler = self.optimization
        if self._can_fuse():
            make_optimizer = with_defaults(make_optimizer, fused=True)
        optimizer = make_optimizer(self.parameters())
        interval = "epoch"
        if "total_steps" in inspect.signature(make_scheduler).parameters:
            steps = self.trainer.estimated_stepping_batches
            make_scheduler, interval = with_defaults(make_scheduler, total_steps=steps), "step"
        config = {"scheduler": make_scheduler(optimizer), "interval": interval}
        if isinstance(config["scheduler"], ReduceLROnPlateau):
            config["monitor"] = "val_loss"
        return {"optimizer": optimizer, "lr_scheduler": config}

    def _can_fuse(self) -> bool:
        """Fused AdamW is faster, but Lightning cannot clip its gradients in mixed precision."""
        kind, keywords = unwrapped(self.optimization.optimizer)
        clips_mixed = self.trainer.gradient_clip_val and "mixed" in self.trainer.precision
        return kind is torch.optim.AdamW and not (clips_mixed or keywords.get("foreach"))
