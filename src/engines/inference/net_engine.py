"""The settings that every engine with a network shares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, cast

from ...errors import UserError
from ...settings import checked, loaded
from ..interface import Engine, P
from .backends import Backend, check_exportable, choose_backend
from .module_network import load_network
from .network import Network

SHIPPED = Path(__file__).parents[1] / "networks"


@checked
class NetEngine(Engine[P]):
    """It carries the weights of `net`, so that workers need no access to the file."""

    shipped: ClassVar[str] = ""
    """The file in `SHIPPED` that stands in for a missing `net`, if the game has one."""

    net: Path | Network | None = None
    backend: Backend = "auto"
    architecture: Callable[..., Any] | None = None
    """For a `net` that was trained with a module of your own: the same `model.architecture`."""

    def __post_init__(self) -> None:
        """A subclass checks here what needs no network."""

    @loaded
    def network(self) -> Network:
        """`net`, or else the shipped one. It is missing only where `check_ready` refuses."""
        if self.net is None and not self.shipped:
            return cast(Network, None)
        network = self.read_network(self.net or SHIPPED / self.shipped)
        try:
            self.check_network(network)
        except UserError as error:
            if isinstance(self.net, Path):
                raise UserError(f"{self.net}: {error}") from None
            raise
        self.check_backend(network)
        return network

    def check_ready(self) -> None:
        if self.network is None:
            raise UserError(
                f"{self.name} needs net=FILE, such as candidate.net=… or engine.net=…: "
                f"no network comes with {self.game.name}"
            )

    def read_network(self, source: Path | Network) -> Network:
        return load_network(source, self.architecture)

    def check_network(self, network: Network) -> None:
        """Refuse a network that this engine cannot play with."""
        if network.game != self.game.name:
            raise UserError(f"a network for {network.game} cannot play {self.game.name}")
        network.require(self.game.feature_set(network.features))
        check_exportable(network)

    def check_backend(self, network: Network) -> None:
        """Refuse or log the choice now, rather than in each worker."""
        choose_backend(network, self.backend)
