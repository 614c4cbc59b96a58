"""A deal of bridge with three robots, and the review of a played board.

The server keeps nothing. A request names the deal by its seed and lists the moves so far, and the
answer has only what South may see until the deal is over.
"""

from itertools import accumulate
from typing import Annotated, Any, cast

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ....engines.bridge.card_game import BridgeWithCards
from ....engines.bridge.deals.double_dummy import best_cards, solve_board
from ....engines.bridge.explanation import explain_auction
from ....engines.bridge.laws.auction import parse_auction, parse_contract
from ....engines.bridge.laws.cards import (
    SEATS,
    Board,
    Deal,
    format_deal,
    parse_card,
    parse_deal,
    parse_seat,
    parse_vulnerability,
)
from ....engines.bridge.laws.state import State
from ....engines.bridge.net import NetBidder, NetPair
from ....engines.bridge.pbn import PbnGame, TableResult, WrittenPlay
from ....engines.bridge.scoring import ns_score_contract
from ....engines.interface import Budget
from ....engines.protocol.analyst import describe_choice
from ....errors import UserError
from ....runs.seeds import derive, fresh_seed
from ....workflows.bridge import review
from ...services import Services, Shared
from .auction import in_words, one_at_a_time

router = APIRouter()
_GAME, _SOUTH = BridgeWithCards(), 2
_ROBOT, _HINT = Budget(time_ms=1000), Budget(time_ms=4000)
_HINTS = 4
_CLAIM_LAYOUTS = 24
_Word = Annotated[str, Field(max_length=8)]
_Tricks = Annotated[int, Field(ge=0, le=13)]


class TableRequest(BaseModel):
    seed: int = Field(default_factory=fresh_seed, ge=0, lt=2**53)
    moves: list[_Word] = Field([], max_length=400)
    claim: _Tricks | None = None  # of the remaining tricks, for North-South

    def course(self) -> list[State]:
        """The position before each move, and the present one."""
        first = _GAME.chance(_GAME.initial(), self.seed, 0)
        return list(accumulate(self.moves, _GAME.play, initial=first))


class ReviewRequest(BaseModel):
    deal: str = Field(max_length=1000)
    dealer: str = "N"
    vulnerability: str = "None"
    auction: str = Field("", max_length=10_000)
    contract: str = Field("", max_length=20)  # such as 4SX W; by default the auction's
    tricks: _Tricks | None = None
    cards: list[_Word] = Field([], max_length=52)  # as `WrittenPlay`, with - for a gap
    leader: int | None = Field(None, ge=0, le=3)
    players: tuple[str, str, str, str] = ("", "", "", "")


def _is_yours(position: State) -> bool:
    """The person sits South, and declares for North too."""
    seat, play = position.to_move, position.play
    declares = play is not None and seat == play.contract.declarer and seat % 2 == _SOUTH % 2
    return not position.is_over and (seat == _SOUTH or declares)


def _robots(shared: Services, seed: int) -> NetPair:
    if not isinstance(engine := shared.bidders.get(NetBidder.name), NetBidder):
        raise UserError(f"this server has no {NetBidder.name}")
    pair = engine.start()
    pair.new_game(derive(seed, "robots"))
    return pair


def _claimed_tricks(position: State, claim: int) -> int:
    """The declarer's tricks in all. A claim must hold double dummy in the deal, and in others that
    the claimer cannot tell from it."""
    if not (play := position.play) or not play.cards or not _is_yours(position):
        raise UserError("you can claim at your turn, once the opening lead is made")
    if claim > (left := 13 - len(play.cards) // 4):
        raise UserError(f"only {left} tricks are left")
    declares = position.to_move == play.contract.declarer
    tricks = play.won + (claim if declares else left - claim)
    view = _GAME.seen(position, position.to_move)
    layouts = (_GAME.sample(view, view.to_move, seed) for seed in range(_CLAIM_LAYOUTS))
    for layout in (position, *layouts) if claim else ():
        best, _ = best_cards(cast(Deal, layout.hands), play)
        if best < tricks if declares else best > tricks:
            raise UserError("the robots refuse the claim, since the cards may lie badly: play on")
    return tricks


@router.post("/table")
def show_table(shared: Shared, request: TableRequest) -> dict[str, Any]:
    *earlier, position = request.course()
    deal, auction, play = position
    yours = [turn for turn, before in enumerate(earlier) if _is_yours(before)]
    yours += [] if request.claim is None else [len(earlier)]
    tricks = play.won if play else 0
    if request.claim is not None:
        tricks = _claimed_tricks(position, request.claim)
    is_over = position.is_over or request.claim is not None
    declares = play and play.cards and play.contract.declarer % 2 == _SOUTH % 2
    hands = _GAME.seen(position, play.contract.declarer if play and declares else _SOUTH).hands
    with one_at_a_time:
        calls = explain_auction(_robots(shared, request.seed), auction)
    shown = request.model_dump() | {
        "dealer": auction.dealer,
        "vulnerability": auction.vulnerability,
        "hands": [hand and hand.cards for hand in (deal if is_over else hands)],
        "calls": [call.to_json() | {"seat": call.seat} for call in calls],
        "contract": in_words(auction.contract) if auction.is_over else None,
        "declarer": play and play.contract.declarer,
        "cards": list(zip(play.seats, play.cards, strict=True)) if play else [],
        "won": play.won if play else 0,
        "turn": None if is_over else play.to_play if play else auction.to_call,
        "legal": _GAME.moves(position) if _is_yours(position) and not is_over else [],
        "undo": max(yours, default=None),  # how many moves stand if the person's last is taken back
    }
    if is_over:
        shown["result"] = {
            "deal": format_deal(cast(Deal, deal)),
            "tricks": tricks if play else None,
            "ns_score": ns_score_contract(auction.contract, tricks, auction.vulnerability),
        }
    return shown


@router.post("/table/robot")
def move_robot(shared: Shared, request: TableRequest) -> dict[str, Any]:
    position = request.course()[-1]
    if position.is_over or _is_yours(position):
        raise UserError("it is no robot's turn")
    with one_at_a_time:
        view = _GAME.seen(position, position.to_move)
        request.moves.append(_robots(shared, request.seed).analyze(view, _ROBOT).choices[0].move)
    return show_table(shared, request)


@router.post("/table/hint")
def give_hint(shared: Shared, request: TableRequest) -> list[dict[str, Any]]:
    if not _is_yours(position := request.course()[-1]):
        raise UserError("it is not your turn")
    with one_at_a_time:
        view = _GAME.seen(position, position.to_move)
        analysis = _robots(shared, request.seed).analyze(view, _HINT, _HINTS)
    return [describe_choice(_GAME, view, choice) for choice in analysis.choices]


@router.post("/review")
def review_board(request: ReviewRequest) -> dict[str, Any]:
    """What each call and card cost, double dummy."""
    conditions = parse_seat(request.dealer), parse_vulnerability(request.vulnerability)
    board = Board(1, parse_deal(request.deal), *conditions)
    auction = parse_auction(request.auction, *conditions)
    contract = auction.contract if auction.is_over else None
    contract = parse_contract(request.contract, "") if request.contract else contract
    cards = tuple(None if card == "-" else parse_card(card) for card in request.cards)
    result, written = TableResult(contract, request.tricks), WrittenPlay(cards, request.leader)
    game = PbnGame(board, auction, {}, result, written, request.players)
    solved, made = solve_board(board), enumerate(auction.calls)
    calls = zip(made, review.calls(game, solved.tricks), strict=True)
    return {
        "hands": [hand.cards for hand in board.deal],
        "dealer": board.dealer,
        "vulnerability": board.vulnerability,
        "contract": in_words(contract) if contract or auction.is_over else None,
        "declarer": contract and contract.declarer,
        "calls": [cost | {"call": c, "seat": SEATS[auction.seat(t)]} for (t, c), cost in calls],
        "played": review.review(game),
    }
