"""An engine that bids. It differs from others in that its opponents must be told its methods."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import ClassVar

from ...settings import checked
from ..interface import Engine
from .deals.dealing import SeededBoards
from .game import Bridge
from .laws.state import State
from .pair import Pair, bid_call_by_call


class Bidder(Engine[State]):
    game = Bridge()
    needs_own_process: ClassVar[bool] = False

    @property
    @abstractmethod
    def card(self) -> Mapping[str, bool]:
        """Its conventions under EPBot's names for them, which is how opponents are told."""

    @abstractmethod
    def concealed(self) -> "Bidder":
        """The bidder that opponents take this one for when its conventions are not advertised."""

    @abstractmethod
    def start(self, opponents: "Bidder | None" = None) -> Pair:
        """A pair that reads the other side's calls as those of `opponents`, or else as its own."""

    def against(self, opponent: Engine[State]) -> Engine[State]:
        return Informed(self, opponent) if isinstance(opponent, Bidder) else self

    def notable_settings(self, knobs: Collection[str] = ()) -> dict[str, object]:
        """Those that a report names it by, with any of `knobs` that it has."""
        return {}

    def warnings(self) -> list[str]:
        """About settings that have no effect."""
        return []


@checked(kw_only=False)
class Informed(Engine[State]):
    """A bidder that has been told its opponents' methods."""

    game = Bridge()

    bidder: Bidder
    opponents: Bidder

    @property
    def name(self) -> str:
        return self.bidder.name

    def start(self) -> Pair:
        pair = self.bidder.start(self.opponents)
        bid_call_by_call(SeededBoards(0).board(1), pair, pair)  # compiles before any clock runs
        return pair
