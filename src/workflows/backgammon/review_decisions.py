"""The review of a match, one decision at a time. It needs no run folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ...arenas.backgammon.luck import roll_lucks
from ...engines.backgammon.cube.payoffs import worth_of_equity
from ...engines.backgammon.engine import BgNet
from ...engines.backgammon.game import BACKGAMMON, DOUBLE, ROLL, Position
from ...engines.backgammon.gnubg import Gnubg
from ...engines.backgammon.matches.played import PlayedGame, PlayedMatch, Turn
from ...engines.backgammon.outside import OutsidePlayer
from ...engines.backgammon.rollout import BgRollout
from ...engines.backgammon.search.player import NetPlayer
from ...engines.interface import Budget, Choice, Engine, Player
from ...errors import RunError

_LISTED = 2
_NO_DIFFERENCE = 0.001
"""A choice whose best and worst moves are this close is no decision."""
_CLOSE_CUBE, _HOPELESS = 0.2, -0.9
"""Not doubling is a decision if a double is within the first, and the equity above the second."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """One `Turn`, judged. Equities are normalised, and are those of `seat`, who decided."""

    game: int
    row: int
    seat: int
    kind: Literal["checker", "cube"]
    position: str  # as `Backgammon.dump` writes it
    played: str | None  # None if the move is unknown or illegal
    choices: dict[str, float] = field(default_factory=dict)  # best first, with the one played
    error: float = 0.0
    unforced: bool = False  # there was more than one legal move, and the choice was judged
    is_decision: bool = False  # it counts in the PR
    luck: float = 0.0
    winning_chance: float | None = None  # seat 0's after the roll: of the match, or a money game

    @property
    def best(self) -> str | None:
        return next(iter(self.choices), None)


def knows_the_cube(engine: Engine[Position]) -> bool:
    if isinstance(engine, BgNet | BgRollout):
        return engine.cubeful
    return not isinstance(engine, Gnubg)


class Reviewer:
    """`player` judges the moves. Luck and winning chances are the shipped network's, at 0-ply."""

    def __init__(self, player: Player[Position], budget: Budget, cubeful: bool = True) -> None:
        self.player, self._budget, self._cubeful = player, budget, cubeful
        self._static = BgNet(backend="cpu").start()

    def review(self, match: PlayedMatch) -> Iterator[Judgement]:
        """A judgement for each turn in order, made when it is asked for."""
        for game in match.games:
            for index in range(len(game.turns)):
                yield self.judge(game, index)

    def judge(self, game: PlayedGame, index: int) -> Judgement:
        turn = game.turns[index]
        judgement = Judgement(
            game=game.number,
            row=turn.row,
            seat=turn.position.decider,
            kind="checker" if turn.position.dice else "cube",
            position=BACKGAMMON.dump(turn.position),
            played=turn.move,
        )
        if turn.position.dice:
            return self._checker_play(judgement, turn, opening=game.from_opening and index == 0)
        return self._cube_decision(judgement, turn) if self._cubeful else judgement

    def _checker_play(self, judgement: Judgement, turn: Turn, opening: bool) -> Judgement:
        position = turn.position
        static = self._static.analyze(position, Budget(), top=0).choices
        (luck,) = roll_lucks([position], [opening], self._static)
        judgement = replace(
            judgement, luck=luck, winning_chance=_winning_chance(position, static[0])
        )
        if turn.move is None or len(static) == 1:
            return judgement
        position = position if self._cubeful else replace(position, stakes=None)
        played = BACKGAMMON.standard_text(position, turn.move)
        judgement = _with_choices(
            replace(judgement, played=played), self._compare(position, played)
        )
        spread = (static[0].value or 0) - (static[-1].value or 0)
        return replace(judgement, is_decision=max(spread, judgement.error) >= _NO_DIFFERENCE)

    def _compare(self, position: Position, move: str) -> dict[str, float]:
        """The values of the best few moves and of `move`."""
        if isinstance(self.player, NetPlayer):
            analysis = self.player.compare(position, move, self._budget, _LISTED)
        elif isinstance(self.player, OutsidePlayer) and self.player.ply == 0:
            # Sage's static move values leave out the opponent's double, which `_value_of` counts.
            listed = _values(self.player.analyze(position, self._budget, 0).choices, position)
            return {one: listed[one] for one in [*list(listed)[:_LISTED], move] if one in listed}
        else:
            analysis = self.player.analyze(position, self._budget, _LISTED)
        choices = _values(analysis.choices, position)
        return choices if move in choices else choices | {move: self._value_of(position, move)}

    def _value_of(self, position: Position, move: str) -> float:
        """By the opponent's value of what it leaves, which spares a search of every other move."""
        after = BACKGAMMON.play(position, move)
        if not after.is_over:
            details = self.player.analyze(after, self._budget).details
            if "value" in details:
                return -details["value"]
        return _values(self.player.analyze(position, self._budget, top=0).choices, position)[move]

    def _cube_decision(self, judgement: Judgement, turn: Turn) -> Judgement:
        choices = _values(
            self.player.analyze(turn.position, self._budget, 0).choices, turn.position
        )
        judgement = _with_choices(judgement, choices)
        if turn.move != ROLL or judgement.error:
            return replace(judgement, is_decision=True)
        close = choices[ROLL] - choices[DOUBLE] < _CLOSE_CUBE and choices[ROLL] > _HOPELESS
        return replace(judgement, is_decision=close)


def _values(choices: Sequence[Choice], position: Position) -> dict[str, float]:
    values = {
        BACKGAMMON.standard_text(position, c.move): c.value for c in choices if c.value is not None
    }
    if not choices or len(values) < len(choices):
        raise RunError(f"the engine gives no values for {BACKGAMMON.dump(position)}")
    return values


def _with_choices(judgement: Judgement, choices: dict[str, float]) -> Judgement:
    if judgement.played not in choices:
        raise RunError(f"the engine does not list {judgement.played} for {judgement.position}")
    ranked = dict(sorted(choices.items(), key=lambda choice: -choice[1]))
    error = max(choices.values()) - choices[judgement.played]
    return replace(judgement, choices=ranked, error=error, unforced=True)


def _winning_chance(position: Position, best: Choice) -> float:
    assert best.value is not None and best.chances is not None
    if position.stakes and position.stakes.length:
        chance = worth_of_equity(best.value, position.stakes, position.seat)
    else:
        chance = best.chances["win"]
    return 1 - chance if position.seat else chance
