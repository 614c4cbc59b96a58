"""The LightningModule of `MarginModel`."""

import torch
from torch.nn.functional import mse_loss

from .margin import MarginModel, Task
from .mlp import Mlp
from .module import Batch, ValueModule


class MarginModule(ValueModule):
    """The loss is in points²."""

    def __init__(self, model: MarginModel, task: Task) -> None:
        super().__init__(
            Mlp(model.feature_set, model.hidden, "scalar", task.scale, task.centre), model
        )
        self.target, self.spans = task.target, task.spans

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Values [N] from rows as the shards have them."""
        parts = [rows[:, span] for span in self.spans]
        return self.mlp(torch.cat(parts, 1) if parts[1:] else parts[0]).squeeze(-1)

    def _target(self, batch: Batch) -> torch.Tensor:
        first, *others = (weight * batch[label].float() for label, weight in self.target.items())
        return sum(others, first)

    def loss(self, batch: Batch) -> torch.Tensor:
        return mse_loss(self(batch["features"]), self._target(batch))

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        values = self(batch["features"])
        figures = {"loss": mse_loss(values, self._target(batch))}
        if "margin" in batch:
            figures["mse_margin"] = mse_loss(values, batch["margin"].float())
        return figures
