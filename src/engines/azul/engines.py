"""The settings of `azul_classic`, `azul_net` and `azul_random`."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ...errors import UserError, at_least, between
from ..inference.backends import log_choice, open_evaluator
from ..inference.cpu.plain import PlainNetwork
from ..inference.net_engine import NetEngine
from ..inference.network import Network
from ..interface import Engine, Player
from ..random_player import RandomPlayer
from .classic import Weights
from .game import Azul
from .search.batched_player import BatchedPlayer
from .search.player import SearchPlayer
from .tactics import FULL_WIDTH, Tactics

_DEVICE_BACKENDS = ("torch", "triton")
_DEVICE_BATCH = 256


@dataclass(frozen=True, kw_only=True)
class _Searching(Engine[np.ndarray]):
    game = Azul()

    depth: int | None = None
    """The most moves to look ahead, all of them to the full depth."""
    search: Tactics = field(default_factory=Tactics)
    table_mb: int = 4
    """The size of the transposition table."""

    def __post_init__(self) -> None:
        at_least(1, depth=self.depth)
        between(1, 4096, table_mb=self.table_mb)
        if self.depth and self.search not in (Tactics(), FULL_WIDTH):
            raise UserError("search.* does not apply with a depth, to which every move is searched")

    def _player(self, evaluation: Network | PlainNetwork | Weights) -> SearchPlayer:
        tactics = FULL_WIDTH if self.depth else self.search
        return SearchPlayer(evaluation, tactics, self.depth, self.table_mb)


@dataclass(frozen=True, kw_only=True)
class AzulClassic(_Searching):
    """The search over the fifteen-term evaluation."""

    name = "azul_classic"

    weights: Weights = field(default_factory=Weights)

    def start(self) -> Player[np.ndarray]:
        return self._player(self.weights)


@dataclass(frozen=True, kw_only=True)
class AzulNet(_Searching, NetEngine[np.ndarray]):
    """The same search over a network, or the batched search on any back end."""

    name = "azul_net"
    shipped = "azul.safetensors"

    batch: int | None = None
    """The games that the batched search takes at once; 1 is the single-position search. By
    default 256 for `backend=torch` or `triton`, and otherwise 1."""
    inference: Literal["incremental", "plain"] = "incremental"
    """`plain` evaluates each leaf afresh in ordinary loops: the same values, more slowly."""

    def __post_init__(self) -> None:
        _Searching.__post_init__(self)
        between(1, 4096, batch=self.batch)
        NetEngine.__post_init__(self)  # first, since a module of the user's own sets the backend
        if self.batch == 1 and self.backend in _DEVICE_BACKENDS:
            raise UserError(
                f"backend={self.backend} needs batch=2 or more; batch=1 runs on the CPU"
            )
        if self.batch_size > 1:
            self._refuse_single_search_settings()
        if self.network.head != "scalar":
            raise UserError(f"an Azul network needs the scalar head, not {self.network.head}")

    def _refuse_single_search_settings(self) -> None:
        if self.table_mb != _Searching.table_mb:
            raise UserError("table_mb does not apply to the batched search")
        if self.search not in (Tactics(), FULL_WIDTH):
            raise UserError("search.* does not apply to the batched search")
        if self.inference != AzulNet.inference:
            raise UserError("inference does not apply to the batched search")

    @property
    def batch_size(self) -> int:
        return self.batch or (_DEVICE_BATCH if self.backend in _DEVICE_BACKENDS else 1)

    def start(self) -> Player[np.ndarray]:
        if self.batch_size == 1:
            plain = self.inference == "plain"
            return self._player(PlainNetwork(self.network) if plain else self.network)
        evaluator = open_evaluator(self.network, self.backend)
        return BatchedPlayer(evaluator, self.batch_size, self.depth)

    def _check_backend(self) -> None:
        if self.backend == "auto" and self.batch_size == 1:
            log_choice("cpu", "Azul's single-position search is fastest there")
        else:
            super()._check_backend()


@dataclass(frozen=True)
class AzulRandom(Engine[np.ndarray]):
    """Any legal move, all equally likely."""

    name = "azul_random"
    game = Azul()

    def start(self) -> Player[np.ndarray]:
        return RandomPlayer(self.game)
