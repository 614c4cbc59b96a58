"""The description of a network's inputs."""

from dataclasses import dataclass

import numpy as np

from ...errors import UserError


@dataclass(frozen=True)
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

    def __post_init__(self) -> None:
        faults = {
            "a limit and a typical size for each label": not (
                len(self.labels) == len(self.limits) == len(self.typical)
            ),
            "labels that all differ": len(set(self.labels)) < len(self.labels),
            "limits from 0 to 255": not all(0 <= limit <= 255 for limit in self.limits),
            "typical sizes above 0": not all(size > 0 for size in self.typical),
        }
        for need in (need for need, is_lacking in faults.items() if is_lacking):
            raise UserError(f"the {self.game} features '{self.name}' need {need}")

    def __len__(self) -> int:
        return len(self.labels)

    def columns_in(self, stored: "FeatureSet") -> np.ndarray:
        """Where each of these features stands in a row of `stored`."""
        places = {label: column for column, label in enumerate(stored.labels)}
        if stored.game != self.game or not places.keys() >= set(self.labels):
            raise UserError(
                f"the data holds {stored.game} features '{stored.name}', "
                f"which do not give {self.game} features '{self.name}'"
            )
        return np.array([places[label] for label in self.labels])
