"""Bridge: solving only the cells that a comparison needs against full tables, and bidding speed.

Times are CPU time on one core. Usage: python benchmarks/bridge.py [divergent boards]
"""

import sys
import time
from itertools import count, islice
from statistics import harmonic_mean

from endplay import dds, types

from plyground.arenas.bidding.deal_filter import DealFilter
from plyground.engines.bridge.deals.dealing import BLOCK, SeededBoards
from plyground.engines.bridge.deals.double_dummy import TrickCache
from plyground.engines.bridge.laws.cards import format_deal
from plyground.engines.bridge.natural import NaturalBidder
from plyground.engines.bridge.pair import bid_board

SEEDED = SeededBoards(seed=1)
ON, OFF = (NaturalBidder({"leaping_michaels": on}) for on in (True, False))
CANDIDATE, BASELINE, MIRROR = ON.start(OFF), OFF.start(ON), OFF.start(OFF)
FILTER = DealFilter((CANDIDATE, MIRROR), MIRROR, (0, 1))


def timed(work):
    began = time.process_time()
    result = work()
    return result, time.process_time() - began


def divergent_boards():
    for board in (SEEDED.board(n) for block in count() for n in FILTER.keep(SEEDED, block)):
        tables = ((CANDIDATE, BASELINE), (BASELINE, CANDIDATE))
        contracts = [bid_board(board, *pairs)[0].contract for pairs in tables]
        if contracts[0] != contracts[1]:
            yield board.deal, contracts


def contract_tricks(deal, contracts):
    return list(map(TrickCache(deal).of, contracts))


def from_full_tables(boards):
    deals, tables = [types.Deal(format_deal(deal)) for deal, _ in boards], []
    for first in range(0, len(deals), 40):  # the most that DDS takes at once
        tables += dds.calc_all_tables(deals[first : first + 40])
    return [
        [table[types.Denom.find(c.strain), types.Player(c.declarer)] if c else 0 for c in contracts]
        for table, (_, contracts) in zip(tables, boards, strict=True)
    ]


def main(size=80):
    boards = list(islice(divergent_boards(), size + 1))
    contract_tricks(*boards.pop())  # loads the solver, and keeps it to one thread
    ours, cells = timed(lambda: [contract_tricks(*board) for board in boards])
    theirs, tables = timed(lambda: from_full_tables(boards))
    assert ours == theirs
    print(f"needed cells  {1000 * cells / size:9.1f} ms a divergent board")
    print(f"full tables   {1000 * tables / size:9.1f} ms, {tables / cells:.1f} times as long")
    _, seconds = timed(lambda: [FILTER.keep(SEEDED, block) for block in range(1000, 1250)])
    print(f"deal, filter  {250 * BLOCK / seconds:9,.0f} deals a second")


def bidding(boards=10_000, at_once=250):
    """Deal and bid. No deal is bid twice, and at first only the compiled code is warm."""
    pair = NaturalBidder().start(NaturalBidder())
    numbers = count(1)

    def rate(boards, at_once):
        def bid():
            for _ in range(boards // at_once):
                pair.bid_against(pair, [SEEDED.board(n) for n in islice(numbers, at_once)])

        return boards / timed(bid)[1]

    rate(1, 1)  # loads the compiled code
    fifths = [rate(boards // 5, at_once) for _ in range(5)]
    print(
        f"bidding       {harmonic_mean(fifths):9,.0f} auctions a second, {at_once} at once; "
        f"{fifths[0]:,.0f} in the first fifth, {fifths[-1]:,.0f} in the last"
    )
    print(f"one at a time {rate(boards // 5, 1):9,.0f} auctions a second, after those")


if __name__ == "__main__":
    bidding()  # first, before anything has filled a cache
    main(*map(int, sys.argv[1:]))
