"""The LightningModule that every model's own loss builds on."""

from abc import abstractmethod
from collections import defaultdict
from typing import Any, TypeAlias

import lightning
import torch

from .mlp import Mlp
from .model import Model

Batch: TypeAlias = dict[str, torch.Tensor]


class ValueModule(lightning.LightningModule):
    """AdamW on a cosine schedule. It sums its own figures: `self.log` would slow each step."""

    def __init__(self, mlp: Mlp, model: Model) -> None:
        super().__init__()
        self.mlp = mlp
        self.lr, self.lr_at, self.weight_decay = model.lr, model.lr_at, model.weight_decay
        if model.parent:
            mlp.load(model.parent)
        self._sums, self._rows = defaultdict[str, float](float), 0

    @abstractmethod
    def loss(self, batch: Batch) -> torch.Tensor:
        """What training lowers: a mean over the batch."""

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """Means over a validation batch; each is reported as `val_` and its name."""
        return {"loss": self.loss(batch)}

    def training_step(self, batch: Batch, _: int) -> torch.Tensor:
        for group in self._optimizer.param_groups:
            group["lr"] = self.lr_at(self.global_step / self._steps)
        return self.loss(batch)

    def on_validation_epoch_start(self) -> None:
        self._sums.clear()
        self._rows = 0

    def validation_step(self, batch: Batch, _: int) -> None:
        rows = len(next(iter(batch.values())))
        self._rows += rows
        for name, mean in self.figures(batch).items():
            self._sums[f"val_{name}"] += rows * float(mean)

    def validation_figures(self) -> dict[str, float]:
        """The means over the latest validation."""
        return {name: total / self._rows for name, total in self._sums.items()}

    def configure_optimizers(self) -> Any:
        self._steps = self.trainer.estimated_stepping_batches
        self._optimizer = self.make_optimizer()
        return self._optimizer

    def make_optimizer(self) -> torch.optim.Optimizer:
        decay = self.weight_decay
        return torch.optim.AdamW(self.parameters(), self.lr, weight_decay=decay, fused=True)
