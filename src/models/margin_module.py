"""The LightningModule of `MarginModel`."""

import torch

from ..engines.inference.heads import SCALAR
from .module import Batch, NetworkModule
from .nets import Net
from .optimization import Optimization

_NEVER = -1e4  # as a logit


class MarginModule(NetworkModule):
    """The value's loss is in points². The last three arguments are those of the model's `Task`."""

    def __init__(
        self,
        net: Net,
        optimization: Optimization,
        spans: list[slice],
        target: dict[str, float],
        policy_weight: float = 0.0,
    ) -> None:
        super().__init__(net, optimization)
        self.spans, self.target, self.policy_weight = spans, target, policy_weight

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        """The heads' numbers [N, W], the value first, from rows as the shards have them."""
        parts = [rows[:, span] for span in self.spans]
        return self.net(torch.cat(parts, 1) if len(parts) > 1 else parts[0])

    def _target(self, batch: Batch) -> torch.Tensor:
        (first, weight), *others = self.target.items()
        target = batch[first].float() * weight
        for label, weight in others:
            target.add_(batch[label], alpha=weight)
        return target

    def _loss(self, outputs: torch.Tensor, batch: Batch) -> torch.Tensor:
        if "policy" not in batch:
            return SCALAR.loss(outputs.squeeze(-1), self._target(batch))
        shares = batch["policy"].float()  # -1 marks an illegal move, which the search never sees
        logits = outputs[:, 1:].masked_fill(shares < 0, _NEVER)
        policy_loss = self.net.heads[1].loss(logits, shares.clamp(min=0))
        return SCALAR.loss(outputs[:, 0], self._target(batch)) + self.policy_weight * policy_loss

    def loss(self, batch: Batch) -> torch.Tensor:
        return self._loss(self.forward(batch["features"]), batch)

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        outputs = self.forward(batch["features"])
        values, figures = outputs[:, 0], {"loss": self._loss(outputs, batch)}
        if "margin" in batch:
            figures["mse_margin"] = SCALAR.loss(values, batch["margin"].float())
        return figures
