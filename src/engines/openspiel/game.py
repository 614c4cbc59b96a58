"""An OpenSpiel game as a `Game`. A position is a `pyspiel.State`, and a move an action's number."""

import functools
import math
import random
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyspiel

from ...errors import UserError
from ..files.position_json import read_history
from ..grid import Grid
from ..inference.features import FeatureSet
from ..interface import Outcome
from ..notation import Notation
from ..search.tree import Chances, Successors, TreeGame
from .encoder import GAME_OVER, Encoder
from .grids import BOARDS, Board
from .loading import load, parameters_of
from .notation import ChessNotation, SpielNotation
from .survey import Survey

State: TypeAlias = Any
_MAX_POLICY_ACTIONS = 1024  # each row of training data has two bytes for every action


class _Children:
    """The state after each action, made on demand: a search looks at few of them twice."""

    __slots__ = ("_actions", "_state")

    def __init__(self, state: State, actions: Any) -> None:
        self._state, self._actions = state, actions

    def __getitem__(self, index: int) -> State:
        return self._state.child(self._actions[index])


@functools.cache
def _survey(name: str) -> Survey:
    return Survey(*load(name))


def _agree(given: Any, own: Any) -> bool:
    """Whether every parameter that is spelled out, in nested games too, has our own value."""
    if isinstance(given, dict) and isinstance(own, dict):
        return all(key in own and _agree(value, own[key]) for key, value in given.items())
    return given == own


class OpenSpielGame(TreeGame[State]):
    """`name` is as `pyspiel.load_game` takes it, with any parameters."""

    def __init__(self, name: str) -> None:
        self.spiel, self._name = load(name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._name,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OpenSpielGame) and other.name == self._name

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return self._name

    @property
    def name(self) -> str:
        return self._name

    @property
    def survey(self) -> Survey:
        return _survey(self._name)

    @property
    def features(self) -> FeatureSet:
        return self.survey.features

    @property
    def symmetries(self) -> list[np.ndarray]:
        return self.survey.symmetries

    @functools.cached_property
    def max_points(self) -> float:
        return self.spiel.max_utility()

    @functools.cached_property
    def opening_moves(self) -> int:
        if self.spiel.max_chance_outcomes():
            return 0
        return max(1, min(super().opening_moves, self.spiel.max_game_length() // 4))

    def initial(self) -> State:
        return self.spiel.new_initial_state()

    def chance(self, position: State, seed: int, turn: int) -> State:
        rng = None
        while position.is_chance_node():
            rng = rng or random.Random(f"{seed} {turn}")
            actions, probabilities = zip(*position.chance_outcomes(), strict=True)
            position = position.child(rng.choices(actions, probabilities)[0])
        return position

    def chances(self, position: State) -> Chances | None:
        if not position.is_chance_node():
            return None
        actions, probabilities = zip(*position.chance_outcomes(), strict=True)
        return Chances(_Children(position, actions), probabilities)

    def to_move(self, position: State) -> int:
        return max(0, position.current_player())

    def moves(self, position: State) -> list[str]:
        return [*map(str, position.legal_actions())] if position.current_player() >= 0 else []

    def play(self, position: State, move: str) -> State:
        if position.current_player() < 0 or str(move) not in map(str, position.legal_actions()):
            raise UserError(f"{str(move)[:40]} is not a legal action")
        return position.child(int(move))

    def outcome(self, position: State) -> Outcome | None:
        if not position.is_terminal():
            return None
        points = position.player_return(0)
        return Outcome(0.5 + ((points > 0) - (points < 0)) / 2, points)

    def successors(self, position: State) -> Successors:
        expansion = self.expand(position)
        assert expansion
        _, actions, rows, points = expansion
        ends = enumerate(points[: len(actions)].tolist())
        finished = {move: end for move, end in ends if not math.isnan(end)}
        return Successors(_Children(position, actions), rows[: len(actions)].copy(), finished)

    @functools.cached_property
    def expand(self) -> Callable[[State], Any]:
        return self._encoder.expand  # with no call in between, which a search would notice

    follow = staticmethod(pyspiel.State.child)

    @functools.cached_property
    def _encoder(self) -> Encoder:
        return self.survey.encoder

    @functools.cached_property
    def policy_actions(self) -> int:
        """Many tensors omit the dice, without which no move can be chosen."""
        actions = self.spiel.num_distinct_actions()
        return 0 if self.spiel.max_chance_outcomes() or actions > _MAX_POLICY_ACTIONS else actions

    def observe(self, position: State, moved: int | None, row: np.ndarray) -> tuple[int, list[int]]:
        if (seat := position.current_player()) == GAME_OVER:
            return seat, []
        if moved is None:
            history = position.full_history()
            moved = history[-1].player if history else 0
        self._encoder.write_one(position, moved, seat, row)
        return seat, position.legal_actions()

    def parse(self, data: Any) -> State:
        history = read_history(data)
        if not self._is_called(name := data.get("game", self._name)):
            raise UserError(f"the position is of {str(name)[:80]}, and the game is {self._name}")
        state = self.initial()
        for index, action in enumerate(history):
            if state.is_terminal():
                raise UserError(f"history[{index}]: the game is over by then")
            if action not in map(str, state.legal_actions()):
                raise UserError(f"history[{index}]: {action[:40]} is not a legal action")
            state.apply_action(int(action))
        return state

    def _is_called(self, name: Any) -> bool:
        stem = self._name.partition("(")[0]
        if not isinstance(name, str) or name.partition("(")[0].strip() != stem:
            return False
        # Compared before any loading, since a parameter can name a file or a huge board.
        defaults = self.spiel.get_type().parameter_specification
        own = defaults | self.spiel.get_parameters() | {"name": stem}
        return _agree(parameters_of(name), own) and load(name)[1] == self._name

    def dump(self, position: State) -> Any:
        return {"game": self._name, "history": position.history()}

    @property
    def notation(self) -> Notation:
        is_chess = self.spiel.get_type().short_name == "chess"
        return ChessNotation(self) if is_chess else SpielNotation(self)

    def dump_move(self, move: str) -> int:
        return int(move)

    def meaning(self, position: State, move: str) -> str:
        return position.action_to_string(position.current_player(), int(move))

    @property
    def _board(self) -> Board | None:
        return BOARDS.get(self.spiel.get_type().short_name)

    @property
    def seat_names(self) -> Sequence[str]:
        return self._board.seats if self._board else ()

    def grid(self, position: State) -> Grid | None:
        return self._board.grid(position) if self._board else None

    def clicks(self, position: State) -> dict[tuple[str, ...], str]:
        if self._board and (cell_of := self._board.cell_of) and (grid := self.grid(position)):
            return {(cell_of(grid, int(move)),): move for move in self.moves(position)}
        return super().clicks(position)

    def draw(self, position: State) -> str:
        seat = position.current_player()
        return str(position).strip("\n") + (f"\nSeat {seat} to move" if seat >= 0 else "")
