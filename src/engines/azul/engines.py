"""The settings of `azul_classic`, `azul_net` and `azul_random`."""

from abc import abstractmethod
from dataclasses import field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...errors import SettingError, UserError
from ...settings import checked, loaded
from ..inference.backends import check_exportable, log_choice, open_evaluator
from ..inference.cpu.plain import PlainNetwork
from ..inference.heads import SCALAR
from ..inference.module_network import ModuleNetwork
from ..inference.net_engine import SHIPPED, NetEngine
from ..inference.network import Network
from ..interface import Engine, Player
from ..search.alpha_beta_engine import AlphaBetaEngine
from ..search.random_player import RandomPlayer
from .classic import Weights
from .features import BY_MOVE, OUTLOOK
from .game import Azul
from .multiplayer.evaluation import check_multiplayer_network
from .multiplayer.layout import MULTIPLAYER
from .multiplayer_player import AnySeatsPlayer, MultiplayerPlayer
from .round_end.layout import ROUND_END
from .search.batched import BatchedPlayer
from .search.player import SearchPlayer
from .tactics import Tactics

_DEVICE_BATCH, _CPU_BATCH = 256, 16
_SHIPPED_ROUND_END = SHIPPED / "azul_round_end.safetensors"
_SHIPPED_MULTIPLAYER = SHIPPED / "azul_multiplayer.safetensors"


@checked
class _Searching(AlphaBetaEngine[np.ndarray]):
    game = Azul()

    search: Tactics = field(default_factory=Tactics)

    @abstractmethod
    def _multiplayer_evaluation(self) -> Network | Weights:
        """For three and four seats."""

    def check_seats(self, seats: int) -> None:
        if seats > 2 and (keys := self._settings_for_two()):
            raise UserError(f"{self.name} takes {', '.join(keys)} only for two players")

    def _settings_for_two(self) -> list[str]:
        """Those that were changed, and that the search for three and four has no use for."""
        changed = {
            "depth": self.depth,
            "search.*": self.search != Tactics(),
            "threads": (self.threads or 1) > 1,
            "table_mb": self.table_mb != _Searching.table_mb,
        }
        return [key for key, is_changed in changed.items() if is_changed]

    def _start(self, threads: int) -> Player[np.ndarray]:
        for_two = super()._start(threads)
        for_more = MultiplayerPlayer(self._multiplayer_evaluation())
        return AnySeatsPlayer(for_two, for_more, self.check_seats)

    def _player(
        self,
        evaluation: Network | PlainNetwork | Weights,
        table_mb: int,
        round_end: Network | None = None,
    ) -> SearchPlayer:
        tactics = Tactics.full_width() if self.depth else self.search
        return SearchPlayer(evaluation, tactics, self.depth, table_mb, round_end)


@checked
class AzulClassic(_Searching):
    """The search over the fifteen-term evaluation."""

    name = "azul_classic"

    weights: Weights = field(default_factory=Weights)

    def new_player(self, table_mb: int) -> Player[np.ndarray]:
        return self._player(self.weights, table_mb)

    def _multiplayer_evaluation(self) -> Weights:
        return self.weights


@checked
class AzulNet(_Searching, NetEngine[np.ndarray]):
    """The same search over a network, or the batched search on any back end."""

    name = "azul_net"
    shipped = "azul.safetensors"

    batch: Annotated[int, Field(ge=1, le=4096)] | None = None
    """The games that the batched search takes at once; 1 is the single-position search. By
    default 256 for `backend=torch` or `triton`, and otherwise 1."""
    inference: Literal["incremental", "plain"] = "incremental"
    """`plain` evaluates each leaf afresh in ordinary loops: the same values, more slowly."""
    round_end_net: Literal["auto"] | Path | Network | None = "auto"
    """A larger network for the positions between rounds; with None, `net` values those too. `auto`
    is the shipped one beside a `net` with the `outlook` features. Given as `net`, such a network
    plays beside the shipped `net`."""
    features_from: Azul | None = None
    """A subclass of `Azul` with the features of `net`, if they are your own. The batched search
    then plays, by default with 16 games at once."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.batch == 1 and self._needs_batches:
            backend = "torch" if self.backend == "auto" else self.backend
            raise UserError(f"backend={backend} needs batch=2 or more; batch=1 runs on the CPU")
        if self.batch == 1 and self.features_from:
            raise SettingError("features_from", "needs batch=2 or more")
        if self.batch_size > 1:
            for key in ("table_mb", "inference"):
                if getattr(self, key) != getattr(AzulNet, key):
                    raise SettingError(key, "does not apply to the batched search")
            if (self.threads or 1) > 1:
                raise SettingError("threads", "does not apply to the batched search")
            if self.has_own_pruning:
                raise UserError("search.* does not apply to the batched search")

    @property
    def _needs_batches(self) -> bool:
        is_module = self.architecture is not None or isinstance(self.net, ModuleNetwork)
        return is_module or self.backend in ("torch", "triton")

    @cached_property
    def _given(self) -> Network:
        return super().read_network(self.net or SHIPPED / self.shipped)

    def read_network(self, source: Path | Network) -> Network:
        is_other_kind = self._given.features in (ROUND_END.name, MULTIPLAYER.name)
        return Network.load(SHIPPED / self.shipped) if is_other_kind else self._given

    @loaded
    def multiplayer_network(self) -> Network | None:
        """`net`, if that is one for three and four."""
        if self._given.features != MULTIPLAYER.name:
            return None
        check_multiplayer_network(self._given)
        return self._given

    def _multiplayer_evaluation(self) -> Network:
        return self.multiplayer_network or Network.load(_SHIPPED_MULTIPLAYER)

    def check_seats(self, seats: int) -> None:
        """A `net` that was given never gives way to a shipped one."""
        if self.net is not None and (seats > 2) != bool(self.multiplayer_network):
            players = "three or four" if self.multiplayer_network else "two"
            raise UserError(f"this network is for {players} players, not {seats}")
        super().check_seats(seats)

    def _settings_for_two(self) -> list[str]:
        changed = {
            "batch": self.batch_size > 1 and not self._needs_batches,
            "backend": self._needs_batches,
            "inference": self.inference != AzulNet.inference,
            "round_end_net": self.round_end_net != AzulNet.round_end_net,
        }
        return super()._settings_for_two() + [key for key, differs in changed.items() if differs]

    def check_network(self, network: Network) -> None:
        if network.game == Azul.name and self.features_from:
            network.require(self.features_from.feature_set(network.features))
            check_exportable(network)
        elif network.game == Azul.name and network.features not in BY_MOVE:
            raise UserError(
                f"the features '{network.features}' need features_from, their Azul class"
            )
        else:
            super().check_network(network)
        if network.head != "scalar":
            raise UserError(f"an Azul network needs the scalar head, not {network.head}")

    def check_backend(self, network: Network) -> None:
        if self.backend == "auto" and self.batch_size == 1:
            log_choice("cpu", "Azul's single-position search is fastest there")
        else:
            super().check_backend(network)

    @loaded
    def round_end_network(self) -> Network | None:
        source = self.round_end_net
        if self._given.features == ROUND_END.name:
            if source != "auto":
                raise UserError("net is a network for a round's end, so round_end_net must be auto")
            source = self._given
        elif source == "auto":
            source = _SHIPPED_ROUND_END if self.network.features == OUTLOOK.name else None
        network = Network.load(source) if isinstance(source, Path) else source
        if network:
            _check_round_end(network)
        return network

    @property
    def batch_size(self) -> int:
        on_cpu = _CPU_BATCH if self.features_from else 1
        return self.batch or (_DEVICE_BATCH if self._needs_batches else on_cpu)

    def new_player(self, table_mb: int) -> Player[np.ndarray]:
        if self.batch_size == 1:
            evaluation = PlainNetwork(self.network) if self.inference == "plain" else self.network
            return self._player(evaluation, table_mb, self.round_end_network)
        evaluator = open_evaluator(self.network, self.backend)
        game = self.features_from or Azul()
        return BatchedPlayer(evaluator, self.depth, self.round_end_network, game)


def _check_round_end(network: Network) -> None:
    kind = network.game, network.features, network.heads
    if kind != (ROUND_END.game, ROUND_END.name, (SCALAR,)) or isinstance(network, ModuleNetwork):
        raise UserError(
            f"round_end_net must be a multi-layer perceptron with the features '{ROUND_END.name}' "
            "and the scalar head, as model=azul_round_end trains"
        )
    network.require(ROUND_END)
    check_exportable(network)


@checked
class AzulRandom(Engine[np.ndarray]):
    """Any legal move, all equally likely."""

    name = "azul_random"
    game = Azul()

    def start(self) -> Player[np.ndarray]:
        return RandomPlayer(self.game)
