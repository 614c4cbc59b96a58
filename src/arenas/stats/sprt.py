"""The generalised sequential probability ratio test, on pentanomial counts or on a mean.

For counts, the ratio compares the most likely multinomial with strength `elo1` to the most
likely with strength `elo0`, each found exactly, as in Michel Van den Bergh's notes for fishtest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from ...errors import SettingError, UserError
from ...runs.result import Verdict
from ...settings import Settings, checked
from .intervals import FEW_UNITS
from .pentanomial import NELO_PER_T, SCORES, filled, moments, score_of

# Beyond ±200 nElo the likelihood has rival peaks.
_LIMITS = {"normalized": 200, "logistic": 2000, "points": 24}
_UNITS = {"normalized": "normalized Elo", "logistic": "logistic Elo", "points": "points"}
_TOLERANCE = 1e-12
_MAX_STEPS = 500
_ErrorRate = Annotated[float, Field(ge=1e-9, le=0.49)]


@dataclass
class RunningMean:
    """The mean, variance and skew of a match's units so far."""

    outlier: float = 0
    """A rare, large value that a sample can miss. The variance counts one more on each side."""
    n: int = 0
    mean: float = 0
    _squares: float = 0  # the sums of these powers of the distances from the mean
    _cubes: float = 0

    def add(self, value: float) -> None:
        self.n += 1
        step = (value - self.mean) / self.n
        square = step * step * self.n * (self.n - 1)
        self.mean += step
        self._cubes += step * (square * (self.n - 2) - 3 * self._squares)
        self._squares += square

    @property
    def variance(self) -> float:
        return max((self._squares + 2 * self.outlier**2) / self.n, _TOLERANCE)

    def variance_at(self, mean: float) -> float:
        """If this is the true mean, the sample has too little of a long tail or of the outliers."""
        gap = mean - self.mean
        return self.variance + max(
            gap * self._cubes / self.n / self.variance, abs(gap) * self.outlier
        )


@checked(kw_only=False)
class Sprt(Settings):
    """H0: the candidate is `elo0` stronger. H1: it is `elo1` stronger. Off while both are None."""

    elo0: float | None = None
    elo1: float | None = None
    alpha: _ErrorRate = 0.05
    beta: _ErrorRate = 0.05
    bounds: Literal["normalized", "logistic", "points"] = "normalized"

    def __post_init__(self) -> None:
        limit = _LIMITS[self.bounds]
        for name, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if elo is not None and abs(elo) > limit:
                raise SettingError(name, f"must be from {-limit} to {limit}, not {elo}")
        if (self.elo0 is None) != (self.elo1 is None):
            raise UserError("give both elo0 and elo1, or neither")
        if self.elo0 is not None and self.elo1 is not None and self.elo0 >= self.elo1:
            raise SettingError("elo0", f"must be below elo1, not {self.elo0} and {self.elo1}")

    def __bool__(self) -> bool:
        return self.elo0 is not None

    def require(self, *bounds: str) -> None:
        """Refuse any `bounds` but those in which an arena can measure."""
        if self.bounds not in bounds:
            raise SettingError(
                "sprt.bounds", f"must be {' or '.join(bounds)} here, not {self.bounds}"
            )

    @property
    def explanation(self) -> str:
        lower, upper = self.thresholds
        return (
            f"SPRT of {self.elo0:g} against {self.elo1:g} {_UNITS[self.bounds]}, stopping at a "
            f"log-likelihood ratio (llr) of {lower:.2f} or {upper:.2f}. A stopped test biases its "
            "figures, so its intervals are widened: to quote one, play a fixed length on a fresh "
            "seed."
        )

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

    def llr_of_mean(self, lead: RunningMean, sides: int = 2) -> float:
        """The ratio for normal units of unknown variance, whose mean is 0 between equal engines.

        It stays 0 for the first few units, whose variance may be far too small. A unit
        has a game for each of the `sides`.
        """
        if lead.n < FEW_UNITS:
            return 0.0
        assert self.elo0 is not None and self.elo1 is not None
        means = self.elo0, self.elo1
        if self.bounds == "logistic":
            means = score_of(self.elo0, sides) - 1 / sides, score_of(self.elo1, sides) - 1 / sides
        elif self.bounds == "normalized":
            per_nelo = math.sqrt(lead.variance * sides / 2) / NELO_PER_T
            means = self.elo0 * per_nelo, self.elo1 * per_nelo
        variance = lead.variance_at(sum(means) / 2)
        under_h0, under_h1 = (variance + (lead.mean - mean) ** 2 for mean in means)
        return lead.n / 2 * math.log(under_h0 / under_h1)

    def verdict(self, llr: float) -> Verdict:
        lower, upper = self.thresholds
        if llr >= upper:
            return Verdict.ACCEPT_H1
        return Verdict.ACCEPT_H0 if llr <= lower else Verdict.INCONCLUSIVE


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
