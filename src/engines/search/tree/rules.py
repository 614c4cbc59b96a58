"""What the tree search asks of a game. Shapes: M moves, F features."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ....errors import UserError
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

    for_mover: ClassVar[bool] = False
    """Whether that value is for the side to move instead."""

    @property
    @abstractmethod
    def features(self) -> FeatureSet:
        """What the rows of `successors` hold. They must show whose turn it is."""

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

    def expand(self, position: P) -> tuple[int, Sequence[Any], np.ndarray, np.ndarray] | None:
        """`successors` in the search's own form; None if the game is over or chance is due.

        Gives the seat to move, M values for `follow`, the rows, and float64 [M] with seat 0's
        points or NaN. A game that overrides both may give longer arrays, and use them again.
        """
        if self.outcome(position) or self.chances(position):
            return None
        positions, rows, finished = self.successors(position)
        if rows.dtype != np.uint8 or rows.shape[1:] != (size := len(self.features),):
            raise UserError(f"rows must be uint8 [N, {size}], not {rows.dtype} {rows.shape}")
        points, moves = np.full(len(rows), np.nan), [(positions, i) for i in range(len(rows))]
        points[list(finished)] = list(finished.values())
        return self.to_move(position), moves, np.ascontiguousarray(rows), points

    def follow(self, position: P, move: Any) -> P:
        """The position after one of the moves that `expand` or `observe` gave."""
        positions, index = move
        return positions[index]

    @property
    def policy_actions(self) -> int:
        """The width of a policy head, or 0 if its networks have none. A game with chance has 0."""
        return 0

    def observe(self, position: P, moved: int | None, row: np.ndarray) -> tuple[int, list[int]]:
        """For a policy head: the seat to move, and its moves' numbers; none if the game is over.

        It writes the features to `row`, uint8 [1, F]. `moved` is the seat that just did, if known.
        """
        raise NotImplementedError(f"{self.name} has policy_actions, and so needs observe()")

    def feature_sets(self) -> Sequence[FeatureSet]:
        return (self.features,)
