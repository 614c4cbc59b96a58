"""What the bidding networks share: how inputs become bytes, and how a file is opened."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ....errors import UserError
from ...inference.features import FeatureSet
from ...inference.heads import Head
from ...inference.module_network import load_network
from ...inference.network import Network

Ranges: TypeAlias = dict[str, tuple[float, float]]
"""The lowest and highest value of each feature, by name."""
_MODEL_OF_HEAD = {"call": "bridge_policy", "outside": "bridge_listener", "tricks": "bridge_tricks"}


class ScaledFeatures:
    """Features that each map a range onto 0 to 255. A value outside it counts as the nearer end."""

    def __init__(self, name: str, ranges: Ranges) -> None:
        count = len(ranges)
        self.feature_set = FeatureSet(
            "bridge", name, tuple(ranges), (255,) * count, (96.0,) * count
        )
        self.low, high = np.array(list(ranges.values())).T
        self.factor = 255 / (high - self.low)

    def encode(self, values: np.ndarray) -> np.ndarray:
        """`values` has the features, in order, as its last dimension."""
        scaled = values - self.low.astype(np.result_type(values, np.float32))
        scaled *= self.factor.astype(scaled.dtype)
        scaled += 0.5
        return np.clip(scaled, 0, 255, out=scaled).astype(np.uint8)

    def open_network(
        self, source: Path | Network, head: Head, architecture: Callable[..., Any] | None = None
    ) -> Network:
        """A network that must take these features, and have the one `head`."""
        network, features = load_network(source, architecture), self.feature_set
        name = "the network" if source is network else source
        if (network.game, network.features) != (features.game, features.name):
            raise UserError(
                f"{name} is for {network.game} '{network.features}', not bridge '{features.name}'"
            )
        if network.heads != (head,):
            raise UserError(
                f"{name} must have the one head '{head.name}', as a network from "
                f"train.py model={_MODEL_OF_HEAD[head.name]} has"
            )
        network.require(features)
        return network
