"""Many deals that fit one auction, found by a random walk from a deal that does.

Each step swaps two cards between two hands, and is undone if a hand leaves its set. The walk is
symmetric, so it keeps every fitting deal equally likely, however few deals fit.
"""

from collections.abc import Sequence

import numpy as np

from ...compiler.jit import inline, kernel, popcount
from ..hand_sets.constraints import Cells
from ..laws.holdings import SHAPE_AT

_STEPS = 400  # between two layouts
_ACES = sum(1 << 13 * suit for suit in range(4))
_SUIT = 2**13 - 1


def walk_layouts(
    deal: np.ndarray, allowed: Sequence[Cells], count: int, rng: np.random.Generator
) -> np.ndarray:
    """[count, seat, suit] holdings, from the [seat, suit] `deal` and the hands allowed by seat."""
    hands = (deal << 13 * np.arange(4)).sum(axis=1)
    owners = ((hands[:, None] >> np.arange(52)) & 1).argmax(axis=0)
    layouts = np.empty((count, 4), np.int64)
    swaps = rng.integers(52, size=(count, _STEPS, 2), dtype=np.uint8)
    _walk(hands, owners, np.array(allowed), swaps, layouts)
    return (layouts[..., None] >> 13 * np.arange(4)) & _SUIT


@inline
def _fits(hand: int, cells: np.ndarray) -> bool:
    hcp = 0
    for rank in range(4):
        hcp += (4 - rank) * popcount(hand & _ACES << rank)
    spades, hearts = popcount(hand & _SUIT), popcount(hand >> 13 & _SUIT)
    return bool(cells[SHAPE_AT[spades, hearts, popcount(hand >> 26 & _SUIT)]] >> hcp & 1)


@kernel
def _walk(
    hands: np.ndarray, owners: np.ndarray, sets: np.ndarray, swaps: np.ndarray, out: np.ndarray
) -> None:
    for layout in range(len(out)):
        for step in range(swaps.shape[1]):
            first, second = np.int64(swaps[layout, step, 0]), np.int64(swaps[layout, step, 1])
            a, b = owners[first], owners[second]
            both = 1 << first | 1 << second
            if a != b and _fits(hands[a] ^ both, sets[a]) and _fits(hands[b] ^ both, sets[b]):
                hands[a] ^= both
                hands[b] ^= both
                owners[first], owners[second] = b, a
        for seat in range(4):
            out[layout, seat] = hands[seat]
