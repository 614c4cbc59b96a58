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
    """AdamW on a cosine schedule, with a step for each batch of the list that a loader gives.

    It sums its own figures: `self.log` would slow each step.
    """

    warm_up_steps = 1

    def __init__(self, mlp: Mlp, model: Model) -> None:
        super().__init__()
        self.mlp, self.automatic_optimization = mlp, False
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

    def step_counts(self) -> tuple[int, int]:
        """The steps of the whole training, and those before this epoch."""
        trainer: Any = self.trainer
        count = trainer.train_dataloader.count
        return count * trainer.max_epochs, count * self.current_epoch

    def on_train_epoch_start(self) -> None:
        steps, done = self.step_counts()
        self._rates = (
            self.lr_at(step / steps) * min(1, (step + 1) / self.warm_up_steps)
            for step in range(done, steps)
        )

    def training_step(self, batches: list[Batch], _: int) -> dict[str, torch.Tensor]:
        optimizer, losses = self.trainer.optimizers[0], []
        # Lightning's hooks add a tenth to a small network's step, and only DDP needs them.
        backward = self.manual_backward if self.trainer.world_size > 1 else torch.Tensor.backward
        for batch, lr in zip(batches, self._rates, strict=False):
            for group in optimizer.param_groups:
                group["lr"] = lr
            optimizer.zero_grad()
            backward(loss := self.loss(batch))
            optimizer.step()
            losses.append(loss.detach())
        return {"losses": torch.stack(losses)}

    def on_validation_epoch_start(self) -> None:
        self._sums.clear()
        self._rows = 0

    def validation_step(self, batches: list[Batch], _: int) -> None:
        (batch,) = batches
        rows = len(next(iter(batch.values())))
        self._rows += rows
        for name, mean in self.figures(batch).items():
            self._sums[f"val_{name}"] += rows * float(mean)

    def validation_figures(self) -> dict[str, float]:
        """The means over the latest validation."""
        return {name: total / self._rows for name, total in self._sums.items()}

    def configure_optimizers(self) -> Any:
        decay = self.weight_decay
        return torch.optim.AdamW(self.parameters(), self.lr, weight_decay=decay, fused=True)
