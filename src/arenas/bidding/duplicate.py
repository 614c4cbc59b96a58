"""One board at two tables: bid both, solve only what differs, and make the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from ...engines.bridge.bidder import Bidder, Pair
from ...engines.bridge.deals.deal_filter import DealFilter
from ...engines.bridge.deals.dealing import SeededBoards
from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.epbot import EPBot
from ...engines.bridge.laws.auction import Auction
from ...engines.bridge.laws.cards import SEATS, Board, format_deal
from ...engines.bridge.natural import NaturalPair
from ...engines.bridge.pair import BidBoard
from ...engines.bridge.sampler import single_dummy_leads
from ...engines.bridge.scoring import imps, ns_score_contract, ns_score_pd
from ...runs.seeds import derive
from .change import follows_rules

Record: TypeAlias = dict[str, Any]
Harness: TypeAlias = Literal["seat_swap", "reference"]
SCORINGS = {"plain": ns_score_contract, "pd": ns_score_pd}


@dataclass(frozen=True)
class Seating:
    """Who sits where. The candidate is North-South at the first table, the baseline at the second.

    East-West are the `reference` at both tables or, if there is none, the other arm.
    """

    candidate: Bidder
    baseline: Bidder
    reference: Bidder | None
    advertise: bool

    def told(self, arm: Bidder) -> Bidder:
        """What its opponents take an arm to be playing."""
        return arm if self.advertise else arm.concealed()

    def start(self) -> list[tuple[Pair, Pair]]:
        """North-South and East-West at each table."""
        arms = (self.candidate, self.baseline)
        if reference := self.reference:
            return [(arm.start(reference), reference.start(self.told(arm))) for arm in arms]
        candidate, baseline = arms[0].start(self.told(arms[1])), arms[1].start(self.told(arms[0]))
        return [(candidate, baseline), (baseline, candidate)]

    @property
    def has_epbot(self) -> bool:
        """EPBot must run in a spawned process."""
        return any(isinstance(b, EPBot) for b in (self.candidate, self.baseline, self.reference))

    @property
    def can_filter(self) -> bool:
        return follows_rules(self.candidate) and follows_rules(self.baseline)

    def deal_filter(self) -> DealFilter:
        """Keeps every deal on which the two tables could bid differently."""
        (candidate, opponents), (baseline, _) = self.start()
        sides: tuple[int, ...] = (0,)
        if not self.reference:  # until the knob fires, everyone bids as the baseline does
            baseline = opponents = self.baseline.start(self.told(self.baseline))
            sides = (0, 1)
        assert isinstance(candidate, NaturalPair)
        assert isinstance(baseline, NaturalPair)
        return DealFilter((candidate, baseline), opponents, sides)


class DuplicatePlay:
    """Plays the boards whose places in `boards` it is given. A number names one of `seeded`."""

    def __init__(
        self,
        seating: Seating,
        boards: Sequence[Board | int],
        seeded: SeededBoards,
        blind: bool,
    ) -> None:
        self._tables, self._boards, self._seeded, self._blind = (
            seating.start(),
            boards,
            seeded,
            blind,
        )

    def __call__(self, indices: range) -> list[Record]:
        named = (self._boards[index] for index in indices)
        boards = [self._seeded.board(b) if isinstance(b, int) else b for b in named]
        return self.play(boards, [TrickCache(board.deal) for board in boards])

    def play(self, boards: Sequence[Board], solved: Sequence[TrickCache]) -> list[Record]:
        first, second = (ours.bid_against(theirs, boards) for ours, theirs in self._tables)
        return list(map(self._record, boards, solved, first, second))

    def _record(self, board: Board, solved: TrickCache, *bid: BidBoard) -> Record:
        """A swing is the candidate's gain: North-South's score at table 1 less that at table 2."""
        auctions, decisions = zip(*bid, strict=True)
        contracts = [auction.contract for auction in auctions]
        fired = auctions[0] != auctions[1]
        tables: list[Record] = [
            {"auction": str(auction), "contract": str(auction.contract or "Pass")}
            | ({"reasons": [decision[1:] for decision in made]} if fired else {})
            for auction, made in zip(auctions, decisions, strict=True)
        ]
        record = {
            "board": board.number,
            "deal": format_deal(board.deal),
            "dealer": SEATS[board.dealer],
            "vulnerability": board.vulnerability,
            "fired": fired,
            "divergent": fired if self._blind else contracts[0] != contracts[1],
            "tables": tables,
        }
        differ = contracts[0] != contracts[1]
        tricks = [solved.of(contract) if differ else 0 for contract in contracts]

        def scores(scoring: str) -> list[int]:
            return [SCORINGS[scoring](contracts[i], tricks[i], board.vulnerability) for i in (0, 1)]

        if self._blind:
            first, second = scores("plain")
            record["imps_double_dummy"] = imps(first - second)
            if fired:
                tricks = [self._lead_blind(board, auctions[i], i, tables[i]) for i in (0, 1)]
        for name in SCORINGS:
            first, second = scores(name)
            record |= {f"points_{name}": first - second, f"imps_{name}": imps(first - second)}
            if record["divergent"]:
                for table, taken, points in zip(tables, tricks, (first, second), strict=True):
                    table |= {"tricks": taken, f"ns_{name}": points}
        return record

    def _lead_blind(self, board: Board, auction: Auction, index: int, table: Record) -> int:
        if auction.contract is None:
            return 0
        defenders = self._tables[index][1 - auction.contract.declarer % 2]
        # One seed for both tables, so that a leader who knows the same leads the same.
        rng = np.random.default_rng(derive(self._seeded.seed, "lead", board.number))
        _, tricks, table["lead"] = single_dummy_leads(board, auction, defenders, rng)
        return tricks
