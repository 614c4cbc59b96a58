"""The LightningModule of `EquityModel`. Shapes: N groups, G boards in a group."""

from collections.abc import Callable
from typing import Any

import torch

from ...engines.backgammon.features import encode
from ...engines.inference.heads import OUTCOMES, SCALAR
from ..module import Batch, NetworkModule
from ..nets import Mlp
from ..soap import Soap


class EquityModule(NetworkModule):
    """A batch has `targets` [N, G, 7], and `boards` [N, G, 2, 32] or their `features` [N, G, F]."""

    points: torch.Tensor

    def __init__(
        self, *, sibling_loss: float, equity_loss: float, sparsity: float, soap: bool, **shared: Any
    ) -> None:
        super().__init__(**shared)
        self.register_buffer("points", torch.tensor(OUTCOMES.points), persistent=False)

    def default_optimizer(self) -> Callable[..., Any]:
        return Soap if self.hparams["soap"] else super().default_optimizer()

    def on_before_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        if "features" in batch:
            return batch
        features = encode(batch["boards"].numpy(), self.net.features)
        return {"features": torch.from_numpy(features), "targets": batch["targets"]}

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """The errors are in points."""
        rows = batch["features"].flatten(0, 1)
        targets = batch["targets"].float().flatten(0, 1).T  # [7, N × G]
        if isinstance(self.net, Mlp):
            first, outputs = self.net.first_and_last(rows)
            loss = self.hparams["sparsity"] * first.mean()
        else:
            outputs, loss = self.net(rows), torch.zeros((), device=rows.device)
        if self.net.heads == (SCALAR,):
            errors = outputs[:, 0] - targets[0]
            loss = loss + errors.square().mean()
        else:
            # A softmax along the short last axis is several times slower.
            log_chances = outputs.T.contiguous().log_softmax(0)
            errors = self.points.float() @ log_chances.exp() - targets[0]
            loss = loss - (log_chances * targets[1:]).sum(0).mean()
        errors = errors.view(batch["targets"].shape[:2])  # [N, G]
        equity_error = errors.abs().mean()
        sibling_error = (errors - errors.mean(1, keepdim=True)).abs().mean()
        loss = loss + self.hparams["sibling_loss"] * sibling_error
        loss = loss + self.hparams["equity_loss"] * equity_error
        return {"loss": loss, "equity_error": equity_error, "sibling_error": sibling_error}
