"""The LightningModule of `MarginModel`."""

import torch
from torch.nn.functional import mse_loss

from .module import Batch, NetworkModule
from .nets import Net
from .optimization import Optimization


class MarginModule(NetworkModule):
    """The loss is in points². `spans` and `target` are those of the model's `Task`."""

    def __init__(
        self, net: Net, optimization: Optimization, spans: list[slice], target: dict[str, float]
    ) -> None:
        super().__init__(net, optimization)
        self.spans, self.target = spans, target

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """Values [N] from rows as the shards have them."""
        parts = [rows[:, span] for span in self.spans]
        return self.net(torch.cat(parts, 1) if len(parts) > 1 else parts[0]).squeeze(-1)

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
