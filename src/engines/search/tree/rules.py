"""What the tree search asks of a game. Shapes: M moves, F features."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...inference.features import FeatureSet
from ...interface import Game, P


class Successors(NamedTuple):
    """Where each move leads, before any chance event, in the order of `Game.moves`."""

    positions: Any  # indexed by move, and only for the moves that are searched further
    features: np.ndarray  # uint8 [M, F]; any values for a finished game
    finished: dict[int, float]  # seat 0's points, for each move that ends the game


class Chances(NamedTuple):
    """The ways in which a chance event can fall."""

    positions: Any  # indexed like `probabilities`
    probabilities: Sequence[float]


class MoveWriter(ABC):
    """`successors` into buffers that compiled code reads, which spares a search most of its Python.

    A `write` may replace the buffers with larger ones. One thread only.
    """

    rows: np.ndarray
    """uint8 [M or more, F]: the features after each move."""
    points: np.ndarray
    """float64 [M or more]: seat 0's points after each move that ends the game, and else NaN."""
    rows_address: int
    points_address: int

    @abstractmethod
    def write(self, position: Any) -> tuple[int, list[int]]:
        """Fill the buffers. Gives the seat to move, and its actions in the order of `Game.moves`.

        There are no actions if the game is over or a chance event is due.
        """

    @abstractmethod
    def play(self, position: Any, action: int) -> Any:
        """The position after one of those actions."""


class PolicyRules(ABC):
    """What a search with a policy head asks of a game without chance. `row` is uint8 [1, F]."""

    actions: int
    """Moves are numbered from 0 to one less than this, the width of the policy head."""

    @abstractmethod
    def observe(self, position: Any, row: np.ndarray) -> list[int]:
        """Write a position's features, and give its moves in the order of `Game.moves`."""

    @abstractmethod
    def step(self, position: Any, action: int, row: np.ndarray) -> tuple[Any, int, list[int]]:
        """The position after a move, its seat to move, and what `observe` gives for it.

        A finished game has no moves, and needs no features.
        """


class TreeGame(Game[P]):
    """A game whose network values the position just after a move, in points for seat 0."""

    @property
    @abstractmethod
    def features(self) -> FeatureSet:
        """What the rows of `successors` hold. They must show whose turn it is."""

    @property
    def max_points(self) -> float:
        """The greatest margin that a game can end with."""
        return 1.0

    @property
    def opening_moves(self) -> int:
        return 4

    @property
    def symmetries(self) -> Sequence[Sequence[int] | np.ndarray]:
        """Orders of the features that leave a position's value unchanged, such as a mirror's."""
        return ()

    @abstractmethod
    def successors(self, position: P) -> Successors:
        """For a position with a move to make. The search spends its time here."""

    def chances(self, position: P) -> Chances | None:
        """The chance event that is due in an unfinished game, if one is."""
        return None

    @property
    def move_writer(self) -> MoveWriter | None:
        """None if the search is to call `successors`."""
        return None

    @property
    def policy_rules(self) -> PolicyRules | None:
        """None if the game's networks have no policy head."""
        return None

    def feature_sets(self) -> Sequence[FeatureSet]:
        return (self.features,)
