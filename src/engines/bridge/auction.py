"""Calls, auctions and contracts. A call is its text: `Pass`, `X`, `XX`, `2C`, `3NT`."""

from functools import cached_property
from typing import NamedTuple

from ...errors import UserError
from .cards import SEATS, is_vulnerable

PASS, DOUBLE, REDOUBLE = "Pass", "X", "XX"
STRAINS = ("C", "D", "H", "S", "NT")
BIDS = tuple(f"{level}{strain}" for level in range(1, 8) for strain in STRAINS)
CALLS = (PASS, DOUBLE, REDOUBLE, *BIDS)
HEIGHT = {bid: height for height, bid in enumerate(BIDS)}
GAME_LEVEL = {"C": 5, "D": 5, "H": 4, "S": 4, "NT": 3}

_SPELLINGS = (
    {call.upper(): call for call in CALLS}
    | {f"{level}N": f"{level}NT" for level in range(1, 8)}
    | {"P": PASS, "DBL": DOUBLE, "DOUBLE": DOUBLE, "RDBL": REDOUBLE, "REDOUBLE": REDOUBLE}
)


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
        return self.seat(len(self.calls))

    @property
    def is_over(self) -> bool:
        return len(self.calls) >= 4 and self.calls[-3:] == (PASS,) * 3

    def vulnerable(self, seat: int) -> bool:
        return is_vulnerable(self.vulnerability, seat)

    def before(self, turn: int) -> "Auction":
        """The auction as it stood before the call with index `turn`."""
        return Auction(self.dealer, self.vulnerability, self.calls[:turn])

    def then(self, call: str) -> "Auction":
        """The auction after one more call; `UserError` if it is illegal."""
        if not self.allows(call):
            raise UserError(f"{call} is not a legal call after {str(self) or 'no calls'}")
        return Auction(self.dealer, self.vulnerability, (*self.calls, call))

    def allows(self, call: str) -> bool:
        if self.is_over:
            return False
        contract = self.contract
        if call in HEIGHT:
            return contract is None or HEIGHT[call] > HEIGHT[contract.bid]
        if contract is None or call == PASS:
            return call == PASS
        if contract.declarer % 2 == self.to_call % 2:
            return call == REDOUBLE and contract.penalty == DOUBLE
        return call == DOUBLE and not contract.penalty

    @cached_property
    def contract(self) -> Contract | None:
        """The contract if everyone passes from here; None while nobody has bid."""
        contract = None
        first_to_name: dict[tuple[int, str], int] = {}
        for turn, call in enumerate(self.calls):
            if call in HEIGHT:
                seat, strain = self.seat(turn), call[1:]
                declarer = first_to_name.setdefault((seat % 2, strain), seat)
                contract = Contract(int(call[0]), strain, "", declarer)
            elif call != PASS and contract:
                contract = contract._replace(penalty=call)
        return contract


def parse_auction(text: str, dealer: int = 0, vulnerability: str = "None") -> Auction:
    """An auction from calls with spaces or hyphens between them, such as `1NT Pass 2C`."""
    auction = Auction(dealer, vulnerability)
    for word in text.replace("-", " ").replace(",", " ").split():
        if word.upper() not in _SPELLINGS:
            raise UserError(f"{word!r} is not a call; write calls as 1C, 3NT, Pass, X or XX")
        auction = auction.then(_SPELLINGS[word.upper()])
    return auction
