"""`arena=tournament`: joint ratings for several engines, or for the checkpoints of a run."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..engines.inference.net_engine import NetEngine
from ..engines.interface import Budget, Engine
from ..errors import UserError, at_least
from ..runs.result import Intervals, Metric, Result, Table
from ..runs.run import Job, Run
from .match.naming import pace
from .match.referee import ROLES, Players, Referee, paired
from .match.totals import Conduct
from .stats.ratings import joint_ratings

SCORER = "bradley_terry/1"


@dataclass(frozen=True, kw_only=True)
class Tournament(Job):
    extendable = ("pairs",)

    baseline: Engine[Any]
    """Rated 0, and in a gauntlet the one that everybody plays."""
    candidate: Engine[Any] | None = None
    """Enters once with each of `nets`, or as it is if there are none."""
    nets: Path | tuple[Path, ...] = ()
    """Network files, or run folders for each of their checkpoints or generations."""
    engines: dict[str, Engine[Any]] = field(default_factory=dict)
    schedule: Literal["round_robin", "gauntlet"] = "round_robin"
    pairs: int = 50
    """For each pairing."""
    nodes: int | None = None
    time_ms: float | None = None
    max_moves: int = 2000
    opening_moves: int | None = None
    """The random moves that begin a pair; by default, the game's own number."""
    entrants: dict[str, Engine[Any]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        at_least(1, pairs=self.pairs, max_moves=self.max_moves)
        at_least(0, opening_moves=self.opening_moves)
        Budget(self.nodes, self.time_ms)
        others = [*self._candidates(), *sorted(self.engines.items())]
        if not others:
            raise UserError("a tournament needs a candidate, nets or engines beside the baseline")
        baseline = paired(others[0][1], self.baseline)[1]
        entrants = {baseline.name: baseline}
        for name, engine in others:
            while name in entrants:
                name += "'"
            entrants[name] = paired(engine, baseline)[0]
        for engine in entrants.values():
            engine.check_ready()
        object.__setattr__(self, "entrants", entrants)

    def _candidates(self) -> list[tuple[str, Engine[Any]]]:
        if not self.nets:
            return [(self.candidate.name, self.candidate)] if self.candidate else []
        if not isinstance(self.candidate, NetEngine):
            raise UserError("nets needs a candidate that plays with a network")
        places = [self.nets] if isinstance(self.nets, Path) else self.nets
        paths = [path for place in places for path in _networks(place)]
        root = Path(os.path.commonpath([path.absolute().parent for path in paths]))
        names = [str(path.absolute().relative_to(root)) for path in paths]
        return [
            (
                name.removesuffix(".safetensors").removesuffix("/net"),
                replace(self.candidate, net=path),
            )
            for name, path in zip(names, paths, strict=True)
        ]

    def run(self, run: Run) -> Result:
        names, engines = list(self.entrants), list(self.entrants.values())
        budget = Budget(self.nodes, self.time_ms)
        if self.time_ms:
            run.warn_if_busy()
        pairings = [
            (later, earlier)
            for earlier, later in combinations(range(len(names)), 2)
            if earlier == 0 or self.schedule == "round_robin"
        ]
        rules = {"max_moves": self.max_moves, "opening_moves": self.opening_moves}
        setup = partial(_worker, self.entrants, pairings, budget, run.seed, **rules)
        scores = np.zeros((self.pairs, len(pairings)))
        conduct = Conduct(self.entrants)
        for record in run.records(setup, scores.size, "pairs"):
            scores.flat[record["index"]] = sum(game["score"] for game in record["games"]) / 2
            conduct.add(record["games"], record)
        ratings = dict(zip(names, joint_ratings(pairings, scores), strict=True))
        shares = dict(zip(names, _shares(pairings, scores.mean(axis=0)), strict=True))
        order = sorted(names, key=lambda name: -_standing(ratings[name], shares[name]))
        rows = [(name, *ratings[name].cells()[:2], shares[name]) for name in order]
        versus = [
            (names[a], names[b], score)
            for (a, b), score in zip(pairings, scores.mean(0), strict=True)
        ]
        game = engines[0].game.name
        return Result(
            f"A {self.schedule.replace('_', ' ')} of {len(names)} {game} engines{pace(budget)}",
            {f"elo/{name}": ratings[name] for name in order},
            notes=_notes(order, ratings, names[0]),
            warnings=conduct.warnings(budget),
            scorer=SCORER,
            engines=conduct.engines,
            details={"best": order[0], "score": shares, "pairings": versus},
            sections=[
                Intervals("Ratings, with 95% intervals", f"Elo against {names[0]}", ratings),
                Table("Standings", ("entrant", "Elo", "95% interval", "score"), rows),
                Table("Pairings", ("entrant", "opponent", "score"), versus),
            ],
        )


def _networks(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    for pattern in ("generation-*/net", "checkpoints/epoch-*", "epoch-*", "net"):
        if found := sorted(place.glob(f"{pattern}.safetensors")):
            return found
    raise UserError(f"nets: {place} holds no checkpoints")


def _worker(
    entrants: dict[str, Engine[Any]],
    pairings: list[tuple[int, int]],
    budget: Budget,
    seed: int,
    **rules: Any,
) -> Callable[[range], list[dict[str, Any]]]:
    names, engines = list(entrants), list(entrants.values())
    players: list[Players] = [{} for _ in engines]
    referees = [
        Referee(engines[a], engines[b], budget, seed, players=(players[a], players[b]), **rules)
        for a, b in pairings
    ]

    def play(index: int) -> dict[str, Any]:
        deal, pairing = divmod(index, len(pairings))  # round by round, so that a run can extend
        roles = {
            role: names[entrant] for role, entrant in zip(ROLES, pairings[pairing], strict=True)
        }
        return roles | referees[pairing](range(deal, deal + 1))[0]

    return lambda indices: [play(index) for index in indices]


def _shares(pairings: list[tuple[int, int]], means: np.ndarray) -> list[float]:
    """Each entrant's fraction of its games' points."""
    sides, points = np.array(pairings).ravel(), np.column_stack([means, 1 - means]).ravel()
    return (np.bincount(sides, points) / np.bincount(sides)).tolist()


def _standing(rating: Metric, share: float) -> float:
    return 1e9 * (share - 0.5) if rating.value is None else rating.value


def _notes(order: list[str], ratings: dict[str, Metric], anchor: str) -> list[str]:
    notes = [
        f"Best: {order[0]}. Intervals are for the difference from {anchor}. The best of many is "
        "flattered by luck: confirm it with arena=elo on a fresh seed."
    ]
    if unrated := [name for name in order if ratings[name].value is None]:
        notes.append(f"Clean sweeps leave no finite rating for {', '.join(unrated)}.")
    return notes
