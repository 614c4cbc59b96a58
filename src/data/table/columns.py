"""What a table's columns mean, and which values they may hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...errors import UserError

LABELS = ("eval", "margin", "result")
GAME = "game"
_INDEX = re.compile(r"|unnamed:_\d+|index_level_\d+")  # what pandas and R call their row numbers
_MAX_LABEL = 1e9


class Chunk(NamedTuple):
    """Some rows of a table."""

    numbers: np.ndarray  # float64 [N, the features and then the labels]
    games: Sequence[object] | None
    rows: Sequence[int]  # each one's number, as an editor or spreadsheet shows it


def normal(name: str) -> str:
    return re.sub(r"[\s_]+", "_", name.strip().lower()).strip("_")


def _natural(name: str) -> list[int | str]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]


@dataclass(frozen=True)
class Layout:
    """Features are sorted by name, so that the order of the columns has no bearing."""

    names: tuple[str, ...]  # as the file has them
    features: tuple[str, ...]
    labels: tuple[str, ...]
    places: tuple[int, ...]  # of the features and then the labels
    game: int | None

    @classmethod
    def of(cls, names: Sequence[str], ignore: Sequence[str]) -> "Layout":
        keys, ignored = [normal(name) for name in names], {normal(name) for name in ignore}
        for name in ignored - set(keys):
            raise UserError(f"there is no column {name} to ignore")
        kept = [key for key in keys if key not in ignored and not _INDEX.fullmatch(key)]
        for name in (name for name, count in Counter(kept).items() if count > 1):
            raise UserError(f"there are two columns called {name}")
        labels = tuple(label for label in LABELS if label in kept)
        features = tuple(sorted(set(kept) - {*LABELS, GAME}, key=_natural))
        if not labels:
            raise UserError("it has no column called eval, margin or result")
        if not features:
            raise UserError("it has no feature columns")
        places = tuple(keys.index(name) for name in (*features, *labels))
        return cls(
            tuple(names), features, labels, places, keys.index(GAME) if GAME in kept else None
        )

    def refusal(self, row: int, place: int, problem: str) -> UserError:
        return UserError(f"row {row}, column {self.names[place].strip()}: {problem}")

    def not_a_number(self, row: int, place: int, text: str) -> UserError:
        problem = f"'{text[:40]}' is not a number" if text else "it is empty"
        name = normal(self.names[place])
        hint = f" (data.ignore=[{name}] passes over the column)" if name in self.features else ""
        return self.refusal(row, place, problem + hint)

    def check(self, chunk: Chunk, limits: np.ndarray) -> None:
        """Refuse the first value that does not fit; `limits` are the features' greatest values."""
        numbers, count = chunk.numbers, len(self.features)
        high = np.array([*limits, *(1 if name == "result" else _MAX_LABEL for name in self.labels)])
        low = np.where(np.arange(len(high)) < count, 0, -high)
        whole = high != _MAX_LABEL
        fits = (numbers >= low) & (numbers <= high) & (~whole | (numbers == np.rint(numbers)))
        if not fits.all():
            row, column = np.argwhere(~fits)[0]
            kind = "a whole number" if whole[column] else "a number"
            wanted = f"{kind} from {low[column]:,.0f} to {high[column]:,.0f}"
            problem = f"{numbers[row, column]:.15g} is not {wanted}"
            raise self.refusal(chunk.rows[row], self.places[column], problem)
