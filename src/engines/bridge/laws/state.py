"""A board in progress, whole or as one seat sees it."""

from typing import NamedTuple

from .auction import Auction
from .cards import Hand


class State(NamedTuple):
    hands: tuple[Hand | None, ...]  # by seat; None if it is hidden, or not yet dealt
    auction: Auction

    @property
    def to_move(self) -> int:
        return self.auction.to_call
