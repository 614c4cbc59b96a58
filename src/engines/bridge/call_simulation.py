"""What each plausible call scores when layouts that fit the auction are bid out and solved."""

import time
from dataclasses import replace

import numpy as np

from ..interface import Analysis, Budget
from .batch.bidding import bid_out
from .deals.double_dummy import TrickCache
from .hand_sets.reading import Reading
from .laws.auction import CALLS, PASS, Auction, Contract
from .laws.cards import SUITS, Deal, Hand
from .laws.holdings import holdings_of
from .natural import NaturalPair
from .ranking import ranked
from .sampler import sample_layouts
from .scoring import ns_score_contract

_NEAREST_CALLS = 13  # a pass, a double and two levels of bids; higher ones only if they fit exactly
_POINTS_A_CARD = 2


def rank_calls(
    pair: NaturalPair,
    hand: Hand,
    auction: Auction,
    *,
    top: int,
    layouts: int,
    budget: Budget,
    rng: np.random.Generator,
) -> Analysis:
    """The pair's own call and the others that describe the hand best, `top` in all."""
    ends, seat = time.thread_time() + (budget.time_ms or np.inf) / 1000, auction.to_call
    own = pair.decide(hand, auction)
    calls = _plausible(pair, hand, auction, own.call)[: top or None]
    deals = sample_layouts(hand, seat, pair.read(auction, seat % 2), layouts, rng)
    contracts = [_contracts(pair, auction.then(call), seat % 2, deals) for call in calls]
    points = []
    for deal, *reached in zip(deals, *contracts, strict=True):
        solved = TrickCache(deal)
        points.append([ns_score_contract(c, solved.of(c), auction.vulnerability) for c in reached])
        if time.thread_time() > ends:
            break
    sign = -1 if seat % 2 else 1
    choices = [
        replace(c, details={**(c.details or {}), **pair.explain(auction, c.move, own).details})
        for c in ranked(calls, 0, sign * np.array(points), np.ones(len(points)), {})
    ]
    return Analysis(choices, details={"layouts": len(points)})


def _plausible(pair: NaturalPair, hand: Hand, auction: Auction, own: str) -> list[str]:
    """Every legal call: `own`, and then by how near the hand is to what each would show."""
    legal = [call for call in CALLS if auction.allows(call)]

    def strangeness(call: str) -> tuple[bool, float]:
        if pair.is_outside(auction, call):
            return True, 0
        distance = _distance(hand, pair.read_caller(auction.then(call)))
        return distance > 0 and legal.index(call) >= _NEAREST_CALLS, distance

    return [own, *sorted((call for call in legal if call != own), key=strangeness)]


def _distance(hand: Hand, reading: Reading) -> float:
    """In high-card points."""
    held = [(1, hand.hcp, reading.hcp)]
    held += [(_POINTS_A_CARD, len(hand[suit]), reading.length[suit]) for suit in SUITS]
    outside = sum(rate * max(shown.min - has, has - shown.max, 0) for rate, has, shown in held)
    return outside + (hand not in reading)


def _contracts(
    pair: NaturalPair, auction: Auction, side: int, deals: list[Deal]
) -> list[Contract | None]:
    """What the rules reach from `auction` in each deal."""
    if auction.is_over:
        return [auction.contract] * len(deals)
    holdings = np.roll([holdings_of(list(deal)) for deal in deals], -auction.dealer, axis=1)
    ends = [
        (CALLS[bid], *rest) for bid, *rest in bid_out(pair.node(auction, side), holdings).tolist()
    ]
    return [
        None if bid == PASS else Contract(int(bid[0]), bid[1:], "X" * doubles, auction.seat(turn))
        for bid, doubles, turn in ends
    ]
