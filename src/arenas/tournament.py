"""`arena=tournament`: joint ratings for several engines, or for the checkpoints of a run."""

import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import field, replace
from functools import cached_property, partial
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import NonNegativeInt

from ..engines.inference.net_engine import NetEngine
from ..engines.interface import Engine
from ..errors import SettingError, UserError
from ..runs.result import Intervals, Metric, Result, Table, Verdict
from ..runs.run import Run
from ..settings import checked, loaded
from .match.counts import ROLES
from .match.loop import REPEATS_TO_STOP, Match, Scorer
from .match.naming import pace
from .match.openings import Openings
from .match.referee import Players, Referee
from .match.settings import Length, PlaySettings, paired
from .match.totals import MatchTotals
from .stats.intervals import FEW_UNITS, verdict
from .stats.ratings import joint_ratings

SCORER = "bradley_terry/3"
_MAX_ENTRANTS = {"round_robin": 200, "gauntlet": 2000}


class _Meeting(NamedTuple):
    """One pair of games between two entrants."""

    round: int
    pairing: int
    score: float  # the first entrant's
    forfeited: bool
    key: tuple[int, str]


class _Standings(Scorer[_Meeting]):
    """Its figures are worked out once, when the last pair has been added."""

    def __init__(self, names: list[str], pairings: list[tuple[int, int]]) -> None:
        self._names, self._pairings = names, pairings
        self._rounds: dict[int, np.ndarray] = defaultdict(lambda: np.full(len(pairings), np.nan))

    def add(self, unit: _Meeting) -> None:
        self._rounds[unit.round][unit.pairing] = unit.score

    def metrics(self) -> dict[str, Metric]:
        return {f"elo/{name}": self.ratings[name] for name in self.order}

    def running_metrics(self) -> dict[str, Metric]:
        return {}

    def verdict(self) -> None:
        return None

    @cached_property
    def scores(self) -> np.ndarray:
        """[rounds, pairings]: the first entrant's, or NaN for a pair that is left out."""
        return np.reshape([*self._rounds.values()], (-1, len(self._pairings)))

    @cached_property
    def ratings(self) -> dict[str, Metric]:
        return dict(zip(self._names, joint_ratings(self._pairings, self.scores), strict=True))

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each entrant's fraction of its games' points, if it has played."""
        played, points = np.isfinite(self.scores).sum(axis=0), np.nansum(self.scores, axis=0)
        sides = np.ravel(self._pairings)
        won = np.bincount(sides, np.column_stack([points, played - points]).ravel()).tolist()
        pairs = np.bincount(sides, np.repeat(played, 2)).tolist()
        return {name: won[i] / pairs[i] for i, name in enumerate(self._names) if pairs[i]}

    @cached_property
    def order(self) -> list[str]:
        """The best first."""

        def strength(name: str) -> float:
            rating = self.ratings[name].value
            return 1e9 * (self.shares.get(name, 0) - 0.5) if rating is None else rating

        return sorted(self._names, key=strength, reverse=True)


@checked
class Tournament(PlaySettings):
    baseline: Engine[Any]
    """Rated 0, and in a gauntlet the one that everybody plays."""
    candidate: Engine[Any] | None = None
    """Enters once with each of `nets`, or as it is if there are none."""
    nets: Path | tuple[Path, ...] = ()
    """Network files, or run folders for each of their checkpoints or generations."""
    engines: dict[str, Engine[Any]] = field(default_factory=dict)
    schedule: Literal["round_robin", "gauntlet"] = "round_robin"
    pairs: Length = 50
    """For each pairing."""
    opening_moves: NonNegativeInt | None = None
    """The random moves that begin a pair; by default enough to make it new, or 0 from a book."""
    book: Path | None = None

    @loaded
    def openings(self) -> Openings:
        game = next(iter(self.entrants.values())).game
        if len(set(game.sides)) > 2:
            raise UserError(f"ratings need two sides, and {game.name} has more; use arena=elo")
        return Openings(game, self.opening_moves, self.book)

    @loaded
    def entrants(self) -> dict[str, Engine[Any]]:
        """By name. The baseline comes first."""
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
        return entrants

    def _check_size(self, opponents: int) -> None:
        if opponents >= (most := _MAX_ENTRANTS[self.schedule]):
            raise SettingError(
                "schedule",
                f"={self.schedule} takes {most:,} entrants at most, not {opponents + 1:,}",
            )

    def _candidates(self) -> list[tuple[str, Engine[Any]]]:
        if not self.nets:
            return [(self.candidate.name, self.candidate)] if self.candidate else []
        if not isinstance(self.candidate, NetEngine):
            raise SettingError("nets", "needs a candidate that plays with a network")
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

    @cached_property
    def _pairings(self) -> list[tuple[int, int]]:
        return [
            (later, earlier)
            for earlier, later in combinations(range(len(self.entrants)), 2)
            if earlier == 0 or self.schedule == "round_robin"
        ]

    def run(self, run: Run) -> Result:
        names, pairings, limits = list(self.entrants), self._pairings, self.shared_limits
        if limits.timed:
            run.warn_if_busy()
        standings, totals = partial(_Standings, names, pairings), MatchTotals(self.entrants)
        match = Match(standings, repeats_to_stop=REPEATS_TO_STOP * len(pairings))

        def read(record: dict[str, Any]) -> _Meeting:
            pair, (deal, pairing) = totals.read(record), divmod(record["index"], len(pairings))
            return _Meeting(deal, pairing, pair.score, pair.forfeited, (pairing, pair.key))

        match.play(run, partial(self._worker, run.seed), self.pairs * len(pairings), read)
        kind, game = self.schedule.replace("_", " "), self.openings.game.name
        title = f"A {kind} of {len(names)} {game} engines{pace(limits.budget, limits.tc)}"
        result = match.result(title, SCORER)
        rounds = match.played // len(pairings)
        result.warnings[:0] = totals.conclude(limits.timed) + self.openings.warnings(rounds)
        result.engines = totals.engines
        self._describe(result, match.scorer)
        if match.forfeited_units:
            _withhold_if_changed(result, match.scorer, match.without_forfeits)
        return result

    def _describe(self, result: Result, standings: _Standings) -> None:
        names, ratings, order = list(self.entrants), standings.ratings, standings.order
        if len(standings.scores) < FEW_UNITS:
            result.warnings.append(
                f"with fewer than {FEW_UNITS} pairs the intervals are only rough"
            )
        result.notes.append(
            f"Best: {order[0]}. Intervals are for the difference from {names[0]}. The best of many "
            "is flattered by luck: confirm it with arena=elo on a fresh seed."
        )
        if unrated := [name for name in order if ratings[name].value is None]:
            result.notes.append(f"Clean sweeps leave no finite rating for {', '.join(unrated)}.")
        rows = [(name, *ratings[name].cells()[:2], standings.shares[name]) for name in order]
        versus = [
            (names[a], names[b], score)
            for (a, b), score in zip(self._pairings, np.nanmean(standings.scores, 0), strict=True)
        ]
        result.details = {"best": order[0], "score": standings.shares, "pairings": versus}
        result.sections = [
            Intervals("Ratings, with 95% intervals", f"Elo against {names[0]}", ratings),
            Table("Standings", ("entrant", "Elo", "95% interval", "score"), rows),
            Table("Pairings", ("entrant", "opponent", "score"), versus),
        ]

    def _worker(self, seed: int) -> Callable[[range], list[dict[str, Any]]]:
        names, engines = list(self.entrants), list(self.entrants.values())
        players: list[Players] = [{} for _ in engines]
        rules = [self.shared_limits] * 2, seed, self.max_moves, self.openings

        def play(index: int) -> dict[str, Any]:
            # Round by round, so that a run can be extended.
            deal, pairing = divmod(index, len(self._pairings))
            a, b = self._pairings[pairing]
            referee = Referee((engines[a], engines[b]), *rules, (players[a], players[b]))
            (pair,) = referee(range(deal, deal + 1))
            return dict(zip(ROLES, (names[a], names[b]), strict=True)) | pair.to_json()

        return lambda indices: [play(index) for index in indices]


def _networks(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    for pattern in ("generation-*/net", "checkpoints/epoch-*", "epoch-*", "net"):
        if found := sorted(place.glob(f"{pattern}.safetensors")):
            return found
    raise UserError(f"nets: {place} holds no checkpoints")


def _withhold_if_changed(result: Result, standings: _Standings, without: _Standings) -> None:
    """Neither the leader nor an entrant's lead over the baseline may rest on forfeits."""
    changes = [f"{name} has played no pair" for name in without.order if name not in without.shares]
    for name in standings.order:
        before, after = verdict(standings.ratings[name]), verdict(without.ratings[name])
        if before != after:
            changes.append(f"{name} has a {after} against the baseline, not a {before}")
    leader = standings.order[0]
    if leader != without.order[0] or leader not in without.shares:
        changes.insert(0, f"{leader} does not lead")
        result.details["best"] = None
        del result.notes[0]
    if changes:
        result.verdict = Verdict.INCONCLUSIVE
        found = "; ".join(changes)
        result.notes.insert(0, f"The standings rest on forfeits. Without those pairs, {found}.")
