"""The settings of the bridge models."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...engines.bridge.learning.tricks import TRICKS_HEAD
from ...engines.bridge.net import NetBidder
from ...engines.bridge.policy.judge import CALL_HEAD
from ...errors import UserError, between
from ..model import Model, Rows
from ..optimization import Optimization

if TYPE_CHECKING:
    from ..module import NetworkModule


@dataclass(frozen=True, kw_only=True)
class _BridgeModel(Model):
    warm_up_steps = 50

    def _centre(self, data: Rows, features: str) -> np.ndarray:
        """The features' means, once the data and the model are both found to have `features`."""
        if (data.game, data.features, self.features) != (self.game.name, features, features):
            raise UserError(
                f"the data holds {data.game} '{data.features}' and model.features is "
                f"'{self.features}', but this model needs bridge '{features}'"
            )
        rows = next(data.whole_columns())["features"]
        return rows.reshape(-1, rows.shape[-1]).mean(axis=0)


@dataclass(frozen=True, kw_only=True)
class TricksModel(_BridgeModel):
    """The likelihood of the solver's tricks under a logistic distribution."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.architecture is not None:
            raise UserError("architecture cannot be set: data.tricks takes Plyground's own layers")

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import TricksModule

        net = self.build_net((TRICKS_HEAD,), centre=self._centre(data, "tricks"))
        return TricksModule(net, optimization)

    def check_engine(self, key: str, engine: Any) -> None:
        raise UserError(
            f"{key} cannot play a tricks network: it is for bridge_policy's data.tricks"
        )


@dataclass(frozen=True, kw_only=True)
class PolicyModel(_BridgeModel):
    """A value for each call, whose differences are fitted to the IMPs that rollouts gained."""

    perfect_defence: float = 0.25
    """The weight of perfect-defence scoring in the gains; plain scoring has the rest."""

    def __post_init__(self) -> None:
        super().__post_init__()
        between(0, 1, perfect_defence=self.perfect_defence)

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        from .modules import PolicyModule

        net = self.build_net((CALL_HEAD,), scale=2.0, centre=self._centre(data, "calls"))
        return PolicyModule(net, optimization, self.perfect_defence)

    def check_engine(self, key: str, engine: Any) -> None:
        if not isinstance(engine, NetBidder):
            raise UserError(f"{key} must be bridge_net")
        if engine.net is not None:
            raise UserError(f"{key}.net cannot be set: it gets the trained network; see model.init")
