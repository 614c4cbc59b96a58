"""The settings of `connect_four_net`."""

from dataclasses import dataclass, field

from ..search.compiled import CompiledGame, CompiledNet
from .game import ConnectFour


@dataclass(frozen=True, kw_only=True)
class ConnectFourNet(CompiledNet):
    """The compiled search, by default over the shipped network."""

    shipped = "connect_four.safetensors"

    plays: CompiledGame = field(default_factory=ConnectFour)
    label: str = "connect_four_net"
