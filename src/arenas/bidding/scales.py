"""What a difference between two tables' scores is worth: IMPs, or matchpoints."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ...engines.bridge.scoring import imps, matchpoints, ns_score_contract, ns_score_pd

SCORINGS = {"plain": ns_score_contract, "pd": ns_score_pd}


class Scale(NamedTuple):
    name: str
    unit: str
    of: Callable[[int], int]  # a difference in points
    most: float  # no swing is larger
    large: float  # rare enough for a small sample to lack it, so intervals allow for one
    imp: float  # what counts as much as an IMP, by the spread of a divergent board's swing

    @property
    def plain(self) -> str:
        return f"{self.name}_plain"

    @property
    def swings(self) -> tuple[str, ...]:
        """The names of its swing under each scoring."""
        return tuple(f"{self.name}_{scoring}" for scoring in SCORINGS)


IMPS = Scale("imps", "IMPs", imps, most=24, large=12, imp=1)
MATCHPOINTS = Scale("matchpoints", "percentage points", matchpoints, most=50, large=50, imp=6)
POINTS = Scale("points", "points", int, most=math.inf, large=500, imp=40)
SCALES = {scale.name: scale for scale in (IMPS, MATCHPOINTS, POINTS)}
