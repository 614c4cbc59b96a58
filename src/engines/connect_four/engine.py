"""The settings of `connect_four_net`."""

from dataclasses import field

from ...settings import checked
from ..search.compiled import CompiledGame, CompiledNet
from .game import ConnectFour


@checked
class ConnectFourNet(CompiledNet):
    """The compiled search, by default over the shipped network."""

    shipped = "connect_four.safetensors"

    plays: CompiledGame = field(default_factory=ConnectFour)
    label: str = "connect_four_net"
