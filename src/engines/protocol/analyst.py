"""A game and its engine in JSON values alone, for the line protocol and the web app."""

import threading
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from ...errors import UserError
from ..interface import Analysis, Budget, Choice, Engine, Game, Outcome, P, Player
from ..processes.stopwatch import Stopwatch


class Cancelled(Exception):
    """Raised by a search that `Analyst.cancel` stopped."""


class EngineAnalyst:
    """An engine and the rules of its game. Every method raises `UserError` for a wrong position.

    The engine starts when it is first needed, so questions about the rules do not load it. It
    searches in this process, where `cancel` takes effect only when the running search returns.
    """

    def __init__(self, engine: Engine[Any]) -> None:
        self.name, self.game = engine.name, engine.game.name
        self.engine, self._rules = engine, engine.game
        self._cancelled = threading.Event()

    @cached_property
    def player(self) -> Player[Any]:
        """The started engine."""
        return self.engine.start_for_analysis()

    def initial(self, seed: int) -> Any:
        """The first position of a game, after any deal or roll."""
        return self._rules.dump(self._rules.chance(self._rules.initial(), seed, 0))

    def chance(self, position: Any, seed: int, turn: int) -> Any:
        """The position after the deal or roll that is due, or the same position if none is."""
        return self._rules.dump(self._rules.chance(self._rules.parse(position), seed, turn))

    def moves(self, position: Any) -> list[Any]:
        """Every legal move; none if the game is over, or a deal or roll is due."""
        moves = self._rules.moves(self._rules.parse(position))
        return [self._rules.dump_move(move) for move in moves]

    def play(self, position: Any, move: Any) -> Any:
        """The position after `move`, before any deal or roll; `UserError` if it is illegal."""
        return self._rules.dump(self._rules.play(self._rules.parse(position), str(move)))

    def advance(self, position: Any, move: Any, seed: int, turn: int) -> Any:
        """`play` and `chance` in one step.

        The JSON form may not hold all of the position between them: a backgammon ID cannot say
        that the player has chosen to roll.
        """
        after = self._rules.play(self._rules.parse(position), str(move))
        return self._rules.dump(self._rules.chance(after, seed, turn))

    def meaning(self, position: Any, move: Any) -> str | None:
        """The move in words, if its text does not speak for itself."""
        return self._rules.meaning(self._rules.parse(position), str(move))

    def to_move(self, position: Any) -> int:
        """The seat whose turn it is."""
        return self._rules.to_move(self._rules.parse(position))

    def outcome(self, position: Any) -> Outcome | None:
        """The result for seat 0, or None while the game goes on."""
        return self._rules.outcome(self._rules.parse(position))

    def outcomes(self, position: Any) -> tuple[Outcome, ...] | None:
        """Each seat's result, or None while the game goes on."""
        return self._rules.outcomes(self._rules.parse(position))

    def seats_in(self, position: Any) -> int:
        """How many play."""
        return self._rules.seats_in(self._rules.parse(position))

    def seen(self, position: Any, seat: int) -> Any:
        """The position with only what `seat` knows of it."""
        return self._rules.dump(self._rules.seen(self._rules.parse(position), seat))

    def board(self, position: Any) -> Any:
        """The board as data, for a program that shows it."""
        return self._rules.board(self._rules.parse(position))

    def picture(self, position: Any, moves: Sequence[Any] = ()) -> str | None:
        """The board as SVG with `moves` marked on it; None if the game has only a text board."""
        return self._rules.picture(self._rules.parse(position), [str(move) for move in moves])

    def draw(self, position: Any) -> str:
        """The position as text."""
        return self._rules.draw(self._rules.parse(position))

    def new_game(self, seed: int) -> None:
        """Forget all earlier searches."""
        self.player.new_game(seed)

    def answer(self, position: Any, budget: Budget, top: int) -> dict[str, Any]:
        """`{"moves": [{"move": …}, …], …}`, best first."""
        self._cancelled.clear()
        state, player = playable(self._rules, position), self.player
        with Stopwatch(time.process_time) as watch:
            analysis = player.analyze(state, budget, top)
        return self._describe(position, state, analysis, watch.seconds)

    def deepen(self, position: Any, top: int) -> Iterator[dict[str, Any]]:
        """Ever better answers to one position. The caller may stop after any of them."""
        self._cancelled.clear()
        state = playable(self._rules, position)
        analyses = self.player.deepen(state, top)
        while True:
            with Stopwatch(time.process_time) as watch:
                analysis = next(analyses, None)
            if analysis is None:
                return
            yield self._describe(position, state, analysis, watch.seconds)

    def cancel(self) -> None:
        """From another thread: make any search in progress raise `Cancelled`."""
        self._cancelled.set()

    def _describe(
        self, position: Any, state: Any, analysis: Analysis, seconds: float
    ) -> dict[str, Any]:
        if self._cancelled.is_set():
            raise Cancelled
        moves = [describe_choice(self._rules, state, choice) for choice in analysis.choices]
        cpu_ms = round(1000 * seconds, 3)
        effort = {"nodes": analysis.nodes, "depth": analysis.depth, "cpu_ms": cpu_ms}
        answer = {**analysis.details, "moves": moves, **effort}
        if warnings := self._rules.warnings(position):
            answer["warnings"] = warnings
        return answer


Analyst = EngineAnalyst


def describe_choice(game: Game[P], position: P, choice: Choice) -> dict[str, Any]:
    """A listed move with the fields of the line protocol."""
    fields: dict[str, Any] = {"move": game.dump_move(choice.move), "value": choice.value}
    if choice.proven:
        fields["proven"] = choice.proven
    if meaning := game.meaning(position, choice.move):
        fields["meaning"] = meaning
    fields["line"] = [game.dump_move(move) for move in choice.line or [choice.move]]
    if not game.hides:
        fields["after"] = game.dump(game.play(position, choice.move))
    if choice.chances:
        fields["chances"] = dict(choice.chances)
    if choice.ci95:
        fields["ci95"] = list(choice.ci95)
    return fields | game.move_details(position, choice.move) | dict(choice.details or {})


def playable(game: Game[P], data: Any) -> P:
    """The mover's view of a position; `UserError` unless it has a move to make or a value."""
    position = game.parse(data)
    if game.outcome(position):
        raise UserError("the game is over")
    if not (game.moves(position) or game.can_value(position)):
        raise UserError(f"there is no move to make: {game.chance_due}")
    return game.seen(position, game.to_move(position))
