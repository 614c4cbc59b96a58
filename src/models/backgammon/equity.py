"""A backgammon value, learnt from groups of boards with their equities and six chances."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import NonNegativeFloat

from ...engines.backgammon.features import BOARDS, encode
from ...engines.inference.heads import NAMED, Head
from ...engines.interface import Columns, DataSource
from ...errors import SettingError, UserError
from ...settings import checked
from ..model import Model, Rows
from ..optimization import Optimization

if TYPE_CHECKING:
    from ..module import NetworkModule


@checked
class EquityModel(Model):
    """Cross-entropy over the six outcomes, or with a scalar head the squared error in points."""

    warm_up_steps = 50

    head: Literal["outcomes", "scalar"] = "outcomes"
    sibling_loss: NonNegativeFloat = 1.0
    """The weight of the mean absolute equity error, once each group's mean error is taken away.
    A move is chosen by such differences."""
    equity_loss: NonNegativeFloat = 0.0
    """The weight of the mean absolute equity error."""
    sparsity: NonNegativeFloat = 0.02
    """The weight of the first layer's mean activation. The CPU back end skips the zeros."""
    optimizer: Literal["soap", "adamw"] = "soap"
    """Used unless the `optimizer` group names one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sparsity and self.architecture is not None:
            raise SettingError("sparsity", "must be 0 with an architecture of your own")
        if self.parent and self.parent.head != self.head:
            raise SettingError(
                "init", f"has the {self.parent.head} head, and the model {self.head}"
            )

    @property
    def value_head(self) -> Head:
        return NAMED[self.head]

    def check_source(self, source: DataSource) -> None:
        _check_boards(source.features.game, source.features.name)

    def features_in(self, columns: Columns) -> np.ndarray:
        return encode(columns["boards"], self.feature_set)

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        _check_boards(data.game, data.features)
        unlabelled = (np.isnan(columns["targets"][:1]).any() for columns in data.whole_columns())
        if self.head == "outcomes" and any(unlabelled):
            raise UserError("a scalar net labelled this data, so it needs model.head=scalar")
        from .equity_module import EquityModule

        weights = {
            name: getattr(self, name) for name in ("sibling_loss", "equity_loss", "sparsity")
        }
        heads, soap = (self.value_head,), self.optimizer == "soap"
        return self.new_module(EquityModule, optimization, heads, soap=soap, **weights)


def _check_boards(game: str, features: str) -> None:
    if (game, features) != (BOARDS.game, BOARDS.name):
        raise UserError(f"the data holds {game} '{features}', and the model needs backgammon's")
