"""A started bidder, and the auction that two of them make."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import Board, Hand

FLOOR, NETWORK = "floor", "network"


class Decision(NamedTuple):
    """A call and the reason for it."""

    call: str
    source: str  # "system", a convention's name, `FLOOR`, `NETWORK`, or an outside bidder's name
    rule: str
    alert: str = ""  # what an artificial call means


BidBoard: TypeAlias = tuple[Auction, tuple[Decision, ...]]
"""A finished auction, and the decision behind each call."""


class Pair(ABC):
    """A started bidder, able to sit in any seat. Its answers depend on their arguments alone."""

    @abstractmethod
    def decide(self, hand: Hand, auction: Auction) -> Decision:
        """The next call of an unfinished auction, by the player who holds `hand`."""

    @abstractmethod
    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        """What the calls show of each seat's hand, as this pair sees it when it sits as `side`."""

    def read_caller(self, auction: Auction) -> Reading:
        """What the player who made the last call has shown, if that player is of this pair."""
        seat = auction.seat(len(auction.calls) - 1)
        return self.read(auction, seat % 2)[seat]

    def describe(self, auction: Auction, call: str) -> Decision:
        """What `call` would mean as this pair's next call, to someone who cannot see the hand."""
        return Decision(call, "", "")

    def is_outside(self, auction: Auction, call: str) -> bool:
        """Whether this pair makes `call` with none of the hands that the caller has shown."""
        return False

    def bid_against(self, east_west: "Pair", boards: Sequence[Board]) -> list[BidBoard]:
        """Each board's auction when this pair sits North-South. Many at once can be faster."""
        return [bid_call_by_call(board, self, east_west) for board in boards]


def bid_board(board: Board, north_south: Pair, east_west: Pair) -> BidBoard:
    """The finished auction and the decision behind each call. Each player sees one hand."""
    return north_south.bid_against(east_west, [board])[0]


def bid_call_by_call(board: Board, north_south: Pair, east_west: Pair) -> BidBoard:
    auction = Auction(board.dealer, board.vulnerability)
    pairs, decisions = (north_south, east_west), []
    while not auction.is_over:
        seat = auction.to_call
        decisions.append(pairs[seat % 2].decide(board.deal[seat], auction))
        auction = auction.then(decisions[-1].call)
    return auction, tuple(decisions)
