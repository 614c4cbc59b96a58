"""A bridge deal's auction, with each call explained."""

import threading
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ....engines.bridge.bidder import Bidder
from ....engines.bridge.deals.dealing import SeededBoards
from ....engines.bridge.explanation import explain_board
from ....engines.bridge.laws.auction import Contract, parse_auction
from ....engines.bridge.laws.cards import (
    SEAT_NAMES,
    SEATS,
    Board,
    format_deal,
    parse_deal,
    parse_seat,
    parse_vulnerability,
)
from ....engines.bridge.pbn import PbnGame, parse_pbn
from ....errors import UserError
from ....runs.seeds import fresh_seed
from ...opponents import offer
from ...services import Shared, Upload

router = APIRouter()
one_at_a_time = threading.Lock()  # EPBot cannot be called from two threads


class DealRequest(BaseModel):
    bidder: str
    deal: str = Field("", max_length=1000)  # empty for a random one
    dealer: str = "N"
    vulnerability: str = "None"
    auction: str = Field("", max_length=10_000)


@router.get("/bidders")
def list_bidders(shared: Shared) -> list[tuple[str, str]]:
    """The natural bidder first, since its rules explain the most."""
    names = sorted(shared.bidders, key=lambda name: name != "bridge_natural")
    return [(name, offer(name, shared.bidders[name]).label) for name in names]


@router.post("/boards")
def read_boards(content: Upload) -> dict[str, Any]:
    file = parse_pbn(content, most=10_000)
    boards = [
        {
            "number": game.board.number,
            "deal": format_deal(game.board.deal),
            "dealer": SEATS[game.board.dealer],
            "vulnerability": game.board.vulnerability,
            "auction": str(game.auction or ""),
            "notes": game.notes,
            "contract": game.result and in_words(game.result.contract),
            "tricks": game.result and game.result.tricks,
            "played": _played(game),
        }
        for game in file.games
    ]
    return {"boards": boards, "warnings": file.warnings + file.auction_warnings}


@router.post("/auction")
def explain(shared: Shared, request: DealRequest) -> dict[str, Any]:
    """The given calls, and the bidder's own from there to the end."""
    if not isinstance(bidder := shared.bidders.get(request.bidder), Bidder):
        raise UserError(f"this server has no bidder called {request.bidder}")
    text = request.deal.strip()
    deal = parse_deal(text) if text else SeededBoards(fresh_seed()).board(1).deal
    board = Board(1, deal, parse_seat(request.dealer), parse_vulnerability(request.vulnerability))
    given = parse_auction(request.auction, board.dealer, board.vulnerability)
    with one_at_a_time:
        auction, calls = explain_board(bidder.start(), board, given)
    return {
        "deal": format_deal(deal),
        "vulnerability": board.vulnerability,
        "hands": [{"suits": hand.holdings, "hcp": hand.hcp} for hand in deal],
        "calls": [call.to_json() | {"seat": call.seat} for call in calls],
        "given": len(given.calls),
        "contract": in_words(auction.contract),
    }


def _played(game: PbnGame) -> dict[str, Any] | None:
    """What the review of a board needs besides the deal and the auction."""
    if not game.result:
        return None
    return {
        "contract": str(game.result.contract or "Pass"),
        "tricks": game.result.tricks,
        "cards": " ".join(card or "-" for card in game.play.cards[:52]),
        "leader": game.play.leader,
        "players": [name[:100] for name in game.players],
    }


def in_words(contract: Contract | None) -> str:
    if contract is None:
        return "Passed out"
    return f"{contract.bid}{contract.penalty} by {SEAT_NAMES[contract.declarer]}"
