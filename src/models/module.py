"""The LightningModule that every model's own loss builds on."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import lightning
import torch
from torch.optim.lr_scheduler import ReduceLROnPlateau

from ..settings import unwrapped, with_defaults
from .nets import build_net
from .optimization import cosine

Batch: TypeAlias = dict[str, torch.Tensor]
"""Columns of rows, by name."""
_NOT_PLAIN = ("optimizer", "scheduler", "architecture", "game", "value_loss")


def rows_in(batch: Batch) -> int:
    return next(iter(batch.values())).shape[0]


class NetworkModule(lightning.LightningModule):
    """Trains `net`. `net.export()` gives the network that engines play.

    A checkpoint holds the plain arguments, a subclass's too. It never names code to run, so
    `load_from_checkpoint` takes the others again.
    """

    def __init__(
        self,
        *,
        shape: dict[str, Any],
        lr: float,
        weight_decay: float,
        final_lr_ratio: float,
        warm_up_steps: int,
        optimizer: Callable[..., Any] | None = None,
        scheduler: Callable[..., Any] | None = None,
        architecture: Callable[..., Any] | None = None,
        game: Any = None,
    ) -> None:
        super().__init__()
        self.save_hyperparameters(ignore=_NOT_PLAIN, logger=False)
        self.net, self.game = build_net(architecture=architecture, **shape), game
        self._make_optimizer, self._make_scheduler = optimizer, scheduler

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """The heads' numbers [N, W] from uint8 features [N, F]."""
        return self.net(rows)

    @abstractmethod
    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """Means over a batch, `loss` among them. Validation logs each as `val_` and its name."""

    def loss(self, batch: Batch) -> torch.Tensor:
        """What training lowers. Override it where the other figures would slow each step."""
        return self.figures(batch)["loss"]

    def training_step(self, batch: Batch, batch_idx: int) -> torch.Tensor:
        loss, size = self.loss(batch), rows_in(batch)
        self.log("train_loss", loss, on_step=False, on_epoch=True, batch_size=size, sync_dist=True)
        return loss

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._log_figures("val", batch)

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self._log_figures("test", batch)

    def _log_figures(self, stage: str, batch: Batch) -> None:
        figures = {f"{stage}_{name}": mean for name, mean in self.figures(batch).items()}
        self.log_dict(figures, batch_size=rows_in(batch), sync_dist=True)

    def predict_step(self, batch: Batch, batch_idx: int) -> torch.Tensor:
        """What a back end would give for each row of features: the value first."""
        rows = batch["features"]
        parts = zip(self.net.heads, self.net.by_head(rows.flatten(0, -2)), strict=True)
        outputs = torch.cat([head.apply_in_torch(numbers) for head, numbers in parts], 1)
        return outputs.unflatten(0, rows.shape[:-1])

    def default_optimizer(self) -> Callable[..., Any]:
        return torch.optim.AdamW

    def configure_optimizers(self) -> Any:
        """A scheduler that takes `total_steps` is stepped for each batch, any other each epoch."""
        shape = {name: self.hparams[name] for name in ("final_lr_ratio", "warm_up_steps")}
        make, interval = with_defaults(self._make_scheduler or cosine, **shape), "epoch"
        if "total_steps" in inspect.signature(make).parameters:
            steps = self.trainer.estimated_stepping_batches
            make, interval = with_defaults(make, total_steps=steps), "step"
        optimizer = self._optimizer()
        config = {"scheduler": make(optimizer), "interval": interval}
        if isinstance(config["scheduler"], ReduceLROnPlateau):
            config["monitor"] = "val_loss"
        return {"optimizer": optimizer, "lr_scheduler": config}

    def _optimizer(self) -> torch.optim.Optimizer:
        """AdamW is fused, unless Lightning has to clip its gradients in mixed precision."""
        rates = {name: self.hparams[name] for name in ("lr", "weight_decay")}
        make = with_defaults(self._make_optimizer or self.default_optimizer(), **rates)
        kind, keywords = unwrapped(make)
        if "lr" in keywords:  # `hparams.lr` began as this one, and a `Tuner` may have changed it
            make = partial(make, lr=rates["lr"])
        clips_mixed = self.trainer.gradient_clip_val and "mixed" in self.trainer.precision
        if kind is torch.optim.AdamW and not (clips_mixed or keywords.get("foreach")):
            make = with_defaults(make, fused=True)
        return make(self.parameters())
