"""Calls, auctions and contracts. A call is its text: `Pass`, `X`, `XX`, `2C`, `3NT`."""

import re
from functools import cache, cached_property
from typing import NamedTuple

from ....errors import UserError
from .cards import SEATS, SUITS, is_vulnerable, parse_seat

PASS, DOUBLE, REDOUBLE = "Pass", "X", "XX"
STRAINS = ("C", "D", "H", "S", "NT")
STRAINS_FROM_SPADES = (*SUITS, "NT")
BIDS = tuple(f"{level}{strain}" for level in range(1, 8) for strain in STRAINS)
CALLS = (PASS, DOUBLE, REDOUBLE, *BIDS)
CALL_NUMBERS = {call: number for number, call in enumerate(CALLS)}
HEIGHT = {bid: height for height, bid in enumerate(BIDS)}
LOWEST_LEVELS = {
    bid: {s: int(bid[0]) + (STRAINS.index(s) <= STRAINS.index(bid[1:])) for s in STRAINS}
    for bid in BIDS
} | {"": dict.fromkeys(STRAINS, 1)}
"""After each bid, and before any, the lowest level at which each strain can be bid."""
GAME_LEVEL = {"C": 5, "D": 5, "H": 4, "S": 4, "NT": 3}

_SPELLINGS = (
    {call.upper(): call for call in CALLS}
    | {f"{level}N": f"{level}NT" for level in range(1, 8)}
    | dict.fromkeys(("P", "NB"), PASS)
    | dict.fromkeys(("D", "DB", "DBL", "DBLE", "DOUBLE"), DOUBLE)
    | dict.fromkeys(("R", "RD", "RDBL", "RDBLE", "REDBL", "REDOUBLE"), REDOUBLE)
)
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤×", "CDHSCDHSX", "\ufe0e\ufe0f")  # emoji suits end in a selector
_ALL_PASS = "AP"
_PHRASES = (
    (re.compile(r"\bALL ?PASS\b"), _ALL_PASS),
    (re.compile(r"\bNO BID\b"), "P"),
    (re.compile(r"\b([1-7]) ?(?:NO[ -]?TRUMPS?|NT|N)\b"), r"\1NT"),
    (re.compile(r"\b([1-7]) ?(CLUB|DIAMOND|HEART|SPADE)S?\b"), lambda bid: bid[1] + bid[2][0]),
    (re.compile(r"\b([1-7])[ !]([CDHS])\b"), r"\1\2"),  # BBO writes a suit as !S
)
# Alerts, PBN's notes and marks, the brackets round opponents' calls, and separators.
_NOT_CALLS = re.compile(r"=\d+=?|\$\d+|[!?*()+,;:>→–—-]")


class Contract(NamedTuple):
    """Two contracts are equal only if level, strain, penalty and declarer all are."""

    level: int
    strain: str
    penalty: str  # "", "X" or "XX"
    declarer: int

    @property
    def bid(self) -> str:
        return f"{self.level}{self.strain}"

    def __str__(self) -> str:
        return f"{self.bid}{self.penalty} {SEATS[self.declarer]}"


class _Calls(NamedTuple):
    dealer: int
    vulnerability: str
    calls: tuple[str, ...] = ()


class Auction(_Calls):
    """Everything that all four players know: the dealer, the vulnerability and the calls."""

    def __str__(self) -> str:
        return " ".join(self.calls)

    def seat(self, turn: int) -> int:
        """Who makes the call with index `turn`."""
        return (self.dealer + turn) % 4

    @property
    def to_call(self) -> int:
        return (self.dealer + len(self.calls)) % 4

    @property
    def is_over(self) -> bool:
        return len(self.calls) >= 4 and self.calls[-3:] == (PASS, PASS, PASS)

    def vulnerable(self, seat: int) -> bool:
        return is_vulnerable(self.vulnerability, seat)

    def before(self, turn: int) -> "Auction":
        """The auction as it stood before the call with index `turn`."""
        return Auction(self.dealer, self.vulnerability, self.calls[:turn])

    def then(self, call: str) -> "Auction":
        """The auction after one more call; `UserError` if it is illegal."""
        if call not in self.legal_calls:
            raise UserError(f"{call} is not a legal call after {str(self) or 'no calls'}")
        return Auction(self.dealer, self.vulnerability, (*self.calls, call))

    def allows(self, call: str) -> bool:
        return call in self.legal_calls

    @property
    def legal_calls(self) -> frozenset[str]:
        return frozenset() if self.is_over else _legal_calls(self.contract, self.to_call % 2)

    @cached_property
    def contract(self) -> Contract | None:
        """The contract if everyone passes from here; None while nobody has bid."""
        calls, penalty = self.calls, ""
        for turn in reversed(range(len(calls))):
            call = calls[turn]
            if call in HEIGHT:
                first = next(t for t in range(turn % 2, turn + 1, 2) if calls[t][1:] == call[1:])
                return Contract(int(call[0]), call[1:], penalty, self.seat(first))
            if call != PASS and not penalty:
                penalty = call
        return None


@cache
def _legal_calls(contract: Contract | None, side: int) -> frozenset[str]:
    if contract is None:
        return frozenset((PASS, *BIDS))
    calls = {PASS, *BIDS[HEIGHT[contract.bid] + 1 :]}
    ours = contract.declarer % 2 == side
    if ours and contract.penalty == DOUBLE:
        calls.add(REDOUBLE)
    elif not ours and not contract.penalty:
        calls.add(DOUBLE)
    return frozenset(calls)


def parse_contract(text: str, declarer: str) -> Contract | None:
    """A contract such as `4S`, `3NTX` or `4SXX W`, by `declarer` if it names no seat, or `Pass`."""
    compact = "".join(text.split()).upper().translate(_SYMBOLS)
    if _SPELLINGS.get(compact) == PASS:
        return None
    if not (found := re.fullmatch(r"([1-7])(NT?|[CDHS])(X{0,2}|R)([NESW]?)", compact)):
        raise UserError(f"{text[:40]!r} is not a contract; write it as 4S, 3NTX or Pass")
    level, strain, penalty, seat = found.groups()
    if not (seat or declarer):
        raise UserError(f"{text} has no declarer")
    strain, penalty = "NT" if strain == "N" else strain, REDOUBLE if penalty == "R" else penalty
    return Contract(int(level), strain, penalty, parse_seat(seat or declarer))


def parse_auction(text: str, dealer: int = 0, vulnerability: str = "None") -> Auction:
    """An auction as players and programs write it: `1NT Pass 2C`, `1♠! =1= (Dbl) - AP`."""
    return continue_auction(Auction(dealer, vulnerability), text)


def continue_auction(auction: Auction, text: str) -> Auction:
    """`auction` with the calls of `text` added."""
    text = " ".join(text.upper().translate(_SYMBOLS).split())
    for phrase, spelling in _PHRASES:
        text = phrase.sub(spelling, text)
    for word in _NOT_CALLS.sub(" ", text).split():
        if word == _ALL_PASS:
            while not auction.is_over:
                auction = auction.then(PASS)
        elif word in _SPELLINGS:
            auction = auction.then(_SPELLINGS[word])
        else:
            raise UserError(f"{word[:40]!r} is not a call; write calls as 1C, 3NT, Pass, X or XX")
    return auction
