"""Bridge as a `Game`: North and South against East and West, each seeing one hand."""

from collections.abc import Sequence
from typing import Any, ClassVar, cast

import numpy as np

from ...errors import UserError
from ..files.position_json import refuse_unknown_keys
from ..inference.features import FeatureSet
from ..interface import Game, Outcome
from .deals.dealing import deal_rest
from .deals.double_dummy import TrickCache
from .formats.drawing import draw_auction, draw_hand
from .laws.auction import CALLS, Auction, continue_auction, parse_auction
from .laws.cards import (
    SEAT_NAMES,
    SEATS,
    Deal,
    Hand,
    format_deal,
    parse_deal,
    parse_hand,
    parse_seat,
    parse_vulnerability,
    rotation,
)
from .laws.state import State
from .policy.call_features import CALL_INPUTS
from .policy.trick_features import TRICK_INPUTS
from .scoring import ns_score_contract

_NO_HANDS = (None,) * 4


class Bridge(Game[State]):
    """A move is a call. The contract is scored double dummy, and points are the duplicate score."""

    name = "bridge"
    seats, sides, seat_names = 4, (0, 1, 0, 1), SEAT_NAMES
    hides = True
    chance_due = "the cards have not been dealt"
    _optional: ClassVar[dict[str, str]] = {"dealer": "N", "vulnerability": "None", "auction": ""}

    def initial(self) -> State:
        return State(_NO_HANDS, Auction(0, "None"))

    def chance(self, position: State, seed: int, turn: int) -> State:
        if any(position.hands):
            return position
        rng = np.random.default_rng(seed)
        return State(deal_rest(_NO_HANDS, rng), Auction(*rotation(int(rng.integers(1, 17)))))

    def to_move(self, position: State) -> int:
        return position.to_move

    def moves(self, position: State) -> list[str]:
        return list(filter(position.auction.allows, CALLS)) if any(position.hands) else []

    def play(self, position: State, move: str) -> State:
        auction = continue_auction(position.auction, move)
        if len(auction.calls) != len(position.auction.calls) + 1 or not any(position.hands):
            raise UserError(f"{move[:40]!r} is not a legal move")
        return position._replace(auction=auction)

    def outcome(self, position: State) -> Outcome | None:
        if not (position.is_over and all(position.hands)):
            return None
        auction = position.auction
        points = ns_score_contract(auction.contract, self._tricks(position), auction.vulnerability)
        return Outcome(float(points > 0) if points else 0.5, points)

    def _tricks(self, position: State) -> int:
        return TrickCache(cast(Deal, position.hands)).of(position.auction.contract)

    def seen(self, position: State, seat: int) -> State:
        """Once the board is over, all four hands are shown."""
        if position.is_over:
            return position
        hands = [hand if owner == seat else None for owner, hand in enumerate(position.hands)]
        return position._replace(hands=tuple(hands))

    def sample(self, view: State, seat: int, seed: int) -> State:
        """What the calls show depends on the players' methods: see `sampler.sample_layouts`."""
        return view._replace(hands=deal_rest(view.hands, np.random.default_rng(seed)))

    def parse(self, data: Any) -> State:
        """A whole `deal`, or the `hand` of `seat`, who by default is the player to move."""
        if not isinstance(data, dict) or ("hand" in data) == ("deal" in data):
            raise UserError('a bridge position is an object such as {"hand": "AK2.QJ43.T98.765"}')
        cards = ("deal",) if "deal" in data else ("hand", "seat")
        refuse_unknown_keys(data, (*cards, *self._optional))
        given = self._optional | {k: v for k, v in data.items() if v is not None or k == cards[0]}
        for key, value in given.items():
            if isinstance(value, list) and key in ("auction", "play"):
                given[key] = " ".join(map(str, value))
            elif not isinstance(value, str):
                raise UserError(f"{key} must be text")
        state = self._course(given)
        if "deal" in given:
            deal = given["deal"]
            return state._replace(hands=parse_deal(deal)) if deal else self.initial()
        if state.is_over:
            raise UserError(f"the {'play' if state.play else 'auction'} is over")
        hands: list[Hand | None] = [None] * 4
        hands[parse_seat(given.get("seat", SEATS[state.to_move]))] = parse_hand(given["hand"])
        return state._replace(hands=tuple(hands))

    def _course(self, given: dict[str, str]) -> State:
        """What everyone has seen of a position."""
        conditions = parse_seat(given["dealer"]), parse_vulnerability(given["vulnerability"])
        return State(_NO_HANDS, parse_auction(given["auction"], *conditions))

    def dump(self, position: State) -> Any:
        hands, auction, _ = position
        shown = [seat for seat, hand in enumerate(hands) if hand]
        if len(shown) in (0, 4):
            cards = {"deal": format_deal(cast(Deal, hands)) if shown else ""}
        else:
            cards = {"hand": str(hands[shown[0]])}
            cards |= {} if shown[0] == position.to_move else {"seat": SEATS[shown[0]]}
        conditions = {"dealer": SEATS[auction.dealer], "vulnerability": auction.vulnerability}
        return cards | conditions | {"auction": str(auction)}

    def draw(self, position: State) -> str:
        hands, auction, _ = position
        lines = [f"{SEAT_NAMES[s]:6} {draw_hand(hand)}" for s, hand in enumerate(hands) if hand]
        return "\n".join([*lines, f"Vul    {auction.vulnerability}", "", draw_auction(auction)])

    def feature_sets(self) -> Sequence[FeatureSet]:
        return CALL_INPUTS.feature_set, TRICK_INPUTS.feature_set
