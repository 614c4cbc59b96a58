"""An auction as the next player to call understands it. Tables of rules are functions of this."""

import copy
import enum
from typing import Any, NamedTuple

from ....errors import UserError, nearest
from ..hand_sets.reading import Reading
from ..laws.auction import BIDS, GAME_LEVEL, HEIGHT, LOWEST_LEVELS, PASS, Auction
from ..laws.cards import SUITS

_GAMES = frozenset(bid for bid in BIDS if int(bid[0]) >= GAME_LEVEL[bid[1:]])


class Force(enum.IntEnum):
    """What a call asks of partner."""

    CLOSE = -1  # pass: the caller has placed the contract
    NONE = 0
    ROUND = 1  # bid once more, unless the next opponent does
    GAME = 2  # do not stop below game


class Meaning(NamedTuple):
    """What a call says to those who cannot see the hand."""

    call: str = PASS
    name: str = ""
    force: Force = Force.NONE
    alert: str = ""


_NOTHING_SAID = Meaning()


class KnobValues(dict[str, Any]):
    """The values of the knobs that a table may read."""

    def __missing__(self, name: str) -> Any:
        raise UserError(f"this convention declares no knob called {name}; {nearest(name, self)}")


class Position:
    """The public facts before a call. The dealer is seat 0, whoever dealt."""

    def __init__(
        self,
        auction: Auction,
        readings: tuple[Reading, ...],
        meanings: tuple[Meaning, ...],
        knobs: KnobValues,
        calls: tuple[str, ...] = (),
    ) -> None:
        self.auction, self.readings, self.meanings, self.knobs = auction, readings, meanings, knobs
        self.calls = calls
        """The calls from the opening bid on, which is what patterns match."""
        seat = len(meanings) % 4
        self.me, self.lho, self.partner, self.rho = readings[seat:] + readings[:seat]
        self.contract = contract = auction.contract
        bid = contract.bid if contract else ""
        self.ours = contract is not None and contract.declarer % 2 == seat % 2
        self.in_game = self.ours and bid in _GAMES
        """The contract is ours, and is game or more."""
        self.vulnerable = auction.vulnerable(seat)
        self.their_suits = self._their_suits()
        """The suits that an opponent has shown and we have not."""
        self.game_forced = self._game_forced()
        """Our side has forced to game and has not yet bid one."""
        self._levels = LOWEST_LEVELS[bid]

    def after(self, meaning: Meaning, shown: Reading, knobs: KnobValues) -> "Position":
        """The next player's position, once the caller has made a call that shows `shown`."""
        seat, call = len(self.meanings) % 4, meaning.call
        readings = (*self.readings[:seat], shown, *self.readings[seat + 1 :])
        calls = (*self.calls, call) if self.calls or call != PASS else ()
        return Position(self.auction.then(call), readings, (*self.meanings, meaning), knobs, calls)

    def with_knobs(self, knobs: KnobValues) -> "Position":
        position = copy.copy(self)
        position.knobs = knobs
        return position

    def said(self, turns_ago: int) -> Meaning:
        """The meaning of an earlier call: 2 is partner's last, 4 the caller's own."""
        return self.meanings[-turns_ago] if turns_ago <= len(self.meanings) else _NOTHING_SAID

    def acted(self, turns_ago: int) -> bool:
        """Whether partner (2) or the caller (4) has done anything but pass."""
        calls = self.calls[-turns_ago::-4]
        return calls.count(PASS) < len(calls)

    def level(self, strain: str) -> int:
        """The lowest level at which `strain` can be bid."""
        return self._levels[strain]

    def bid(self, strain: str, jump: int = 0) -> str:
        """The cheapest bid in `strain`, or the one `jump` levels above it."""
        return f"{self._levels[strain] + jump}{strain}"

    @property
    def passed_hand(self) -> bool:
        return len(self.auction.calls) >= 4 and not self.acted(4)

    @property
    def last_chance(self) -> bool:
        """A pass would end the auction."""
        return self.calls[-2:] == (PASS, PASS)

    @property
    def forced(self) -> bool:
        """A pass would leave partner in a forcing or artificial call, or short of a forced game."""
        partners = self.said(2)
        if (partners.force >= Force.ROUND or partners.alert) and self.calls[-1] not in HEIGHT:
            return True
        undoubled = self.contract is not None and not self.contract.penalty
        return self.game_forced and (self.ours or (self.last_chance and undoubled))

    def _their_suits(self) -> tuple[str, ...]:
        suits: tuple[str, ...] = ()
        for suit, left, right in zip(SUITS, self.lho.lows, self.rho.lows, strict=True):
            held = left if left > right else right
            if held >= 5 or (held >= 3 and suit in [call[1:] for call in self.calls[-1::-2]]):
                ours = max(self.me.length[suit].low, self.partner.length[suit].low)
                if ours <= max(held, 4):
                    suits += (suit,)
        return suits

    def _game_forced(self) -> bool:
        forced = False
        for call, _, force, _ in self.meanings[-2::-2]:
            if call in _GAMES:
                return False
            forced = forced or force == Force.GAME
        return forced
