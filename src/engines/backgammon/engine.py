"""`bg_net`: value networks inside the expectimax search."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from ...errors import UserError, at_least, between
from ..inference.backends import choose_backend, open_evaluator
from ..inference.cpu.quantise import quantise
from ..inference.heads import CUMULATIVE, OUTCOMES, SCALAR
from ..inference.net_engine import SHIPPED, NetEngine
from ..inference.network import Network
from .device.choice import SearchPlace, check_search
from .features import BOARD_ONLY
from .formats import puretd_file
from .game import BACKGAMMON, Backgammon, Position
from .rules.moves import MAX_RESULTS
from .search.expectimax import MAX_PLY, UNFILTERED, Filter, Search
from .search.picker import Picker, Shortlist
from .search.player import NetPlayer as NetPlayer

if TYPE_CHECKING:
    from .device.engine import DeviceEngine

_GPU_GAMES, _DEVICE_GAMES = 256, 4096
_SHIPPED_PICKER = SHIPPED / "backgammon_picker.safetensors"


@dataclass(frozen=True, kw_only=True)
class BgNet(NetEngine[Position]):
    """Looks `ply` rolls ahead. With a budget it deepens while that lasts, to `ply` at most."""

    shipped: ClassVar[str] = "backgammon.safetensors"

    ply: int | None = None
    """0 unless there is a budget, and then 3."""
    cubeful: bool = True
    """Whether it heeds the cube and the score of a position that has them."""
    keep: int | None = 8
    """The moves searched beyond ply 0, halved at each further ply; None for all."""
    margin: float | None = 0.16
    """How far behind the best such a move may be; None for any."""
    narrowing: float | None = None
    """What divides `margin` at each further ply: unless set, 4 with a picker and 2 without. The
    large network beside a picker seldom changes its mind by much after ply 1."""
    reply_keep: int | None = 1
    """`keep` for the turns below the root."""
    picker: Literal["auto"] | Path | Network | None = "auto"
    """A tiny network that shortlists the moves below the root. `auto` is the shipped one beside
    the shipped `net` or PureTD's, and none beside another `net` or with no `reply_keep`."""
    picker_keep: int = 2
    """The most moves on a shortlist."""
    picker_margin: float = 0.04
    """How far behind the picker's best they may be."""
    doubles: Literal["joint", "greedy"] = "joint"
    """Choose a double's four checker moves together, or two and then two."""
    batch: int | None = None
    """The games that it searches at once: unless set, 1 on the CPU, 256 on other back ends, and
    4,096 with `search=device`."""
    search: SearchPlace = "auto"
    """`device` keeps the whole search on the GPU, and leaves `backend` what that does not cover."""
    picker_network: Network | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        between(0, MAX_PLY, ply=self.ply)
        at_least(1, keep=self.keep, reply_keep=self.reply_keep, batch=self.batch)
        at_least(1, picker_keep=self.picker_keep)
        between(1, 100, narrowing=self.narrowing)
        at_least(0, margin=self.margin, picker_margin=self.picker_margin)
        if self.doubles == "greedy" and (self.batch or 1) > 1:
            raise UserError("batch must be 1 with doubles=greedy, which takes one game at a time")
        if self.doubles == "greedy" and self.search == "device":
            raise UserError("search must be host with doubles=greedy")
        if isinstance(self.net, Path) and self.net.suffix.lower() == puretd_file.SUFFIX:
            object.__setattr__(self, "net", puretd_file.read_puretd(self.net))
        super().__post_init__()
        if self.network.heads not in ((OUTCOMES,), (CUMULATIVE,), (SCALAR,)):
            raise UserError("net must have one head: outcomes, cumulative or scalar")
        object.__setattr__(self, "picker_network", self._read_picker())
        check_search(self.search, self.network, self.picker_network)

    def _read_picker(self) -> Network | None:
        source = self.picker
        if source == "auto":
            is_large = self.net is None or self.network.training == puretd_file.SOURCE
            source = _SHIPPED_PICKER if is_large and self.reply_keep else None
        if source is None:
            return None
        picker = source if isinstance(source, Network) else Network.load(source)
        kind = picker.game, picker.features, picker.heads
        if kind != (BOARD_ONLY.game, BOARD_ONLY.name, (OUTCOMES,)):
            raise UserError(
                f"picker must be a backgammon network with the features '{BOARD_ONLY.name}' "
                "and the outcomes head, as experiment=backgammon_picker trains"
            )
        picker.require(BOARD_ONLY)
        quantise(picker)
        return picker

    @property
    def name(self) -> str:
        return "bg_net"

    @property
    def game(self) -> Backgammon:
        return BACKGAMMON

    @property
    def batch_size(self) -> int:
        if self.batch or self.doubles == "greedy":
            return self.batch or 1
        if self.search == "device":
            return _DEVICE_GAMES
        return 1 if choose_backend(self.network, self.backend) == "cpu" else _GPU_GAMES

    def start(self) -> NetPlayer:
        picker = Picker(self.picker_network, self._shortlist) if self.picker_network else None
        evaluator = open_evaluator(self.network, self.backend)
        player = NetPlayer(
            Search(evaluator, self.filter(self.reply_keep), picker),
            root=self.filter(self.keep),
            ply=self.ply,
            cubeful=self.cubeful,
            greedy_doubles=self.doubles == "greedy",
        )
        if self.search == "device":
            player.search.offload, player.clock = self.start_on_device(), "wall"
        return player

    def start_on_device(self) -> "DeviceEngine":
        """The device search alone. This loads torch and Triton."""
        from .device.engine import DeviceEngine
        from .device.search import DeviceSearch

        picker = (self.picker_network, self._shortlist) if self.picker_network else None
        search = DeviceSearch(self.network, self.filter(self.reply_keep), picker)
        return DeviceEngine(search, self.ply or 0, self.filter(self.keep))

    @property
    def _shortlist(self) -> Shortlist:
        return Shortlist(min(self.picker_keep, MAX_RESULTS), self.picker_margin)

    def for_single_positions(self) -> "BgNet":
        """With `auto` as the CPU: one position at a time leaves a GPU waiting."""
        return replace(self, backend="cpu") if self.backend == "auto" else self

    def filter(self, keep: int | None) -> Filter:
        margin = UNFILTERED.margin if self.margin is None else self.margin
        narrowing = self.narrowing or (4 if self.picker_network else 2)
        return Filter(min(keep or UNFILTERED.keep, UNFILTERED.keep), margin, narrowing=narrowing)
