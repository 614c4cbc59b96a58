"""One board at two tables: bid both, solve only what differs, and make the record."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ...engines.bridge.cardplay.network import CardNetwork
from ...engines.bridge.cardplay.single_dummy import ToPlay, play_out
from ...engines.bridge.deals.double_dummy import TrickCache
from ...engines.bridge.laws.cards import SEATS, Board, format_deal
from ...engines.bridge.pair import BidBoard
from ...engines.bridge.sampler import single_dummy_leads
from ...engines.bridge.scoring import imps
from ...engines.inference.module_network import ModuleNetwork
from ...runs.seeds import derive
from .boards import Boards
from .comparison import Comparison
from .misreading import count_outside
from .scales import SCORINGS

Record: TypeAlias = dict[str, Any]
"""A line of records.jsonl."""
_Played: TypeAlias = dict[int, tuple[int, str]]
"""By table, the declarer's tricks and the opening lead."""


class DuplicatePlay:
    """Plays the boards whose places it is given."""

    def __init__(
        self,
        comparison: Comparison,
        boards: Boards,
        blind: bool = False,
        card_network: ModuleNetwork | None = None,
    ) -> None:
        """With `blind`, a board whose auctions differ is played with hidden cards: all of them by
        `card_network`, or without one the opening lead alone."""
        self._tables, self._boards, self._blind = comparison.start_tables(), boards, blind
        self._network = card_network and CardNetwork(card_network)
        self._swapped = comparison.swapped

    def __call__(self, places: range) -> list[Record]:
        boards = self._boards.at(places)
        return self.play(boards, [TrickCache(board.deal) for board in boards])

    def play(self, boards: Sequence[Board], solved: Sequence[TrickCache]) -> list[Record]:
        first, second = (ours.bid_against(theirs, boards) for ours, theirs in self._tables)
        played = self._play_blind(boards, first, second)
        return list(map(self._record, boards, solved, played, first, second))

    def _play_blind(self, boards: Sequence[Board], *bid: Sequence[BidBoard]) -> list[_Played]:
        to_play = {
            (place, index): ToPlay(board.deal, auction, self._tables[index])
            for place, (board, (first, _), (second, _)) in enumerate(zip(boards, *bid, strict=True))
            for index, auction in enumerate((first, second))
            if self._blind and first != second and auction.contract
        }
        if self._network:
            results = [(n, cards[0]) for n, cards in play_out(self._network, [*to_play.values()])]
        else:
            results = [self._lead_blind(boards[place], one) for (place, _), one in to_play.items()]
        played: list[_Played] = [{} for _ in boards]
        for (place, index), result in zip(to_play, results, strict=True):
            played[place][index] = result
        return played

    def _record(self, board: Board, solved: TrickCache, played: _Played, *bid: BidBoard) -> Record:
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
        if outside := count_outside(board, bid, self._tables, self._swapped):
            record["outside"] = outside
        differ = contracts[0] != contracts[1]
        tricks = [solved.of(contract) if differ else 0 for contract in contracts]

        def scores(scoring: str) -> list[int]:
            return [SCORINGS[scoring](contracts[i], tricks[i], board.vulnerability) for i in (0, 1)]

        if self._blind:
            first, second = scores("plain")
            record["imps_double_dummy"] = imps(first - second)
            if self._network:
                first, second = scores("pd")
                record["imps_double_dummy_pd"] = imps(first - second)
            for index, result in played.items():
                tricks[index], tables[index]["lead"] = result
        for name in SCORINGS:
            first, second = scores(name)
            record |= {f"points_{name}": first - second, f"imps_{name}": imps(first - second)}
            if record["divergent"]:
                for table, taken, points in zip(tables, tricks, (first, second), strict=True):
                    table |= {"tricks": taken, f"ns_{name}": points}
        return record

    def _lead_blind(self, board: Board, table: ToPlay) -> tuple[int, str]:
        assert table.auction.contract
        defenders = table.pairs[1 - table.auction.contract.declarer % 2]
        # One seed for both tables, so that a leader who knows the same leads the same.
        rng = np.random.default_rng(derive(self._boards.seeded.seed, "lead", board.number))
        _, tricks, lead = single_dummy_leads(board, table.auction, defenders, rng)
        return tricks, str(lead)
