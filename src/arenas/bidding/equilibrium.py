"""The mixed equilibrium of a zero-sum matrix game, and how far it depends on the sample."""

from typing import NamedTuple

import numpy as np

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


def support_rates(swings: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """How often each row and each column is in the equilibrium, when the boards of the
    [board, row, column] `swings` are drawn again with replacement."""
    kinds, counts = np.unique(swings, axis=0, return_counts=True)
    rng = np.random.default_rng(seed)
    drawn = (rng.multinomial(len(swings), counts / len(swings)) for _ in range(_RESAMPLES))
    solved = [solve(np.tensordot(weights / len(swings), kinds, 1)) for weights in drawn]
    rows = np.mean([each.rows > _USED for each in solved], axis=0)
    return rows, np.mean([each.columns > _USED for each in solved], axis=0)
