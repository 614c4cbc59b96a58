"""The policy's inputs that depend on the hand's cell: its high-card points and its shape.

Strains run from spades, with no-trump last.
"""

import numpy as np

from ...compiler.jit import Record, inline, kernel, subroutine
from ..hand_sets.constraints import SHAPES
from ..hand_sets.reading import DISTRIBUTION, LOW, MEAN, POINTS, VARIANCE
from ..hand_sets.valuation import distribution
from ..laws.auction import STRAINS_FROM_SPADES
from ..rulebook.facts import LHO, ME, PARTNER, RHO
from .networks import Ranges

NOTRUMP = 4
_EXTRAS = np.array([distribution[strain].values for strain in STRAINS_FROM_SPADES], float).T.copy()
_SORTED = np.sort(SHAPES)
_TIE_BREAKS = np.array([0.3, 0.29, 0.01, 0])  # for the better suit to play in

_STRAIN: Ranges = {"length": (0, 8), "trumps": (2, 12), "points": (10, 38)}
HAND_RANGES: Ranges = {
    **{"hcp": (0, 24), "our_hcp": (8, 36), "hcp_unshown": (-8, 8), "longest": (4, 9)},
    **{
        "second_longest": (2, 6),
        "shortest": (0, 4),
        "second_fit": (5, 10),
        "total_trumps": (13, 22),
    },
    **{
        f"{role}_{name}": span
        for role in ("our_suit", "their_suit", "call_suit", "contract_suit")
        for name, span in _STRAIN.items()
    },
    **{"our_suit_major": (0, 1.5), "our_suit_shown": (0, 7), "our_suit_partner_low": (0, 7)},
    **{"their_suit_major": (0, 1.5), "their_suit_shown": (0, 7), "length_in_their_suits": (0, 8)},
    **{"distribution": (-4, 9), "distribution_unshown": (-5, 5), "our_margin": (-8, 8)},
    **{"their_margin": (-10, 10), "trumps_margin": (-4, 4), "game_margin": (-8, 8)},
    **{"hcp_surplus": (-7, 7), "length_surplus": (-3, 3), "as_shown": (0, 1.5)},
}
CHOICE = np.dtype(
    [
        ("strain", np.int64),  # this and the next four are of the contract that the call leaves
        ("level", np.int64),
        ("ours", np.int64),
        ("needed", np.float64),
        ("needed_for_game", np.float64),
        ("means", np.float64, 5),  # the points and lengths that it shows by the rules
        ("shown", np.int64, len(SHAPES)),
    ]
)


@inline
def _partners(figures: np.ndarray, row: int, unseen: float) -> float:
    """Partner's expected part of the `unseen` points or cards. What the hidden hands' averages
    leave over goes to each by how little is known of it."""
    spare, variance = unseen, 0.15
    for player in range(1, 4):
        spare -= figures[player, row, MEAN]
        variance += figures[player, row, VARIANCE]
    return figures[PARTNER, row, MEAN] + spare * (figures[PARTNER, row, VARIANCE] + 0.05) / variance


@subroutine
def _values(
    figures: np.ndarray, contract: int, their_suits: int, choice: Record, shape: int, hcp: int
) -> tuple[float, ...]:
    """One row, in the order of `HAND_RANGES`."""
    held = SHAPES[shape]
    our_hcp = hcp + _partners(figures, POINTS, 40.0 - hcp)
    trumps = (
        held[0] + _partners(figures, 1, 13.0 - held[0]),
        held[1] + _partners(figures, 2, 13.0 - held[1]),
        held[2] + _partners(figures, 3, 13.0 - held[2]),
        held[3] + _partners(figures, 4, 13.0 - held[3]),
        0.0,
    )
    ours, theirs, in_their_suits, second_fit = 0, 0, 0, 0.0
    for suit in range(4):
        if trumps[suit] + _TIE_BREAKS[suit] > trumps[ours] + _TIE_BREAKS[ours]:
            ours = suit
        if trumps[suit] < trumps[theirs]:
            theirs = suit
        in_their_suits += held[suit] * (their_suits >> suit & 1)
    for suit in range(4):
        if suit != ours:
            second_fit = max(second_fit, trumps[suit])

    def cards(strain: int) -> float:
        return 0.0 if strain == NOTRUMP else float(held[strain])

    def points(strain: int) -> float:
        return our_hcp + _EXTRAS[shape, strain] + figures[PARTNER, DISTRIBUTION, strain]

    strain, in_a_suit = choice.strain, choice.strain != NOTRUMP
    worth, extra = points(strain), _EXTRAS[shape, strain]
    their_points = 40 - our_hcp + in_a_suit * 1.5 * (6 - trumps[strain])
    declarers_trumps = trumps[strain] if choice.ours else 13 - trumps[strain]
    # fmt: off
    of_the_suits = (
        float(hcp), our_hcp, hcp - figures[ME, POINTS, MEAN], float(_SORTED[shape, 3]),
        float(_SORTED[shape, 2]), float(_SORTED[shape, 0]), second_fit,
        trumps[ours] + 13 - trumps[theirs],
        cards(ours), trumps[ours], points(ours),
        cards(theirs), trumps[theirs], points(theirs),
        cards(strain), trumps[strain], worth,
        cards(contract), trumps[contract], points(contract),
        1.0 * (ours < 2), figures[ME, 1 + ours, LOW], figures[PARTNER, 1 + ours, LOW],
        1.0 * (theirs < 2), max(figures[LHO, 1 + theirs, LOW], figures[RHO, 1 + theirs, LOW]),
        float(in_their_suits),
    )
    of_the_call = (
        extra, extra - figures[ME, DISTRIBUTION, strain],
        choice.ours * (worth - choice.needed),
        (1 - choice.ours) * (their_points - choice.needed),
        in_a_suit * (declarers_trumps - choice.level - 6),
        choice.ours * (worth - choice.needed_for_game),
        hcp - choice.means[0],
        held[strain] - choice.means[1 + strain] if in_a_suit else 0.0,
        float(choice.shown[shape] >> hcp & 1),
    )
    # fmt: on
    return of_the_suits + of_the_call


@kernel
def write_hand_features(
    figures: np.ndarray,
    contract_strain: int,
    their_suits: int,
    choices: np.ndarray,
    low: np.ndarray,
    factor: np.ndarray,
    rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """Write [row, feature] bytes as floats, scaled as `ScaledFeatures.encode` does it.
    `rows` is [row, 3]: choice, shape and points."""
    for row in range(len(out)):
        choice, shape, hcp = choices[rows[row, 0]], rows[row, 1], rows[row, 2]
        values = _values(figures, contract_strain, their_suits, choice, shape, hcp)
        scaled = out[row]
        for column in range(len(values)):
            scaled[column] = values[column]
        for column in range(len(values)):
            byte = np.floor((scaled[column] - low[column]) * factor[column] + np.float32(0.5))
            scaled[column] = min(max(byte, np.float32(0)), np.float32(255))
