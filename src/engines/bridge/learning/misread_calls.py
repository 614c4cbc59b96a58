"""The listener network's training rows: which of our calls another program would misread."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ....settings import checked, loaded
from ...inference.network import Network
from ...interface import Columns, DataSource
from ..bidder import Bidder
from ..deals.dealing import random_board
from ..hand_sets.constraints import GRID, unpack
from ..hand_sets.reading import CHANCES
from ..laws.auction import PASS
from ..natural import NaturalBidder
from ..net import NetBidder
from ..pair import Pair
from ..policy.alternatives import choices
from ..policy.call_features import CALL_INPUTS, CallFeatures
from ..policy.judge import call_outputs
from ..rulebook.tree import Node
from .turns import Turns, judged_turns

_HANDS = 24  # for each position
_MOST_BEHIND = 1.5  # IMPs; a call that is further behind the best one gets no row


@checked
class MisreadCalls(DataSource):
    """A game is one deal, which `bridge_net` bids against `listener` from both sides. A row is a
    bid or double with some hand, and `outside` is 1 if the listener takes it to deny that hand."""

    tabular = False
    features = CALL_INPUTS.feature_set

    listener: Bidder
    """It is told the system of `bridge_natural`, and nothing of the policy."""
    net: Path | Network | None = None
    """The policy; by default the shipped one. Calls that it would never make get no rows."""

    @loaded
    def bidder(self) -> NetBidder:
        return NetBidder(net=self.net, outside_cost=0)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        turns_of = judged_turns(self.bidder, self.listener)
        game = partial(self._game, turns_of, self.listener.start(NaturalBidder()))
        return lambda seeds: [game(np.random.default_rng(seed)) for seed in seeds]

    def _game(self, turns_of: Turns, listeners: Pair, rng: np.random.Generator) -> Columns:
        parts: list[tuple[np.ndarray, np.ndarray]] = [
            (np.empty((0, len(self.features)), np.uint8), np.empty(0, np.int8))
        ]
        for nodes, _ in turns_of(random_board(rng)):
            if rows := self._rows(nodes[-1], listeners, rng):
                parts.append(rows)
        features, outside = map(np.concatenate, zip(*parts, strict=True))
        return {"features": features, "outside": outside}

    def _rows(
        self, node: Node, listeners: Pair, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray] | None:
        if not (found := choices(node)):
            return None
        cells = np.array([choice.cells for choice in found])
        chances = (CHANCES * unpack(np.bitwise_or.reduce(cells))).ravel()
        drawn = rng.choice(len(chances), _HANDS, p=chances / chances.sum())
        hcps, shapes = np.unravel_index(drawn, GRID)
        made, hand = np.nonzero(cells[:, shapes] >> hcps & 1)
        rows = np.column_stack([made, shapes[hand], hcps[hand]])
        inputs = CallFeatures(node.position, found)
        [values] = call_outputs([self.bidder.network], inputs, rows)
        best = np.full(_HANDS, -np.inf)
        np.maximum.at(best, hand, values[:, 0])
        is_pass = np.array([choice.meaning.call == PASS for choice in found])
        rows = rows[(values[:, 0] > best[hand] - _MOST_BEHIND) & ~is_pass[made]]
        heard = np.zeros_like(cells)
        for choice in np.unique(rows[:, 0]):
            auction = node.position.auction.then(found[choice].meaning.call)
            heard[choice] = listeners.read_caller(auction, opponent=True).cells
        outside = ~heard[rows[:, 0], rows[:, 1]] >> rows[:, 2] & 1
        return inputs.of_rows(rows), outside.astype(np.int8)
