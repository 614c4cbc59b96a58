"""An OpenSpiel game as a `Game`. A position is a `pyspiel.State`, and a move an action's number."""

import functools
import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyspiel

from ...errors import UserError
from ..files.position_json import read_history
from ..grid import Grid
from ..inference.features import FeatureSet
from ..interface import Outcome, ranked
from ..notation import Notation
from ..search.policy.walked import Rollout, Walk
from ..search.tree import Chances, Successors, TreeGame
from .deck import deck_of
from .encoder import Encoder
from .grids import BOARDS, Board
from .loading import hides, load, parameters_of
from .notation import ChessNotation, SpielNotation
from .survey import BY_MOVER, Survey
from .views import View, read_view, view_of

State: TypeAlias = Any
"""A `pyspiel.State`, or in a game with hidden cards also a `View`."""
_STATE = pyspiel.State  # binding a method to each state is slower
_SURVEYED_GAMES, _ROLLOUTS_A_DEAL = 100, 4
_MAX_POLICY_ACTIONS = 1024  # each row of training data has two bytes for every action


class _Children:
    """The state after each action, made on demand: a search looks at few of them twice."""

    __slots__ = ("_actions", "_state")

    def __init__(self, state: State, actions: Any) -> None:
        self._state, self._actions = state, actions

    def __getitem__(self, index: int) -> State:
        return self._state.child(self._actions[index])


@functools.cache
def _survey(name: str, by_mover: bool) -> Survey:
    return Survey(*load(name), by_mover)


def _rollouts(seats: int, seed: int) -> Rollout:
    """As `Walk.rollouts`. OpenSpiel makes the moves in C++, which is faster than a Python loop."""
    seeds = itertools.count(seed % 2**30)
    bots = [pyspiel.make_uniform_random_bot(seat, next(seeds)) for seat in range(seats)]
    play_to_end, clone = pyspiel.evaluate_bots, _STATE.clone
    return lambda position: play_to_end(clone(position), bots, next(seeds))


def _mean_rollouts(seats: int, seed: int) -> Rollout:
    """With hidden cards a leaf costs a deal and a whole trick, so it is worth several rollouts."""
    roll_out = _rollouts(seats, seed)

    def mean(position: State) -> list[float]:
        ends = [roll_out(position) for _ in range(_ROLLOUTS_A_DEAL)]
        return [sum(points) / _ROLLOUTS_A_DEAL for points in zip(*ends, strict=True)]

    return mean


@functools.cache
def _random_ends(name: str) -> np.ndarray:
    """[game, seat] the points of some fixed random games."""
    spiel = load(name)[0]
    roll_out = _rollouts(spiel.num_players(), 0)
    return np.array([roll_out(spiel.new_initial_state()) for _ in range(_SURVEYED_GAMES)])


def _whole(position: State) -> State:
    """For what every position that fits a view has in common."""
    return position.state if isinstance(position, View) else position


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
        return isinstance(other, OpenSpielGame) and (type(other), other.name) == (
            type(self),
            self._name,
        )

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return self._name

    @property
    def name(self) -> str:
        return self._name

    @functools.cached_property
    def seats(self) -> int:
        return self.spiel.num_players()

    @functools.cached_property
    def sides(self) -> tuple[int, ...]:
        """OpenSpiel does not say who are partners, so some random games show it."""
        if self.seats == 4:
            ends = _random_ends(self._name)
            if ends.any() and all(a == -b == c == -d for a, b, c, d in ends):
                return 0, 1, 0, 1
        return tuple(range(self.seats))

    @property
    def usual_points(self) -> float:
        """The standard deviation of a seat's points in random games."""
        return float(_random_ends(self._name)[:, 0].std()) or 1.0

    def with_seats(self, seats: int) -> "OpenSpielGame":
        if seats != self.seats and "players" in self.spiel.get_type().parameter_specification:
            stem = self._name.partition("(")[0]
            raise UserError(
                f"a network is for one number of seats: use game={stem}(players={seats})"
            )
        super().with_seats(seats)
        return self

    @functools.cached_property
    def hides(self) -> bool:
        return hides(self.spiel)

    def seen(self, position: State, seat: int) -> State:
        """A finished game is shown whole, and nothing is shown of a deal that is under way."""
        if not self.hides or isinstance(position, View) or position.is_terminal():
            return position
        if position.is_chance_node() and all(step.player < 0 for step in position.full_history()):
            return self.initial()
        return view_of(deck_of(self._name), position, seat)

    def sample(self, view: State, seat: int, seed: int) -> State:
        return next(view.deals(seed)) if isinstance(view, View) else view

    @property
    def survey(self) -> Survey:
        return _survey(self._name, self.needs_policy)

    @property
    def features(self) -> FeatureSet:
        return self.survey.features

    @functools.cached_property
    def policy_game(self) -> "OpenSpielGame":
        return self if self.needs_policy or not self.policy_actions else _ByMover(self._name)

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
        while not isinstance(position, View) and position.is_chance_node():
            rng = rng or random.Random(f"{seed} {turn}")
            actions, probabilities = zip(*position.chance_outcomes(), strict=True)
            position = position.child(rng.choices(actions, probabilities)[0])
        return position

    def chances(self, position: State) -> Chances | None:
        if isinstance(position, View) or not position.is_chance_node():
            return None
        actions, probabilities = zip(*position.chance_outcomes(), strict=True)
        return Chances(_Children(position, actions), probabilities)

    def to_move(self, position: State) -> int:
        return max(0, _whole(position).current_player())

    def actions(self, position: State) -> list[int]:
        if isinstance(position, View):
            is_own = position.seat == position.state.current_player()
            return position.state.legal_actions() if is_own else []
        return position.legal_actions() if position.current_player() >= 0 else []

    def moves(self, position: State) -> list[str]:
        return [*map(str, self.actions(position))]

    def move_text(self, move: int) -> str:
        return str(move)

    def play(self, position: State, move: str) -> State:
        if isinstance(position, View):
            raise UserError("a seat's view cannot be played on, since it lacks the other cards")
        if str(move) not in map(str, self.actions(position)):
            raise UserError(f"{str(move)[:40]} is not a legal action")
        return position.child(int(move))

    def outcomes(self, position: State) -> tuple[Outcome, ...] | None:
        if isinstance(position, View) or not position.is_terminal():
            return None
        return ranked([points + 0.0 for points in position.returns()], self.sides)

    def features_at(self, position: State) -> np.ndarray:
        row, state = np.zeros(len(self.features), np.uint8), _whole(position)
        self._encoder.write_one(state, None, state.current_player(), row.ctypes.data)
        return row

    def successors(self, position: State) -> Successors:
        if self.features.name == BY_MOVER:
            return super().successors(position)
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
        actions = self.spiel.num_distinct_actions()
        return actions if actions <= _MAX_POLICY_ACTIONS or self.needs_policy else 0

    @property
    def search_width(self) -> int:
        return max(self.policy_actions, self.spiel.max_chance_outcomes())

    def walk(self) -> Walk:
        return Walk(
            after=_STATE.child,
            seat=_STATE.current_player,
            actions=_STATE.legal_actions,
            events=_STATE.chance_outcomes,
            points=_STATE.returns,
            write=self._encoder.write_one,
            worlds=self._worlds,
            rollouts=functools.partial(_mean_rollouts if self.hides else _rollouts, self.seats),
        )

    def _worlds(self, view: State, seed: int) -> tuple[int, Iterator[State]]:
        if isinstance(view, View):
            return view.seat, view.deals(seed)
        return view.current_player(), iter([view])

    def parse(self, data: Any) -> State:
        is_view = self.hides and isinstance(data, dict) and "seat" in data
        history = [] if is_view else read_history(data)
        if not self._is_called(name := data.get("game", self._name)):
            raise UserError(f"the position is of {str(name)[:80]}, and the game is {self._name}")
        if is_view:
            return read_view(deck_of(self._name), data)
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
        if isinstance(position, View):
            return {"game": self._name, "seat": position.seat, "history": list(position.history)}
        return {"game": self._name, "history": position.history()}

    @property
    def notation(self) -> Notation:
        is_chess = self.spiel.get_type().short_name == "chess"
        return ChessNotation(self) if is_chess else SpielNotation(self)

    def dump_move(self, move: str) -> int:
        return int(move)

    def meaning(self, position: State, move: str) -> str:
        return _whole(position).action_to_string(_whole(position).current_player(), int(move))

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
        seat, is_view = _whole(position).current_player(), isinstance(position, View)
        text = position.state.information_state_string(position.seat) if is_view else str(position)
        return text.strip("\n") + (f"\nSeat {seat} to move" if seat >= 0 else "")


class _ByMover(OpenSpielGame):
    """Two seats share what a network learns if it takes the mover's view, as most tensors can."""

    for_mover = True

    @property
    def survey(self) -> Survey:
        return _survey(self._name, True)

    @property
    def policy_game(self) -> OpenSpielGame:
        return self
