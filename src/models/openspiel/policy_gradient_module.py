"""The LightningModule of `PolicyGradientModel`."""

from collections.abc import Callable
from typing import Any

import torch

from ..module import Batch, NetworkModule
from ..soap import Soap

_NEVER = -1e4  # as a logit
_WIDEST_FOR_SOAP = 2048  # it keeps a square matrix for each side of a layer
_CLIP = 0.2  # a move's chance gains nothing by changing more than this since it was drawn


class PolicyGradientModule(NetworkModule):
    """A batch has the columns of `PolicyGames`."""

    def __init__(self, *, entropy: float, **shared: Any) -> None:
        super().__init__(**shared)

    def default_optimizer(self) -> Callable[..., Any]:
        widest = max(max(weights.shape) for weights in self.parameters())
        return Soap if widest <= _WIDEST_FOR_SOAP else super().default_optimizer()

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """`value_error` is the mean squared error of a value, in units of the usual one."""
        values, logits = self.net.by_head(batch["features"])
        value_error = ((values - batch["eval"]) / self.net.scale).square().mean()
        log_chances = logits.masked_fill(~batch["legal"], _NEVER).log_softmax(1)
        entropy = -(log_chances.exp() * log_chances).sum(1).mean()
        ratios = (log_chances.gather(1, batch["move"][:, None])[:, 0] - batch["log_chance"]).exp()
        advantages = batch["advantage"] / batch["advantage"].square().mean().sqrt().clamp(min=1e-6)
        gain = torch.minimum(ratios * advantages, ratios.clamp(1 - _CLIP, 1 + _CLIP) * advantages)
        loss = value_error - gain.mean() - self.hparams["entropy"] * entropy
        return {"loss": loss, "value_error": value_error, "entropy": entropy}
