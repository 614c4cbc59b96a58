"""What the tree search asks of a game. Shapes: M moves, F features."""

from abc import abstractmethod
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

    @abstractmethod
    def successors(self, position: P) -> Successors:
        """For a position with a move to make. The search spends its time here."""

    def chances(self, position: P) -> Chances | None:
        """The chance event that is due in an unfinished game, if one is."""
        return None

    def feature_sets(self) -> Sequence[FeatureSet]:
        return (self.features,)
