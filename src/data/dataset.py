"""Batches from any number of shards, in a fixed amount of memory."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..engines.games import game_named
from ..engines.inference.features import FeatureSet
from ..engines.interface import Columns, Game
from ..errors import UserError
from .reading import RowReader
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
            if _labels(shard) != _labels(first):
                raise UserError(f"{shard.path} holds other rows than {first.path}")
        self._held_out = [int(_held_out(shard.columns()["game"]).sum()) for shard in shards]
        if not 0 < sum(self._held_out) < sum(shard.rows for shard in shards):
            raise UserError(f"{first.path.parent} has too few games to both train and validate")
        self.fingerprint = hashlib.sha256(str([s.checksum for s in shards]).encode()).hexdigest()

    @classmethod
    def open(cls, folder: Path) -> "Dataset":
        if not (shards := open_shards(folder)):
            raise UserError(f"{folder} has no shards")
        return cls(shards)

    def use_features(self, features: FeatureSet, game: Game[Any] | None = None) -> None:
        """Give these `features` from now on. `game` is needed unless its name finds it."""
        self._reader = RowReader(self.shards, features, game)

    @cached_property
    def _reader(self) -> RowReader | None:
        """Until features are chosen: the stored ones, or for positions those that shards name."""
        if any(shard.record for shard in self.shards):
            game = game_named(self.game)
            return RowReader(self.shards, game.feature_set(self.features), game)
        if others := [shard for shard in self.shards if shard.features != self.features]:
            raise UserError(f"{others[0].path} holds other rows than {self.shards[0].path}")
        return None

    def _copies(self, shard: Shard) -> int:
        return self._reader.copies(shard) if self._reader else 1

    def _rows(self, shard: Shard, rows: slice | np.ndarray) -> Columns:
        stored = _take(shard.columns(), rows)
        return self._reader.rows(shard, stored) if self._reader else stored

    @property
    def games(self) -> int:
        """Each folder numbers its own from 0."""
        ends = sorted((shard.games.stop, shard.path.parent) for shard in self.shards)
        return sum({folder: end for end, folder in ends}.values())

    @property
    def rows(self) -> int:
        """Symmetric copies count, here and in the two shares."""
        return sum(shard.rows * self._copies(shard) for shard in self.shards)

    @property
    def validation_rows(self) -> int:
        return sum(n * self._copies(s) for n, s in zip(self._held_out, self.shards, strict=True))

    @property
    def training_rows(self) -> int:
        return self.rows - self.validation_rows

    def whole_columns(self) -> Iterator[Columns]:
        """Each shard's rows as they are stored, for statistics."""
        return (shard.columns() for shard in self.shards)

    def sample(self) -> Columns:
        """The rows of the largest shard."""
        return self._rows(max(self.shards, key=lambda shard: shard.rows), slice(None))

    def training(self, batch_size: int, seed: int) -> Iterator[Columns]:
        """An epoch of `training_rows // batch_size` batches, in an order that `seed` decides."""
        rng = np.random.default_rng(seed)
        sizes = [max(1, _BLOCK // self._copies(shard)) for shard in self.shards]  # as stored
        ends = np.cumsum([-(-s.rows // size) for s, size in zip(self.shards, sizes, strict=True)])
        order, parts = rng.permutation(ends[-1]), list[Columns]()
        for start in range(0, len(order), _WINDOW):
            for block in np.sort(order[start : start + _WINDOW]):
                number = np.searchsorted(ends, block, "right")
                first = (block - (ends[number - 1] if number else 0)) * sizes[number]
                parts.append(self._rows(self.shards[number], slice(first, first + sizes[number])))
            window = joined(parts)
            rows = rng.permutation(np.flatnonzero(~_held_out(window["game"])))
            whole = len(rows) - len(rows) % batch_size
            for first in range(0, whole, batch_size):
                yield _take(window, rows[first : first + batch_size])
            parts = [_take(window, rows[whole:])]
            del window

    def validation(self, batch_size: int) -> Iterator[Columns]:
        """Every held-out row once, in batches of at most `batch_size`."""
        rest: list[Columns] = []
        for shard in self.shards:
            if len(held_out := np.flatnonzero(_held_out(shard.columns()["game"]))):
                rows = joined([*rest, self._rows(shard, held_out)])
                whole = len(rows["game"]) // batch_size * batch_size
                for first in range(0, whole, batch_size):
                    yield _take(rows, slice(first, first + batch_size))
                rest = [_take(rows, slice(whole, None))]
        yield from (rows for rows in rest if len(rows["game"]))


def _labels(shard: Shard) -> tuple[object, ...]:
    shapes = {name: shape[1:] for name, (_, shape, _) in shard.layout.items()}
    return shard.game, {name: shapes[name] for name in shapes.keys() - {"features", "position"}}


def _take(columns: Columns, rows: slice | np.ndarray) -> Columns:
    if isinstance(rows, slice):
        return {name: column[rows] for name, column in columns.items()}
    return {name: column.take(rows, axis=0) for name, column in columns.items()}
