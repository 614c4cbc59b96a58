"""An auction call by call: the rule behind each call, and what it shows of the hand."""

from typing import Any, NamedTuple

from ...errors import UserError
from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import SEATS, Board
from .pair import Decision, Pair

OUTSIDE = "outside the system"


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


def explain_auction(pair: Pair, auction: Auction) -> list[ExplainedCall]:
    """What each call means if all four players use the methods of `pair`. No hand is needed."""
    return [
        explain_call(pair, auction.before(turn), pair.describe(auction.before(turn), call))
        for turn, call in enumerate(auction.calls)
    ]


def explain_board(
    pair: Pair, board: Board, given: Auction | None = None
) -> tuple[Auction, list[ExplainedCall]]:
    """The finished auction and its calls. `pair` bids on from wherever `given` ends."""
    auction, calls = Auction(board.dealer, board.vulnerability), []
    if given and given.before(0) != auction:
        raise UserError("the auction's dealer and vulnerability are not the board's")
    while not auction.is_over:
        own, turn = pair.decide(board.deal[auction.to_call], auction), len(auction.calls)
        call = given.calls[turn] if given and turn < len(given.calls) else own.call
        if call == own.call:
            calls.append(explain_call(pair, auction, own))
        else:
            calls.append(explain_call(pair, auction, pair.describe(auction, call), own))
        auction = auction.then(call)
    return auction, calls


def explain_call(
    pair: Pair, before: Auction, decision: Decision, instead: Decision | None = None
) -> ExplainedCall:
    shown = pair.read_caller(before.then(decision.call))
    outside = pair.is_outside(before, decision.call)
    return ExplainedCall(before.to_call, decision, shown, outside, instead)
