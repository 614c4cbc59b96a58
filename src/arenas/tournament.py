"""`arena=tournament`: joint ratings for several engines, or for the checkpoints of a run."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from ..engines.inference.net_engine import NetEngine
from ..engines.interface import Engine
from ..errors import UserError, at_least, between
from ..runs.result import Intervals, Metric, Result, Table
from ..runs.run import Job, Run
from .match.book import book_warnings, read_book, shuffled
from .match.counts import ROLES
from .match.forfeits import has_forfeit
from .match.limits import Limits
from .match.naming import pace
from .match.referee import Players, Referee
from .match.settings import MAX_UNITS, paired
from .match.totals import MatchTotals
from .stats.intervals import FEW_UNITS, verdict
from .stats.ratings import joint_ratings

SCORER = "bradley_terry/2"
_MAX_ENTRANTS = {"round_robin": 200, "gauntlet": 2000}


class _Standings(NamedTuple):
    ratings: dict[str, Metric]
    shares: dict[str, float]  # each entrant's fraction of its games' points
    order: list[str]  # the best first
    unplayed: list[str]  # the entrants all of whose pairs were left out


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
    tc: str | float | None = None
    max_moves: int = 2000
    opening_moves: int | None = None
    """The random moves that begin a pair; by default the game's own number, or 0 from a book."""
    book: Path | None = None
    openings: list[Any] = field(init=False, repr=False)
    entrants: dict[str, Engine[Any]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        between(1, MAX_UNITS, pairs=self.pairs)
        at_least(1, max_moves=self.max_moves)
        at_least(0, opening_moves=self.opening_moves)
        Limits(self.nodes, self.time_ms, self.tc)
        others = [*self._candidates(), *sorted(self.engines.items())]
        self._check_size(len(others))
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
        openings = read_book(self.book, baseline.game) if self.book else []
        object.__setattr__(self, "openings", openings)

    def _check_size(self, opponents: int) -> None:
        if opponents >= (most := _MAX_ENTRANTS[self.schedule]):
            raise UserError(
                f"schedule={self.schedule} takes {most:,} entrants at most, not {opponents + 1:,}"
            )

    def _candidates(self) -> list[tuple[str, Engine[Any]]]:
        if not self.nets:
            return [(self.candidate.name, self.candidate)] if self.candidate else []
        if not isinstance(self.candidate, NetEngine):
            raise UserError("nets needs a candidate that plays with a network")
        places = [self.nets] if isinstance(self.nets, Path) else self.nets
        paths = [path for place in places for path in _networks(place)]
        self._check_size(len(paths))  # before they are loaded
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
        limits = Limits(self.nodes, self.time_ms, self.tc)
        if limits.timed:
            run.warn_if_busy()
        pairings = [
            (later, earlier)
            for earlier, later in combinations(range(len(names)), 2)
            if earlier == 0 or self.schedule == "round_robin"
        ]
        setup = partial(self._worker, pairings, limits, run.seed)
        totals, played, forfeited = MatchTotals(self.entrants), [], []
        with closing(run.records(setup, self.pairs * len(pairings), "pairs")) as records:
            for record in records:
                totals.add(record["games"], record)
                played.append(sum(game["score"] for game in record["games"]) / 2)
                forfeited.append(has_forfeit(record))
        warnings = totals.conclude(limits.timed) + book_warnings(self.openings, self.pairs)
        if self.pairs < FEW_UNITS:
            warnings.append(f"with fewer than {FEW_UNITS} pairs the intervals are only rough")
        scores = np.reshape(played, (self.pairs, len(pairings)))
        ratings, shares, order, _ = standings = _standings(names, pairings, scores)
        rows = [(name, *ratings[name].cells()[:2], shares[name]) for name in order]
        versus = [
            (names[a], names[b], score)
            for (a, b), score in zip(pairings, scores.mean(0), strict=True)
        ]
        game = engines[0].game.name
        kind = self.schedule.replace("_", " ")
        result = Result(
            f"A {kind} of {len(names)} {game} engines{pace(limits.budget, limits.tc)}",
            {f"elo/{name}": ratings[name] for name in order},
            notes=_notes(order, ratings, names[0]),
            warnings=warnings,
            scorer=SCORER,
            engines=totals.engines,
            details={"best": order[0], "score": shares, "pairings": versus},
            sections=[
                Intervals("Ratings, with 95% intervals", f"Elo against {names[0]}", ratings),
                Table("Standings", ("entrant", "Elo", "95% interval", "score"), rows),
                Table("Pairings", ("entrant", "opponent", "score"), versus),
            ],
        )
        if any(forfeited):
            fair = np.where(np.reshape(forfeited, scores.shape), np.nan, scores)
            _withhold_if_changed(result, standings, _standings(names, pairings, fair))
        return result

    def _worker(
        self, pairings: list[tuple[int, int]], limits: Limits, seed: int
    ) -> Callable[[range], list[dict[str, Any]]]:
        names, engines = list(self.entrants), list(self.entrants.values())
        players: list[Players] = [{} for _ in engines]
        book = shuffled(self.openings, seed)

        def play(index: int) -> dict[str, Any]:
            deal, pairing = divmod(index, len(pairings))  # round by round, so that a run can extend
            a, b = pairings[pairing]
            referee = Referee(
                engines[a],
                engines[b],
                (limits, limits),
                seed,
                self.max_moves,
                opening_moves=self.opening_moves,
                book=book,
                players=(players[a], players[b]),
            )
            (record,) = referee(range(deal, deal + 1))
            return dict(zip(ROLES, (names[a], names[b]), strict=True)) | record

        return lambda indices: [play(index) for index in indices]


def _networks(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    for pattern in ("generation-*/net", "checkpoints/epoch-*", "epoch-*", "net"):
        if found := sorted(place.glob(f"{pattern}.safetensors")):
            return found
    raise UserError(f"nets: {place} holds no checkpoints")


def _standings(names: list[str], pairings: list[tuple[int, int]], scores: np.ndarray) -> _Standings:
    """From the first entrant's `scores` [rounds, pairings], with NaN for a pair left out."""
    ratings = dict(zip(names, joint_ratings(pairings, scores), strict=True))
    played, points = np.isfinite(scores).sum(axis=0), np.nansum(scores, axis=0)
    sides = np.ravel(pairings)
    won = np.bincount(sides, np.column_stack([points, played - points]).ravel())
    pairs = np.bincount(sides, np.repeat(played, 2))
    fractions = won / np.maximum(1, pairs)
    unplayed = [name for name, count in zip(names, pairs, strict=True) if not count]
    shares = dict(zip(names, fractions.tolist(), strict=True))

    def strength(name: str) -> float:
        rating = ratings[name].value
        return 1e9 * (shares[name] - 0.5) if rating is None else rating

    return _Standings(ratings, shares, sorted(names, key=strength, reverse=True), unplayed)


def _withhold_if_changed(result: Result, standings: _Standings, without: _Standings) -> None:
    """Neither the leader nor an entrant's lead over the baseline may rest on forfeits."""
    changes = [f"{name} has played no pair" for name in without.unplayed]
    for name in standings.order:
        before, after = verdict(standings.ratings[name]), verdict(without.ratings[name])
        if before != after:
            changes.append(f"{name} has a {after} against the baseline, not a {before}")
    leader = standings.order[0]
    if leader != without.order[0] or leader in without.unplayed:
        changes.insert(0, f"{leader} does not lead")
        result.details["best"] = None
        del result.notes[0]
    if changes:
        result.verdict = "inconclusive"
        found = "; ".join(changes)
        result.notes.insert(0, f"The standings rest on forfeits. Without those pairs, {found}.")


def _notes(order: list[str], ratings: dict[str, Metric], anchor: str) -> list[str]:
    notes = [
        f"Best: {order[0]}. Intervals are for the difference from {anchor}. The best of many is "
        "flattered by luck: confirm it with arena=elo on a fresh seed."
    ]
    if unrated := [name for name in order if ratings[name].value is None]:
        notes.append(f"Clean sweeps leave no finite rating for {', '.join(unrated)}.")
    return notes
