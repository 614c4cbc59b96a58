"""An OpenSpiel game as a `Game`. A position is a `pyspiel.State`, and a move an action's number."""

import functools
import random
from typing import Any, TypeAlias

import numpy as np
import pyspiel

from ...errors import UserError
from ..inference.features import FeatureSet
from ..interface import Outcome
from ..search.tree import Chances, Successors, TreeGame
from .loading import load, parameters_of
from .survey import TURN, Survey

State: TypeAlias = Any
_CHANCE, _OVER = int(pyspiel.PlayerId.CHANCE), int(pyspiel.PlayerId.TERMINAL)
_SHAPE = '{"game": "connect_four", "history": [3, 4]}'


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
        if str(move) not in self.moves(position):
            raise UserError(f"{str(move)[:40]} is not a legal action")
        return position.child(int(move))

    def outcome(self, position: State) -> Outcome | None:
        if not position.is_terminal():
            return None
        points = position.player_return(0)
        return Outcome(0.5 + ((points > 0) - (points < 0)) / 2, points)

    def successors(self, position: State) -> Successors:
        actions, survey = position.legal_actions(), self.survey
        observe, tensor = survey.observer.set_from, survey.observer.tensor
        values = np.zeros((len(actions), len(tensor) + len(TURN)), np.float32)
        tensors, finished = values[:, : len(tensor)], {}
        values[:, -3] = position.current_player()
        for index, action in enumerate(actions):
            child = position.child(action)
            if (seat := child.current_player()) == _OVER:
                finished[index] = child.player_return(0)
                continue
            observe(child, 0)
            tensors[index] = tensor
            if seat:
                values[index, -1 if seat == _CHANCE else -2] = 1
        return Successors(_Children(position, actions), survey.encode(values), finished)

    def parse(self, data: Any) -> State:
        if not isinstance(data, dict) or not isinstance(history := data.get("history"), list):
            raise UserError(f"an OpenSpiel position is an object such as {_SHAPE}")
        if not self._is_called(name := data.get("game", self._name)):
            raise UserError(f"the position is of {str(name)[:80]}, and the game is {self._name}")
        state = self.initial()
        for index, item in enumerate(history):
            action = int(item) if isinstance(item, float) and item.is_integer() else item
            if state.is_terminal():
                raise UserError(f"history[{index}]: the game is over by then")
            if str(action) not in map(str, state.legal_actions()):
                raise UserError(f"history[{index}]: {str(item)[:40]} is not a legal action")
            state.apply_action(int(action))
        return state

    def _is_called(self, name: Any) -> bool:
        stem = self._name.partition("(")[0]
        if not isinstance(name, str) or name.partition("(")[0].strip() != stem:
            return False
        own = self.spiel.get_parameters()  # compared first, since a huge board takes long to load
        sizes = {key: value for key, value in parameters_of(name).items() if type(value) is int}
        same_size = all(own.get(key, value) == value for key, value in sizes.items())
        return same_size and load(name)[1] == self._name

    def dump(self, position: State) -> Any:
        return {"game": self._name, "history": position.history()}

    def dump_move(self, move: str) -> int:
        return int(move)

    def meaning(self, position: State, move: str) -> str:
        return position.action_to_string(position.current_player(), int(move))

    def draw(self, position: State) -> str:
        seat = position.current_player()
        return str(position).strip("\n") + (f"\nSeat {seat} to move" if seat >= 0 else "")
