"""The compiled search over a network, as an engine."""

from dataclasses import dataclass, field

from ....errors import UserError, at_least, between
from ...inference.backends import log_choice
from ...inference.net_engine import NetEngine
from ...interface import Player
from .game import CompiledGame, Position
from .player import CompiledPlayer
from .player import Pruning as Pruning

_FULL_WIDTH = Pruning(reduction=0, futility=0)


@dataclass(frozen=True, kw_only=True)
class CompiledNet(NetEngine[Position]):
    shipped = ""

    plays: CompiledGame
    label: str = "compiled_net"
    depth: int | None = None
    """The most moves to look ahead, all of them to the full depth."""
    search: Pruning = field(default_factory=Pruning)
    table_mb: int = 4
    """The size of the transposition table."""

    def __post_init__(self) -> None:
        at_least(1, depth=self.depth)
        between(1, 4096, table_mb=self.table_mb)
        if self.depth and self.search not in (Pruning(), _FULL_WIDTH):
            raise UserError("search.* does not apply with a depth, to which every move is searched")
        if self.backend not in ("auto", "cpu"):
            raise UserError(f"backend={self.backend} needs a batched search, such as TreeNet's")
        if self.net is None and not self.shipped:  # training fills it in
            object.__setattr__(self, "network", None)
            return
        super().__post_init__()
        if self.backend == "torch":
            raise UserError("a network with an architecture of its own needs TreeNet's search")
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

    def start(self) -> Player[Position]:
        self.check_ready()
        pruning = _FULL_WIDTH if self.depth else self.search
        return CompiledPlayer(self.game, self.network, pruning, self.depth, self.table_mb)

    def _check_backend(self) -> None:
        if self.backend == "auto":
            log_choice("cpu", "the single-position search is fastest there")
