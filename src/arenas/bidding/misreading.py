"""How often a bid or double lies outside what EPBot takes it to show.

EPBot is told a convention card and no readings, so such a call may gain by misleading it. It is
also one that a partner who plays standard methods would not expect.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from ...engines.bridge.laws.auction import PASS
from ...engines.bridge.laws.cards import Board
from ...engines.bridge.pair import NETWORK, BidBoard, Pair
from ...runs.result import Metric
from ..stats import intervals

Counts: TypeAlias = Mapping[str, Sequence[int]]
"""By the name of a rate, one board's calls that were outside, and all that were counted."""


def count_outside(
    board: Board, bid: Sequence[BidBoard], tables: Sequence[tuple[Pair, Pair]], swapped: bool
) -> Counts:
    """For each arm whose opponents read by a card. The candidate is North-South at table 1."""
    calls: dict[str, list[bool]] = defaultdict(list)
    for table, ((auction, decisions), pairs) in enumerate(zip(bid, tables, strict=True)):
        for turn, decision in enumerate(decisions):
            seat = auction.seat(turn)
            side, listeners = seat % 2, pairs[1 - seat % 2]
            if decision.call == PASS or not listeners.reads_by_card or (side and not swapped):
                continue
            heard = listeners.read_caller(auction.before(turn + 1), opponent=True)
            name = "outside_rate" if table == side else "baseline_outside_rate"
            for key in (name, f"{name}_network") if decision.source == NETWORK else (name,):
                calls[key].append(board.deal[seat] not in heard)
    return {name: [sum(outside), len(outside)] for name, outside in calls.items()}


class OutsideRates:
    """A board is one piece of evidence, since a hand that is outside often stays so."""

    def __init__(self) -> None:
        self._boards: dict[str, Counter[tuple[int, ...]]] = defaultdict(Counter)

    def add(self, counts: Counts) -> None:
        for name, count in counts.items():
            self._boards[name][tuple(count)] += 1

    def metrics(self) -> dict[str, Metric]:
        return {
            name: intervals.rate(*np.transpose(list(boards)), repeats=list(boards.values()))
            for name, boards in sorted(self._boards.items())
        }
