"""`arena=moves`: the equity that an engine loses on decisions whose answers are known."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..engines.backgammon.engine import BgNet
from ..engines.backgammon.features import GAME
from ..engines.backgammon.formats.decisions import Decision, read_decisions
from ..engines.backgammon.game import BACKGAMMON, draw_moves
from ..engines.backgammon.gnubg import budget_warnings, check_plies, require_gnubg
from ..engines.interface import Budget, Engine
from ..errors import UserError, at_least
from ..runs.files import write_atomically
from ..runs.result import Drawing, Histogram, Metric, Result, Section, Table
from ..runs.run import Job, Run
from .match.counts import COUNTS, ROLES
from .match.limits import Limits
from .match.naming import versus
from .moves_examiner import Examiner
from .stats.intervals import ratio, verdict

SCORER = "pr/1"
PR_SCALE = 500
_SAMPLED_GAMES, _JUDGE_PLY = 200, 2
_WORST, _DRAWN = 10, 3
_FEW_GAMES = 20
_MANY_UNLISTED = 0.05


@dataclass(frozen=True, kw_only=True)
class MovesArena(Job):
    extendable = ("games",)

    candidate: Engine[Any]
    baseline: Engine[Any] | None = None
    """A second engine, for the paired difference."""
    file: Path | None = None
    games: int | None = None
    """The games to draw decisions from: 200, or all of a file's."""
    judge_ply: int | None = None
    """Without a file: the depth of GNUBG's judgement, 2 unless set."""
    nodes: int | None = None
    time_ms: float | None = None
    known: list[list[Decision]] | None = field(init=False, repr=False)

    def __post_init__(self) -> None:
        at_least(1, games=self.games)
        check_plies(judge_ply=self.judge_ply)
        Budget(self.nodes, self.time_ms)
        for role, given in self.engines.items():
            # An external engine takes its game from its opponent.
            engine = given.against(BgNet(backend="cpu"))
            alone = engine.for_single_positions() if isinstance(engine, BgNet) else engine
            object.__setattr__(self, role, alone)
            if engine.game.name != GAME:
                raise UserError(f"the moves arena is for {GAME}, not {engine.game.name}")
        if self.file is None:
            require_gnubg("the moves arena without file=")
        elif self.judge_ply is not None:
            raise UserError("judge_ply is for sampled decisions; a file has its own equities")
        known = self.file and read_decisions(self.file)[: self.games]
        object.__setattr__(self, "known", known)

    @property
    def engines(self) -> dict[str, Engine[Any]]:
        both = zip(ROLES, (self.candidate, self.baseline), strict=True)
        return {role: engine for role, engine in both if engine}

    def run(self, run: Run, isolate: bool = False) -> Result:
        """`isolate` keeps the engines out of this process, and so from what it has cached."""
        budget = Budget(self.nodes, self.time_ms)
        ply = _JUDGE_PLY if self.judge_ply is None else self.judge_ply
        examiner = partial(Examiner, self.engines, budget, run.seed, self.known, ply)
        games = len(self.known) if self.known else self.games or _SAMPLED_GAMES
        records = list(run.records(examiner, games, "games", isolate=isolate))
        decisions = [one for record in records for one in record["decisions"]]
        source = f"of {self.file.name}" if self.file else f"judged by gnubg at {ply}-ply"
        names = versus(self.candidate, self.baseline, [Limits(self.nodes, self.time_ms)])
        result = Result(
            f"{names}: {len(decisions):,} decisions {source}",
            self._metrics(records),
            warnings=budget_warnings(self.engines.values(), budget),
            scorer=SCORER,
            details={"decisions": len(decisions)},
            sections=_sections(decisions),
        )
        for role, engine in self.engines.items():
            counts = {key: sum(r["engines"][role][key] for r in records) for key in COUNTS}
            clock = records[0]["engines"][role].get("clock", "cpu")
            result.engines[role] = {"name": engine.name, **counts, "clock": clock}
            result.warnings += _cautions(role, result.engines[role], decisions)
        if self.baseline:
            result.verdict = verdict(result.metrics["pr_advantage"])
        if result.metrics["unlisted_rate"].value:
            result.notes.append(
                "An unlisted move is charged the worst listed error, which flatters it."
            )
        if games < _FEW_GAMES:
            result.warnings.append(f"with fewer than {_FEW_GAMES} games the interval is too narrow")
        if run.folder and not self.file:
            result.notes.append(f"To use these decisions again: file={_save(records, run.folder)}")
        return result

    def _metrics(self, records: Sequence[dict[str, Any]]) -> dict[str, Metric]:
        counts = [len(record["decisions"]) for record in records]

        def by_game(role: str, key: str, scale: float = 1) -> list[float]:
            return [scale * sum(one[role][key] for one in r["decisions"]) for r in records]

        metrics = {}
        for role, suffix in zip(self.engines, ("", "_baseline"), strict=False):
            milliseconds = [1000 * record["engines"][role]["cpu_seconds"] for record in records]
            metrics[f"pr{suffix}"] = ratio(by_game(role, "loss", PR_SCALE), counts)
            metrics[f"unlisted_rate{suffix}"] = ratio(by_game(role, "unlisted"), counts)
            metrics[f"ms_per_move{suffix}"] = ratio(milliseconds, counts)
        if self.baseline:
            ours, theirs = (by_game(role, "loss", PR_SCALE) for role in ROLES)
            gains = [his - mine for mine, his in zip(ours, theirs, strict=True)]
            metrics["pr_advantage"] = ratio(gains, counts)
        return metrics


def _cautions(role: str, counts: dict[str, Any], decisions: list[dict[str, Any]]) -> list[str]:
    unlisted, found = [one for one in decisions if one[role]["unlisted"]], []
    if len(unlisted) > _MANY_UNLISTED * len(decisions):
        found.append(f"{len(unlisted):,} of the {role}'s moves are unlisted: its true PR is worse")
    if free := sum(len(one["equities"]) == 1 for one in unlisted):
        found.append(f"{free:,} unlisted moves of the {role} cost nothing: only one move is listed")
    if counts["clock"] == "wall":
        found.append(f"the {role} was timed by wall time, not CPU time")
    if counts["overruns"] > counts["moves"] / 100:
        found.append(f"the {role} overran its budget on {counts['overruns']:,} moves")
    return found


def _sections(decisions: list[dict[str, Any]]) -> list[Section]:
    errors = [one for one in decisions if one["candidate"]["loss"] > 0]
    errors.sort(key=lambda one: -one["candidate"]["loss"])
    if not errors:
        return []
    rows = [
        (one["position"], one["candidate"]["move"], one["best"], one["candidate"]["loss"])
        for one in errors[:_WORST]
    ]
    sections: list[Section] = [
        Histogram("The candidate's errors", "points", [one["candidate"]["loss"] for one in errors]),
        Table("Its worst decisions", ("position", "played", "best", "points lost"), rows),
    ]
    for position, played, best, loss in rows[:_DRAWN]:
        drawing = draw_moves(BACKGAMMON.parse(position), {"best": best, "played": played})
        sections.append(Drawing(f"Lost {loss:.3f}: {position}", drawing))
    return sections


def _save(records: Sequence[dict[str, Any]], folder: Path) -> Path:
    lines = [
        json.dumps(Decision(BACKGAMMON.parse(one["position"]), one["equities"]).to_json(r["index"]))
        for r in records
        for one in r["decisions"]
    ]
    path = folder / "decisions.jsonl.gz"
    write_atomically(path, gzip.compress("\n".join([*lines, ""]).encode(), mtime=0))
    return path
