"""Pairs of games between two engines, with the clock, the counts and the forfeits."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...engines.external.player import ExternalPlayer, ProtocolError, Resigned, retire
from ...engines.interface import Analysis, Budget, Engine, Player
from ...engines.processes.child import printable
from ...engines.processes.stopwatch import Stopwatch
from ...errors import RunError, UserError
from ...runs.seeds import derive
from ...user_code import located
from .counts import ROLES, count_move, no_counts
from .limits import GameClock, Limits
from .openings import Openings
from .records import Forfeit, GameRecord, Pair, digest_of

CANDIDATE, BASELINE = range(2)
Players: TypeAlias = dict[tuple[int, int], Player[Any]]
"""An engine's players, by `Referee._slot`. Referees that take turns may share them."""
_FIRST_SLOT = (0, 0)


@dataclass
class _Game:
    seed: int
    side: int  # the candidate's
    place: int  # among the games under way
    first_position: Any
    position: Any
    role_of_seat: list[int]
    clocks: list[GameClock | None]  # by seat
    seat: int = 0  # to move
    moves: list[str] = field(default_factory=list)
    counts: list[dict[str, Any]] = field(default_factory=lambda: [no_counts() for _ in ROLES])
    start: tuple[Any, int] | None = None  # the position after the random moves, and their number
    had_chance: bool = False
    record: GameRecord | None = None  # once it is over

    @property
    def role(self) -> int:
        return self.role_of_seat[self.seat]

    @property
    def nth_seat(self) -> int:
        """How many seats of the mover's role come before the mover's."""
        return self.role_of_seat[: self.seat].count(self.role)

    def end(self, score: float, points: float | None, **how: Any) -> None:
        engines = dict(zip(ROLES, self.counts, strict=True))
        self.record = GameRecord(score, points, self.moves, engines, **how)

    def forfeit(self, fault: str, reason: str, stderr: str = "") -> None:
        """The seat to move loses the game."""
        self.counts[self.role][fault] += 1
        forfeit = Forfeit(ROLES[self.role], printable(reason[:300]), stderr)
        self.end(float(self.role == BASELINE), None, forfeit=forfeit)


class Referee:
    """Plays pairs by index. In a pair's game n the candidate has side n, and the baseline the rest.

    The rules are those of `openings`, which may be a variant of the engines' own game.
    """

    def __init__(
        self,
        engines: Sequence[Engine[Any]],
        limits: Sequence[Limits],
        seed: int,
        max_moves: int,
        openings: Openings,
        players: tuple[Players, Players] | None = None,
    ) -> None:
        self._engines, self._openings, self._rules = engines, openings, openings.game
        # Two classes can be one game, with the same JSON form but other position objects.
        same_class = type(engines[BASELINE].game) is type(engines[CANDIDATE].game)
        self._other_rules = (None, None if same_class else engines[BASELINE].game)
        self._limits, self._budgets = limits, [side.budget for side in limits]
        self._seed, self._max_moves = seed, max_moves
        self._sides = len(set(self._rules.sides))
        self._players = players or ({}, {})
        for engine, started in zip(engines, self._players, strict=True):
            if _FIRST_SLOT not in started:
                started[_FIRST_SLOT] = engine.start()
        self._clock_kinds = [players[_FIRST_SLOT].clock for players in self._players]
        self._at_once = max(engine.batch_size for engine in engines)

    def __call__(self, indices: range) -> list[Pair]:
        due = [(index, side) for index in indices for side in range(self._sides)]
        pairs, over = list[Pair](), list[_Game]()
        for first in range(0, len(due), self._at_once):
            batch = due[first : first + self._at_once]
            games = [self._begin(index, side, place) for place, (index, side) in enumerate(batch)]
            self._play(games)
            over += games
            while len(over) >= self._sides:
                pairs.append(self._pair(indices[len(pairs)], over[: self._sides]))
                del over[: self._sides]
        return pairs

    def _pair(self, index: int, games: list[_Game]) -> Pair:
        """Pairs repeat if the engines made the same moves from one position, however it arose.

        One that met chance is a new draw from the game's own odds, even if it looks like another.
        """
        seed = games[0].seed
        if any(game.had_chance for game in games):
            digest = digest_of(seed)
        else:
            digest = digest_of([self._engines_play(game) for game in games])
        records = [self._record(game) for game in games]
        return Pair(seed, records, self._openings.position(self._seed, index), digest)

    def _engines_play(self, game: _Game) -> tuple[str, list[str]]:
        position, opening_moves = game.start or (game.position, 0)
        return self._rules.draw(position), game.moves[opening_moves:]

    def _begin(self, index: int, side: int, place: int) -> _Game:
        rules, seed = self._rules, derive(self._seed, "pair", index)
        opening = self._openings.position(self._seed, index)
        position = rules.initial() if opening is None else rules.parse(opening)
        role_of_seat = [CANDIDATE if own == side else BASELINE for own in rules.sides]
        clocks = [self._limits[role].new_clock() for role in role_of_seat]
        game = _Game(seed, side, place, position, position, role_of_seat, clocks)
        for seat in range(rules.seats):
            game.seat = seat  # so that a fault is its own
            try:
                self._player(game).new_game(derive(seed, side, game.role + 2 * game.nth_seat))
            except (Exception, SystemExit) as error:
                self._gave_no_move(game, error)
                return game
        self._proceed(game)
        self._open(game, index)
        return game

    def _open(self, game: _Game, index: int) -> None:
        rng, lines = random.Random(derive(game.seed, "opening")), 1
        while not (game.record or self._openings.is_long_enough(index, len(game.moves), lines)):
            legal = self._rules.moves(game.position)
            move, lines = rng.choice(legal), lines * len(legal)
            if self._rules.outcome(after := self._rules.play(game.position, move)):
                break
            self._advance(game, move, after)
        game.start = game.position, len(game.moves)

    def _play(self, games: list[_Game]) -> None:
        while going := [game for game in games if not game.record]:
            waiting = [game for game in going if game.role == going[0].role]
            if self._engines[going[0].role].batch_size > 1:
                self._move(waiting)
            else:
                for game in waiting:
                    self._move([game])

    def _slot(self, game: _Game) -> tuple[int, int]:
        """An engine that remembers its searches has a player for each seat of each game."""
        if self._engines[game.role].batch_size > 1:
            return _FIRST_SLOT
        return game.place, game.nth_seat

    def _player(self, game: _Game) -> Player[Any]:
        players, slot = self._players[game.role], self._slot(game)
        if slot not in players:
            players[slot] = self._engines[game.role].start()
        return players[slot]

    def _gave_no_move(self, game: _Game, error: BaseException) -> None:
        if isinstance(error, ProtocolError):
            raise RunError(f"the {ROLES[game.role]} {self._engines[game.role].name} {error}")
        if isinstance(error, Resigned):
            return game.end(float(game.role == BASELINE), None, resigned=True)
        game.forfeit("crashes", located(error), self._retire(game))

    def _retire(self, game: _Game) -> str:
        player = self._players[game.role].pop(self._slot(game), None)
        return retire(player) if player else ""

    def _budget(self, games: list[_Game]) -> Budget:
        """A batch has one budget, so the game with the least time left sets it."""
        fixed = self._budgets[games[0].role]
        clocks = [clock for game in games if (clock := game.clocks[game.seat])]
        return min(clocks, key=lambda clock: clock.seconds_left).budget(fixed) if clocks else fixed

    def _move(self, games: list[_Game]) -> None:
        """Ask for a move in each of some games, in which one role is to move."""
        views = [self._rules.seen(game.position, game.seat) for game in games]
        if own := self._other_rules[games[0].role]:
            views = [own.parse(self._rules.dump(view)) for view in views]
        budget = self._budget(games)
        try:
            player = self._player(games[0])
            if isinstance(player, ExternalPlayer):
                player.follow(games[0].first_position, games[0].moves)
            with Stopwatch(player.seconds) as watch:
                analyses = player.analyze_many(views, budget)
            answers = list(zip(games, analyses, strict=True))
        except (Exception, SystemExit) as error:
            if len(games) == 1:
                return self._gave_no_move(games[0], error)
            self._retire(games[0])
            for game in games:  # only the games that it cannot answer are lost
                self._move([game])
            return
        for game, analysis in answers:
            self._apply(game, analysis, watch.seconds / len(games))

    def _apply(self, game: _Game, analysis: Analysis, seconds: float) -> None:
        count_move(game.counts[game.role], analysis.nodes, seconds, self._budgets[game.role])
        try:
            if not analysis.choices or not isinstance(move := analysis.choices[0].move, str):
                raise UserError("it gave no move")
            after = self._rules.play(game.position, move)
        except UserError as error:
            return game.forfeit("illegal_moves", str(error), self._retire(game))
        if (clock := game.clocks[game.seat]) and not clock.charge(seconds):
            reason = f"it ran out of time, by {-1000 * clock.seconds_left:.1f} ms"
            return game.forfeit("time_losses", reason)
        self._advance(game, move, after)

    def _advance(self, game: _Game, move: str, after: Any) -> None:
        game.position = after
        game.moves.append(move)
        self._proceed(game)

    def _proceed(self, game: _Game) -> None:
        """Make any chance event, and then end the game or find who is to move."""
        if not self._rules.outcome(game.position):
            game.position = self._rules.chance(before := game.position, game.seed, len(game.moves))
            game.had_chance |= game.position is not before
        if outcomes := self._rules.outcomes(game.position):
            game.end(*outcomes[game.role_of_seat.index(CANDIDATE)])
        elif len(game.moves) >= self._max_moves:
            game.end(1 / self._sides, 0, capped=True)
        else:
            game.seat = self._rules.to_move(game.position)

    def _record(self, game: _Game) -> GameRecord:
        assert game.record
        for counts, clock in zip(game.counts, self._clock_kinds, strict=True):
            counts |= {"cpu_seconds": round(counts["cpu_seconds"], 6), "clock": clock}
        return game.record
