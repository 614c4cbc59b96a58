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
    is cut off from entrant 0 by clean sweeps has no finite rating, and gets None.
    """
    from scipy.sparse.csgraph import connected_components
    from scipy.special import expit, stdtrit

    first, second = np.array(pairings).T
    entrants, rounds, means = np.max(pairings) + 1, len(scores), scores.mean(axis=0)
    scored_against = np.zeros((entrants, entrants))
    scored_against[first, second], scored_against[second, first] = means, 1 - means
    groups = connected_components(scored_against, connection="strong")[1]
    rated = groups == groups[0]
    used, free = rated[first] & rated[second], np.flatnonzero(rated)[1:]
    design = (np.eye(entrants)[first] - np.eye(entrants)[second])[used][:, free]

    strengths = np.zeros(len(free))
    for _ in range(200):  # Newton's method, in steps short enough not to overshoot
        expected = expit(design @ strengths)
        inverse = np.linalg.inv(design.T * (expected * (1 - expected)) @ design)
        step = inverse @ design.T @ (means[used] - expected)
        strengths += step / max(1, np.abs(step).max(initial=0))
        if np.abs(step).max(initial=0) < 1e-12:
            break
    influences = (scores[:, used] - expected) @ design @ inverse
    errors = np.sqrt(np.square(influences).sum(axis=0) / (rounds * max(1, rounds - 1)))

    ratings = [Metric(0, n=rounds), *[Metric(None, n=rounds, estimate=True)] * (entrants - 1)]
    for entrant, elo, error in zip(free, _ELO * strengths, _ELO * errors, strict=True):
        half = stdtrit(rounds - 1, 0.975) * error
        ratings[entrant] = Metric(
            elo, (elo - half, elo + half) if error > 1e-6 else None, rounds, True
        )
    return ratings
