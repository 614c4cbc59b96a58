"""Which deals can make two settings of the knobs bid differently, found without bidding them.

Two systems agree until an auction reaches a pattern of a convention that only one of them plays.
So walk those patterns, and wherever the systems part, note the hands that the auction has shown
and those with which the next call or its meaning would differ. Nobody writes a filter by hand,
and none can disagree with the rules.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...engines.bridge.deals.dealing import BLOCK, SeededBoards, cells_of
from ...engines.bridge.hand_sets.constraints import ALL, GRID, NO_CELLS, Cells, unpack
from ...engines.bridge.laws.auction import PASS, Auction
from ...engines.bridge.laws.cards import Board
from ...engines.bridge.natural import NaturalPair
from ...engines.bridge.pair import Pair
from ...engines.bridge.rulebook.rules import Pattern, begins
from ...engines.bridge.rulebook.tree import Node

Trigger = tuple[Cells, ...]
"""The hands, by seat, of some deals on which a knob can fire."""


class DealFilter:
    """Keeps every deal on which `arms`, sitting as one of `sides`, could bid differently."""

    def __init__(
        self, arms: tuple[NaturalPair, NaturalPair], opponents: Pair, sides: tuple[int, ...]
    ) -> None:
        self._arms, self._opponents, self._sides = arms, opponents, sides
        first, second = (arm.system for arm in arms)
        changed = set(first.conventions) ^ set(second.conventions)
        self._knobs = {played.name for played in changed}
        tables = [table for played in changed for table in played.convention.book.tables]
        self._patterns: list[Pattern] = [p for patterns, _ in tables for p in patterns]
        if first.notrump != second.notrump:
            self._patterns.append(())
        self._unbounded = any(not patterns for patterns, _ in tables)
        self._masks: dict[tuple[int, str], list[np.ndarray]] = {}

    def can_fire(self, seeded: SeededBoards) -> bool:
        """Whether any auction under the conditions of `seeded` leads to a knob's rules."""
        starts = dict.fromkeys(Auction(*seeded.conditions(number)) for number in range(1, 17))
        walks = (self._walk(start, side, (ALL,) * 4) for start in starts for side in self._sides)
        return self._unbounded or any(any(walk) for walk in walks)

    def keep(self, seeded: SeededBoards, index: int) -> list[int]:
        """The numbers of the boards to keep from one block of `seeded`."""
        cells = cells_of(seeded.block(index))
        kept = np.zeros(BLOCK, bool)
        for row in range(16):
            kept[row::16] = self._meets(seeded.conditions(row + 1), cells[row::16])
        return (np.flatnonzero(kept) + index * BLOCK + 1).tolist()

    def among(self, boards: Sequence[Board]) -> list[Board]:
        """Those of some boards that it keeps."""

        def is_kept(board: Board) -> bool:
            cells = [hand.hcp * GRID[1] + hand.shape_index for hand in board.deal]
            return self._meets((board.dealer, board.vulnerability), np.array([cells]))[0]

        return list(filter(is_kept, boards))

    def _meets(self, conditions: tuple[int, str], cells: np.ndarray) -> np.ndarray:
        """Whether each deal of [deal, seat] cells meets a trigger."""
        if conditions not in self._masks:
            self._masks[conditions] = self._tabulate(Auction(*conditions))
        met = [table[cells[:, seat]] for seat, table in enumerate(self._masks[conditions])]
        return (met[0] & met[1] & met[2] & met[3]).any(axis=1)

    def _tabulate(self, start: Auction) -> list[np.ndarray]:
        """For each seat, [cell, byte] bits that say which triggers a hand meets."""
        anything = (ALL,) * 4
        walked = (t for side in self._sides for t in self._walk(start, side, anything))
        found = {np.array(trigger).tobytes(): trigger for trigger in walked}
        triggers = [anything] if self._unbounded else list(found.values()) or [(NO_CELLS,) * 4]
        return [
            np.packbits([unpack(trigger[seat]).ravel() for trigger in triggers], axis=0).T.copy()
            for seat in range(4)
        ]

    def _walk(self, auction: Auction, side: int, hands: Trigger) -> Iterator[Trigger]:
        if auction.is_over:
            return
        seat = auction.to_call
        first, second = (arm.node(auction, side) for arm in self._arms)
        turn, ours = len(first.position.calls), seat % 2 == side
        # A pattern ends just before one of our turns.
        patterns = [
            p
            for p in self._patterns
            if begins(p, first.position.calls) and (len(p) - turn) % 2 != ours
        ]

        def holding(cells: Cells) -> Trigger:
            return (*hands[:seat], hands[seat] & cells, *hands[seat + 1 :])

        at_a_pattern = any(len(p) == turn for p in patterns)
        parted = self._parting(first, second) if at_a_pattern else NO_CELLS
        if (hands[seat] & parted).any():
            yield holding(parted)
        onward = {call for p in patterns if len(p) > turn for call in p[turn]}
        for call in filter(auction.allows, onward | (set() if turn else {PASS})):
            if ours:
                cells = _making(first, call) & ~parted
            elif isinstance(self._opponents, NaturalPair) and self._opponents.follows_rules:
                cells = _making(self._opponents.node(auction, 1 - side), call)
            else:
                cells = ALL  # another bidder is not bound by what its calls are said to show
            if (hands[seat] & cells).any():
                yield from self._walk(auction.then(call), side, holding(cells))

    def _parting(self, first: Node, second: Node) -> Cells:
        """The hands with which the call, or what it shows, may differ between two systems."""
        cells = NO_CELLS
        for (decision, _, _), hands in (*first.options.pairs(), *second.options.pairs()):
            if decision.source in self._knobs or not _say_the_same(first, second, decision.call):
                cells = cells | hands
        return cells


def _say_the_same(first: Node, second: Node, call: str) -> bool:
    (meaning, shown), (other_meaning, other_shown) = first.explain(call), second.explain(call)
    return meaning == other_meaning and np.array_equal(shown.cells, other_shown.cells)


def _making(node: Node, call: str) -> Cells:
    cells = NO_CELLS
    for _, hands in node.options.making(call):
        cells = cells | hands
    return cells
