"""What a bidder offers to the arena and the line protocol.

A `Bidder` is settings, as an `Engine` is. `start` gives the `Pair` that makes the calls.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

from ...settings import Settings
from .analyst import BiddingAnalyst
from .auction import Auction
from .cards import Board, Hand
from .reading import Reading

FLOOR = "floor"


class Decision(NamedTuple):
    """A call and the reason for it."""

    call: str
    source: str  # "system", a convention's name, `FLOOR`, or an outside bidder's name
    rule: str
    alert: str = ""  # what an artificial call means


class Pair(ABC):
    """A started bidder, able to sit in any seat. Its answers depend on their arguments alone."""

    @abstractmethod
    def decide(self, hand: Hand, auction: Auction) -> Decision:
        """The next call of an unfinished auction, by the player who holds `hand`."""

    @abstractmethod
    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        """What the calls show of each seat's hand, as this pair sees it when it sits as `side`."""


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
        return BiddingAnalyst(self)


def bid_board(
    board: Board, north_south: Pair, east_west: Pair
) -> tuple[Auction, tuple[Decision, ...]]:
    """The finished auction and the decision behind each call. Each player sees one hand."""
    auction = Auction(board.dealer, board.vulnerability)
    decisions = []
    while not auction.is_over:
        seat = auction.to_call
        decisions.append((north_south, east_west)[seat % 2].decide(board.deal[seat], auction))
        auction = auction.then(decisions[-1].call)
    return auction, tuple(decisions)
