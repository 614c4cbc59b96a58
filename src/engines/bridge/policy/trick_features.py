"""The tricks network's inputs. Shapes: D deals. Strains run from spades, with no-trump last."""

import numpy as np

from ..laws.holdings import HAS, HCP, LENGTH, LOSERS, TOP_RUN
from .networks import Ranges, ScaledFeatures

_OF_A_SUIT: Ranges = {
    **{"longer": (0, 9), "shorter": (0, 6), "their_longer": (0, 9), "hcp": (0, 10)},
    **{"ace": (0, 2), "king": (0, 2), "tens": (0, 4), "winners": (0, 7), "quick_losers": (0, 4)},
    **{"losers": (0, 4), "their_run": (0, 8), "finesses": (-2, 2), "wasted": (0, 8)},
}
_OF_A_DEAL: Ranges = {
    "notrump": (0, 1),
    "hcp": (10, 36),
    "weaker_hcp": (0, 18),
    "losing_tricks": (8, 20),
}
_OF_A_DEAL |= {"trumps": (4, 12), "ruffs": (0, 5), "their_ruffs": (0, 3), "open_suit": (0, 7)}
_TOTALS: Ranges = {
    f"total_{name}": (2 * low, 2.5 * high) for name, (low, high) in _OF_A_SUIT.items()
}
TRICK_INPUTS = ScaledFeatures(
    "tricks",
    {f"{name}_{place}": span for place in range(4) for name, span in _OF_A_SUIT.items()}
    | dict(list(_TOTALS.items())[4:])
    | _OF_A_DEAL,
)
_IS_TRUMP = np.eye(5, 4)  # [strain, suit]


def trick_features(deals: np.ndarray) -> np.ndarray:
    """[D, strain, feature] for North-South as declarers, from [D, seat, suit] holdings.

    The trump suit comes first and the others by our length, so the suits' names do not matter.
    """
    north, east, south, west = deals.transpose(1, 0, 2)
    ours, theirs = north | south, east | west
    longer, shorter = np.sort([LENGTH[north], LENGTH[south]], axis=0)[::-1]
    their_shorter, their_longer = np.sort([LENGTH[east], LENGTH[west]], axis=0)
    finesses = sum(  # our king or queen over the next higher honour, less those under it
        (HAS[hand][..., 1:3] * (HAS[right] - HAS[left])[..., :2]).sum(axis=-1)
        for hand, left, right in ((north, east, west), (south, west, east))
    )
    beside_short = np.where(LENGTH[north] < LENGTH[south], south, north)
    their_run = np.where(TOP_RUN[theirs] >= longer, their_longer, TOP_RUN[theirs])
    suits = np.stack(
        [
            *(longer, shorter, their_longer, HCP[ours]),
            *(HAS[ours, 0], HAS[ours, 1], HAS[ours, 4] + HAS[ours, 5]),
            np.where(TOP_RUN[ours] >= their_longer, longer, np.minimum(TOP_RUN[ours], longer)),
            np.minimum(TOP_RUN[theirs], shorter),
            (HAS[theirs][..., :3] * (shorter[..., None] > np.arange(3))).sum(axis=-1),
            np.minimum(their_run, their_longer),
            finesses,
            (HCP[beside_short] - 4 * HAS[beside_short, 0]) * (shorter <= 1),
        ],
        axis=-1,
    )  # [D, suit, feature]
    rank = 16 * (longer + shorter) + longer + HCP[ours] / 16
    order = np.argsort(-(rank[:, None] + 1000 * _IS_TRUMP), axis=-1, kind="stable")
    ordered = suits[np.arange(len(deals))[:, None, None], order]  # [D, strain, place, feature]

    side_suit = 1 - _IS_TRUMP
    ruffs = [
        np.minimum(np.maximum(3 - LENGTH[hand], 0) @ side_suit.T, LENGTH[hand] @ _IS_TRUMP.T)
        for hand in (north, south)
    ]
    shorter_trumps = (LENGTH[north] <= LENGTH[south]) @ _IS_TRUMP.T
    whole = np.broadcast_arrays(
        1 - _IS_TRUMP.sum(axis=1),
        HCP[ours].sum(axis=1, keepdims=True),
        np.minimum(HCP[north].sum(axis=1), HCP[south].sum(axis=1))[:, None],
        (LOSERS[north] + LOSERS[south]).sum(axis=1, keepdims=True),
        (longer + shorter) @ _IS_TRUMP.T,
        np.where(shorter_trumps, *ruffs),
        np.maximum(2 - their_shorter, 0) @ side_suit.T,
        their_run.max(axis=1, keepdims=True) * (1 - _IS_TRUMP.sum(axis=1)),
    )
    totals = ordered[..., 4:].sum(axis=2)
    parts = [ordered.reshape(len(deals), 5, -1), totals, np.stack(whole, axis=-1)]
    return TRICK_INPUTS.encode(np.concatenate(parts, axis=-1))
