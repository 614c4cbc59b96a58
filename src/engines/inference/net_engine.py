"""The settings that every engine with a network shares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from ...errors import UserError
from ..interface import Engine, P
from .backends import Backend, check_exportable, choose_backend
from .module_network import ModuleNetwork, load_network
from .network import Network

SHIPPED = Path(__file__).parents[1] / "networks"


@dataclass(frozen=True, kw_only=True)
class NetEngine(Engine[P]):
    """Reads `net` at once and carries the weights, so that workers need no access to the file."""

    shipped: ClassVar[str]
    """The file in `SHIPPED` that stands in for a missing `net`."""

    net: Path | Network | None = None
    backend: Backend = "auto"
    architecture: Callable[..., Any] | None = None
    """For a `net` that was trained with a module of your own: the same `model.architecture`."""
    network: Network = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        source = self.net or SHIPPED / self.shipped
        network = load_network(source, self.architecture)
        try:
            if network.game != self.game.name:
                raise UserError(f"a network for {network.game} cannot play {self.game.name}")
            network.require(self.game.feature_set(network.features))
            check_exportable(network)
        except UserError as error:
            raise UserError(str(error) if source is network else f"{source}: {error}") from None
        object.__setattr__(self, "network", network)
        if isinstance(network, ModuleNetwork):
            object.__setattr__(self, "backend", choose_backend(network, self.backend))
        self._check_backend()

    def _check_backend(self) -> None:
        """Refuse or log the choice now, rather than in each worker."""
        choose_backend(self.network, self.backend)
