"""`bg_net`: value networks inside the expectimax search."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveInt

from ...errors import SettingError
from ...settings import checked, loaded
from ..inference.backends import choose_backend, open_evaluator
from ..inference.cpu.backend import CpuEvaluator
from ..inference.cpu.quantise import quantise
from ..inference.heads import CUMULATIVE, OUTCOMES, SCALAR
from ..inference.module_network import ModuleNetwork
from ..inference.net_engine import SHIPPED, NetEngine
from ..inference.network import Network
from .device.choice import SearchPlace, check_search
from .features import BOARD_ONLY
from .formats import puretd_file
from .game import BACKGAMMON, Position
from .rules.moves import MAX_RESULTS
from .search.expectimax import MAX_PLY, UNFILTERED, Filter, Search
from .search.picker import Picker, Shortlist
from .search.player import NetPlayer
from .search.ranking import Ranker

if TYPE_CHECKING:
    from .device.engine import DeviceEngine

_GPU_GAMES, _DEVICE_GAMES = 256, 4096
_SHIPPED_PICKER = SHIPPED / "backgammon_picker.safetensors"


@checked
class BgNet(NetEngine[Position]):
    """Looks `ply` rolls ahead. With a budget it deepens while that lasts, to `ply` at most."""

    name = "bg_net"
    game = BACKGAMMON
    shipped: ClassVar[str] = "backgammon.safetensors"

    ply: Annotated[int, Field(ge=0, le=MAX_PLY)] | None = None
    """0 unless there is a budget, and then 4."""
    cubeful: bool = True
    """Whether it heeds the cube and the score of a position that has them."""
    keep: PositiveInt | None = 8
    """The moves searched beyond ply 0, halved at each further ply; None for all."""
    margin: NonNegativeFloat | None = 0.16
    """How far behind the best such a move may be; None for any."""
    narrowing: Annotated[float, Field(ge=1, le=100)] = 4
    """What divides `margin` at each further ply."""
    reply_keep: PositiveInt | None = 1
    """`keep` for the turns below the root."""
    picker: Literal["auto"] | Path | Network | None = "auto"
    """A tiny network that shortlists the moves below the root. `auto` is the shipped one beside
    the shipped `net` or PureTD's, and none beside another `net` or with no `reply_keep`."""
    picker_keep: PositiveInt = 2
    """The most moves on a shortlist."""
    picker_margin: NonNegativeFloat = 0.04
    """How far behind the picker's best they may be."""
    doubles: Literal["joint", "greedy"] = "joint"
    """Choose a double's four checker moves together, or two and then two."""
    batch: PositiveInt | None = None
    """The games that it searches at once: unless set, 1 on the CPU, 256 on other back ends, and
    4,096 with `search=device`."""
    threads: Annotated[int, Field(ge=1, le=256)] | None = None
    """For one position's search on the CPU: unless set, every core in analysis and else one."""
    search: SearchPlace = "auto"
    """`device` keeps the whole search on the GPU, and leaves `backend` what that does not cover."""

    def __post_init__(self) -> None:
        if self.doubles == "greedy" and (self.batch or 1) > 1:
            raise SettingError(
                "batch", "must be 1 with doubles=greedy, which takes one game at a time"
            )
        if (self.threads or 1) > 1 and (
            self.backend in ("torch", "triton") or self.search == "device"
        ):
            raise SettingError("threads", "applies only to the search on the CPU")
        if self.doubles == "greedy" and self.search == "device":
            raise SettingError("search", "must be host with doubles=greedy")

    def read_network(self, source: Path | Network) -> Network:
        if isinstance(source, Path) and source.suffix.lower() == puretd_file.SUFFIX:
            return puretd_file.read_puretd(source)
        return super().read_network(source)

    def check_network(self, network: Network) -> None:
        super().check_network(network)
        if network.heads not in ((OUTCOMES,), (CUMULATIVE,), (SCALAR,)):
            raise SettingError("net", "must have one head: outcomes, cumulative or scalar")
        check_search(self.search, network)

    @loaded
    def picker_network(self) -> Network | None:
        source = self.picker
        if source == "auto":
            is_large = self.net is None or self.network.training == puretd_file.SOURCE
            source = _SHIPPED_PICKER if is_large and self.reply_keep else None
        if source is None:
            return None
        picker = source if isinstance(source, Network) else Network.load(source)
        kind = picker.game, picker.features, picker.heads
        if kind != (BOARD_ONLY.game, BOARD_ONLY.name, (OUTCOMES,)):
            raise SettingError(
                "picker",
                f"must be a backgammon network with the features '{BOARD_ONLY.name}' "
                "and the outcomes head, as experiment=backgammon_picker trains",
            )
        picker.require(BOARD_ONLY)
        quantise(picker)
        check_search(self.search, picker)
        return picker

    @property
    def batch_size(self) -> int:
        if self.batch or self.doubles == "greedy":
            return self.batch or 1
        if self.search == "device":
            return _DEVICE_GAMES
        return 1 if choose_backend(self.network, self.backend) == "cpu" else _GPU_GAMES

    def start(self) -> NetPlayer:
        return self._start(self.threads or 1)

    def start_for_analysis(self) -> NetPlayer:
        return self._start(self.threads)

    def _start(self, threads: int | None) -> NetPlayer:
        evaluator = open_evaluator(self.network, self.backend)
        search = Search(evaluator, self.filter(self.reply_keep), self._open_picker())
        if evaluator.name == "cpu" and threads != 1:
            search.open_helpers = partial(self._open_helpers, threads)
        player = NetPlayer(
            search,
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

    def _open_helpers(self, threads: int | None) -> list[Ranker]:
        from joblib import cpu_count  # slow to import, and a shallow search never comes here

        count = (threads or cpu_count()) - 1
        return [Ranker(CpuEvaluator(self.network), self._open_picker()) for _ in range(count)]

    def _open_picker(self) -> Picker | None:
        return Picker(self.picker_network, self._shortlist) if self.picker_network else None

    @property
    def _shortlist(self) -> Shortlist:
        return Shortlist(min(self.picker_keep, MAX_RESULTS), self.picker_margin)

    def for_single_positions(self) -> "BgNet":
        """With `auto` as the CPU: one position at a time leaves a GPU waiting."""
        is_free = self.backend == "auto" and not isinstance(self.network, ModuleNetwork)
        return replace(self, backend="cpu") if is_free else self

    def filter(self, keep: int | None) -> Filter:
        margin = UNFILTERED.margin if self.margin is None else self.margin
        keep = min(keep or UNFILTERED.keep, UNFILTERED.keep)
        return Filter(keep, margin, narrowing=self.narrowing)
