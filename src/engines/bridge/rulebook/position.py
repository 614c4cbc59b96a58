"""An auction as the next player to call understands it. Tables of rules are functions of this."""

import itertools
from typing import Any

import numpy as np

from ....errors import UserError, nearest
from ..hand_sets.reading import Reading
from ..laws.auction import LOWEST_LEVELS, PASS, Auction
from ..laws.cards import MAJORS, SUITS
from .facts import FACTS, Facts, find_facts
from .meanings import Force, Meaning

__all__ = ["Force", "KnobValues", "Meaning", "Position"]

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
        facts_record: np.ndarray | None = None,  # if it has been found already
    ) -> None:
        self.auction, self.readings, self.meanings, self.knobs = auction, readings, meanings, knobs
        self.calls = tuple(itertools.dropwhile(PASS.__eq__, auction.calls))
        """The calls from the opening bid on, which is what patterns match."""
        seat = len(meanings) % 4
        self.me, self.lho, self.partner, self.rho = readings[seat:] + readings[:seat]
        self.figures = np.array([r.figures for r in (self.me, self.lho, self.partner, self.rho)])
        self.vulnerable = auction.vulnerable(seat)
        if facts_record is None:
            facts_record = np.empty(1, FACTS)
            find_facts(self.said_codes(), self.figures, self.vulnerable, facts_record)
        self.facts_record = facts_record
        self.facts = facts = Facts._make(self.facts_record.item())
        """`Facts` explains the next six."""
        self.ours, self.in_game = bool(facts.ours), bool(facts.in_game)
        self.forced, self.game_forced = bool(facts.forced), bool(facts.game_forced)
        self.last_chance, self.their_suits = bool(facts.last_chance), facts.their_suits
        self.contract = auction.contract
        self._levels = LOWEST_LEVELS[self.contract.bid if self.contract else ""]

    def after(self, meaning: Meaning, shown: Reading, knobs: KnobValues) -> "Position":
        """The next player's position, once the caller has made a call that shows `shown`."""
        seat = len(self.meanings) % 4
        readings = (*self.readings[:seat], shown, *self.readings[seat + 1 :])
        return Position(self.auction.then(meaning.call), readings, (*self.meanings, meaning), knobs)

    def with_knobs(self, knobs: KnobValues) -> "Position":
        position = object.__new__(Position)  # `copy.copy` takes five times as long
        vars(position).update(vars(self), knobs=knobs)
        return position

    def said_codes(self) -> np.ndarray:
        return np.array([meaning.code() for meaning in self.meanings], np.int64)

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
    def only_passed(self) -> bool:
        """The caller has had a turn, and has done nothing but pass."""
        return len(self.auction.calls) >= 4 and not self.acted(4)

    @property
    def seat(self) -> int:
        """1 if the caller is the dealer, and so on to 4."""
        return len(self.auction.calls) % 4 + 1

    @property
    def passed_hand(self) -> bool:
        """The caller had the chance to open, and passed."""
        return self.seat <= self._first_passes

    @property
    def partner_passed_hand(self) -> bool:
        return (self.seat + 1) % 4 < self._first_passes

    @property
    def _first_passes(self) -> int:
        return len(self.auction.calls) - len(self.calls)

    @property
    def agreed_suit(self) -> str | None:
        """A suit that we have both bid naturally, or in which we have shown eight cards.

        Of several, a major comes before a minor, and then the one in which we expect more cards.
        """
        mine, partners = (
            {said.call[1:] for said in self.meanings[-turns_ago::-4] if not said.alert}
            for turns_ago in (4, 2)
        )
        held = {suit: (self.me.length[suit], self.partner.length[suit]) for suit in SUITS}
        fits = [s for s in SUITS if s in mine & partners or sum(each.min for each in held[s]) >= 8]
        return max(
            (suit for suit in fits if suit not in self.their_suits),
            key=lambda suit: (suit in MAJORS, sum(each.mean for each in held[suit])),
            default=None,
        )
