"""What the tree search asks of a game. Shapes: M moves, F features."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ....errors import UserError
from ...inference.evaluator import Evaluator
from ...inference.features import FeatureSet
from ...inference.heads import SCALAR, Head, policy, seats
from ...interface import Game, P
from ..policy.forest import Forest, Rule, Shape
from ..policy.nodes import FOR_MOVER, FOR_SEAT_0, FROM_MOVER
from ..policy.walked import Walk, WalkedForest
from .walk import SAMPLED_EVENTS, PlainWalk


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
    """A game that a network can learn. It defines `successors`, or else `features_at`.

    With two seats and nothing hidden, the network's value is in points for seat 0. Any other game
    needs a policy head, and so `move_names`, and its network gives a value for each seat.
    """

    move_names: ClassVar[Sequence[str]] = ()
    """The text of each move, by its number. A compiled game may do without."""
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

    def features_at(self, position: P) -> np.ndarray:
        """uint8 [F], for an unfinished position as the seat to move sees it."""
        raise UserError(f"{self.name} must define features_at(position), or else successors()")

    def successors(self, position: P) -> Successors:
        """For a position with a move to make. The value search spends its time here."""
        children = [self.play(position, move) for move in self.moves(position)]
        ends = {i: end.points for i, child in enumerate(children) if (end := self.outcome(child))}
        rows = np.zeros((len(children), len(self.features)), np.uint8)
        for index, child in enumerate(children):
            if index not in ends and (self.moves(child) or not self.needs_policy):
                rows[index] = self.features_at(self.seen(child, self.to_move(child)))
        return Successors(children, rows, ends)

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
        """The position after one of the moves that `expand` gave."""
        positions, index = move
        return positions[index]

    @property
    def policy_actions(self) -> int:
        """The width of a policy head, or 0 if its networks can have none."""
        return len(self.move_names)

    @property
    def needs_policy(self) -> bool:
        """Whether only the policy search can play it."""
        return self.seats > 2 or self.hides

    @property
    def policy_game(self) -> "TreeGame[P]":
        """The same game with the features that suit a policy head, if those are others."""
        return self

    def with_features(self, name: str) -> "TreeGame[P]":
        """Itself or `policy_game`, whichever writes the features of this name."""
        is_own = name == self.features.name or name != self.policy_game.features.name
        return self if is_own else self.policy_game

    @property
    def policy_heads(self) -> tuple[Head, Head]:
        """Those of a network for the policy search."""
        return seats(self.seats) if self.needs_policy else SCALAR, policy(self.policy_actions)

    def move_text(self, move: int) -> str:
        return self.move_names[move] if self.move_names else str(move)

    def actions(self, position: P) -> Sequence[int]:
        """The numbers of its `moves`."""
        return [*map(self.move_names.index, self.moves(position))]

    @property
    def search_width(self) -> int:
        """The most moves or chance events in a position."""
        return max(self.policy_actions, 16 * SAMPLED_EVENTS)

    @property
    def search_shape(self) -> Shape:
        layout = FROM_MOVER if self.needs_policy else FOR_MOVER if self.for_mover else FOR_SEAT_0
        won = self.max_points * (1 if max(self.sides) == 1 else 2)
        return Shape(self.seats, self.search_width, len(self.features), self.hides, layout, won)

    def walk(self) -> Walk:
        return PlainWalk(self).walk()

    def forest(self, rule: Rule, evaluator: Evaluator | None) -> Forest:
        """The trees of the policy search."""
        return WalkedForest(self.walk(), self.search_shape, rule, evaluator)

    def feature_sets(self) -> Sequence[FeatureSet]:
        other = self.policy_game
        return (self.features,) if other is self else (self.features, other.features)
