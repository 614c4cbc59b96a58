"""The IMPs that one contract is expected to gain over another, given the chances of each number of
tricks. A contract is its bid's place in `CALLS`, how often it is doubled, and its declarer."""

import functools

import numpy as np

from ..laws.auction import CALLS, DOUBLE, HEIGHT, REDOUBLE, Contract
from ..rulebook.facts import STRAIN_OF
from ..scoring import imps, ns_score_contract, ns_score_pd

_MOST_TENS = 1600
_IMPS_BY_TENS = np.array(
    [imps(10 * tens) for tens in range(-_MOST_TENS, _MOST_TENS + 1)], np.float32
)


def expected_imps(
    first: np.ndarray, second: np.ndarray, chances: np.ndarray, vulnerability: str
) -> np.ndarray:
    """[row, scoring] North-South's gain from `first` over `second`, which are [row, 3] contracts.

    `chances` is [row, side, strain, tricks]. Tricks in different strains, or for different sides,
    count as independent.
    """
    rows = np.arange(len(chances))
    bids, doubles, declarers = np.transpose([first, second], (2, 0, 1))
    sides, strains = declarers % 2, STRAIN_OF[bids]
    scores = _tens(vulnerability)[bids, doubles, sides]
    one, other = chances[rows, sides, strains].astype(np.float32)
    joint = one[:, :, None] * other[:, None, :]
    same = (sides[0] == sides[1]) & (strains[0] == strains[1])
    joint[same] = one[same, :, None] * np.eye(14, dtype=np.float32)
    swings = _IMPS_BY_TENS.take(scores[0][..., :, None] - scores[1][..., None, :] + _MOST_TENS)
    return np.einsum("rsab,rab->rs", swings, joint)


@functools.cache
def _tens(vulnerability: str) -> np.ndarray:
    """[bid, doubles, side, scoring, tricks] North-South's score in tens of points."""
    tens = np.zeros((len(CALLS), 3, 2, 2, 14), np.int64)
    for number, doubles, side, scoring, tricks in np.ndindex(tens.shape):
        if (bid := CALLS[number]) in HEIGHT:
            contract = Contract(int(bid[0]), bid[1:], ("", DOUBLE, REDOUBLE)[doubles], side)
            score = (ns_score_contract, ns_score_pd)[scoring](contract, tricks, vulnerability)
            tens[number, doubles, side, scoring, tricks] = score // 10
    return tens
