"""The compiled search over a network, as an engine."""

from ....errors import SettingError, UserError
from ....settings import checked
from ...inference.backends import log_choice
from ...inference.module_network import ModuleNetwork
from ...inference.net_engine import NetEngine
from ...inference.network import Network
from ...interface import Player
from ..alpha_beta_engine import AlphaBetaEngine
from ..tree import TreeNet
from .game import CompiledGame, Position
from .player import CompiledPlayer


@checked
class CompiledNet(AlphaBetaEngine[Position], NetEngine[Position]):
    """Alpha-beta, where that can play. `TreeNet` takes a network with a policy head, or a module
    that compiled code cannot call."""

    plays: CompiledGame
    label: str = "compiled_net"

    def __post_init__(self) -> None:
        super().__post_init__()
        is_own = self.architecture is not None or isinstance(self.net, ModuleNetwork)
        if is_own or self.plays.needs_policy:
            self._refuse_alpha_beta_settings()

    def _refuse_alpha_beta_settings(self) -> None:
        where = "to an architecture, nor to a network with a policy head"
        if self.depth or self.has_own_pruning or self.table_mb != CompiledNet.table_mb:
            raise UserError(f"depth, search.* and table_mb do not apply {where}")
        if (self.threads or 1) > 1:
            raise SettingError("threads", f"does not apply {where}")

    def _needs_tree(self, network: Network | None) -> bool:
        has_policy = network is not None and network.heads == self.plays.policy_heads
        return has_policy or self.plays.needs_policy or isinstance(network, ModuleNetwork)

    def check_network(self, network: Network) -> None:
        super().check_network(network)
        if network.features != self.plays.features.name:
            raise UserError(
                f"the network takes the features '{network.features}', "
                f"and the rules of {self.plays.name} write '{self.plays.features.name}'"
            )
        if self._needs_tree(network):
            self._refuse_alpha_beta_settings()
            return TreeNet(plays=self.plays).check_network(network)
        if self.backend not in ("auto", "cpu"):
            raise SettingError(
                "backend", f"={self.backend} needs a batched search, such as TreeNet's"
            )
        first = network.heads[0]
        if not (first.name == "scalar" or first.points):
            raise UserError(f"net must begin with a head that gives a value, not {first.name}")

    @property
    def name(self) -> str:
        return self.label

    @property
    def game(self) -> CompiledGame:
        return self.plays

    @property
    def tree(self) -> TreeNet | None:
        """The engine that plays in its place, if alpha-beta cannot."""
        if not self._needs_tree(self.network):
            return None
        return TreeNet(plays=self.game, net=self.network, backend=self.backend)

    @property
    def batch_size(self) -> int:
        return tree.batch_size if (tree := self.tree) else 1

    def new_player(self, table_mb: int) -> Player[Position]:
        if tree := self.tree:
            return tree.start()
        pruning = self.search.full_width() if self.depth else self.search
        return CompiledPlayer(self.game, self.network, pruning, self.depth, table_mb)

    def check_backend(self, network: Network) -> None:
        if self._needs_tree(network):
            super().check_backend(network)
        elif self.backend == "auto":
            log_choice("cpu", "the single-position search is fastest there")
