"""The settings that every arena of paired games has."""

from dataclasses import dataclass, field
from typing import Any

from ...engines.interface import Engine
from ...errors import UserError, at_least, between
from ...runs.run import Job
from .counts import ROLES
from .limits import Limits

MAX_UNITS = 10**8
"""The most pairs or games that a run may ask for."""


@dataclass(frozen=True, kw_only=True)
class MatchSettings(Job):
    extendable = ("pairs",)

    candidate: Engine[Any]
    baseline: Engine[Any]
    pairs: int = 200
    nodes: int | None = None
    time_ms: float | None = None
    tc: str | float | None = None
    """A game clock, such as `10+0.1`: seconds a game and a move."""
    candidate_budget: Limits = field(default_factory=Limits)
    """If any of its limits is set, it takes the place of all three above for that side."""
    baseline_budget: Limits = field(default_factory=Limits)
    max_moves: int = 2000

    def __post_init__(self) -> None:
        between(1, MAX_UNITS, pairs=self.pairs)
        at_least(1, max_moves=self.max_moves)
        Limits(self.nodes, self.time_ms, self.tc)
        for role, engine in zip(ROLES, paired(self.candidate, self.baseline), strict=True):
            object.__setattr__(self, role, engine)

    @property
    def limits(self) -> tuple[Limits, Limits]:
        """The candidate's and the baseline's."""
        shared = Limits(self.nodes, self.time_ms, self.tc)
        return self.candidate_budget or shared, self.baseline_budget or shared

    @property
    def timed(self) -> bool:
        return any(limits.timed for limits in self.limits)

    @property
    def pairs_at_once(self) -> int:
        """How many pairs fill the larger of the engines' batches."""
        return (max(self.candidate.batch_size, self.baseline.batch_size) + 1) // 2


def paired(candidate: Engine[Any], baseline: Engine[Any]) -> tuple[Engine[Any], Engine[Any]]:
    """The two engines, set to play each other."""
    candidate, baseline = candidate.against(baseline), baseline.against(candidate)
    if candidate.game.name != baseline.game.name:
        raise UserError(
            f"the candidate {candidate.name} plays {candidate.game.name}, "
            f"but the baseline {baseline.name} plays {baseline.game.name}"
        )
    return candidate, baseline
