"""The mixed equilibrium of a zero-sum matrix game, and how far it depends on the sample."""

from typing import NamedTuple

import numpy as np

from ...runs.result import Metric
from .scales import Scale
from .swings import mean_of_boards

_RESAMPLES = 500
_USED = 1e-6


class Equilibrium(NamedTuple):
    rows: np.ndarray  # the chance of playing each
    columns: np.ndarray
    value: float  # to the row player


def solve(payoff: np.ndarray) -> Equilibrium:
    """The rows' mix with the greatest worst case. The columns' mix is the linear program's dual."""
    from scipy.optimize import linprog  # slow to import, and workers have no use for it

    rows, columns = payoff.shape
    found = linprog(
        c=[0] * rows + [-1],  # the variables are the rows' chances, then the value
        A_ub=np.column_stack([-payoff.T, np.ones(columns)]),
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )
    row_mix, column_mix = np.abs(found.x[:-1]), np.abs(found.ineqlin.marginals)
    return Equilibrium(row_mix / row_mix.sum(), column_mix / column_mix.sum(), found.x[-1] + 0.0)


def value(swings: np.ndarray, scale: Scale) -> Metric:
    """The value of the game with these [board, row, column] swings.

    The mixes are chosen on the same boards, so an interval for their result would be too narrow.
    The value rises with each cell, and so lies between those of the cells' joint lower and upper
    bounds.
    """
    cells = swings.reshape(len(swings), -1).T
    means = [mean_of_boards(cell, scale, max(1, cells.any(axis=1).sum())) for cell in cells]
    bounds = np.array([mean.ci95 or (mean.value,) * 2 for mean in means]).T
    low, high = (solve(bound.reshape(swings.shape[1:])).value for bound in bounds)
    interval = (low, high) if any(mean.ci95 for mean in means) else None
    return Metric(solve(swings.mean(axis=0)).value, interval, len(swings), estimate=True)


def support_rates(swings: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each row and each column is in the equilibrium, when the boards of the
    [board, row, column] `swings` are drawn again with replacement."""
    kinds, counts = np.unique(swings, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    drawn = (rng.multinomial(len(swings), counts / len(swings)) for _ in range(_RESAMPLES))
    solved = [solve(np.tensordot(weights / len(swings), kinds, 1)) for weights in drawn]
    rows = np.mean([each.rows > _USED for each in solved], axis=0)
    return rows, np.mean([each.columns > _USED for each in solved], axis=0)
