"""The LightningModule of `EquityModel`. Shapes: N groups, G boards in a group."""

from typing import Any

import torch

from ..engines.backgammon.features import encode
from ..engines.inference.heads import OUTCOMES
from .equity import EquityModel
from .mlp import Mlp
from .module import Batch, ValueModule
from .soap import Soap


class EquityModule(ValueModule):
    warm_up_steps = 50
    points: torch.Tensor

    def __init__(self, model: EquityModel) -> None:
        super().__init__(Mlp(model.feature_set, model.hidden, model.head), model)
        self.sibling_loss, self.sparsity = model.sibling_loss, model.sparsity
        self.optimizer_name = model.optimizer
        self.register_buffer("points", torch.tensor(OUTCOMES.points), persistent=False)

    def on_before_batch_transfer(self, batch: list[Batch], dataloader_idx: int) -> list[Batch]:
        return [
            {"features": torch.from_numpy(encode(b["boards"].numpy())), "targets": b["targets"]}
            for b in batch
        ]

    def loss(self, batch: Batch) -> torch.Tensor:
        return self.figures(batch)["loss"]

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """The errors are in points."""
        targets = batch["targets"].flatten(0, 1).T  # [7, N × G]
        first, outputs = self.mlp.first_and_last(batch["features"].flatten(0, 1))
        if self.mlp.head == "scalar":
            errors = outputs[:, 0] - targets[0]
            fit = errors.square().mean()
        else:
            # A softmax along the short last axis is several times slower.
            log_chances = outputs.T.contiguous().log_softmax(0)
            errors = self.points @ log_chances.exp() - targets[0]
            fit = -(log_chances * targets[1:]).sum(0).mean()
        errors = errors.view(batch["targets"].shape[:2])  # [N, G]
        sibling_error = (errors - errors.mean(1, keepdim=True)).abs().mean()
        loss = fit + self.sibling_loss * sibling_error + self.sparsity * first.mean()
        return {"loss": loss, "equity_error": errors.abs().mean(), "sibling_error": sibling_error}

    def configure_optimizers(self) -> Any:
        if self.optimizer_name == "soap":
            return Soap(self.parameters(), self.lr, self.weight_decay)
        return super().configure_optimizers()
