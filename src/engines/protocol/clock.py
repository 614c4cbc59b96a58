"""The share of a game clock that one move gets."""

import math
from dataclasses import dataclass
from typing import Self

from ..interface import Budget

_MOVES_AHEAD = 20  # a move gets this fraction of the time left, and the increment
_LEAST_MS, _MOST_MS = 0.001, 1e10  # the range of a `Budget`


@dataclass(frozen=True, kw_only=True)
class ClockBudget(Budget):
    """A move's share of the clock as `time_ms`, and the clock for an engine that plans its own."""

    clock_ms: float
    increment_ms: float
    moves_to_go: int | None = None
    most_ms: float | None = None  # a limit on each move, beside the clock

    @classmethod
    def of(
        cls, fixed: Budget, clock_ms: float, increment_ms: float, moves_to_go: int | None = None
    ) -> Self:
        """The share is never more than half the time left, nor more than `fixed`."""
        share = (clock_ms - increment_ms) / (moves_to_go or _MOVES_AHEAD) + increment_ms
        time_ms = min(share, clock_ms / 2, fixed.time_ms or math.inf, _MOST_MS)
        return cls(
            nodes=fixed.nodes,
            time_ms=max(_LEAST_MS, round(time_ms, 3)),
            clock_ms=round(clock_ms, 3),
            increment_ms=increment_ms,
            moves_to_go=moves_to_go,
            most_ms=fixed.time_ms,
        )
