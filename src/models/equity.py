"""A backgammon value, learnt from groups of boards with their equities and six chances."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..engines.backgammon.features import BOARDS
from ..engines.inference.features import FeatureSet
from ..errors import UserError, at_least
from .model import Model, Rows

if TYPE_CHECKING:
    from .module import ValueModule


@dataclass(frozen=True, kw_only=True)
class EquityModel(Model):
    """Cross-entropy over the six outcomes, or with a scalar head the squared error in points."""

    head: Literal["outcomes", "scalar"] = "outcomes"
    sibling_loss: float = 1.0
    """The weight of the mean absolute equity error, once each group's mean error is taken away.
    A move is chosen by such differences."""
    sparsity: float = 0.02
    """The weight of the first layer's mean activation. The CPU back end skips the zeros."""
    optimizer: Literal["soap", "adamw"] = "soap"

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(0, sibling_loss=self.sibling_loss, sparsity=self.sparsity)
        if self.parent and self.parent.head != self.head:
            raise UserError(f"init has the {self.parent.head} head, and the model {self.head}")

    def check_rows(self, stored: FeatureSet) -> None:
        self._check(stored.game, stored.name)

    def module(self, data: Rows) -> "ValueModule":
        self._check(data.game, data.features)
        unlabelled = (np.isnan(columns["targets"][:1]).any() for columns in data.whole_columns())
        if self.head == "outcomes" and any(unlabelled):
            raise UserError("a scalar net labelled this data, so it needs model.head=scalar")
        from .equity_module import EquityModule

        return EquityModule(self)

    def _check(self, game: str, features: str) -> None:
        if (game, features) != (BOARDS.game, BOARDS.name):
            raise UserError(f"the data holds {game} '{features}', and the model needs backgammon's")
