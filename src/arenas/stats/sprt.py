"""The generalised sequential probability ratio test on pentanomial counts.

The log-likelihood ratio compares the most likely multinomial with strength `elo1` to the most
likely with strength `elo0`, each found exactly, as in Michel Van den Bergh's notes for fishtest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...errors import UserError, between
from ...settings import Settings
from .pentanomial import NELO_PER_T, SCORES, filled, moments, score_of

_LIMITS = {"logistic": 2000, "normalized": 200}  # beyond ±200 nElo the likelihood has rival peaks
_TOLERANCE = 1e-12
_MAX_STEPS = 500


@dataclass(frozen=True)
class Sprt(Settings):
    """H0: the candidate is `elo0` stronger. H1: it is `elo1` stronger. Off while both are None."""

    elo0: float | None = None
    elo1: float | None = None
    alpha: float = 0.05
    beta: float = 0.05
    bounds: Literal["normalized", "logistic"] = "normalized"

    def __post_init__(self) -> None:
        between(1e-9, 0.49, alpha=self.alpha, beta=self.beta)
        between(-_LIMITS[self.bounds], _LIMITS[self.bounds], elo0=self.elo0, elo1=self.elo1)
        if (self.elo0 is None) != (self.elo1 is None):
            raise UserError("give both elo0 and elo1, or neither")
        if self.elo0 is not None and self.elo1 is not None and self.elo0 >= self.elo1:
            raise UserError(f"elo0 must be below elo1, not {self.elo0} and {self.elo1}")

    def __bool__(self) -> bool:
        return self.elo0 is not None

    @property
    def thresholds(self) -> tuple[float, float]:
        """Wald's: the ratios at which H0 and H1 are accepted."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        assert self.elo0 is not None and self.elo1 is not None
        total, shares = filled(counts)
        fit = _with_elo if self.bounds == "logistic" else _with_nelo
        cells = zip(shares, fit(shares, self.elo0), fit(shares, self.elo1), strict=True)
        return total * sum(share * math.log(p1 / p0) for share, p0, p1 in cells)

    def verdict(self, llr: float) -> Literal["accept_h0", "accept_h1", "inconclusive"]:
        lower, upper = self.thresholds
        return "accept_h1" if llr >= upper else "accept_h0" if llr <= lower else "inconclusive"


def _with_zero_mean(shares: Sequence[float], values: Sequence[float]) -> list[float]:
    """The most likely distribution under which `values` have mean 0: share / (1 + x value)."""
    from scipy.optimize import brentq  # slow to import, and workers have no use for it

    cells = list(zip(shares, values, strict=True))
    low, high = (-(1 - 1e-14) / edge for edge in (max(values), min(values)))
    x = brentq(lambda x: sum(p * a / (1 + x * a) for p, a in cells), low, high, xtol=1e-15)
    fitted = [p / (1 + x * a) for p, a in cells]
    return [p / sum(fitted) for p in fitted]


def _with_elo(shares: Sequence[float], elo: float) -> list[float]:
    return _with_zero_mean(shares, [score - score_of(elo) for score in SCORES])


def _with_nelo(shares: Sequence[float], nelo: float) -> list[float]:
    """Mean - ½ = t × deviation is not linear, so solve its tangent again until that settles."""
    t, fitted = nelo / NELO_PER_T, [1 / len(SCORES)] * len(SCORES)
    for _ in range(_MAX_STEPS):
        mean, deviation = moments(fitted)
        tangent = [s - 0.5 - t * (deviation + (s - mean) ** 2 / deviation) / 2 for s in SCORES]
        earlier, fitted = fitted, _with_zero_mean(shares, tangent)
        if max(abs(new - old) for new, old in zip(fitted, earlier, strict=True)) < _TOLERANCE:
            break
    return fitted
