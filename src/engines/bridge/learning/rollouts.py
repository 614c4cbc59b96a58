"""The policy's training rows: how many IMPs another call gains over the rules' call.

A game is one auction. At some of its turns, many layouts that fit the calls so far are bid to the
end by the rules after each plausible call, and the contracts are scored by the tricks network. The
layouts share the positions that they pass through, and a position costs far more than a hand in it.
"""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat

from ....settings import checked, loaded
from ...inference.net_engine import SHIPPED
from ...inference.network import Network
from ...interface import Columns, DataSource
from ...selfplay import Share
from ..batch.bidding import bid_out
from ..bidder import Bidder
from ..deals.dealing import random_board
from ..hand_sets.valuation import stopper
from ..laws.auction import CALL_NUMBERS
from ..laws.cards import Board
from ..laws.holdings import HCP, hand_of, holdings_of, shape_indices
from ..natural import NaturalBidder, NaturalPair
from ..net import NetBidder
from ..pair import FLOOR
from ..policy.alternatives import Choice, choices, may_depart
from ..policy.call_features import CALL_INPUTS, CallFeatures
from ..policy.honours import honour_signs
from ..policy.judge import call_outputs
from ..policy.trick_features import TRICK_INPUTS
from ..rulebook.position import Position
from ..rulebook.tree import Node
from .layouts import walk_layouts
from .swings import expected_imps
from .tricks import TRICKS_HEAD, trick_chances
from .turns import Turns, judged_turns

_HOPELESS, _HOPELESS_SHARE, _FEW_HANDS = -1.25, 0.08, 4


@checked
class CallRollouts(DataSource):
    """A row has `features` [2, F] of an alternative call and of the rules' call, the hand's
    `honours` [2], and `gains` [2]: the caller's expected IMPs from the alternative, on plain
    scoring and with perfect defence."""

    tabular = False
    features = CALL_INPUTS.feature_set

    net: Path | Network | None = None
    """The policy that bids the auctions, and so says what each call shows; without one, the rules
    do. Calls that it finds hopeless are seldom rolled out."""
    outside_cost: NonNegativeFloat = 0
    """The `outside_cost` with which the policy in `net` bids."""
    tricks: Path | Network | None = None
    """The tricks network; by default the shipped one."""
    layouts: Annotated[int, Field(ge=1, le=10_000)] = 48
    """For each position."""
    agreed_share: Share = 0.4
    """The share of the turns that are rolled out, where a rule and not the floor made the call."""
    opponent: Bidder | None = None
    """Bids the other side's hands, and says what its calls show. Our rules still bid them in the
    rollouts."""

    @loaded
    def tricks_network(self) -> Network:
        source = self.tricks or SHIPPED / "bridge_tricks.safetensors"
        return TRICK_INPUTS.open_network(source, TRICKS_HEAD)

    @loaded
    def bidder(self) -> NaturalBidder:
        if self.net is None:
            return NaturalBidder()
        return NetBidder(net=self.net, outside_cost=self.outside_cost)

    @property
    def network(self) -> Network | None:
        return self.bidder.network if isinstance(self.bidder, NetBidder) else None

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        turns_of = judged_turns(self.bidder, self.opponent)
        return lambda seeds: [self._game(turns_of, np.random.default_rng(seed)) for seed in seeds]

    def _game(self, turns_of: Turns, rng: np.random.Generator) -> Columns:
        board = random_board(rng)
        parts: list[Columns] = [
            {
                "features": np.empty((0, 2, len(self.features)), np.uint8),
                "honours": np.empty((0, 2), np.int8),
                "gains": np.empty((0, 2), np.float32),
            }
        ]
        for nodes, ruled in turns_of(board):
            wanted = ruled.source == FLOOR or rng.random() < self.agreed_share
            if wanted and (found := choices(nodes[-1])):
                layouts = _layouts(board, nodes, self.layouts, rng)
                if len(layouts) and (rows := self._rows(nodes[-1], found, layouts, rng)):
                    parts.append(rows)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _rows(
        self, node: Node, found: list[Choice], layouts: np.ndarray, rng: np.random.Generator
    ) -> Columns | None:
        p, seat = node.position, node.position.auction.to_call
        hands = layouts[:, seat]
        shapes, hcps = shape_indices(hands), HCP[hands].sum(axis=1)
        layout, made = _comparisons(node, found, hands)
        if not len(layout):
            return None
        inputs = CallFeatures(p, found)

        def rows_of(layout: np.ndarray, made: np.ndarray) -> np.ndarray:
            both = np.tile(layout, 2)
            return np.column_stack([made.ravel(), shapes[both], hcps[both]])

        if self.network:
            [values] = call_outputs([self.network], inputs, rows_of(layout, made))
            other, ruled = values[:, 0].reshape(2, -1)
            kept = _worth_trying(made[0], other - ruled, rng)
            layout, made = layout[kept], made[:, kept]
            if not len(layout):
                return None

        calls = np.array([choice.meaning.call for choice in found])[made]
        contracts = np.empty((*made.shape, 3), np.int64)
        for call in np.unique(calls).tolist():
            sides, rows = np.nonzero(calls == call)
            bidding, places = np.unique(layout[rows], return_inverse=True)
            contracts[sides, rows] = _contracts_after(node, call, layouts[bidding])[places]
        used, places = np.unique(layout, return_inverse=True)
        chances = trick_chances(self.tricks_network, layouts[used])[places]
        gains = expected_imps(contracts[0], contracts[1], chances, p.auction.vulnerability)
        features = np.stack(np.split(inputs.of_rows(rows_of(layout, made)), 2), axis=1)
        return {
            "features": features,
            "honours": honour_signs(p, hands[layout]),
            "gains": -gains if seat % 2 else gains,
        }


def _layouts(board: Board, nodes: list[Node], count: int, rng: np.random.Generator) -> np.ndarray:
    """[layout, seat, suit] holdings that fit the last node's readings, and the honours shown."""
    last = nodes[-1].position
    allowed = [reading.cells for reading in last.readings]
    layouts = walk_layouts(holdings_of(list(board.deal)), allowed, count, rng)
    for turn, (node, call) in enumerate(zip(nodes, last.auction.calls, strict=False)):
        about_honours = node.is_ours and any(option.test for option, _ in node.options.making(call))
        if (
            about_honours
            and len(layouts)
            and node.decide_by_rules(board.deal[turn % 4]).call == call
        ):
            hands = map(hand_of, layouts[:, turn % 4])
            layouts = layouts[[node.decide_by_rules(hand).call == call for hand in hands]]
    return layouts


def _comparisons(
    node: Node, found: list[Choice], hands: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each alternative that one of `hands` has: the hand's index [row], and the indices of the
    alternative and of the ruled call among the choices [2, row]."""
    p, rows = node.position, []
    ruled_at = {(c.meaning.call, c.by_floor): index for index, c in enumerate(found) if c.ruled}
    calls = [choice.meaning.call for choice in found if not choice.ruled]
    cells = np.array([choice.cells for choice in found if not choice.ruled])
    is_open = cells[:, shape_indices(hands)] >> HCP[hands].sum(axis=1) & 1  # [alternative, hand]
    for index in np.flatnonzero(is_open.any(axis=0)).tolist():
        hand = hand_of(hands[index])
        ruled = node.decide_by_rules(hand)
        own = ruled_at.get((ruled.call, ruled.source == FLOOR))
        if own is None or not may_depart(p, ruled):
            continue
        stopped = not p.facts.needs_stopper or stopper(*p.their_suits).holds(hand)
        for other, call in enumerate(calls):
            if is_open[other, index] and call != ruled.call and (stopped or call[1:] != "NT"):
                honours = found[other].honours
                if honours is None or honours(hand):
                    rows.append((index, other, own))
    columns = np.array(rows, np.int64).reshape(-1, 3).T
    return columns[0], columns[1:]


def _worth_trying(choice: np.ndarray, gains: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which rows to keep: those whose expected gain gives hope, and now and then all of a choice's.

    A choice that few hands would try is often dropped too, since they share few positions.
    """
    hopeful = gains > _HOPELESS
    hopes = np.bincount(choice, hopeful)
    explores, tries = rng.random((2, len(hopes)))
    return (explores < _HOPELESS_SHARE)[choice] | (hopeful & (tries < hopes / _FEW_HANDS)[choice])


@functools.cache
def _rules() -> NaturalPair:
    return NaturalBidder().start()


def _with_our_rules_for_both_sides(node: Node) -> Node:
    """The same readings, but with our rules to take over from an outside opponent who is next."""
    if node.is_ours:
        return node
    p = node.position
    twin = _rules().node(p.auction, 0)
    meanings, theirs = list(p.meanings), slice(len(p.meanings) % 2, None, 2)
    meanings[theirs] = twin.position.meanings[theirs]
    position = Position(p.auction, p.readings, tuple(meanings), twin.position.knobs)
    return Node(position, twin.tree, twin.indices)


def _contracts_after(node: Node, call: str, layouts: np.ndarray) -> np.ndarray:
    """[layout, 3] the contracts that the rules reach once `call` is made."""
    auction = node.position.auction.then(call)
    if not auction.is_over:
        return bid_out(_with_our_rules_for_both_sides(node.child(call)), layouts)
    assert auction.contract is not None
    contract = auction.contract
    ended = CALL_NUMBERS[contract.bid], len(contract.penalty), contract.declarer
    return np.tile(ended, (len(layouts), 1))
