"""What a bidder offers to the arena and the line protocol.

A `Bidder` is settings, as an `Engine` is. `start` gives the `Pair` that makes the calls.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from ...settings import Settings
from .analyst import BiddingAnalyst
from .pair import Decision, Pair, bid_board

__all__ = ["Bidder", "Decision", "Pair", "bid_board"]


class Bidder(Settings, ABC):
    """The settings of a program that bids."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The name in reports and the line protocol."""

    @property
    @abstractmethod
    def card(self) -> Mapping[str, bool]:
        """Its conventions under EPBot's names for them, which is how opponents are told."""

    @abstractmethod
    def concealed(self) -> "Bidder":
        """The bidder that opponents take this one for when its conventions are not advertised."""

    @abstractmethod
    def start(self, opponents: "Bidder") -> Pair:
        """A pair that takes the other side's calls to mean what they mean for `opponents`."""

    def analyst(self) -> BiddingAnalyst:
        return BiddingAnalyst(self.name, self.start(self))
