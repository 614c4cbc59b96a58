"""The losses of the bridge models."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn.functional import softplus

from ...engines.bridge.cardplay.features import OF_OPTION, card_features
from ...engines.bridge.cardplay.table import TABLE
from ...engines.bridge.learning.tricks import TRICKS_A_UNIT, USUAL_TRICKS, USUAL_WIDTH
from ...engines.bridge.policy.judge import OUTSIDE_HEAD
from ..module import Batch, NetworkModule
from ..soap import Soap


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


class ListenerModule(NetworkModule):
    def default_optimizer(self) -> Callable[..., Any]:
        return Soap

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        [logits], outside = self.net.by_head(batch["features"]), batch["outside"][:, None].float()
        return {
            "loss": OUTSIDE_HEAD.loss(logits, outside),
            "foreseen": ((logits > 0) == outside).float().mean(),
        }


class CardsModule(NetworkModule):
    def __init__(self, *, other_views: float, **shared: Any) -> None:
        super().__init__(**shared)
        self.other_views = other_views

    def default_optimizer(self) -> Callable[..., Any]:
        return Soap

    def on_before_batch_transfer(self, batch: Batch, dataloader_idx: int) -> Batch:
        """In training, some rows show the mover any one other hand, or none, or all of them.

        That share falls to nothing over the last third, so that the true view is learnt last.
        """
        tables = batch.pop("position").numpy().view(TABLE)[:, 0]
        if self.training:
            left = 1 - self.global_step / self.trainer.estimated_stepping_batches
            count = int(len(tables) * self.other_views * min(1, 3 * left))
            own, step = tables["to_play"][:count], torch.randint(5, (count,)).numpy()
            seen = np.where(step == 4, 15, 1 << own | 1 << (own + step) % 4)
            batch["features"][:count] = torch.from_numpy(card_features(tables[:count], seen))
        return batch

    def figures(self, batch: Batch) -> dict[str, torch.Tensor]:
        """`tricks_lost` is what the chosen card costs, in a position where the options differ."""
        rows, tricks = batch["features"], batch["tricks"].float()
        merits, costs, surplus = self.net.by_head(rows)
        options = rows[:, -13 * OF_OPTION.itemsize :].unflatten(1, (13, -1))
        is_open, best = options[..., :4].amax(2) > 0, tricks.amax(1)
        lost, count = best[:, None] - tricks, is_open.sum(1)
        # Each pair of options is to be ranked as often as tricks are won by ranking it so.
        stakes = (lost[:, None] - lost[..., None]).relu() * is_open[..., None]
        ranking = (stakes * softplus(merits[:, None] - merits[..., None])).sum((1, 2)) / count
        merits = merits.masked_fill(~is_open, -torch.inf)
        expected = (merits.softmax(1) * lost).sum(1)
        misjudged = ((costs - lost).square() * is_open).sum(1) / count
        tricks_left = rows[:, 4] * (6 / 64)
        miscounted = (surplus[:, 0] - best + tricks_left / 2).square()
        return {
            "loss": (ranking + 0.5 * expected + 0.3 * misjudged + 0.05 * miscounted).mean(),
            "tricks_lost": lost.gather(1, merits.argmax(1, keepdim=True)).mean(),
        }
