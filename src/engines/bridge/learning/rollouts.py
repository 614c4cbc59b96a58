"""The policy's training rows: how many IMPs another call gains over the rules' call.

A game is one auction. At some of its turns, many layouts that fit the calls so far are bid to the
end after each plausible call, and the contracts are scored by the tricks network. The layouts share
the positions that they pass through, and a position costs far more than a hand in it.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ....errors import between
from ...inference.features import FeatureSet
from ...inference.network import Network
from ...interface import Columns, DataSource
from ..deals.dealing import deal_of
from ..laws.auction import STRAINS_FROM_SPADES, Auction, Contract
from ..laws.cards import VULNERABILITIES, Board, Hand
from ..natural import NaturalBidder, NaturalPair
from ..net import NetBidder
from ..pair import FLOOR, bid_board
from ..policy.alternatives import Alternatives, may_depart, nearby
from ..policy.call_features import CALL_INPUTS, call_features
from ..policy.hand_view import HandView
from ..policy.holdings import hands_of, holdings_of
from ..policy.networks import open_network
from ..scoring import imps, ns_score_contract, ns_score_pd
from .layouts import walk_layouts
from .tricks import TRICK_INPUTS, TRICKS_HEAD, trick_chances

_HOPELESS, _HOPELESS_SHARE, _FEW_HANDS = -1.25, 0.08, 6
_IMPS_BY_TENS = np.array([imps(10 * tens) for tens in range(-1600, 1601)], np.float32)


@dataclass(frozen=True, kw_only=True)
class CallRollouts(DataSource):
    """A row has `features` [2, F] of an alternative call and of the rules' call, and `gains` [2]:
    the caller's expected IMPs from the alternative, on plain scoring and with perfect defence."""

    tabular = False

    net: Path | Network | None = None
    """The policy that bids at all four seats; without one, the rules do."""
    guide: Path | Network | None = None
    """A policy that saves rollouts: calls that it finds hopeless are seldom tried. Or `net`."""
    tricks: Path | Network | None = None
    """The tricks network; by default the shipped one."""
    layouts: int = 48
    """For each position."""
    agreed_share: float = 0.4
    """The share of the turns that are rolled out, where a rule and not the floor made the call."""
    tricks_network: Network = field(init=False, repr=False, compare=False)
    guide_network: Network | None = field(init=False, repr=False, compare=False)
    bidder: NaturalBidder = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        between(1, 10_000, layouts=self.layouts)
        between(0, 1, agreed_share=self.agreed_share)
        network = open_network(
            self.tricks, "bridge_tricks.safetensors", TRICK_INPUTS.feature_set, TRICKS_HEAD
        )
        object.__setattr__(self, "tricks_network", network)
        object.__setattr__(self, "bidder", NetBidder(net=self.net) if self.net else NaturalBidder())
        guide = NetBidder(net=self.guide).network if self.guide else self.network
        object.__setattr__(self, "guide_network", guide)

    @property
    def features(self) -> FeatureSet:
        return CALL_INPUTS.feature_set

    @property
    def network(self) -> Network | None:
        return self.bidder.network if isinstance(self.bidder, NetBidder) else None

    def played_by(self, network: Network) -> "CallRollouts":
        return replace(self, net=network)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        pair = self.bidder.start(self.bidder)
        return lambda seeds: [self._game(pair, np.random.default_rng(seed)) for seed in seeds]

    def _game(self, pair: NaturalPair, rng: np.random.Generator) -> Columns:
        deal = deal_of(rng.permutation(52).reshape(4, 13))
        board = Board(1, deal, 0, VULNERABILITIES[rng.integers(4)])
        auction, decisions = bid_board(board, pair, pair)
        features = [np.empty((0, 2, len(self.features)), np.uint8)]
        gains = [np.empty((0, 2), np.float32)]
        for turn, decision in enumerate(decisions):
            before = auction.before(turn)
            wanted = decision.source == FLOOR or rng.random() < self.agreed_share
            if wanted and may_depart(pair.node(before, turn % 2).position, decision):
                layouts = self._layouts(pair, board, before, rng)
                if rows := self._rows(pair, before, layouts, rng):
                    features.append(rows[0])
                    gains.append(rows[1])
        return {"features": np.concatenate(features), "gains": np.concatenate(gains)}

    def _layouts(
        self, pair: NaturalPair, board: Board, auction: Auction, rng: np.random.Generator
    ) -> np.ndarray:
        """[layout, seat, suit] holdings that fit the readings, and the honours that were shown."""
        allowed = [
            shown.cells if hand in shown else nearby(hand.hcp, hand.shape)
            for hand, shown in zip(board.deal, pair.read(auction, 0), strict=True)
        ]
        layouts = walk_layouts(holdings_of(list(board.deal)), allowed, self.layouts, rng)
        for turn, call in enumerate(auction.calls):
            node, seat = pair.node(auction.before(turn), turn % 2), turn % 4
            about_honours = any(option.rule.when.test for option in node.options_for(call))
            if about_honours and len(layouts) and node.decide(board.deal[seat]).call == call:
                layouts = layouts[[node.decide(h).call == call for h in hands_of(layouts[:, seat])]]
        return layouts

    def _rows(
        self, pair: NaturalPair, auction: Auction, layouts: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray] | None:
        if not len(layouts):
            return None
        seat = auction.to_call
        node = pair.node(auction, seat % 2)
        view = HandView(node.position, hands_of(layouts[:, seat]))
        ruled = [node.decide(hand) for hand in view.hands]
        alternatives = Alternatives(node, view, ruled)
        if not (others := alternatives.pairs):
            return None
        own = [(index, ruled[index].call) for index, _ in others]
        rows = call_features(view, ruled, alternatives.explained, others + own)
        features = np.stack(np.split(rows, 2), axis=1)
        if self.guide_network:
            values = self.guide_network.reference(rows)[:, 0].reshape(2, -1)
            kept = _worth_trying([call for _, call in others], values[0] - values[1], rng)
            others, own = ([pairs[row] for row in kept] for pairs in (others, own))
            features = features[kept]
            if not kept:
                return None

        used = sorted({index for index, _ in others})
        deals = {index: hands_of(layouts[index]) for index in used}
        contracts: dict[tuple[int, str], Contract | None] = {}
        for call in alternatives.explained:
            bidding = {index: deals[index] for index, made in others + own if made == call}
            for index, contract in bid_out(pair, auction.then(call), bidding):
                contracts[index, call] = contract
        chances = trick_chances(self.tricks_network, layouts[used])
        gains = expected_imps(
            [contracts[key] for key in others],
            [contracts[key] for key in own],
            chances[np.searchsorted(used, [index for index, _ in others])],
            auction.vulnerability,
        )
        return features, -gains if seat % 2 else gains


def _worth_trying(calls: list[str], gains: np.ndarray, rng: np.random.Generator) -> list[int]:
    """The rows whose expected gain gives hope, and now and then all the rows of a call.

    A call that few hands would try is often dropped too, since they share few positions.
    """
    kept = []
    for call in dict.fromkeys(calls):
        rows = [row for row, other in enumerate(calls) if other == call]
        hopeful = [row for row in rows if gains[row] > _HOPELESS]
        if rng.random() < _HOPELESS_SHARE:
            kept += rows
        elif rng.random() < len(hopeful) / _FEW_HANDS:
            kept += hopeful
    return kept


def bid_out(
    pair: NaturalPair, auction: Auction, deals: dict[int, list[Hand]]
) -> list[tuple[int, Contract | None]]:
    """The contract that each of the numbered deals reaches from `auction`."""
    if auction.is_over or not deals:
        return [(index, auction.contract) for index in deals]
    seat = auction.to_call
    decisions = pair.decide_many([deal[seat] for deal in deals.values()], auction)
    by_call: dict[str, dict[int, list[Hand]]] = defaultdict(dict)
    for (index, deal), decision in zip(deals.items(), decisions, strict=True):
        by_call[decision.call][index] = deal
    return [
        end for call, some in by_call.items() for end in bid_out(pair, auction.then(call), some)
    ]


def expected_imps(
    first: Sequence[Contract | None],
    second: Sequence[Contract | None],
    chances: np.ndarray,
    vulnerability: str,
) -> np.ndarray:
    """[row, scoring] North-South's gain from `first` over `second`, given [row, side, strain,
    tricks] chances. Tricks in different strains, or for different sides, count as independent."""
    rows = np.arange(len(chances))
    scores, cells = [], []
    for contracts in (first, second):
        scores.append(np.array([_tens(contract, vulnerability) for contract in contracts]))
        cells.append(np.array([_cell(contract) for contract in contracts]))
    a, b = (chances[rows, cell[:, 0], cell[:, 1]].astype(np.float32) for cell in cells)
    joint = a[:, :, None] * b[:, None, :]
    same = (cells[0] == cells[1]).all(axis=1)
    joint[same] = a[same, :, None] * np.eye(14, dtype=np.float32)
    differences = scores[0][..., :, None] - scores[1][..., None, :]
    swings = _IMPS_BY_TENS[differences + len(_IMPS_BY_TENS) // 2]
    return np.einsum("rsab,rab->rs", swings, joint)


def _cell(contract: Contract | None) -> tuple[int, int]:
    return (
        (contract.declarer % 2, STRAINS_FROM_SPADES.index(contract.strain)) if contract else (0, 0)
    )


@functools.cache
def _tens(contract: Contract | None, vulnerability: str) -> np.ndarray:
    """[scoring, tricks] North-South's score in tens of points."""
    scorers = (ns_score_contract, ns_score_pd)
    return np.array([[f(contract, n, vulnerability) // 10 for n in range(14)] for f in scorers])
