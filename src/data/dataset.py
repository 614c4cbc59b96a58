"""Batches from any number of shards, in a fixed amount of memory."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..engines.games import game_named
from ..engines.inference.features import FeatureSet
from ..engines.interface import Columns, Game
from ..errors import UserError
from .shards import Shard, joined, open_shards

VALIDATION_EVERY = 20
"""Games whose id is a multiple of this are held out. Rows of one game share their outcome."""
_BLOCK = 512  # consecutive rows that are read together
_WINDOW = 256  # blocks that are shuffled together


def _held_out(games: np.ndarray) -> np.ndarray:
    return games % VALIDATION_EVERY == 0


class Dataset:
    """The rows of some shards, split by game into training and validation."""

    def __init__(self, shards: Sequence[Shard], notes: Sequence[str] = ()) -> None:
        """`notes` tell a report where the rows came from."""
        self.shards, self.notes, first = list(shards), notes, shards[0]
        self.game, self.features = first.game, first.features
        for shard in shards:
            if _kind(shard) != _kind(first):
                raise UserError(f"{shard.path} holds other rows than {first.path}")
        self.rows = sum(shard.rows for shard in shards)
        self.validation_rows = sum(int(_held_out(s.columns()["game"]).sum()) for s in shards)
        self.training_rows = self.rows - self.validation_rows
        if not (self.validation_rows and self.training_rows):
            raise UserError(f"{first.path.parent} has too few games to both train and validate")
        self.fingerprint = hashlib.sha256(str([s.checksum for s in shards]).encode()).hexdigest()
        self._spans = [slice(None)]  # where the features in use are in a row; faster than an index

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        if not (shards := open_shards(folder)):
            raise UserError(f"{folder} has no shards")
        return cls(shards)

    def use_features(self, features: FeatureSet, game: Game[Any] | None = None) -> None:
        """Give these `features` from now on. `game` is needed unless its name finds it."""
        if self.game != features.game:
            raise UserError(f"the data is for {self.game}, and the model for {features.game}")
        stored = features
        if self.features != features.name:
            stored = (game or game_named(self.game)).feature_set(self.features)
        if (width := self.shards[0].layout["features"][1][-1]) != len(stored):
            raise UserError(
                f"{self.shards[0].path} holds {width} features '{stored.name}', and the game now "
                f"has {len(stored)} of that name; give a changed feature set a new name"
            )
        columns = features.columns_in(stored)
        runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
        self._spans = [slice(run[0], run[-1] + 1) for run in runs]

    def whole_columns(self) -> Iterator[Columns]:
        """Each shard's rows as they are stored, for statistics."""
        return (shard.columns() for shard in self.shards)

    def sample(self) -> Columns:
        """The rows of the largest shard."""
        return self._rows(max(self.shards, key=lambda shard: shard.rows), slice(None))

    def _rows(self, shard: Shard, rows: slice | np.ndarray) -> Columns:
        columns = _take(shard.columns(), rows)
        if "features" in columns:
            parts = [columns["features"][..., span] for span in self._spans]
            columns["features"] = np.concatenate(parts, axis=-1) if parts[1:] else parts[0]
        return columns

    def training(self, batch_size: int, seed: int) -> Iterator[Columns]:
        """An epoch of `training_rows // batch_size` batches, in an order that `seed` decides."""
        rng = np.random.default_rng(seed)
        ends = np.cumsum([-(-shard.rows // _BLOCK) for shard in self.shards])
        order, parts = rng.permutation(ends[-1]), list[Columns]()
        for start in range(0, len(order), _WINDOW):
            for block in np.sort(order[start : start + _WINDOW]):
                number = np.searchsorted(ends, block, "right")
                first = (block - (ends[number - 1] if number else 0)) * _BLOCK
                parts.append(self._rows(self.shards[number], slice(first, first + _BLOCK)))
            window = joined(parts)
            rows = rng.permutation(np.flatnonzero(~_held_out(window["game"])))
            whole = len(rows) - len(rows) % batch_size
            for first in range(0, whole, batch_size):
                yield _take(window, rows[first : first + batch_size])
            parts = [_take(window, rows[whole:])]
            del window

    def validation(self, batch_size: int) -> Iterator[Columns]:
        """Every held-out row once, in batches of at most `batch_size`."""
        parts, room = list[Columns](), batch_size
        for shard in self.shards:
            rows = np.flatnonzero(_held_out(shard.columns()["game"]))
            while len(rows):
                taken, rows = rows[:room], rows[room:]
                parts.append(self._rows(shard, taken))
                room -= len(taken)
                if not room:
                    yield joined(parts)
                    parts, room = [], batch_size
        if parts:
            yield joined(parts)


def _kind(shard: Shard) -> tuple[object, ...]:
    return shard.game, shard.features, {k: shape[1:] for k, (_, shape, _) in shard.layout.items()}


def _take(columns: Columns, rows: slice | np.ndarray) -> Columns:
    if isinstance(rows, slice):
        return {name: column[rows] for name, column in columns.items()}
    return {name: column.take(rows, axis=0) for name, column in columns.items()}
