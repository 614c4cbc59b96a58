"""A backgammon value, learnt from groups of boards with their equities and six chances."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ...engines.backgammon.features import BOARDS
from ...engines.inference.heads import NAMED
from ...engines.interface import DataSource
from ...errors import UserError, at_least
from ..model import Model, Rows
from ..optimization import Optimization

if TYPE_CHECKING:
    from ..module import NetworkModule


@dataclass(frozen=True, kw_only=True)
class EquityModel(Model):
    """Cross-entropy over the six outcomes, or with a scalar head the squared error in points."""

    warm_up_steps = 50

    head: Literal["outcomes", "scalar"] = "outcomes"
    sibling_loss: float = 1.0
    """The weight of the mean absolute equity error, once each group's mean error is taken away.
    A move is chosen by such differences."""
    equity_loss: float = 0.0
    """The weight of the mean absolute equity error."""
    sparsity: float = 0.02
    """The weight of the first layer's mean activation. The CPU back end skips the zeros."""
    optimizer: Literal["soap", "adamw"] = "soap"
    """Used unless the `optimizer` group names one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, sibling_loss=self.sibling_loss, equity_loss=self.equity_loss)
        at_least(0, sparsity=self.sparsity)
        if self.sparsity and self.architecture is not None:
            raise UserError("sparsity must be 0 with an architecture of your own")
        if self.parent and self.parent.head != self.head:
            raise UserError(f"init has the {self.parent.head} head, and the model {self.head}")

    def check_source(self, source: DataSource) -> None:
        _check_boards(source.features.game, source.features.name)

    def default_optimizer(self) -> Callable[..., Any]:
        from ..soap import Soap

        return Soap if self.optimizer == "soap" else super().default_optimizer()

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        _check_boards(data.game, data.features)
        unlabelled = (np.isnan(columns["targets"][:1]).any() for columns in data.whole_columns())
        if self.head == "outcomes" and any(unlabelled):
            raise UserError("a scalar net labelled this data, so it needs model.head=scalar")
        from .equity_module import EquityModule, LossWeights

        weights = LossWeights(self.sibling_loss, self.equity_loss, self.sparsity)
        return EquityModule(self.build_net((NAMED[self.head],)), optimization, weights)


def _check_boards(game: str, features: str) -> None:
    if (game, features) != (BOARDS.game, BOARDS.name):
        raise UserError(f"the data holds {game} '{features}', and the model needs backgammon's")
