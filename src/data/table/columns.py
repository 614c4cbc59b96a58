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
CHUNK_ROWS = 4096
_UNNAMED = re.compile(r"|unnamed:_\d+|index_level_\d+|\.\.\.\d+")  # by pandas and R
_ROW_NUMBER = re.compile(r"index|idx|id|level_0|#|n[or]\.?|(row|line)_?(id|no|nr|num|number)?")
_ROWS_TO_COUNT = 20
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
        if absent := sorted(ignored - set(keys)):
            raise UserError(f"there is no column {absent[0]} to ignore")
        kept = [key for key in keys if key not in ignored and not _UNNAMED.fullmatch(key)]
        if repeated := [name for name, count in Counter(kept).items() if count > 1]:
            raise UserError(f"there are two columns called {repeated[0]}")
        labels = tuple(label for label in LABELS if label in kept)
        features = tuple(sorted(set(kept) - {*LABELS, GAME}, key=_natural))
        if not labels:
            raise UserError("it has no column called eval, margin or result")
        if not features:
            raise UserError("it has no feature columns")
        place_of = {key: place for place, key in enumerate(keys)}
        places = tuple(place_of[name] for name in (*features, *labels))
        return cls(
            tuple(names), features, labels, places, keys.index(GAME) if GAME in kept else None
        )

    def row_numbers(self, chunk: Chunk, keep: Sequence[str]) -> tuple[str, ...]:
        """The feature columns that only number the rows, judged by the table's first chunk.

        Such a column has a name like `index`, and values that all differ or mostly count up. With
        any other name it must be the first column, and count all the way from 0 or 1.
        """
        found, kept = [], {normal(name) for name in keep}
        if absent := sorted(kept - set(self.features)):
            raise UserError(f"there is no feature column {absent[0]} to keep")
        for name, place, values in zip(self.features, self.places, chunk.numbers.T, strict=False):
            counts = np.diff(values) == 1
            if _ROW_NUMBER.fullmatch(name):
                numbers_rows = len(set(values)) == len(values) or counts.mean() > 0.5
            else:
                from_start = place == 0 and values[0] in (0, 1) and counts.all()
                numbers_rows = from_start and len(values) >= _ROWS_TO_COUNT
            if numbers_rows and name not in kept:
                found.append(name)
        return tuple(found) if len(found) < len(self.features) else ()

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
