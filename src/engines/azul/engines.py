"""The settings of `azul_classic`, `azul_net` and `azul_random`."""

from dataclasses import dataclass, field

import numpy as np

from ...errors import UserError, at_least, between
from ..inference.net_engine import NetEngine
from ..interface import Engine, Player
from ..random_player import RandomPlayer
from .classic import Weights
from .game import Azul
from .player import SearchPlayer


@dataclass(frozen=True, kw_only=True)
class _Searching(Engine[np.ndarray]):
    game = Azul()

    depth: int | None = None
    """The most moves to look ahead."""
    table_mb: int = 4
    """The size of the transposition table."""

    def __post_init__(self) -> None:
        at_least(1, depth=self.depth)
        between(1, 4096, table_mb=self.table_mb)


@dataclass(frozen=True, kw_only=True)
class AzulClassic(_Searching):
    """The search over the fifteen-term evaluation."""

    name = "azul_classic"

    weights: Weights = field(default_factory=Weights)

    def start(self) -> Player[np.ndarray]:
        return SearchPlayer(self.weights, self.depth, self.table_mb)


@dataclass(frozen=True, kw_only=True)
class AzulNet(_Searching, NetEngine[np.ndarray]):
    """The same search over a network."""

    name = "azul_net"
    shipped = "azul.safetensors"

    def __post_init__(self) -> None:
        _Searching.__post_init__(self)
        NetEngine.__post_init__(self)
        if self.network.head != "scalar":
            raise UserError(f"an Azul network needs the scalar head, not {self.network.head}")

    def start(self) -> Player[np.ndarray]:
        return SearchPlayer(self.network, self.depth, self.table_mb)


@dataclass(frozen=True)
class AzulRandom(Engine[np.ndarray]):
    """Any legal move, all equally likely."""

    name = "azul_random"
    game = Azul()

    def start(self) -> Player[np.ndarray]:
        return RandomPlayer(self.game)
