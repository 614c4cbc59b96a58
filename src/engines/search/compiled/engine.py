"""The compiled search over a network, as an engine."""

from dataclasses import dataclass, field

from ....errors import UserError, at_least, between
from ...inference.backends import log_choice
from ...inference.module_network import ModuleNetwork
from ...inference.net_engine import NetEngine
from ...interface import Player
from ..tree import TreeNet
from .game import CompiledGame, Position
from .player import CompiledPlayer
from .player import Pruning as Pruning

_FULL_WIDTH = Pruning(reduction=0, futility=0)
_TABLE_MB = 4


@dataclass(frozen=True, kw_only=True)
class CompiledNet(NetEngine[Position]):
    """Compiled code cannot call a module of the user's own, so `TreeNet` searches with that."""

    shipped = ""

    plays: CompiledGame
    label: str = "compiled_net"
    depth: int | None = None
    """The most moves to look ahead, all of them to the full depth."""
    search: Pruning = field(default_factory=Pruning)
    table_mb: int = _TABLE_MB
    """The size of the transposition table."""

    def __post_init__(self) -> None:
        at_least(1, depth=self.depth)
        between(1, 4096, table_mb=self.table_mb)
        if self.depth and self.search not in (Pruning(), _FULL_WIDTH):
            raise UserError("search.* does not apply with a depth, to which every move is searched")
        is_own = self.architecture is not None or isinstance(self.net, ModuleNetwork)
        if is_own and (self.depth or self.search != Pruning() or self.table_mb != _TABLE_MB):
            raise UserError("depth, search.* and table_mb do not apply to an architecture")
        if self.backend not in ("auto", "cpu") and not is_own:
            raise UserError(f"backend={self.backend} needs a batched search, such as TreeNet's")
        if self.net is None and not self.shipped:  # training fills it in
            object.__setattr__(self, "network", None)
            return
        super().__post_init__()
        first = self.network.heads[0]
        if not (first.name == "scalar" or first.points):
            raise UserError(f"net must begin with a head that gives a value, not {first.name}")

    @property
    def name(self) -> str:
        return self.label

    @property
    def game(self) -> CompiledGame:
        return self.plays

    def check_ready(self) -> None:
        if self.network is None:
            raise UserError(
                f"{self.name} needs net=FILE, such as candidate.net=… or engine.net=…: "
                f"no network comes with {self.game.name}"
            )

    @property
    def tree(self) -> TreeNet | None:
        """The engine that plays in its place, if the network is a module of the user's own."""
        is_own = isinstance(self.network, ModuleNetwork)
        return TreeNet(plays=self.game, net=self.network) if is_own else None

    @property
    def batch_size(self) -> int:
        return tree.batch_size if (tree := self.tree) else 1

    def start(self) -> Player[Position]:
        self.check_ready()
        if tree := self.tree:
            return tree.start()
        pruning = _FULL_WIDTH if self.depth else self.search
        return CompiledPlayer(self.game, self.network, pruning, self.depth, self.table_mb)

    def _check_backend(self) -> None:
        if self.backend == "auto":
            log_choice("cpu", "the single-position search is fastest there")
