"""The Python side of the walk: it asks the agreed tables, and tests the honours for them."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from ..hand_sets.reading import FIGURES_SHAPE, POSSIBLE, Reading
from ..laws.auction import Auction
from ..laws.cards import VULNERABILITIES, Board, Hand
from ..laws.holdings import HCP, hand_of, holdings_of, shape_indices
from ..pair import BidBoard
from ..rulebook.agreed_rules import CODED, AgreedRules
from ..rulebook.agreements import TableIndex
from ..rulebook.facts import FACTS
from ..rulebook.meanings import Meaning
from ..rulebook.options import Sharer
from ..rulebook.position import Position
from ..rulebook.tree import Node, Tree, vulnerability_from_dealer
from . import walk

_TABLES_KEPT = 8192
_TablesKey: TypeAlias = tuple[Tree, str, bytes]  # with the vulnerability and the codes of the calls


class _Walker(threading.local):
    """A thread's memory for walks. Most of it is never touched, and so costs nothing."""

    def __init__(self) -> None:
        self.lines = np.zeros(1, walk.LINE)
        self.line = {name: self.lines[name][0] for name in ("cells", "figures", "said", "order")}
        self.branches = np.zeros(walk.MOST_DEALS, walk.BRANCH)
        self.hands, self.figures = np.empty_like(POSSIBLE), np.empty((4, *FIGURES_SHAPE))
        self.facts = np.empty(1, FACTS)
        self.sharer = Sharer()
        self._kept: OrderedDict[_TablesKey, AgreedRules] = OrderedDict()
        """What the tables gave in the latest positions reached from the start of an auction."""

    def run(
        self, start: Node, holdings: np.ndarray, hand: Callable[[int, int], Hand]
    ) -> np.ndarray:
        """Bid [deal, seat, suit] holdings to the end, and return each one's `walk.DEAL`.
        `hand(deal, seat)` gives the same cards as a `Hand`."""
        deals = np.empty(len(holdings), walk.DEAL)
        deals["holdings"], deals["chosen"] = holdings, walk.UNDECIDED
        deals["shapes"], deals["hcps"] = shape_indices(holdings), HCP[holdings].sum(axis=2)
        lines, branches, sharer, plans = self.lines, self.branches, self.sharer, self.sharer.plans
        hands, figures, facts = self.hands, self.figures, self.facts
        position = start.position
        self._load(position, len(deals))
        turns = first_turn = len(position.meanings)
        meanings, indices = list(position.meanings), [start.indices]
        agreed, legal, outside = start.agreed_rules, position.facts.legal, first_turn > 0
        while True:
            if agreed.options and (doubts := walk.choose_agreed(lines, deals, agreed.table, legal)):
                first = lines["first"].item()
                for deal in self.line["order"][first : first + doubts].tolist():
                    held, doubt = hand(deal, turns % 4), deals["doubt"].item(deal)
                    deals["chosen"][deal] = agreed.first_met(held, doubt, legal)
            options = others = sharer.share(hands, facts, figures, agreed)
            if outside:
                options = options.copy()
                others = sharer.share(POSSIBLE, facts, figures, agreed)
            walk.split(lines, deals, branches, facts, plans, options, others)

            turns, code, legal, partner_acted, outside = walk.enter(
                lines, deals, branches, hands, figures, facts
            )
            if not turns:
                return deals
            del meanings[turns - 1 :], indices[turns - first_turn :]
            meanings.append(CODED[code].meaning)
            indices.append(indices[-1].after(meanings[-1].call))
            tables = indices[-1].by_side[turns % 2]
            partners = meanings[-2].name if turns > 1 else ""
            if tables.needs_position or partners in tables.answered:
                agreed = self._ask(start, tables, meanings)
            else:
                agreed = tables.plain_rules(partner_acted, facts)

    def _load(self, position: Position, deals: int) -> None:
        turns, lines, line = len(position.meanings), self.lines, self.line
        lines["turns"], lines["first"], lines["end"], lines["branch_count"] = turns, 0, deals, 0
        lines["vulnerability"] = VULNERABILITIES.index(position.auction.vulnerability)
        line["order"][:deals] = np.arange(deals)
        line["said"][:turns] = position.said_codes()
        for row, reading in enumerate((position.me, position.lho, position.partner, position.rho)):
            line["cells"][turns + row] = reading.cells
        line["figures"][turns : turns + 4] = self.figures[:] = position.figures
        self.hands[:], self.facts[:] = position.me.cells, position.facts_record

    def _ask(self, start: Node, tables: TableIndex, meanings: list[Meaning]) -> AgreedRules:
        if start.position.meanings:  # its readings need not be those that the rules would give
            return tables.rules(self._position(start, meanings))
        said = self.line["said"][: len(meanings)].tobytes()
        key = start.tree, start.position.auction.vulnerability, said
        if key in self._kept:
            self._kept.move_to_end(key)
        else:
            self._kept[key] = tables.rules(self._position(start, meanings))
            if len(self._kept) > _TABLES_KEPT:
                self._kept.popitem(last=False)
        return self._kept[key]

    def _position(self, start: Node, meanings: list[Meaning]) -> Position:
        turns, calls = len(meanings), tuple([meaning.call for meaning in meanings])
        cells, figures = self.line["cells"][turns : turns + 4].copy(), self.figures.copy()
        readings = tuple(map(Reading, cells, figures))  # from the caller
        dealer = -turns % 4
        return Position(
            Auction(0, start.position.auction.vulnerability, calls),
            readings[dealer:] + readings[:dealer],
            tuple(meanings),
            start.tree.knobs[turns % 2],
            self.facts.copy(),
        )


_WALKER = _Walker()


def _batches(count: int) -> Iterator[slice]:
    return (slice(first, first + walk.MOST_DEALS) for first in range(0, count, walk.MOST_DEALS))


def bid_out(start: Node, holdings: np.ndarray) -> np.ndarray:
    """[deal, 3] the last bid, its doubles and the declarer that the rules reach from an unfinished
    auction. `holdings` is [deal, seat, suit], and the dealer is seat 0."""

    def contracts(some: np.ndarray) -> np.ndarray:
        deals = _WALKER.run(start, some, lambda deal, seat: hand_of(some[deal, seat]))
        return np.column_stack([deals["bid"], deals["doubles"], deals["declarer"]])

    return np.concatenate([contracts(holdings[batch]) for batch in _batches(len(holdings))])


def bid_by_rules(trees: tuple[Tree, Tree], boards: Sequence[Board]) -> list[BidBoard]:
    """`trees` are for boards that North-South deal, and for those that East-West do."""
    groups: dict[tuple[Tree, str], list[int]] = defaultdict(list)
    for index, board in enumerate(boards):
        vulnerability = vulnerability_from_dealer(board.dealer, board.vulnerability)
        groups[trees[board.dealer % 2], vulnerability].append(index)
    results: dict[int, BidBoard] = {}
    for (tree, vulnerability), indices in groups.items():
        start = tree.node(Auction(0, vulnerability))
        for batch in _batches(len(indices)):
            bid = _bid_batch(start, [boards[index] for index in indices[batch]])
            results.update(zip(indices[batch], bid, strict=True))
    return [results[index] for index in range(len(boards))]


def _bid_batch(start: Node, boards: list[Board]) -> Iterator[BidBoard]:
    hands = [board.deal[(board.dealer + seat) % 4] for board in boards for seat in range(4)]
    holdings = holdings_of(hands).reshape(-1, 4, 4)
    lengths = _WALKER.run(start, holdings, lambda deal, seat: hands[4 * deal + seat])["calls"]
    decided = _WALKER.lines["decided"][0, : lengths.max(), : len(boards)].T.tolist()
    for board, codes, length in zip(boards, decided, lengths.tolist(), strict=True):
        decisions = tuple([CODED[code].decision for code in codes[:length]])
        calls = tuple([decision.call for decision in decisions])
        yield Auction(board.dealer, board.vulnerability, calls), decisions
