"""Compiled rules behind the `Game` interface."""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ....errors import UserError
from ....settings import checked
from ...files.position_json import read_history
from ...interface import Outcome, ranked
from ..tree import Chances, Successors, TreeGame
from . import calls
from .rules import CompiledRules, Rules, compile_rules

_MAX_CHANCE_EVENTS = 1000  # in a row


class Position(NamedTuple):
    """A state, how it was reached, and what the rules say of it."""

    data: np.ndarray  # uint8: the bytes of the state record
    history: tuple[int, ...]  # the moves and chance events so far
    points: float | None  # seat 0's, once the game is over
    actions: Sequence[int]  # the legal moves, or the chance events that are due
    probabilities: Sequence[float]  # of those events; empty if a move is due


@checked(kw_only=False)
class CompiledGame(TreeGame[Position]):
    """A subclass sets `name`, `rules` and `features`. The network values a state for seat 0."""

    rules: ClassVar[Rules]
    move_names: ClassVar[Sequence[str]] = ()
    """The text of each move, by its number. Without them a move is its number."""
    symmetries: ClassVar[Sequence[Sequence[int]]] = ()

    checks_bounds: ClassVar[bool] = False
    """Whether an index outside an array raises an error, which slows the rules."""

    def __post_init__(self) -> None:
        if not isinstance(getattr(self, "rules", None), Rules):
            raise UserError(f"{type(self).__name__} must set rules = Rules(...)")
        for order in self.symmetries:
            if sorted(order) != list(range(len(self.features))):
                raise UserError(
                    f"each symmetry of {self.name} must list every feature's index once"
                )

    @property
    def compiled(self) -> CompiledRules:
        return compile_rules(self.rules, self.checks_bounds)

    @property
    def opening_moves(self) -> int:
        return 0 if self.rules.chances else super().opening_moves

    def call(self, kernel: Callable[..., Any], role: str, *arguments: Any) -> Any:
        """Run one of the rules through its kernel in `calls`, and name it if it fails."""
        compiled = self.compiled
        try:
            return kernel(compiled.addresses[role], *arguments)
        except Exception as error:
            raise compiled.error_in(compiled.addresses[role], error) from error

    def state(self, position: Position) -> np.void:
        """A copy of the position's state record."""
        return position.data.copy().view(self.rules.state)[0]

    def position_of(self, state: np.ndarray | np.void) -> Position:
        """The position with this state record, for a `parse` of your own."""
        return self._position(np.frombuffer(state.tobytes(), np.uint8).copy(), ())

    def _position(self, data: np.ndarray, history: tuple[int, ...]) -> Position:
        points = self.call(calls.outcome, "outcome", data)
        if not math.isnan(points):
            return Position(data, history, points, (), ())
        actions = np.empty(self.rules.actions, np.int32)
        if self.rules.chances:
            shares = np.empty(len(actions))
            if count := self.call(calls.list_chances, "chances", data, actions, shares):
                return Position(
                    data, history, None, actions[:count].tolist(), shares[:count].tolist()
                )
        count = self.call(calls.list_moves, "legal_moves", data, actions)
        return Position(data, history, None, actions[:count].tolist(), ())

    def after(self, position: Position, action: int) -> Position:
        """The position after one of its `actions`."""
        data = position.data.copy()
        self.call(calls.play, "play_chance" if position.probabilities else "play", data, action)
        return self._position(data, (*position.history, action))

    def candidates(self, position: Position) -> Sequence[int]:
        """The moves that the search would try, in a position with a move to make."""
        if not self.rules.candidate_moves:
            return position.actions
        moves = np.empty(self.rules.actions, np.int32)
        return moves[
            : self.call(calls.list_moves, "candidate_moves", position.data, moves)
        ].tolist()

    def encode(self, positions: Sequence[Position]) -> np.ndarray:
        """The features of unfinished positions, as uint8 [N, F]."""
        states = np.array([position.data for position in positions], np.uint8)
        rows = np.zeros((len(positions), len(self.features)), np.uint8)
        if positions:
            self.call(calls.write_features, "write_features", states, rows)
        return rows

    def initial(self) -> Position:
        data = np.zeros(self.rules.state.itemsize, np.uint8)
        if self.rules.set_up:
            self.call(calls.set_up, "set_up", data)
        return self._position(data, ())

    def chance(self, position: Position, seed: int, turn: int) -> Position:
        if not position.probabilities:
            return position
        rng = random.Random(f"{seed} {turn}")
        for _ in range(_MAX_CHANCE_EVENTS):
            position = self.after(
                position, rng.choices(position.actions, position.probabilities)[0]
            )
            if not position.probabilities:
                return position
        raise UserError(f"{self.rules.describe('play_chance')} never leads to a move")

    def chances(self, position: Position) -> Chances | None:
        if not position.probabilities:
            return None
        return Chances([self.after(position, a) for a in position.actions], position.probabilities)

    def to_move(self, position: Position) -> int:
        return position.data.item(self.rules.seat_offset)

    def move_text(self, move: int) -> str:
        return self.move_names[move] if self.move_names else str(move)

    def moves(self, position: Position) -> list[str]:
        return [] if position.probabilities else [*map(self.move_text, position.actions)]

    def play(self, position: Position, move: str) -> Position:
        moves = self.moves(position)
        if str(move) not in moves:
            raise UserError(f"{str(move)[:40]} is not a legal move")
        return self.after(position, position.actions[moves.index(str(move))])

    def outcomes(self, position: Position) -> tuple[Outcome, ...] | None:
        points = position.points
        return None if points is None else ranked((points, 0 - points), self.sides)

    def successors(self, position: Position) -> Successors:
        children = [self.after(position, move) for move in position.actions]
        finished = {i: child.points for i, child in enumerate(children) if child.points is not None}
        going = [position if child.points is not None else child for child in children]
        return Successors(children, self.encode(going), finished)

    def parse(self, data: Any) -> Position:
        """Replays the history, so that compiled code never meets an impossible state."""
        history, position = read_history(data), self.initial()
        if data.get("game", self.name) != self.name:
            raise UserError(
                f"the position is of {str(data['game'])[:80]}, and the game is {self.name}"
            )
        for index, action in enumerate(history):
            if position.points is not None:
                raise UserError(f"history[{index}]: the game is over by then")
            if action not in map(str, position.actions):
                raise UserError(f"history[{index}]: {action[:40]} is not a legal action")
            position = self.after(position, int(action))
        return position

    def dump(self, position: Position) -> Any:
        return {"game": self.name, "history": list(position.history)}

    def dump_move(self, move: str) -> Any:
        return move if self.move_names else int(move)

    def draw(self, position: Position) -> str:
        state = self.state(position)
        return "\n".join(f"{field}: {state[field]}" for field in self.rules.state.names or ())
