"""A started bidder, and the auction that two of them make."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

from ...errors import UserError
from ..interface import Analysis, Budget, Choice, Player
from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import SEATS, Board, Hand
from .laws.state import State

FLOOR, NETWORK = "floor", "network"
OUTSIDE = "outside the system"


class Decision(NamedTuple):
    """A call and the reason for it."""

    call: str
    source: str  # "system", a convention's name, `FLOOR`, `NETWORK`, or an outside bidder's name
    rule: str
    alert: str = ""  # what an artificial call means


class ExplainedCall(NamedTuple):
    seat: int
    decision: Decision  # its source and rule are empty if no rule makes the call
    shown: Reading  # all that the caller has shown, this call included
    outside: bool  # the system makes the call with no hand that the caller had shown
    instead: Decision | None = None  # the bidder's own call with the hand, if that is another

    @property
    def meaning(self) -> str:
        """The rule's name with its alert, and whether the call is outside the system."""
        _, _, rule, alert = self.decision
        words = f"{rule} ({alert})" if alert not in ("", rule) else rule
        return ", ".join(filter(None, (words, OUTSIDE if self.outside else "")))

    @property
    def details(self) -> dict[str, Any]:
        """What an answer says with a listed call."""
        call = self.to_json()
        meaning = ": ".join(filter(None, (call["meaning"], call["shown"])))
        return {k: call[k] for k in ("source", "alert", "outside", "reading")} | {
            "meaning": meaning
        }

    def to_json(self) -> dict[str, Any]:
        call, source, rule, alert = self.decision
        ranges = {"hcp": self.shown.hcp, **self.shown.length}
        return {
            "seat": SEATS[self.seat],
            "call": call,
            "source": source,
            "rule": rule,
            "alert": alert or None,
            "meaning": self.meaning,
            "outside": self.outside,
            "shown": str(self.shown),
            "reading": {key: [spread.min, spread.max] for key, spread in ranges.items()},
            "instead": self.instead and self.instead._asdict(),
        }


BidBoard: TypeAlias = tuple[Auction, tuple[Decision, ...]]
"""A finished auction, and the decision behind each call."""


class Pair(Player[State]):
    """A started bidder, able to sit in any seat. Its answers depend on their arguments alone."""

    reads_by_card: ClassVar[bool] = False
    """It is told its opponents' convention card and not their readings, so it can be misled."""

    @abstractmethod
    def decide(self, hand: Hand, auction: Auction) -> Decision:
        """The next call of an unfinished auction, by the player who holds `hand`."""

    @abstractmethod
    def read(self, auction: Auction, side: int) -> tuple[Reading, ...]:
        """What the calls show of each seat's hand, as this pair sees it when it sits as `side`."""

    def read_caller(self, auction: Auction, *, opponent: bool = False) -> Reading:
        """What the player who made the last call has shown: one of this pair, or an `opponent`."""
        seat = auction.seat(len(auction.calls) - 1)
        return self.read(auction, (seat + opponent) % 2)[seat]

    def is_forcing(self, auction: Auction) -> bool:
        """Whether the last call, if it is this pair's, obliges partner to call again."""
        return False

    def describe(self, auction: Auction, call: str) -> Decision:
        """What `call` would mean as this pair's next call, to someone who cannot see the hand."""
        return Decision(call, "", "")

    def is_outside(self, auction: Auction, call: str) -> bool:
        """Whether this pair makes `call` with none of the hands that the caller has shown."""
        return False

    def explain(self, auction: Auction, call: str, own: Decision | None = None) -> ExplainedCall:
        """`call` as the next call. `own` is this pair's decision, if the hand is known."""
        decision = own if own and own.call == call else self.describe(auction, call)
        shown, outside = self.read_caller(auction.then(call)), self.is_outside(auction, call)
        instead = None if own is decision else own
        return ExplainedCall(auction.to_call, decision, shown, outside, instead)

    def analyze(self, position: State, budget: Budget, top: int = 1) -> Analysis:
        """One call with its meaning, whatever the budget and `top` are."""
        hand = position.hands[position.to_move]
        if hand is None:
            raise UserError(f"it is {SEATS[position.to_move]}'s turn, and that hand is not given")
        decision = self.decide(hand, position.auction)
        details = self.explain(position.auction, decision.call, decision).details
        return Analysis([Choice(decision.call, details=details)])

    def deepen(self, position: State, top: int = 1) -> Iterator[Analysis]:
        yield self.analyze(position, Budget())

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
