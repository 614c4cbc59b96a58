"""A network's estimate of double-dummy tricks, which stands in for the solver in rollouts.

Shapes: D deals. Strains run from spades, with no-trump last.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ...inference.heads import Head
from ...inference.network import Network
from ...interface import Columns, DataSource
from ..deals.dealing import deal_of
from ..deals.double_dummy import declarer_tricks
from ..laws.auction import STRAINS_FROM_SPADES
from ..laws.holdings import holdings_of
from ..policy.trick_features import TRICK_INPUTS, trick_features

TRICKS_HEAD = Head("tricks", 2)
"""The centre and the log width of a logistic distribution, which is rounded to whole tricks."""
USUAL_TRICKS, TRICKS_A_UNIT, USUAL_WIDTH = 8.5, 2.0, 0.5


def trick_chances(network: Network, deals: np.ndarray) -> np.ndarray:
    """[D, side, strain, tricks] the chance that the side takes 0 to 13 tricks as declarers."""
    by_side = np.stack([deals, np.roll(deals, -1, axis=1)], axis=1).reshape(-1, 4, 4)
    features = trick_features(by_side)
    centre, width = network.reference(features.reshape(-1, features.shape[-1])).T[..., None]
    steps = (USUAL_TRICKS + TRICKS_A_UNIT * centre - np.arange(0.5, 13)) / USUAL_WIDTH
    at_least = (1 + np.tanh(steps / np.exp(width) / 2)) / 2  # of 1 to 13
    return -np.diff(at_least, prepend=1, append=0).reshape(len(deals), 2, 5, 14)


# How readily a random contract is solved: those that a side might bid, and slams above all.
_WEIGHT_BY_TRUMPS = (0.02,) * 6 + (0.08, 0.25, 0.35, 0.5, 0.8, 1, 1, 1)
_CARD_HCP = np.tile([4, 3, 2, 1] + [0] * 9, 4)


class SolvedDeals(DataSource):
    """A game is one random deal, solved double dummy in one strain with North as declarer."""

    labels = ("tricks",)
    features = TRICK_INPUTS.feature_set

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        return lambda seeds: [_solved(np.random.default_rng(seed)) for seed in seeds]


def _solved(rng: np.random.Generator) -> Columns:
    while True:
        cards, strain = rng.permutation(52).reshape(4, 13), int(rng.integers(5))
        hcp = _CARD_HCP[cards[::2]].sum()
        if strain == 4:
            weight = np.interp(hcp, (14, 20, 26, 31), (0.05, 0.3, 0.8, 2))
        else:
            trumps = (cards[::2] // 13 == strain).sum()
            weight = _WEIGHT_BY_TRUMPS[trumps] * np.interp(hcp, (22, 30), (1, 2))
        if 2 * rng.random() < weight:
            break
    deal = deal_of(cards)
    tricks = declarer_tricks(deal, STRAINS_FROM_SPADES[strain], 0)
    features = trick_features(holdings_of(list(deal))[None])[:, strain]
    return {"features": features, "tricks": np.array([tricks], np.float32)}
