"""One board at two tables: bid both, solve only what differs, and make the record."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.laws.auction import Auction
from ...engines.bridge.laws.cards import SEATS, Board, format_deal
from ...engines.bridge.pair import BidBoard
from ...engines.bridge.sampler import single_dummy_leads
from ...engines.bridge.scoring import imps
from ...runs.seeds import derive
from .boards import Boards
from .comparison import Comparison
from .scales import SCORINGS

Record: TypeAlias = dict[str, Any]
"""A line of records.jsonl."""


class DuplicatePlay:
    """Plays the boards whose places it is given."""

    def __init__(self, comparison: Comparison, boards: Boards, blind: bool = False) -> None:
        self._tables, self._boards, self._blind = comparison.start_tables(), boards, blind

    def __call__(self, places: range) -> list[Record]:
        boards = self._boards.at(places)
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
        rng = np.random.default_rng(derive(self._boards.seeded.seed, "lead", board.number))
        _, tricks, table["lead"] = single_dummy_leads(board, auction, defenders, rng)
        return tricks
