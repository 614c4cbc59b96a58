"""An auction as the next player to call understands it, and the rules that apply there."""

import functools
import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .auction import GAME_LEVEL, HEIGHT, PASS, STRAINS, Auction
from .bidder import FLOOR, Decision, Pair
from .cards import SUITS, VULNERABILITIES, Hand
from .floor import floor
from .hands import ALL, Cells, length
from .reading import POSSIBLE, Reading, reading
from .rules import Book, Convention, Force, Rule

SYSTEM = "system"


class System(NamedTuple):
    """Everything that a pair has agreed."""

    books: tuple[Book, ...]
    conventions: tuple[tuple[str, Convention], ...]
    notrump: tuple[int, int]


class Meaning(NamedTuple):
    """What a call says to those who cannot see the hand."""

    call: str = PASS
    name: str = ""
    force: Force = Force.NONE
    alert: str = ""


class Option(NamedTuple):
    """A rule that some hand can reach in a position."""

    rule: Rule
    source: str
    cells: Cells  # the hands that it stands for


class Position:
    """The public facts before a call. The dealer is seat 0, whoever dealt.

    `sides` holds the dealer's side, then the other: each a system, or an outside bidder that is
    asked what its calls mean.
    """

    def __init__(
        self,
        sides: tuple[System | Pair, ...],
        auction: Auction,
        readings: tuple[Reading, ...],
        meanings: tuple[Meaning, ...],
    ) -> None:
        self.sides, self.auction, self.readings, self.meanings = sides, auction, readings, meanings
        seat = auction.to_call
        self.me, self.lho, self.partner, self.rho = (readings[(seat + i) % 4] for i in range(4))
        self.calls = tuple(itertools.dropwhile(PASS.__eq__, auction.calls))
        """The calls from the opening bid on, which is what patterns match."""
        self.contract = auction.contract
        self.ours = self.contract is not None and self.contract.declarer % 2 == seat % 2
        self.vulnerable = auction.vulnerable(seat)

    @property
    def system(self) -> System:
        system = self.sides[self.auction.to_call % 2]
        assert isinstance(system, System)
        return system

    def said(self, turns_ago: int) -> Meaning:
        """The meaning of an earlier call: 2 is partner's last, 4 the caller's own."""
        return self.meanings[-turns_ago] if turns_ago <= len(self.meanings) else Meaning()

    def acted(self, turns_ago: int) -> bool:
        """Whether partner (2) or the caller (4) has done anything but pass."""
        return any(call != PASS for call in self.calls[-turns_ago::-4])

    def level(self, strain: str) -> int:
        """The lowest level at which `strain` can be bid."""
        if self.contract is None:
            return 1
        return self.contract.level + (STRAINS.index(strain) <= STRAINS.index(self.contract.strain))

    def bid(self, strain: str, jump: int = 0) -> str:
        """The cheapest bid in `strain`, or the one `jump` levels above it."""
        return f"{self.level(strain) + jump}{strain}"

    @property
    def passed_hand(self) -> bool:
        return len(self.auction.calls) >= 4 and not self.acted(4)

    @property
    def last_chance(self) -> bool:
        """A pass would end the auction."""
        return self.calls[-2:] == (PASS, PASS)

    @cached_property
    def their_suits(self) -> tuple[str, ...]:
        """The suits that an opponent has shown and we have not."""
        named = {call[1:] for call in self.calls[-1::-2]}
        return tuple(
            suit
            for suit in SUITS
            if (held := max(self.lho.length[suit].low, self.rho.length[suit].low))
            >= (3 if suit in named else 5)
            and max(self.me.length[suit].low, self.partner.length[suit].low) < max(held, 4) + 1
        )

    @property
    def in_game(self) -> bool:
        """The contract is ours, and is game or more."""
        contract = self.contract
        return self.ours and contract is not None and contract.level >= GAME_LEVEL[contract.strain]

    @cached_property
    def game_forced(self) -> bool:
        """Our side has forced to game and has not yet bid one."""
        ours = self.meanings[-2::-2]
        bids = [meaning.call for meaning in ours if meaning.call in HEIGHT]
        reached = any(int(bid[0]) >= GAME_LEVEL[bid[1:]] for bid in bids)
        return not reached and any(meaning.force == Force.GAME for meaning in ours)

    @property
    def forced(self) -> bool:
        """A pass would leave partner in a forcing or artificial call, or short of a forced game."""
        partners = self.said(2)
        if (partners.force >= Force.ROUND or partners.alert) and self.calls[-1] not in HEIGHT:
            return True
        undoubled = self.contract is not None and not self.contract.penalty
        return self.game_forced and (self.ours or (self.last_chance and undoubled))

    @cached_property
    def options(self) -> list[Option]:
        """The rules for the hands that the caller can hold, in the order of trying."""
        return list(self._options(self.me.cells))

    def decide(self, hand: Hand) -> Decision:
        # A hand can lie outside its own reading when someone else made its earlier calls.
        options = self.options if hand in self.me else self._options(POSSIBLE)
        rule, source, _ = next(option for option in options if option.rule.when.holds(hand))
        return Decision(rule.call, source, rule.name, rule.alert)

    def explain(self, call: str) -> tuple[Meaning, Reading]:
        """What `call` would mean here, and all that it would leave known of the caller's hand."""
        side = self.sides[self.auction.to_call % 2]
        if isinstance(side, Pair):
            seat = self.auction.to_call
            return Meaning(call), side.read(self.auction.then(call), seat % 2)[seat]
        options = [option for option in self.options if option.rule.call == call]
        options = options or [o for o in self._options(POSSIBLE) if o.rule.call == call]
        if not options:  # not a call of this system: a suit is taken at its word
            shown = (length[call[1:]] >= 4).may if call[1:] in SUITS else ALL
            return Meaning(call), reading(self.me.cells & shown or shown)
        rule = max((option.rule for option in options), key=lambda r: (bool(r.alert), r.force))
        cells = functools.reduce(int.__or__, (option.cells for option in options))
        return Meaning(call, rule.name, rule.force, rule.alert), reading(cells)

    def _options(self, left: Cells) -> Iterator[Option]:
        """Each rule stands for the hands that meet it and that no earlier rule is sure to take."""
        agreed, extra = self._agreed()
        reserved = {rule.call for rule, _ in agreed if not _open_to_all(rule)}
        unread = left
        for rule, source in itertools.chain(agreed, ((r, FLOOR) for r in floor(self, reserved))):
            cells = rule.when.may & unread
            if cells and self.auction.allows(rule.call):
                yield Option(rule, source, cells)
                left ^= left & rule.when.must
                if source not in extra:
                    unread ^= unread & rule.when.must
                if not left:
                    return

    def _agreed(self) -> tuple[list[tuple[Rule, str]], set[str]]:
        """The rules with their sources, and the conventions that use only idle calls here.

        Such a convention leaves the readings of all other calls as they are, so that it changes
        nothing on a deal where it is not used.
        """
        books = [(name, convention.book) for name, convention in self.system.conventions]
        if isinstance(theirs := self.sides[1 - self.auction.to_call % 2], System):
            books += [(name, convention.defence) for name, convention in theirs.conventions]
        added = [(rule, name) for name, book in books for rule in book.rules(self)]
        base = [rule for book in self.system.books for rule in book.rules(self)]
        busy = {PASS, *(rule.call for rule in base)}
        extra = {name for name, _ in books} - {name for rule, name in added if rule.call in busy}
        names = {(rule.call, rule.name) for rule, _ in added}
        taken = {call for call, _ in names} - {PASS}
        kept = [(r, SYSTEM) for r in base if r.call not in taken or (r.call, r.name) in names]
        return sorted(added + kept, key=lambda pair: -pair[0].priority), extra


def _open_to_all(rule: Rule) -> bool:
    """A pass, or a natural bid of game, which the floor may make with other hands as well."""
    natural = not rule.alert and rule.force <= Force.NONE
    return rule.call == PASS or (natural and rule.call in ("3NT", "4H", "4S", "5C", "5D"))


def position(auction: Auction, north_south: System | Pair, east_west: System | Pair) -> Position:
    """The position after `auction` between these two sides."""
    first, second = auction.dealer, auction.dealer + 1
    sides = (north_south, east_west)
    vulnerability = VULNERABILITIES[auction.vulnerable(first) + 2 * auction.vulnerable(second)]
    return _position((sides[first % 2], sides[second % 2]), vulnerability, auction.calls)


@functools.lru_cache(maxsize=2048)
def _position(
    sides: tuple[System | Pair, ...], vulnerable: str, calls: tuple[str, ...]
) -> Position:
    auction = Auction(0, vulnerable, calls)
    if not calls:
        return Position(sides, auction, (reading(ALL),) * 4, ())
    before = _position(sides, vulnerable, calls[:-1])
    meaning, shown = before.explain(calls[-1])
    readings = list(before.readings)
    readings[before.auction.to_call] = shown
    return Position(sides, auction, tuple(readings), (*before.meanings, meaning))
