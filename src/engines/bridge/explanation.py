"""An auction call by call: the rule behind each call, and what it shows of the hand."""

from ...errors import UserError
from .laws.auction import Auction
from .laws.cards import Board
from .pair import ExplainedCall, Pair


def explain_auction(pair: Pair, auction: Auction) -> list[ExplainedCall]:
    """What each call means if all four players use the methods of `pair`. No hand is needed."""
    return [pair.explain(auction.before(turn), call) for turn, call in enumerate(auction.calls)]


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
        calls.append(pair.explain(auction, call, own))
        auction = auction.then(call)
    return auction, calls
