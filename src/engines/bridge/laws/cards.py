"""Hands, deals and boards. Seats are 0 to 3, clockwise from North; a side is its seats' parity."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple, TypeAlias

from ....errors import UserError

SEATS = ("N", "E", "S", "W")
SEAT_NAMES = ("North", "East", "South", "West")
SUITS = ("S", "H", "D", "C")
MAJORS, MINORS = SUITS[:2], SUITS[2:]
SUIT_NAMES = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}
RANKS = "AKQJT98765432"
PACK = tuple(suit + rank for suit in SUITS for rank in RANKS)
HIGH_CARD_POINTS = {"A": 4, "K": 3, "Q": 2, "J": 1}
VULNERABILITIES = ("None", "NS", "EW", "All")
"""In this order, bit `side` of the index says whether that side is vulnerable."""
SHAPE_INDEX = {
    (*lengths, 13 - sum(lengths)): index
    for index, lengths in enumerate(
        lengths for lengths in itertools.product(range(14), repeat=3) if sum(lengths) <= 13
    )
}
"""The 560 shapes, spades first, each with its number."""

_SUIT_SYMBOLS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC", "-–—:\ufe0e\ufe0f")
_NAMED_SUIT = re.compile(r"([SHDC])([^SHDC]*)")
_SPELLINGS = {
    "None": ("NONE", "LOVE", "-", "O", "0", "NIL", "NEITHER", "LOVEALL"),
    "NS": ("NS", "N-S", "N/S", "NORTH-SOUTH"),
    "EW": ("EW", "E-W", "E/W", "EAST-WEST"),
    "All": ("ALL", "BOTH", "B", "GAMEALL"),
}


@cache
def holding_hcp(holding: str) -> int:
    return sum(HIGH_CARD_POINTS.get(rank, 0) for rank in holding)


@dataclass(frozen=True)
class Hand:
    """Thirteen cards: one holding a suit, spades first, each from its highest rank down."""

    holdings: tuple[str, ...]
    shape: tuple[int, ...] = field(init=False, repr=False, compare=False)
    hcp: int = field(init=False, repr=False, compare=False)
    shape_index: int = field(init=False, repr=False, compare=False)
    """Its shape's number in `SHAPE_INDEX`, or one past the last if it has not thirteen cards."""

    def __post_init__(self) -> None:
        shape, hcp = tuple(map(len, self.holdings)), sum(map(holding_hcp, self.holdings))
        index = SHAPE_INDEX.get(shape, len(SHAPE_INDEX))
        vars(self).update(shape=shape, hcp=hcp, shape_index=index)

    def __getitem__(self, suit: str) -> str:
        return self.holdings[SUITS.index(suit)]

    def __str__(self) -> str:
        return ".".join(self.holdings)

    @property
    def cards(self) -> list[str]:
        """Each card as its suit and rank, such as `SA`."""
        return [suit + rank for suit in SUITS for rank in self[suit]]


Deal: TypeAlias = tuple[Hand, ...]
"""The four hands, by seat."""


class Board(NamedTuple):
    """A deal and the conditions that it is bid under."""

    number: int
    deal: Deal
    dealer: int
    vulnerability: str


def is_vulnerable(vulnerability: str, seat: int) -> bool:
    return bool(VULNERABILITIES.index(vulnerability) >> seat % 2 & 1)


def rotation(number: int) -> tuple[int, str]:
    """The dealer and vulnerability of a board by the Laws' cycle of sixteen, from board 1."""
    turn, dealer = divmod(number - 1, 4)
    return dealer, VULNERABILITIES[(turn + dealer) % 4]


def parse_seat(text: str) -> int:
    """A seat from its initial or its name, in either case."""
    for seat, name in enumerate(SEAT_NAMES):
        if text.strip().capitalize() in (name, name[0]):
            return seat
    raise UserError(f"{text!r} is not a seat; choose from N, E, S, W")


def parse_vulnerability(text: str) -> str:
    """One of `VULNERABILITIES`, from any of the spellings that programs write."""
    for name, spellings in _SPELLINGS.items():
        if "".join(text.split()).upper() in spellings:
            return name
    raise UserError(f"{text!r} is not a vulnerability; choose from None, NS, EW, All")


def parse_card(text: str) -> str:
    """One of `PACK`, from a spelling such as `SA`, `as` or `♥10`."""
    compact = "".join(text.split()).upper().replace("10", "T").translate(_SUIT_SYMBOLS)
    for card in (compact, compact[::-1]):
        if card in PACK:
            return card
    raise UserError(f"{text.strip()[:40]!r} is not a card; write cards as SA, HT or C2")


def parse_hand(text: str) -> Hand:
    """A hand such as `AK2.QJ43.T98.765` or `♠AK2 ♥QJ43 ♦1098 ♣765`. A void may be `-`."""
    compact = "".join(text.split()).upper().replace("10", "T").translate(_SUIT_SYMBOLS)
    holdings = compact.split(".")
    if compact[:1] in SUITS:
        named = _NAMED_SUIT.findall(compact)
        by_suit = {suit: holding.rstrip(".,") for suit, holding in named}
        if len(by_suit) < len(named):
            raise UserError(f"the hand {text!r} names a suit twice")
        holdings = [by_suit.get(suit, "") for suit in SUITS]
    if len(holdings) != 4:
        raise UserError(f"the hand {text!r} is not four suits with dots between them")
    for suit, holding in zip(SUITS, holdings, strict=True):
        for rank in holding:
            if rank not in RANKS:
                raise UserError(f"the hand {text!r} holds {rank!r}, which is not a rank")
            if holding.count(rank) > 1:
                raise UserError(f"the hand {text!r} holds {suit}{rank} twice")
    if (count := sum(map(len, holdings))) != 13:
        raise UserError(f"the hand {text!r} has {count} cards, not 13")
    return Hand(tuple("".join(sorted(holding, key=RANKS.index)) for holding in holdings))


def parse_deal(text: str) -> Deal:
    """A deal as PBN writes it: the first hand's seat, a colon, and four hands clockwise.

    One hand may be `-`, and gets the cards that are left.
    """
    first, colon, rest = text.partition(":")
    if not colon:
        raise UserError(f"the deal {text!r} does not begin with a seat and a colon, such as N:")
    given = [hand for hand in rest.split() if hand != "-"]
    if len(rest.split()) != 4 or len(given) < 3:
        raise UserError(f"the deal gives {len(given)} hands, not 4")
    hands = [parse_hand(hand) for hand in given]
    held = Counter(card for hand in hands for card in hand.cards)
    card, copies = held.most_common(1)[0]
    if copies > 1:
        raise UserError(f"the deal is not 52 distinct cards: {card} is in {copies} hands")
    if len(hands) == 3:
        left = ("".join(rank for rank in RANKS if suit + rank not in held) for suit in SUITS)
        hands.insert(rest.split().index("-"), Hand(tuple(left)))
    return tuple(hands[(seat - parse_seat(first)) % 4] for seat in range(4))


def format_deal(deal: Deal, first: int = 0) -> str:
    """As PBN writes it, from the seat `first`."""
    return f"{SEATS[first]}:" + " ".join(map(str, deal[first:] + deal[:first]))
