"""The settings of the bridge models."""

from collections.abc import Callable
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...engines.bridge.cardplay.network import CARD_HEADS, card_layers
from ...engines.bridge.learning.tricks import TRICKS_HEAD
from ...engines.bridge.policy.judge import CALL_HEAD, OUTSIDE_HEAD
from ...errors import SettingError, UserError
from ...settings import checked
from ..model import Model, Rows, Share
from ..optimization import Optimization

if TYPE_CHECKING:
    from ..module import NetworkModule


class _BridgeModel(Model):
    warm_up_steps = 50

    def _centre(self, data: Rows, features: str, label: str) -> np.ndarray:
        """The features' means, after checking the feature set and that the data has `label`."""
        own = self.feature_set
        if (data.game, data.features, own.name) != (own.game, features, features):
            raise UserError(
                f"the data holds {data.game} '{data.features}' and model.features is "
                f"'{own.name}', but this model needs bridge '{features}'"
            )
        columns = next(data.whole_columns())
        if label not in columns:
            raise UserError(f"the data has no column '{label}', which this model learns")
        rows = columns["features"]
        return rows.reshape(-1, rows.shape[-1]).mean(axis=0)


class _OurLayersModel(_BridgeModel):
    def __post_init__(self) -> None:
        super().__post_init__()
        if self.architecture is not None:
            raise SettingError("architecture", "cannot be set: this network has our own layers")


class TricksModel(_OurLayersModel):
    """The likelihood of the solver's tricks under a logistic distribution."""

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import TricksModule

        centre = self._centre(data, "tricks", "tricks")
        return self.new_module(TricksModule, optimization, (TRICKS_HEAD,), centre=centre)

    def check_engine(self, key: str, engine: Any) -> None:
        raise UserError(f"{key} cannot play a tricks network: it is for data.tricks")


@checked
class PolicyModel(_BridgeModel):
    """A value for each call, whose differences are fitted to the IMPs that rollouts gained."""

    value_head = CALL_HEAD

    perfect_defence: Share = 0.25
    """The weight of perfect-defence scoring in the gains; plain scoring has the rest."""

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import PolicyModule

        centre = self._centre(data, "calls", "gains")
        loss = {"perfect_defence": self.perfect_defence}
        return self.new_module(PolicyModule, optimization, (CALL_HEAD,), 2.0, centre, **loss)


class ListenerModel(_OurLayersModel):
    """The chance that `data.listener` misreads a bid or double."""

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import ListenerModule

        centre = self._centre(data, "calls", "outside")
        return self.new_module(ListenerModule, optimization, (OUTSIDE_HEAD,), centre=centre)

    def check_engine(self, key: str, engine: Any) -> None:
        raise UserError(f"{key} cannot get a listener: give it to bridge_net as listener_net")


@checked
class CardsModel(Model):
    """A merit for each card, ranked as the solver's tricks rank the cards."""

    warm_up_steps = 100

    architecture: Callable[..., Any] | None = field(default=card_layers, repr=False)
    other_views: Share = 0.5
    """The share of the rows in which the mover sees other hands than it did at the table."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.architecture is not card_layers:
            raise SettingError("architecture", "cannot be set: bridge_net runs our own layers")
        if len(self.hidden) < 2:
            raise SettingError("hidden", "needs a suit's width, any blocks', and an option's")

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import CardsModule

        data.use_features(self.feature_set, self.game)  # type: ignore[attr-defined]
        return self.new_module(CardsModule, optimization, CARD_HEADS, other_views=self.other_views)

    def check_engine(self, key: str, engine: Any) -> None:
        raise UserError(f"{key} cannot get a card network: use arena=cards candidate.card_net=NET")
