"""What the arenas of paired games share: their settings, and how their match is played."""

from collections.abc import Callable
from dataclasses import field
from functools import cached_property, partial
from typing import Annotated, Any, TypeAlias

from pydantic import Field, PositiveInt

from ...engines.external import External
from ...engines.external.revision import AtRevision
from ...engines.interface import Engine
from ...errors import SettingError, UserError
from ...runs.result import Result
from ...runs.run import Job, Run
from ...settings import checked
from ..stats.intervals import FEW_UNITS
from ..stats.sprt import Sprt
from .counts import ROLES
from .limits import Limits
from .loop import Match
from .naming import versus
from .records import Pair
from .totals import MatchTotals

Length: TypeAlias = Annotated[int, Field(ge=1, le=10**8)]
"""Of a run, in pairs or games."""
PlayPairs: TypeAlias = Callable[[range], list[Pair]]
"""Plays pairs by index."""


@checked
class PlaySettings(Job):
    """How many pairs are played, and with what limits."""

    extendable = ("pairs",)

    pairs: Length = 200
    nodes: int | None = None
    time_ms: float | None = None
    tc: str | float | None = None
    """A game clock, such as `10+0.1`: seconds a game and a move."""
    max_moves: PositiveInt = 2000

    def __post_init__(self) -> None:
        _ = self.shared_limits

    @property
    def shared_limits(self) -> Limits:
        return Limits(self.nodes, self.time_ms, self.tc)


@checked
class MatchSettings(PlaySettings):
    """A match of two engines. `pairs` is its length, or the cap of an SPRT."""

    candidate: Engine[Any]
    baseline: Engine[Any]
    candidate_budget: Limits = field(default_factory=Limits)
    """If any of its limits is set, it takes the place of all the shared ones for that side."""
    baseline_budget: Limits = field(default_factory=Limits)
    sprt: Sprt = field(default_factory=Sprt)
    candidate_ref: str | None = None
    """A git revision of the working folder's repository, whose code that side plays with."""
    baseline_ref: str | None = None
    build: tuple[str, ...] = ()
    """A command to run in each revision's checkout first."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.build and not self._revisions:
            raise SettingError("build", "has no effect without candidate_ref or baseline_ref")
        _ = self.engines

    @cached_property
    def engines(self) -> tuple[Engine[Any], Engine[Any]]:
        """The candidate and the baseline, set to play each other."""
        refs = self.candidate_ref, self.baseline_ref
        candidate, baseline = (
            engine if ref is None else AtRevision(engine, f"{role}_ref", ref, self.build)
            for role, engine, ref in zip(
                ROLES, paired(self.candidate, self.baseline), refs, strict=True
            )
        )
        return candidate, baseline

    @property
    def _revisions(self) -> dict[str, AtRevision]:
        by_role = zip(ROLES, self.engines, strict=True)
        return {role: engine for role, engine in by_role if isinstance(engine, AtRevision)}

    def unloaded(self) -> list[str]:
        """A revision may play with a network or a program that the working tree would refuse."""
        return list(self._revisions)

    def __getstate__(self) -> object:
        state: Any = super().__getstate__()
        return state | self._revisions

    def input_digests(self) -> dict[str, str]:
        commits = {f"{role}_ref": at.checkout.commit for role, at in self._revisions.items()}
        return super().input_digests() | commits

    @property
    def limits(self) -> tuple[Limits, Limits]:
        """The candidate's and the baseline's."""
        shared = self.shared_limits
        return self.candidate_budget or shared, self.baseline_budget or shared

    def check_alone(self) -> None:
        for engine in self.engines:
            engine.check_ready()

    def play(
        self, match: Match[Any], start: Callable[[int], PlayPairs], run: Run, scorer_version: str
    ) -> Result:
        """Play `match` at the table that `start` opens for the run's seed in each worker."""
        if timed := any(limits.timed for limits in self.limits):
            run.warn_if_busy()
        totals = MatchTotals(dict(zip(ROLES, self.engines, strict=True)))
        for role, revision in self._revisions.items():
            totals.engines[role]["commit"] = revision.checkout.commit
            for warning in revision.warnings:
                run.warn(warning)
        at_once = (max(engine.batch_size for engine in self.engines) + 1) // 2
        title = versus(*self.engines, self.limits)
        names = {role: counts["name"] for role, counts in totals.engines.items()}
        match.heading = {"title": title, "engines": names}
        match.play(run, partial(_as_json, start, run.seed), self.pairs, totals.read, batch=at_once)
        result = match.result(title, scorer_version)
        result.warnings[:0] = totals.conclude(timed)
        for role, engine, limits in zip(
            ROLES, (self.candidate, self.baseline), self.limits, strict=True
        ):
            if limits.nodes and isinstance(engine, External) and engine.protocol == "gtp":
                result.warnings.append(f"GTP has no node budget, so the {role} played without one")
        if match.units < FEW_UNITS:
            result.warnings.append(f"with fewer than {FEW_UNITS} pairs the interval is only rough")
        result.engines, result.details["capped_games"] = totals.engines, totals.capped
        return result


def _as_json(
    start: Callable[[int], PlayPairs], seed: int
) -> Callable[[range], list[dict[str, Any]]]:
    table = start(seed)
    return lambda indices: [pair.to_json() for pair in table(indices)]


def paired(candidate: Engine[Any], baseline: Engine[Any]) -> tuple[Engine[Any], Engine[Any]]:
    """The two engines, set to play each other."""
    candidate, baseline = candidate.against(baseline), baseline.against(candidate)
    if candidate.game.name != baseline.game.name:
        raise UserError(
            f"the candidate {candidate.name} plays {candidate.game.name}, "
            f"but the baseline {baseline.name} plays {baseline.game.name}"
        )
    return candidate, baseline
