"""The settings that every model has. Importing them loads no torch."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, runtime_checkable

import numpy as np

from ..engines.inference.features import FeatureSet
from ..engines.inference.heads import Head
from ..engines.inference.module_network import ModuleNetwork, architecture_name, load_network
from ..engines.inference.network import MAX_BYTES, Network
from ..engines.interface import Columns, DataSource
from ..errors import UserError, at_least, between
from ..settings import Settings, unwrapped, with_defaults
from .optimization import Optimization, adamw, cosine

if TYPE_CHECKING:
    from .module import NetworkModule
    from .nets import Net

MAX_LAYERS, MAX_WIDTH = 64, 16_384
MAX_WEIGHTS = MAX_BYTES // 4
"""As many as a network file holds."""


class Rows(Protocol):
    """What a model may ask of its data before training."""

    game: str
    features: str

    def whole_columns(self) -> Iterator[Columns]: ...


@runtime_checkable
class HasFeatures(Protocol):
    """What a model needs of its game."""

    @property
    def name(self) -> str: ...

    def feature_set(self, name: str) -> FeatureSet: ...


@runtime_checkable
class TakesNetwork(Protocol):
    """An engine or a data source that can be given a network."""

    net: Path | Network | None


@dataclass(frozen=True, kw_only=True)
class Model(Settings, ABC):
    """A network's shape and how it learns. A subclass gives the LightningModule with its loss."""

    warm_up_steps: ClassVar[int] = 1
    """The learning rate rises from nothing over this many steps."""

    game: HasFeatures
    features: str
    """The name of one of the game's feature sets, or `init` for the one that `init` has."""
    hidden: tuple[int, ...]
    lr: float = 1e-3
    final_lr_ratio: float = 0.1
    """The learning rate falls along a cosine to this share of `lr`."""
    weight_decay: float = 0.0
    init: Path | Network | None = None
    """A network to start from, in place of random weights."""
    architecture: Callable[..., Any] | None = None
    """Makes an `nn.Module` of your own, in place of the multi-layer perceptron."""
    parent: Network | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        at_least(0, lr=self.lr, weight_decay=self.weight_decay)
        between(0, 1, final_lr_ratio=self.final_lr_ratio)
        if self.architecture is not None:
            _check_architecture(self.architecture)
        parent = self.init and load_network(self.init, self.architecture)
        if parent and self.features == "init":
            object.__setattr__(self, "features", parent.features)
        self._check_hidden()
        if parent and not self.can_start_from(parent):
            found = f"{parent.game} '{parent.features}' {list(parent.hidden)}"
            wanted = f"{self.feature_set.game} '{self.features}' {list(self.hidden)}"
            raise UserError(f"init is a network of {found}, and the model is {wanted}")
        object.__setattr__(self, "parent", parent)

    def _check_hidden(self) -> None:
        if not 1 <= len(self.hidden) <= MAX_LAYERS or min(self.hidden) < 1:
            raise UserError(f"hidden must list 1 to {MAX_LAYERS} layer sizes, such as [64,16]")
        if max(self.hidden) > MAX_WIDTH:
            raise UserError(f"hidden may have at most {MAX_WIDTH:,} neurons in a layer")
        sizes = pairwise([len(self.feature_set), *self.hidden])
        if (weights := sum(inputs * outputs for inputs, outputs in sizes)) > MAX_WEIGHTS:
            raise UserError(f"hidden needs {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")

    @property
    def feature_set(self) -> FeatureSet:
        return self.game.feature_set(self.features)

    @property
    def name(self) -> str:
        if self.architecture is not None:
            return f"{self.game.name}_{architecture_name(self.architecture)}"
        return f"{self.game.name}_{'x'.join(map(str, self.hidden))}"

    def can_start_from(self, network: Network) -> bool:
        features = self.feature_set
        wanted = (features.game, features.name, len(features), self.hidden)
        found = (network.game, network.features, len(network.limits), network.hidden)
        same_kind = isinstance(network, ModuleNetwork) == (self.architecture is not None)
        return same_kind and found == wanted

    def check_source(self, source: DataSource) -> None:
        """Refuse, before any game is played, a source whose rows this model cannot learn from."""
        self.feature_set.columns_in(source.features)

    def check_engine(self, key: str, engine: Any) -> None:
        """Refuse now the engine at `key` if it could not play the network once that is trained."""
        if not isinstance(engine, TakesNetwork) or engine.game.name != self.game.name:  # type: ignore[attr-defined]
            raise UserError(f"{key} must be an engine that plays {self.game.name} with a network")
        if engine.net is not None:
            raise UserError(f"{key}.net cannot be set: it gets the trained network; see model.init")

    def module(
        self,
        data: Rows,
        optimizer: Callable[..., Any] | None = None,
        scheduler: Callable[..., Any] | None = None,
    ) -> "NetworkModule":
        """The LightningModule, with fresh weights from torch's global seed or those of `init`.

        `optimizer` and `scheduler` are classes or partials. Each gets those of this model's
        settings that it takes and does not set itself.
        """
        rates = {"lr": self.lr, "weight_decay": self.weight_decay}
        shape = {"final_lr_ratio": self.final_lr_ratio, "warm_up_steps": self.warm_up_steps}
        optimization = Optimization(
            with_defaults(optimizer or self.default_optimizer(), **rates),
            with_defaults(scheduler or cosine, **shape),
        )
        return self.build_module(data, optimization)

    def default_optimizer(self) -> Callable[..., Any]:
        return adamw()

    @abstractmethod
    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        """Check `data`, and give the module around `build_net`."""

    def build_net(
        self, heads: tuple[Head, ...], scale: float = 1.0, centre: np.ndarray | None = None
    ) -> "Net":
        """`scale` is the usual size of an output, and `centre` holds the features' means."""
        from .nets import Mlp, OwnNet

        net: Net
        if self.architecture is None:
            net = Mlp(self.feature_set, self.hidden, heads, scale, centre)
        else:
            net = OwnNet(self.feature_set, self.hidden, heads, scale, self.architecture)
        if self.parent:
            self.check_parent(heads)
            net.load(self.parent)
        return net

    def check_parent(self, heads: tuple[Head, ...]) -> None:
        if self.parent and self.parent.heads != heads:
            found, wanted = ([head.name for head in h] for h in (self.parent.heads, heads))
            raise UserError(f"model.init has the heads {found}, and the model {wanted}")


def _check_architecture(architecture: Callable[..., Any]) -> None:
    """Refuse what is not a class or a function, and a keyword that it does not take."""
    name, (target, keywords) = architecture_name(architecture), unwrapped(architecture)
    try:
        inspect.signature(target).bind_partial(**keywords)
    except TypeError as error:
        raise UserError(f"architecture {name} {error}") from None
