"""The settings that every model has. Importing them loads no torch."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Protocol, TypeAlias, runtime_checkable

import numpy as np
from pydantic import Field, NonNegativeFloat

from ..engines.inference.features import FeatureSet
from ..engines.inference.heads import SCALAR, Head
from ..engines.inference.module_network import ModuleNetwork, architecture_name, load_network
from ..engines.inference.network import MAX_BYTES, Network
from ..engines.interface import Columns, DataSource
from ..engines.search.tree import TreeGame
from ..errors import SettingError, UserError, nearest
from ..settings import Settings, checked, loaded, unwrapped, walk
from .optimization import Optimization

if TYPE_CHECKING:
    from .module import NetworkModule

MAX_LAYERS, MAX_WIDTH, MAX_INT8_WIDTH = 64, 16_384, 2048
MAX_WEIGHTS = MAX_BYTES // 4
"""As many as a network file holds."""
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]


class Rows(Protocol):
    """What a model may ask of its data before training."""

    game: str
    features: str

    def whole_columns(self) -> Iterator[Columns]: ...


@runtime_checkable
class TakesNetwork(Protocol):
    """An engine or a data source that can be given a network."""

    net: Path | Network | None


@checked
class Model(Settings, ABC):
    """A network's shape and how it learns. A subclass gives the LightningModule with its loss."""

    warm_up_steps: ClassVar[int] = 1
    """The learning rate rises from nothing over this many steps."""

    game: Any = None
    """The `Game` that `features` names a set of."""
    features: str | FeatureSet | None = None
    """A set, the name of one, or `init` for the one that `init` has. None is that too, or else
    a game's only one, or the one that it has for a policy head."""
    hidden: tuple[Annotated[int, Field(ge=1, le=MAX_WIDTH)], ...]
    lr: NonNegativeFloat = 1e-3
    final_lr_ratio: Share = 0.1
    """The learning rate falls along a cosine to this share of `lr`."""
    weight_decay: NonNegativeFloat = 0.0
    init: Path | Network | None = None
    """A network to start from, in place of random weights."""
    architecture: Callable[..., Any] | None = None
    """Makes an `nn.Module` of your own, in place of the multi-layer perceptron."""
    int8: bool = False
    """Training ends by fitting int8 layers between the first and the last, for the CPU's speed."""

    def __post_init__(self) -> None:
        if self.architecture is not None:
            _check_architecture(self.architecture)
        if not 1 <= len(self.hidden) <= MAX_LAYERS:
            raise SettingError("hidden", f"must list 1 to {MAX_LAYERS} sizes, such as [64,16]")
        if self.int8 and self.architecture is not None:
            raise SettingError("int8", "must be false with an architecture of your own")
        if self.int8 and (len(self.hidden) < 2 or max(self.hidden) > MAX_INT8_WIDTH):
            wanted = f"two hidden layers or more, of at most {MAX_INT8_WIDTH:,} neurons"
            raise SettingError("int8", f"needs {wanted}, not {list(self.hidden)}")
        sizes = pairwise([len(self.feature_set), *self.hidden])
        if (weights := sum(inputs * outputs for inputs, outputs in sizes)) > MAX_WEIGHTS:
            raise SettingError(
                "hidden", f"needs {weights:,} weights, and the limit is {MAX_WEIGHTS:,}"
            )

    @cached_property
    def _init_network(self) -> Network | None:
        return load_network(self.init, self.architecture) if self.init else None

    @loaded
    def parent(self) -> Network | None:
        """The network in `init`."""
        if (parent := self._init_network) and not self.can_start_from(parent):
            found = f"{parent.game} '{parent.features}' {list(parent.hidden)}"
            wanted = f"{self.feature_set.game} '{self.feature_set.name}' {list(self.hidden)}"
            raise SettingError("init", f"is a network of {found}, and the model is {wanted}")
        return parent

    @property
    def feature_set(self) -> FeatureSet:
        if isinstance(self.features, FeatureSet):
            return self.features
        if self.game is None:
            raise SettingError("game", "must be set, unless features is a FeatureSet")
        if self.features is None and isinstance(self.game, TreeGame):
            parent = self._init_network
            return (
                self.game.with_features(parent.features) if parent else self.game.policy_game
            ).features
        if self.features is None:
            if len(sets := self.game.feature_sets()) != 1:
                raise SettingError(
                    "features", f"must be set; {nearest('', [s.name for s in sets])}"
                )
            return sets[0]
        parent = self._init_network if self.features == "init" else None
        return self.game.feature_set(parent.features if parent else self.features)

    @property
    def name(self) -> str:
        own = self.architecture and architecture_name(self.architecture)
        return f"{self.feature_set.game}_{own or 'x'.join(map(str, self.hidden))}"

    def can_start_from(self, network: Network) -> bool:
        features = self.feature_set
        wanted = (features.game, features.name, len(features), self.hidden)
        found = (network.game, network.features, len(network.limits), network.hidden)
        same_kind = isinstance(network, ModuleNetwork) == (self.architecture is not None)
        return same_kind and found == wanted

    def check_source(self, source: DataSource) -> None:
        """Refuse, before any game is played, a source whose rows this model cannot learn from."""
        if not source.positions_of or source.features.game != self.feature_set.game:
            self.feature_set.columns_in(source.features)

    def check_engine(self, key: str, engine: Any) -> None:
        """Refuse now the engine at `key` if it could not play the network once that is trained."""
        game = self.feature_set.game
        if not isinstance(engine, TakesNetwork) or engine.game.name != game:  # type: ignore[attr-defined]
            raise UserError(f"{key} must be an engine that plays {game} with a network")
        if engine.net is not None:
            raise UserError(f"{key}.net cannot be set: it gets the trained network; see model.init")
        try:
            list(walk(replace(engine, net=self._untrained()), load=True))  # type: ignore[type-var]
        except UserError as error:
            raise UserError(f"{key} could not play this model's network: {error}") from None

    @property
    def value_head(self) -> Head:
        return SCALAR

    def features_in(self, columns: Columns) -> np.ndarray:
        """The network's inputs, uint8 [..., F], in some of the data."""
        return columns["features"]

    @property
    def least_heads(self) -> tuple[Head, ...]:
        """Those that any network of this model has."""
        return (self.value_head,)

    def _untrained(self) -> Network:
        """A network with this model's inputs and value, and of its kind."""
        features, heads = self.feature_set, self.least_heads
        if self.architecture is not None:
            from .nets import OwnNet

            return OwnNet(features, self.hidden, heads, 1.0, self.architecture).export()
        sizes = [len(features), *self.hidden, features.buckets * sum(head.width for head in heads)]
        weights = tuple(np.zeros((o, i), np.float32) for i, o in pairwise(sizes))
        biases = tuple(np.zeros(size, np.float32) for size in sizes[1:])
        return Network.of(
            features, weights=weights, biases=biases, head=heads[0], extra_heads=heads[1:]
        )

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
        return self.build_module(data, Optimization(optimizer, scheduler))

    @abstractmethod
    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        """Check `data`, and give a `new_module`."""

    def new_module(
        self,
        kind: "type[NetworkModule]",
        optimization: Optimization,
        heads: tuple[Head, ...],
        scale: float = 1.0,
        centre: np.ndarray | None = None,
        **settings: Any,
    ) -> "NetworkModule":
        """`scale` is the usual size of an output, and `centre` holds the features' means."""
        self.check_parent(heads)
        is_own = self.architecture is not None
        if is_own and self.parent:  # it cannot be folded into a layer that we know nothing of
            scale = self.parent.scale
        shape = {"features": asdict(self.feature_set), "heads": [*map(asdict, heads)]}
        chosen = unwrapped(optimization.optimizer)[1] if optimization.optimizer else {}
        module = kind(
            shape=shape | {"hidden": self.hidden, "scale": float(scale), "is_own": is_own},
            lr=chosen.get("lr", self.lr),
            weight_decay=self.weight_decay,
            final_lr_ratio=self.final_lr_ratio,
            warm_up_steps=self.warm_up_steps,
            architecture=self.architecture,
            game=self.game,
            **optimization._asdict(),
            **settings,
        )
        module.net.begin(self.parent, centre)
        return module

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
        raise SettingError("architecture", f"{name} {error}") from None
