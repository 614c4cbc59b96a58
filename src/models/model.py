"""The settings that every model has. Nothing here imports torch."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from ..engines.inference.features import FeatureSet
from ..engines.inference.network import Network
from ..engines.interface import Columns, Game
from ..errors import UserError, at_least, between
from ..settings import Settings

if TYPE_CHECKING:
    from .module import ValueModule


class Rows(Protocol):
    """What a model may ask of its data before training."""

    game: str
    features: str

    def whole_columns(self) -> Iterator[Columns]: ...


@dataclass(frozen=True, kw_only=True)
class Model(Settings, ABC):
    """A network's shape and how it learns."""

    game: Game[Any]
    features: str
    hidden: tuple[int, ...]
    lr: float = 1e-3
    final_lr_ratio: float = 0.1
    """The learning rate falls along a cosine to this share of `lr`."""
    weight_decay: float = 0.0
    init: Path | Network | None = None
    """A network to start from, in place of random weights."""
    parent: Network | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        features = self.feature_set
        if not self.hidden or min(self.hidden) < 1:
            raise UserError("hidden must list one or more layer sizes, such as [64,16]")
        at_least(0, lr=self.lr, weight_decay=self.weight_decay)
        between(0, 1, final_lr_ratio=self.final_lr_ratio)
        parent = Network.load(self.init) if isinstance(self.init, Path) else self.init
        if parent and not self.can_start_from(parent):
            found = f"{parent.game} '{parent.features}' {list(parent.hidden)}"
            wanted = f"{features.game} '{features.name}' {list(self.hidden)}"
            raise UserError(f"init is a network of {found}, and the model is {wanted}")
        object.__setattr__(self, "parent", parent)

    @property
    def feature_set(self) -> FeatureSet:
        return self.game.feature_set(self.features)

    @property
    def name(self) -> str:
        return f"{self.game.name}_{'x'.join(map(str, self.hidden))}"

    def can_start_from(self, network: Network) -> bool:
        features = self.feature_set
        wanted = (features.game, features.name, len(features), self.hidden)
        return (network.game, network.features, len(network.limits), network.hidden) == wanted

    def lr_at(self, share: float) -> float:
        """The learning rate when this share of the steps is done."""
        return self.lr * (1 - (1 - math.cos(math.pi * share)) / 2 * (1 - self.final_lr_ratio))

    def check_rows(self, stored: FeatureSet) -> None:
        """Refuse data whose rows do not give this model's features."""
        self.feature_set.columns_in(stored)

    @abstractmethod
    def module(self, data: Rows) -> "ValueModule":
        """The LightningModule, with fresh weights from torch's global seed or those of `init`."""
