"""Compiled rules behind the `Game` interface."""

import json
import math
import random
from collections.abc import Callable, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ....errors import UserError
from ....settings import checked, loaded
from ...files.position_json import read_history
from ...grid import Grid
from ...inference.evaluator import Evaluator
from ...inference.features import FeatureSet
from ...interface import Columns, Outcome, ranked
from ..policy.forest import Forest, Rule
from ..tree import Chances, Successors, TreeGame
from . import calls
from .board import Board
from .forest import CompiledForest
from .rules import CompiledRules, Rules, compile_rules

_MAX_CHANCE_EVENTS = 1000  # in a row
_SIGNED = {"eval", "margin", "result"}  # the labels that take a point of view


class Position(NamedTuple):
    """A state, how it was reached, and what the rules say of it."""

    data: np.ndarray  # uint8: the bytes of the state record
    history: tuple[int, ...]  # the moves and chance events so far
    points: float | None  # seat 0's, once the game is over
    actions: Sequence[int]  # the legal moves, or the chance events that are due
    probabilities: Sequence[float]  # of those events; empty if a move is due


@checked(kw_only=False)
class CompiledGame(TreeGame[Position]):
    """A subclass sets `name`, `rules` and `features`."""

    rules: ClassVar[Rules]
    symmetries: ClassVar[Sequence[Sequence[int]]] = ()
    for_mover: ClassVar[bool] = False
    """Whether the features and the network's value are the mover's, and not seat 0's."""
    layout: ClassVar[Board | None] = None
    """For a grid game, from which it is drawn."""

    checks_bounds: ClassVar[bool] = False
    """Whether an index outside an array raises an error, which slows the rules."""

    def __post_init__(self) -> None:
        if not isinstance(getattr(self, "rules", None), Rules):
            raise UserError(f"{type(self).__name__} must set rules = Rules(...)")
        if self.features.game != self.name:
            raise UserError(f"the features of {self.name} are for the game {self.features.game}")
        if self.layout:
            self.layout.check(self.rules.state)
        if self.hides and type(self).dump is CompiledGame.dump:
            raise UserError(f"{self.name} must define parse and dump: a history shows every card")
        for order in self.symmetries:
            if sorted(order) != list(range(len(self.features))):
                raise UserError(
                    f"each symmetry of {self.name} must list every feature's index once"
                )

    @loaded
    def constants(self) -> SimpleNamespace:
        """Puts the values in its rules into a run's identity, beside the user's source files."""
        return SimpleNamespace(fingerprint=self.rules.fingerprint)

    @property
    def compiled(self) -> CompiledRules:
        return compile_rules(self.rules, self.checks_bounds)

    @property
    def seats(self) -> int:
        return len(self.rules.sides)

    @property
    def sides(self) -> tuple[int, ...]:
        return self.rules.sides

    @property
    def hides(self) -> bool:
        return self.rules.hide is not None

    @property
    def seat_names(self) -> Sequence[str]:
        """Those of their pieces, if each has one kind."""
        pieces = self.layout.pieces if self.layout else {}
        is_one_each = list(pieces.values()) == list(range(self.seats))
        return [name.capitalize() for name in pieces] if is_one_each else ()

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

    def position_of(self, state: np.ndarray | np.void, seen_by: int | None = None) -> Position:
        """The position with this state record, or a seat's view, for a `parse` of your own."""
        data = np.frombuffer(state.tobytes(), np.uint8).copy()
        if seen_by is None:
            return self._position(data, ())
        self.call(calls.hide, "hide", data, seen_by)
        moves, count = np.empty(self.rules.actions, np.int32), 0
        if seen_by == data.item(self.rules.seat_offset):
            count = self.call(calls.list_moves, "legal_moves", data, moves)
        return Position(data, (), None, moves[:count].tolist(), ())

    def seen(self, position: Position, seat: int) -> Position:
        """A finished game is shown whole."""
        is_open = not self.hides or position.points is not None
        return position if is_open else self.position_of(position.data, seen_by=seat)

    def sample(self, view: Position, seat: int, seed: int) -> Position:
        if not self.hides or view.points is not None:
            return view
        data, draws = view.data.copy(), np.random.default_rng(seed).random(self.rules.actions)
        self.call(calls.fill, "fill", data, seat, draws)
        return self._position(data, ())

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
        return self.features_of(self.states(positions), self.features)

    def states(self, positions: Sequence[Position]) -> np.ndarray:
        """The positions' state records."""
        joined = bytearray().join([position.data.data for position in positions])
        return np.frombuffer(joined, self.rules.state)

    @property
    def state_type(self) -> np.dtype:
        return self.rules.state

    def features_of(self, states: np.ndarray, features: FeatureSet) -> np.ndarray:
        if features.name != self.features.name:
            return super().features_of(states, features)
        data = (
            np.require(states, requirements=["C", "W"]).view(np.uint8).reshape(-1, states.itemsize)
        )
        rows = np.zeros((len(states), len(features)), np.uint8)
        self.call(calls.write_features, "write_features", data, rows)
        return rows

    def training_rows(self, states: np.ndarray, labels: Columns, features: FeatureSet) -> Columns:
        """Stored labels are for seat 0, so that they suit either kind of network."""
        if self.for_mover:
            signs = np.where(states["to_move"], np.int8(-1), np.int8(1))
            labels = labels | {name: signs * labels[name] for name in labels.keys() & _SIGNED}
        return super().training_rows(states, labels, features)

    def symmetries_of(self, features: FeatureSet) -> Sequence[Sequence[int]]:
        return self.symmetries if features.name == self.features.name else ()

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

    def actions(self, position: Position) -> Sequence[int]:
        return () if position.probabilities else position.actions

    @property
    def policy_actions(self) -> int:
        return len(self.move_names) or self.rules.actions

    @property
    def search_width(self) -> int:
        return max(self.rules.actions, self.policy_actions)

    def forest(self, rule: Rule, evaluator: Evaluator | None) -> Forest:
        return CompiledForest(self.rules, self.compiled, self.search_shape, rule, evaluator)

    def moves(self, position: Position) -> list[str]:
        return [] if position.probabilities else [*map(self.move_text, position.actions)]

    def play(self, position: Position, move: str) -> Position:
        if position.probabilities or (action := self._named(position, str(move))) is None:
            raise UserError(f"{str(move)[:40]} is not a legal move")
        return self.after(position, action)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {
            name: n for n, name in enumerate(self.move_names or map(str, range(self.rules.actions)))
        }

    def _named(self, position: Position, text: str) -> int | None:
        """The legal move that is printed as `text`, or else the only one that differs by case."""
        if (move := self._numbers.get(text)) in position.actions and not position.probabilities:
            return move
        moves = self.moves(position)
        if text in moves:  # several numbers may share a name
            return position.actions[moves.index(text)]
        alike = [place for place, move in enumerate(moves) if move.lower() == text.lower()]
        return position.actions[alike[0]] if len(alike) == 1 else None

    def outcomes(self, position: Position) -> tuple[Outcome, ...] | None:
        if position.points is None:
            return None
        points = [position.points, 0 - position.points]
        if self.rules.points:
            points = [
                self.call(calls.points, "points", position.data, s) for s in range(self.seats)
            ]
        return ranked(points, self.sides)

    def successors(self, position: Position) -> Successors:
        children = [self.after(position, move) for move in position.actions]
        finished = {i: child.points for i, child in enumerate(children) if child.points is not None}
        going = [position if child.points is not None else child for child in children]
        return Successors(children, self.encode(going), finished)

    def parse(self, data: Any) -> Position:
        """Replays the history, so that compiled code never meets an impossible state.

        An item is an action's number or, as text, a move's name. So is each word of plain text.
        """
        if isinstance(data, str) and data.strip():
            data = {"history": data.split()}
        history, position = read_history(data), self.initial()
        if data.get("game", self.name) != self.name:
            raise UserError(
                f"the position is of {str(data['game'])[:80]}, and the game is {self.name}"
            )
        for index, (item, text) in enumerate(zip(data["history"], history, strict=True)):
            if position.points is not None:
                raise UserError(f"history[{index}]: the game is over by then")
            action = self._named(position, text) if isinstance(item, str) else None
            is_name = isinstance(item, str) and text in self.move_names
            if action is None and not is_name and text in map(str, position.actions):
                action = int(text)
            if action is None:
                raise UserError(f"history[{index}]: {text[:40]} is not a legal action")
            position = self.after(position, action)
        return position

    def dump(self, position: Position) -> Any:
        return {"game": self.name, "history": list(position.history)}

    def dump_move(self, move: str) -> Any:
        return move if self.move_names else int(move)

    def text_to_copy(self, position: Position) -> str:
        """A history has its moves by name."""
        if type(self).dump is not CompiledGame.dump or not self.move_names:
            return super().text_to_copy(position)
        replayed, history = self.initial(), list[int | str]()
        for action in position.history:
            history.append(action if replayed.probabilities else self.move_text(action))
            replayed = self.after(replayed, action)
        return json.dumps({"history": history})

    def grid(self, position: Position) -> Grid | None:
        return self.layout.grid(self.state(position)) if self.layout else None

    def draw(self, position: Position) -> str:
        if self.layout is None:
            state = self.state(position)
            return "\n".join(f"{field}: {state[field]}" for field in self.rules.state.names or ())
        text, seat = self.layout.grid(self.state(position)).text(), self.to_move(position)
        mover = self.seat_names[seat] if self.seat_names else f"Seat {seat}"
        return text if self.outcome(position) else f"{text}\n{mover} to move"
