"""The settings of `azul_classic`, `azul_net` and `azul_random`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from ...errors import UserError, at_least, between
from ..inference.backends import log_choice, open_evaluator
from ..inference.cpu.plain import PlainNetwork
from ..inference.cpu.quantise import quantise
from ..inference.heads import SCALAR
from ..inference.module_network import ModuleNetwork
from ..inference.net_engine import SHIPPED, NetEngine
from ..inference.network import Network
from ..interface import Engine, Player
from ..search.random_player import RandomPlayer
from .classic import Weights
from .features import OUTLOOK
from .game import Azul
from .round_end.layout import ROUND_END
from .search.batched_player import BatchedPlayer
from .search.player import SearchPlayer
from .tactics import FULL_WIDTH, Tactics

_DEVICE_BACKENDS = ("torch", "triton")
_DEVICE_BATCH = 256
_SHIPPED_ROUND_END = SHIPPED / "azul_round_end.safetensors"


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

    def _player(
        self, evaluation: Network | PlainNetwork | Weights, round_end: Network | None = None
    ) -> SearchPlayer:
        tactics = FULL_WIDTH if self.depth else self.search
        return SearchPlayer(evaluation, tactics, self.depth, self.table_mb, round_end)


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
    round_end_net: Literal["auto"] | Path | Network | None = "auto"
    """A larger network for the positions between rounds; with None, `net` values those too. `auto`
    is the shipped one beside a `net` with the `outlook` features. Given as `net`, such a network
    plays beside the shipped `net`."""
    round_end_network: Network | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        _Searching.__post_init__(self)
        between(1, 4096, batch=self.batch)
        NetEngine.__post_init__(self)  # first, since a module of the user's own sets the backend
        self._read_round_end_network()
        if self.batch == 1 and self.backend in _DEVICE_BACKENDS:
            raise UserError(
                f"backend={self.backend} needs batch=2 or more; batch=1 runs on the CPU"
            )
        if self.batch_size > 1:
            self._refuse_single_search_settings()
        if self.network.head != "scalar":
            raise UserError(f"an Azul network needs the scalar head, not {self.network.head}")

    def _read_round_end_network(self) -> None:
        source = self.round_end_net
        if self.network.features == ROUND_END.name:
            if source != "auto":
                raise UserError("net is a network for a round's end, so round_end_net must be auto")
            source = self.network
            object.__setattr__(self, "network", Network.load(SHIPPED / self.shipped))
        elif source == "auto":
            source = _SHIPPED_ROUND_END if self.network.features == OUTLOOK.name else None
        network = Network.load(source) if isinstance(source, Path) else source
        if network:
            _check_round_end(network)
        object.__setattr__(self, "round_end_network", network)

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
            evaluation = PlainNetwork(self.network) if plain else self.network
            return self._player(evaluation, self.round_end_network)
        evaluator = open_evaluator(self.network, self.backend)
        return BatchedPlayer(evaluator, self.batch_size, self.depth, self.round_end_network)

    def _check_backend(self) -> None:
        if self.backend == "auto" and self.batch_size == 1:
            log_choice("cpu", "Azul's single-position search is fastest there")
        else:
            super()._check_backend()


def _check_round_end(network: Network) -> None:
    kind = network.game, network.features, network.heads
    if kind != (ROUND_END.game, ROUND_END.name, (SCALAR,)) or isinstance(network, ModuleNetwork):
        raise UserError(
            f"round_end_net must be a multi-layer perceptron with the features '{ROUND_END.name}' "
            "and the scalar head, as model=azul_round_end trains"
        )
    network.require(ROUND_END)
    quantise(network)


@dataclass(frozen=True)
class AzulRandom(Engine[np.ndarray]):
    """Any legal move, all equally likely."""

    name = "azul_random"
    game = Azul()

    def start(self) -> Player[np.ndarray]:
        return RandomPlayer(self.game)
