"""The losses of the bridge models."""

from typing import Any

import torch

from ...engines.bridge.learning.tricks import TRICKS_A_UNIT, USUAL_TRICKS, USUAL_WIDTH
from ..module import Batch, NetworkModule


class TricksModule(NetworkModule):
    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        [numbers], tricks = self.net.by_head(batch["features"]), batch["tricks"]
        centre = USUAL_TRICKS + TRICKS_A_UNIT * numbers[:, 0]
        width = USUAL_WIDTH * numbers[:, 1].exp()
        at_least = torch.where(tricks > 0, ((centre - tricks + 0.5) / width).sigmoid(), 1)
        more = torch.where(tricks < 13, ((centre - tricks - 0.5) / width).sigmoid(), 0)
        errors = centre.clamp(0, 13) - tricks
        return {
            "loss": -(at_least - more + 1e-6).log().mean(),
            "trick_error": errors.abs().mean(),
            "exact": (errors.abs() < 0.5).float().mean(),
        }


class PolicyModule(NetworkModule):
    def __init__(self, *, perfect_defence: float, **shared: Any) -> None:
        super().__init__(**shared)
        self.perfect_defence = perfect_defence

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """`gain` is the IMPs a row from taking each alternative that the network prefers."""
        [values] = self.net.by_head(batch["features"].flatten(0, 1))
        other, ruled = values.reshape(-1, 2, values.shape[-1]).unbind(1)
        ahead = other - ruled
        ahead = ahead[:, 0] + (ahead[:, 1:] * batch["honours"]).sum(dim=1)
        plain, perfect_defence = batch["gains"].unbind(1)
        gains = plain.lerp(perfect_defence, self.perfect_defence)
        return {
            "loss": (ahead - gains).square().mean(),
            "gain": (gains * (ahead > 0)).mean(),
        }
