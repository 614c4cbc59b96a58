"""Pairs of games between two engines, with the clock, the counts and the forfeits."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...engines.interface import Analysis, Budget, Engine, Game, Outcome, Player
from ...engines.processes.child import printable
from ...engines.processes.stopwatch import Stopwatch
from ...errors import UserError
from ...runs.seeds import derive
from .counts import ROLES, count_move, no_counts
from .forfeits import retire
from .limits import GameClock, Limits

Players: TypeAlias = dict[int, Player[Any]]
"""An engine's players, by slot. Referees that take turns may share them."""


@dataclass
class _Game:
    seed: int
    first: int  # the role in seat 0
    slot: int  # its place among the games under way
    position: Any
    clocks: list[GameClock | None]  # by role
    moves: list[str] = field(default_factory=list)
    counts: list[dict[str, Any]] = field(default_factory=lambda: [no_counts() for _ in ROLES])
    result: dict[str, Any] | None = None

    def finish(self, outcome: Outcome) -> None:
        score = 1 - outcome.score if self.first else outcome.score
        self.result = {"score": score, "points": -outcome.points if self.first else outcome.points}

    def forfeit(self, role: int, fault: str, reason: str, stderr: str = "") -> None:
        self.counts[role][fault] += 1
        forfeit = {"by": ROLES[role], "reason": printable(reason[:300])}
        if stderr:
            forfeit["stderr"] = stderr
        self.result = {"score": float(role), "points": None, "forfeit": forfeit}


class Referee:
    """Plays pairs by index. Game 0 of a pair has the candidate in seat 0, and game 1 in seat 1.

    A game's record has its `moves`, the candidate's `score` and `points`, each engine's counts,
    and `forfeit` or `capped` if it ended that way. `Game.chance` with the pair's seed replays it.
    Pairs take their `opening` from `book` in turn, if there is one. The first `opening_moves` are
    random, and a pair shares them; by default there are the game's own number, or none from a book.
    `game` takes the place of the engines' own rules, for a variant that they can also play.
    """

    def __init__(
        self,
        candidate: Engine[Any],
        baseline: Engine[Any],
        limits: tuple[Limits, Limits],
        seed: int,
        max_moves: int,
        *,
        opening_moves: int | None = None,
        book: Sequence[Any] = (),
        game: Game[Any] | None = None,
        players: tuple[Players, Players] | None = None,
    ) -> None:
        self._engines, self._rules = (candidate, baseline), game or candidate.game
        # Two classes can be one game, with the same JSON form but other position objects.
        same_class = type(baseline.game) is type(candidate.game)
        self._other_rules = (None, None if same_class else baseline.game)
        self._limits, self._budgets = limits, [side.budget for side in limits]
        self._seed, self._max_moves, self._book = seed, max_moves, book
        if opening_moves is None:
            opening_moves = 0 if book else self._rules.opening_moves
        self._opening_moves = opening_moves
        self._players = players or ({}, {})
        for engine, started in zip(self._engines, self._players, strict=True):
            if 0 not in started:
                started[0] = engine.start()
        self._clock_kinds = [players[0].clock for players in self._players]
        self._at_once = max(engine.batch_size for engine in self._engines)

    def __call__(self, indices: range) -> list[dict[str, Any]]:
        pairs = [self._new_pair(index) for index in indices]
        due = [(pair, first) for pair in pairs for first in range(2)]
        for start in range(0, len(due), self._at_once):
            batch = due[start : start + self._at_once]
            games = [self._new_game(pair, first, slot) for slot, (pair, first) in enumerate(batch)]
            self._play(games)
            for (pair, _), game in zip(batch, games, strict=True):
                pair["games"].append(self._record(game))
        return pairs

    def _new_pair(self, index: int) -> dict[str, Any]:
        pair: dict[str, Any] = {"seed": derive(self._seed, "pair", index), "games": []}
        if self._book:
            pair["opening"] = self._book[index % len(self._book)]
        return pair

    def _new_game(self, pair: dict[str, Any], first: int, slot: int) -> _Game:
        position = self._rules.parse(pair["opening"]) if self._book else self._rules.initial()
        clocks = [side.new_clock() for side in self._limits]
        return _Game(pair["seed"], first, slot, position, clocks)

    def _play(self, games: list[_Game]) -> None:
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
        game.forfeit(role, "crashes", f"{type(error).__name__}: {error}", self._retire(role, game))

    def _retire(self, role: int, game: _Game) -> str:
        player = self._players[role].pop(self._slot(role, game), None)
        return retire(player) if player else ""

    def _budget(self, role: int, games: list[_Game]) -> Budget:
        """A batch has one budget, so the game with the least time left sets it."""
        clocks = [clock for game in games if (clock := game.clocks[role])]
        if not clocks:
            return self._budgets[role]
        return min(clocks, key=lambda clock: clock.seconds_left).budget(self._budgets[role])

    def _move(self, role: int, games: list[_Game]) -> None:
        positions, budget = [game.position for game in games], self._budget(role, games)
        if own := self._other_rules[role]:
            positions = [own.parse(self._rules.dump(position)) for position in positions]
        try:
            player = self._player(role, games[0])
            with Stopwatch(player.seconds) as watch:
                analyses = player.analyze_many(positions, budget)
            answers = list(zip(games, analyses, strict=True))
        except (Exception, SystemExit) as error:
            if len(games) == 1:
                return self._crashed(role, games[0], error)
            self._retire(role, games[0])
            for game in games:  # only the games that it cannot answer are lost
                self._move(role, [game])
            return
        for game, analysis in answers:
            self._apply(role, game, analysis, watch.seconds / len(games))

    def _apply(self, role: int, game: _Game, analysis: Analysis, seconds: float) -> None:
        count_move(game.counts[role], analysis.nodes, seconds, self._budgets[role])
        try:
            if not analysis.choices or not isinstance(move := analysis.choices[0].move, str):
                raise UserError("it gave no move")
            after = self._rules.play(game.position, move)
        except UserError as error:
            return game.forfeit(role, "illegal_moves", str(error), self._retire(role, game))
        if (clock := game.clocks[role]) and not clock.charge(seconds):
            reason = f"it ran out of time, by {-1000 * clock.seconds_left:.1f} ms"
            return game.forfeit(role, "time_losses", reason)
        game.position = after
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
            for role, counts, clock in zip(ROLES, game.counts, self._clock_kinds, strict=True)
        }
        return {**(game.result or {}), "moves": game.moves, "engines": engines}
