"""Pairs of games between two engines, with the clock, the counts and the forfeits."""

import random
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...engines.interface import Analysis, Budget, Engine, Outcome, Player
from ...errors import UserError
from ...runs.seeds import derive

ROLES = ("candidate", "baseline")
COUNTS = ("moves", "nodes", "cpu_seconds", "overruns", "crashes", "illegal_moves")
# An overrun is a move that takes this many times its budget, plus the slack.
_OVERRUN, _SLACK_MS, _SLACK_NODES = 1.1, 1.0, 256
Players: TypeAlias = dict[int, Player[Any]]
"""An engine's players, by slot. Referees that take turns may share them."""


@dataclass
class _Game:
    seed: int
    first: int  # the role in seat 0
    slot: int  # its place among the games under way
    position: Any
    moves: list[str] = field(default_factory=list)
    counts: list[dict[str, float]] = field(
        default_factory=lambda: [dict.fromkeys(COUNTS, 0) for _ in ROLES]
    )
    result: dict[str, Any] | None = None

    def finish(self, outcome: Outcome) -> None:
        score = 1 - outcome.score if self.first else outcome.score
        self.result = {"score": score, "points": -outcome.points if self.first else outcome.points}

    def forfeit(self, role: int, fault: str, reason: str) -> None:
        self.counts[role][fault] += 1
        self.result = {"score": float(role), "points": None}
        self.result["forfeit"] = {"by": ROLES[role], "reason": reason[:300]}


class Referee:
    """Plays pairs by index. Game 0 of a pair has the candidate in seat 0, and game 1 in seat 1.

    A game's record has its `moves`, the candidate's `score` and `points`, each engine's counts,
    and `forfeit` or `capped` if it ended that way. `Game.chance` with the pair's seed replays it.
    The first `opening_moves` (by default the game's own number) are random, and a pair shares them.
    """

    def __init__(
        self,
        candidate: Engine[Any],
        baseline: Engine[Any],
        budget: Budget,
        seed: int,
        max_moves: int,
        opening_moves: int | None = None,
        players: tuple[Players, Players] | None = None,
    ) -> None:
        self._engines, self._rules = (candidate, baseline), candidate.game
        self._budget, self._seed, self._max_moves = budget, seed, max_moves
        self._opening_moves = self._rules.opening_moves if opening_moves is None else opening_moves
        self._players = players or ({}, {})
        for engine, started in zip(self._engines, self._players, strict=True):
            if 0 not in started:
                started[0] = engine.start()
        self._clocks = [players[0].clock for players in self._players]
        self._at_once = max(engine.batch_size for engine in self._engines)

    def __call__(self, indices: range) -> list[dict[str, Any]]:
        seeds = [derive(self._seed, "pair", index) for index in indices]
        deals = [(seed, first) for seed in seeds for first in range(2)]
        games = []
        for start in range(0, len(deals), self._at_once):
            games += self._play(deals[start : start + self._at_once])
        return [{"seed": seed, "games": games[2 * i : 2 * i + 2]} for i, seed in enumerate(seeds)]

    def _play(self, deals: list[tuple[int, int]]) -> list[dict[str, Any]]:
        games = [_Game(*deal, slot, self._rules.initial()) for slot, deal in enumerate(deals)]
        for game in games:
            self._begin(game)
        while going := [game for game in games if game.result is None]:
            role = self._rules.to_move(going[0].position) ^ going[0].first
            waiting = [g for g in going if self._rules.to_move(g.position) ^ g.first == role]
            if self._engines[role].batch_size > 1:
                self._move(role, waiting)
            else:
                for game in waiting:
                    self._move(role, [game])
        return [self._record(game) for game in games]

    def _slot(self, role: int, game: _Game) -> int:
        # An engine that remembers its searches gets a player for each game under way.
        return game.slot if self._engines[role].batch_size == 1 else 0

    def _player(self, role: int, game: _Game) -> Player[Any]:
        players, slot = self._players[role], self._slot(role, game)
        if slot not in players:
            players[slot] = self._engines[role].start()
        return players[slot]

    def _begin(self, game: _Game) -> None:
        for role in range(2):
            try:
                self._player(role, game).new_game(derive(game.seed, game.first, role))
            except (Exception, SystemExit) as error:
                return self._crashed(role, game, error)
        self._proceed(game)
        self._open(game)

    def _open(self, game: _Game) -> None:
        rng = random.Random(derive(game.seed, "opening"))
        while game.result is None and len(game.moves) < self._opening_moves:
            move = rng.choice(self._rules.moves(game.position))
            if self._rules.outcome(after := self._rules.play(game.position, move)):
                return
            game.position = after
            game.moves.append(move)
            self._proceed(game)

    def _crashed(self, role: int, game: _Game, error: BaseException) -> None:
        self._retire(role, game)
        game.forfeit(role, "crashes", f"{type(error).__name__}: {error}")

    def _retire(self, role: int, game: _Game) -> None:
        if player := self._players[role].pop(self._slot(role, game), None):
            player.close()

    def _move(self, role: int, games: list[_Game]) -> None:
        try:
            player = self._player(role, games[0])
            began = player.seconds()
            analyses = player.analyze_many([game.position for game in games], self._budget)
            seconds = (player.seconds() - began) / len(games)
            answers = list(zip(games, analyses, strict=True))
        except (Exception, SystemExit) as error:
            if len(games) == 1:
                return self._crashed(role, games[0], error)
            self._retire(role, games[0])
            for game in games:  # only the games that it cannot answer are lost
                self._move(role, [game])
            return
        for game, analysis in answers:
            self._apply(role, game, analysis, seconds)

    def _apply(self, role: int, game: _Game, analysis: Analysis, seconds: float) -> None:
        counts = game.counts[role]
        counts["moves"] += 1
        counts["nodes"] += int(analysis.nodes)
        counts["cpu_seconds"] += seconds
        counts["overruns"] += overran(self._budget, analysis.nodes, seconds)
        try:
            if not analysis.choices or not isinstance(move := analysis.choices[0].move, str):
                raise UserError("it gave no move")
            game.position = self._rules.play(game.position, move)
        except UserError as error:
            self._retire(role, game)
            return game.forfeit(role, "illegal_moves", str(error))
        game.moves.append(move)
        self._proceed(game)

    def _proceed(self, game: _Game) -> None:
        if not self._rules.outcome(game.position):
            game.position = self._rules.chance(game.position, game.seed, len(game.moves))
        if outcome := self._rules.outcome(game.position):
            game.finish(outcome)
        elif len(game.moves) >= self._max_moves:
            game.result = {"score": 0.5, "points": 0, "capped": True}

    def _record(self, game: _Game) -> dict[str, Any]:
        engines = {
            role: counts | {"cpu_seconds": round(counts["cpu_seconds"], 6), "clock": clock}
            for role, counts, clock in zip(ROLES, game.counts, self._clocks, strict=True)
        }
        return {**(game.result or {}), "moves": game.moves, "engines": engines}


def overran(budget: Budget, nodes: int, seconds: float) -> bool:
    """Whether a move took clearly more than its budget."""
    late = budget.time_ms is not None and 1000 * seconds > _OVERRUN * budget.time_ms + _SLACK_MS
    return late or (
        budget.nodes is not None and int(nodes) > _OVERRUN * budget.nodes + _SLACK_NODES
    )


def paired(candidate: Engine[Any], baseline: Engine[Any]) -> tuple[Engine[Any], Engine[Any]]:
    """The two engines, set to play each other."""
    candidate, baseline = candidate.against(baseline), baseline.against(candidate)
    if candidate.game.name != baseline.game.name:
        raise UserError(
            f"the candidate {candidate.name} plays {candidate.game.name}, "
            f"but the baseline {baseline.name} plays {baseline.game.name}"
        )
    return candidate, baseline


def pair_up(arena: Any) -> None:
    """For an arena's `__post_init__`: make its candidate and baseline `paired`."""
    for role, engine in zip(ROLES, paired(arena.candidate, arena.baseline), strict=True):
        object.__setattr__(arena, role, engine)
