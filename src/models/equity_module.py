"""The LightningModule of `EquityModel`. Shapes: N groups, G boards in a group."""

from typing import Any

import torch

from ..engines.backgammon.features import encode
from ..engines.inference.network import OUTCOME_POINTS
from .equity import EquityModel
from .mlp import Mlp
from .module import Batch, ValueModule
from .soap import Soap

_WARM_UP_STEPS = 50


class EquityModule(ValueModule):
    points: torch.Tensor

    def __init__(self, model: EquityModel) -> None:
        super().__init__(Mlp(model.feature_set, model.hidden, model.head), model)
        self.sibling_loss, self.sparsity = model.sibling_loss, model.sparsity
        self.optimizer_name = model.optimizer
        self.register_buffer("points", torch.tensor(OUTCOME_POINTS), persistent=False)

    def on_before_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        features = torch.from_numpy(encode(batch["boards"].numpy()))
        return {"features": features, "targets": batch["targets"]}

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

    def training_step(self, batch: Batch, index: int) -> torch.Tensor:
        loss = super().training_step(batch, index)
        for group in self._optimizer.param_groups:
            group["lr"] *= min(1, (self.global_step + 1) / _WARM_UP_STEPS)
        return loss

    def make_optimizer(self) -> Any:
        if self.optimizer_name == "soap":
            return Soap(self.parameters(), self.lr, self.weight_decay)
        return super().make_optimizer()
