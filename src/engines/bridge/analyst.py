"""A bidder on the line protocol."""

import time
from typing import Any

from ...errors import UserError
from ..files.position_json import refuse_unknown_keys
from ..interface import Budget
from ..protocol import Analyst
from .explanation import explain_call
from .formats.drawing import draw_auction, draw_hand
from .laws.auction import Auction, parse_auction
from .laws.cards import SEAT_NAMES, Hand, parse_hand, parse_seat, parse_vulnerability
from .pair import Pair

_DEFAULTS = {"dealer": "N", "vulnerability": "None", "auction": ""}


def parse_position(position: Any) -> tuple[Hand, Auction]:
    """The hand of the player to call, and the auction so far."""
    if not isinstance(position, dict) or "hand" not in position:
        raise UserError('a bridge position is an object such as {"hand": "AK2.QJ43.T98.765"}')
    refuse_unknown_keys(position, ("hand", *_DEFAULTS))
    given = _DEFAULTS | {key: value for key, value in position.items() if value is not None}
    if isinstance(given["auction"], list):
        given["auction"] = " ".join(map(str, given["auction"]))
    for key in ("hand", *_DEFAULTS):
        if not isinstance(given.get(key), str):
            raise UserError(f"{key} must be text")
    dealer, vulnerability = parse_seat(given["dealer"]), parse_vulnerability(given["vulnerability"])
    auction = parse_auction(given["auction"], dealer, vulnerability)
    if auction.is_over:
        raise UserError("the auction is over")
    return parse_hand(given["hand"]), auction


class BiddingAnalyst(Analyst):
    """Gives one call, and takes all four players to be using the bidder's methods."""

    game = "bridge"

    def __init__(self, name: str, pair: Pair) -> None:
        self.name, self._pair = name, pair

    def answer(self, position: Any, budget: Budget, top: int) -> dict[str, Any]:
        hand, auction = parse_position(position)
        began = time.process_time()
        decision = self._pair.decide(hand, auction)
        call = explain_call(self._pair, auction, decision).to_json()
        shown = call["shown"]
        meaning = f"{call['meaning']}: {shown}" if call["meaning"] else str(shown)
        move = {"move": decision.call, "meaning": meaning}
        move |= {key: call[key] for key in ("source", "alert", "outside", "reading")}
        return {"moves": [move], "cpu_ms": round(1000 * (time.process_time() - began), 3)}

    def draw(self, position: Any) -> str:
        hand, auction = parse_position(position)
        holder = f"{SEAT_NAMES[auction.to_call]}, vul {auction.vulnerability}"
        return f"{holder}: {draw_hand(hand)}\n\n{draw_auction(auction)}"
