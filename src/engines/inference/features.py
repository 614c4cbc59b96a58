"""The description of a network's inputs."""

import math

import numpy as np
from pydantic import PositiveInt

from ...errors import UserError
from ...settings import checked


@checked(kw_only=False)
class FeatureSet:
    """A row of small whole numbers (uint8) that describes a position to the side to move.

    Networks and shards store `game` and `name`, so a set's meaning never changes: a changed set
    takes a new name.
    """

    game: str
    name: str
    labels: tuple[str, ...]  # one name a feature, unique in the set
    limits: tuple[int, ...]  # the greatest value of each, for the overflow check
    typical: tuple[float, ...]  # training divides each by this; export folds it into the weights
    bucket: int | None = None  # the feature whose value picks one of several output layers
    board: tuple[PositiveInt, PositiveInt, PositiveInt] | None = None
    """Planes, rows and columns, if the features begin with a board in that order."""

    def __post_init__(self) -> None:
        need = f"the {self.game} features '{self.name}' need"
        if not len(self.labels) == len(self.limits) == len(self.typical):
            raise UserError(f"{need} a limit and a typical size for each label")
        if len(set(self.labels)) < len(self.labels):
            raise UserError(f"{need} labels that all differ")
        if not all(0 <= limit <= 255 for limit in self.limits):
            raise UserError(f"{need} limits from 0 to 255")
        if not all(size > 0 for size in self.typical):
            raise UserError(f"{need} typical sizes above 0")
        if self.bucket is not None and self.bucket not in range(len(self)):
            raise UserError(f"{need} a bucket that is the index of one of them")
        if self.board and math.prod(self.board) > len(self):
            raise UserError(f"{need} {math.prod(self.board)} labels for the board {self.board}")

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def buckets(self) -> int:
        """The output layers of a network over these features."""
        return 1 if self.bucket is None else self.limits[self.bucket] + 1

    def columns_in(self, stored: "FeatureSet") -> np.ndarray:
        """Where each of these features stands in a row of `stored`."""
        places = {label: column for column, label in enumerate(stored.labels)}
        if stored.game != self.game or not places.keys() >= set(self.labels):
            raise UserError(
                f"the data holds {stored.game} features '{stored.name}', "
                f"which do not give {self.game} features '{self.name}'"
            )
        return np.array([places[label] for label in self.labels])
