"""The turns of a board at which the policy is asked, which are those that it learns from."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from ..bidder import Bidder
from ..laws.cards import Board
from ..natural import NaturalBidder
from ..pair import Decision, Pair, bid_board
from ..policy.alternatives import may_depart
from ..rulebook.tree import Node

Turns: TypeAlias = Callable[[Board], Iterator[tuple[list[Node], Decision]]]
"""For each turn of a board that North deals: the nodes up to its own, and the rules' call."""


def judged_turns(bidder: NaturalBidder, opponent: Bidder | None) -> Turns:
    """`bidder` takes all four seats, or each side in turn against an `opponent`."""
    ours = bidder.start(opponent)
    tables: list[tuple[Pair, Pair]] = [(ours, ours)]
    if opponent:
        theirs = opponent.start(bidder)
        tables = [(ours, theirs), (theirs, ours)]

    def turns_of(board: Board) -> Iterator[tuple[list[Node], Decision]]:
        for side, table in enumerate(tables):
            auction, _ = bid_board(board, *table)
            nodes = []
            for turn in range(len(auction.calls)):
                nodes.append(node := ours.node(auction.before(turn), side))
                if table[turn % 2] is ours:
                    ruled = node.decide_by_rules(board.deal[turn % 4])
                    if may_depart(node.position, ruled):
                        yield nodes.copy(), ruled

    return turns_of
