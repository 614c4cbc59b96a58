"""Joint Elo ratings from many pairings. Shapes: R rounds, P pairings, E entrants."""

import math
from collections.abc import Sequence

import numpy as np

from ...runs.result import Metric

_ELO = 400 / math.log(10)


def joint_ratings(pairings: Sequence[tuple[int, int]], scores: np.ndarray) -> list[Metric]:
    """Bradley–Terry ratings, with entrant 0 at 0. `scores` [R, P] is each first entrant's fraction.

    A round plays one deal in every pairing, so rounds are the units: the interval is the sandwich
    estimate over them, which holds however the pairings of a round are correlated. An entrant that
    is cut off from entrant 0 by clean sweeps has no finite rating, and gets None. A score of NaN
    stands for a pair that is left out.
    """
    from scipy.sparse.csgraph import connected_components
    from scipy.special import expit, stdtrit

    first, second = np.array(pairings).T
    entrants, rounds = np.max(pairings) + 1, len(scores)
    played = np.isfinite(scores).sum(axis=0)
    points = np.nansum(scores, axis=0)
    scored_against = np.zeros((entrants, entrants))
    scored_against[first, second], scored_against[second, first] = points, played - points
    groups = connected_components(scored_against, connection="strong")[1]
    rated = groups == groups[0]
    used, free = rated[first] & rated[second], np.flatnonzero(rated)[1:]
    design = (np.eye(entrants)[first] - np.eye(entrants)[second])[used][:, free]

    strengths = np.zeros(len(free))
    for _ in range(200):  # Newton's method, in steps short enough not to overshoot
        expected = expit(design @ strengths)
        inverse = np.linalg.inv(design.T * (played[used] * expected * (1 - expected)) @ design)
        step = inverse @ design.T @ (points[used] - played[used] * expected)
        strengths += step / max(1, np.abs(step).max(initial=0))
        if np.abs(step).max(initial=0) < 1e-12:
            break
    leverage = design @ inverse
    seen = np.square(np.nan_to_num(scores[:, used] - expected) @ leverage).sum(axis=0)
    # A short or lopsided match may not have shown its rare results, so the variance of each
    # pairing counts one more pair that was won twice and one that was lost twice.
    unseen = (expected**2 + (1 - expected) ** 2) @ np.square(leverage)
    errors = np.sqrt((seen + unseen) * rounds / max(1, rounds - 1))

    ratings = [Metric(0, n=rounds), *[Metric(None, n=rounds, estimate=True)] * (entrants - 1)]
    halves = stdtrit(rounds - 1, 0.975) * _ELO * errors
    for entrant, elo, half, varied in zip(
        free, _ELO * strengths, halves, seen > 1e-16, strict=True
    ):
        ratings[entrant] = Metric(elo, (elo - half, elo + half) if varied else None, rounds, True)
    return ratings
