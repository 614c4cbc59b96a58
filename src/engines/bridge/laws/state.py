"""A board in progress, whole or as one seat sees it."""

from typing import NamedTuple

from .auction import Auction
from .cards import Hand
from .play import Play


class State(NamedTuple):
    hands: tuple[Hand | None, ...]  # by seat, as dealt; None if it is hidden, or not yet dealt
    auction: Auction
    play: Play | None = None  # from the end of the auction, in a game that plays the cards

    @property
    def to_move(self) -> int:
        return self.play.chooser if self.play else self.auction.to_call

    @property
    def is_over(self) -> bool:
        return self.play.is_over if self.play else self.auction.is_over
