"""Layouts that fit an auction, and the blind opening lead that is chosen over them."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from .deals.dealing import cells_of, deal_of
from .deals.double_dummy import declarer_tricks, defensive_tricks
from .hand_sets.constraints import SHAPES, unpack
from .hand_sets.reading import Reading
from .laws.auction import Auction
from .laws.cards import PACK, Board, Deal, Hand
from .laws.holdings import SHAPE_AT
from .pair import Pair
from .scoring import ns_score_contract

LAYOUTS = 16
_BATCH, _BATCHES = 1024, 60
_ORDERINGS = np.array([math.prod(map(math.factorial, shape)) for shape in SHAPES.tolist()], float)


def sample_layouts(
    hand: Hand, seat: int, readings: Sequence[Reading], count: int, rng: np.random.Generator
) -> list[Deal]:
    """Deals in which `seat` holds `hand`, drawn evenly from those that fit the other readings.

    Readings can contradict the cards, when a call was misread or a hand is far from what its calls
    promise. If too few deals fit all three, the rest are those that fit the most.
    """
    others = [other for other in range(4) if other != seat]
    fits = np.array([unpack(readings[other].cells) for other in others])  # [other, hcp, shape]
    shapes, chances = _shapes(hand, fits.max(axis=1))
    own = [PACK.index(card) for card in hand.cards]
    unseen = np.setdiff1d(np.arange(52), own)
    best, misfits = np.empty((0, 3, 13), int), np.empty(0, int)
    for _ in range(_BATCHES):
        cards = _deal(unseen, SHAPES[shapes[rng.choice(len(shapes), _BATCH, p=chances)]], rng)
        fitting = fits.reshape(3, -1)[np.arange(3), cells_of(cards)].sum(axis=1)
        best, misfits = np.concatenate([best, cards]), np.concatenate([misfits, 3 - fitting])
        order = np.argsort(misfits, kind="stable")[:count]
        best, misfits = best[order], misfits[order]
        if len(best) == count and not misfits.any():
            break
    return [deal_of(np.insert(cards, seat, own, axis=0)) for cards in best]


def _shapes(hand: Hand, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[way, other] the ways to share the unseen cards of each suit, and the chance of each."""
    first, second = (s.ravel() for s in np.meshgrid(*map(np.flatnonzero, allowed[:2])))
    rest = 13 - np.array(hand.shape) - SHAPES[first] - SHAPES[second]
    dealable = (rest >= 0).all(axis=1)
    ways = np.column_stack([first[dealable], second[dealable], SHAPE_AT[*rest[dealable, :3].T]])
    ways = ways[allowed[2, ways[:, 2]]]
    if not len(ways):
        return _shapes(hand, np.ones_like(allowed))
    weights = 1 / _ORDERINGS[ways].prod(axis=1)
    return ways, weights / weights.sum()


def _deal(unseen: np.ndarray, lengths: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[deal, other, 13] cards, given [deal, other, suit] lengths."""
    deals = len(lengths)
    by_suit = unseen[np.argsort(unseen // 13 + rng.random((deals, 39)), axis=1)]
    owners = np.repeat(np.tile(np.arange(3), 4 * deals), lengths.transpose(0, 2, 1).ravel())
    by_owner = np.argsort(owners.reshape(deals, 39), axis=1, kind="stable")
    return np.take_along_axis(by_suit, by_owner, axis=1).reshape(deals, 3, 13)


def blind_lead(hand: Hand, auction: Auction, defenders: Pair, rng: np.random.Generator) -> str:
    """The card of the leader's `hand` that takes the most tricks over layouts that fit."""
    assert auction.contract is not None
    _, strain, _, declarer = auction.contract
    leader = (declarer + 1) % 4
    totals: Counter[str] = Counter()
    for layout in sample_layouts(hand, leader, defenders.read(auction, leader % 2), LAYOUTS, rng):
        totals.update(defensive_tricks(layout, strain, declarer))
    return max(hand.cards, key=totals.__getitem__)


def single_dummy_leads(
    board: Board, auction: Auction, defenders: Pair, rng: np.random.Generator
) -> tuple[int, int, str | None]:
    """North-South's plain score after a blind lead, the declarer's tricks, and the lead."""
    contract = auction.contract
    if contract is None:
        return 0, 0, None
    lead = blind_lead(board.deal[(contract.declarer + 1) % 4], auction, defenders, rng)
    tricks = declarer_tricks(board.deal, contract.strain, contract.declarer, lead)
    return ns_score_contract(contract, tricks, board.vulnerability), tricks, lead
