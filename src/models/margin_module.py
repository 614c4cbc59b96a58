"""The LightningModule of `MarginModel`."""

from collections.abc import Callable
from typing import Any

import torch

from ..data.dataset import Dataset
from ..engines.inference.heads import SCALAR
from ..errors import UserError
from .module import Batch, NetworkModule

_NEVER = -1e4  # as a logit


class MarginModule(NetworkModule):
    """The value's loss is in points². `target` has the weight of each label in the target."""

    def __init__(
        self,
        *,
        target: dict[str, float],
        policy_weight: float,
        value_loss: Callable[..., torch.Tensor] | None = None,
        **shared: Any,
    ) -> None:
        super().__init__(**shared)
        self.target, self.policy_weight = target, policy_weight
        self.value_loss = value_loss or SCALAR.loss

    def setup(self, stage: str) -> None:
        dataset = getattr(self.trainer.datamodule, "dataset", None)  # type: ignore[attr-defined]
        if isinstance(dataset, Dataset):
            dataset.use_features(self.net.features, self.game)

    def targets(self, batch: Batch) -> torch.Tensor:
        """The value [N] that each row should get, or [N, seats]."""
        parts = [weight * batch[label].float() for label, weight in self.target.items()]
        return sum(parts[1:], parts[0])

    def loss_of(self, outputs: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The mean loss of the heads' numbers [N, W], in training and in validation."""
        width = self.net.heads[0].width
        loss = self.value_loss(outputs[:, :width].squeeze(1), self.targets(batch))
        if loss.ndim:
            raise UserError(f"model.loss must give one number, not the shape {list(loss.shape)}")
        if "policy" not in batch:
            return loss
        shares = batch["policy"].float()  # -1 marks an illegal move, which the search never sees
        logits = outputs[:, width:].masked_fill(shares < 0, _NEVER)
        return loss + self.policy_weight * self.net.heads[1].loss(logits, shares.clamp(min=0))

    def loss(self, batch: Batch) -> torch.Tensor:
        return self.loss_of(self(batch["features"]), batch)

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        outputs = self(batch["features"])
        values, figures = outputs[:, 0], {"loss": self.loss_of(outputs, batch)}
        if "margin" in batch:
            figures["mse_margin"] = SCALAR.loss(values, batch["margin"].float())
        return figures
