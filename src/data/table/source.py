"""`data=table`: a CSV or Parquet file, checked and streamed into shards."""

import csv
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from ...engines.inference.features import FeatureSet
from ...engines.interface import Columns
from ...errors import UserError
from ...runs.console import log
from ...settings import Settings
from ..shards import Shard, shard_path, write_shard
from .columns import Chunk, Layout
from .delimited import Decimal, Delimited

_ROWS_A_SHARD = 65_536


class _Reader(Protocol):
    layout: Layout

    def chunks(self) -> Iterator[Chunk]: ...


@dataclass(frozen=True, kw_only=True)
class TableData(Settings):
    path: Path
    ignore: tuple[str, ...] = ()
    """Columns that are neither features nor labels."""
    decimal: Decimal = "auto"
    layout: Layout = field(init=False, repr=False)

    def __post_init__(self) -> None:
        with self._reader() as reader:
            object.__setattr__(self, "layout", reader.layout)

    @contextmanager
    def _reader(self) -> Iterator[_Reader]:
        try:
            with self.path.open("rb") as file:
                is_parquet = file.read(4) == b"PAR1"
            if is_parquet:
                from .parquet import Parquet

                yield Parquet(self.path, self.ignore)
            else:
                yield Delimited(self.path, self.ignore, self.decimal)
        except (OSError, EOFError, ValueError, zlib.error, csv.Error) as error:
            raise UserError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from None

    def own_features(self) -> FeatureSet:
        """The table's columns as a feature set of no game, with sizes taken from its first rows."""
        names = self.layout.features
        limits = np.full(len(names), 255)
        with self._reader() as reader:
            if not (chunk := next(reader.chunks(), None)):
                raise UserError("it has no rows")
            reader.layout.check(chunk, limits)
        typical = np.maximum(1, 2 * chunk.numbers[:1000, : len(names)].std(axis=0))
        return FeatureSet("table", "table", names, (*limits.tolist(),), (*typical.tolist(),))

    def write_shards(self, folder: Path, features: FeatureSet) -> list[Shard]:
        """`features` names some or all of the table's feature columns."""
        shards: list[Shard] = []
        for columns in _in_shards(self._columns(features)):
            path, games = shard_path(folder, len(shards)), columns["game"]
            write_shard(path, columns, features, range(int(games.min()), int(games.max()) + 1))
            shards.append(Shard.open(path))
            if len(shards) % 16 == 0:
                log.info(f"Read {len(shards) * _ROWS_A_SHARD:,} rows")
        if not shards:
            raise UserError(f"{self.path}: it has no rows")
        return shards

    def _columns(self, features: FeatureSet) -> Iterator[Columns]:
        layout, ids, count = self.layout, dict[object, int](), 0
        picked = [layout.features.index(label) for label in features.labels]
        limits = np.full(len(layout.features), 255)
        limits[picked] = features.limits
        with self._reader() as reader:
            for chunk in reader.chunks():
                layout.check(chunk, limits)
                if chunk.games is None:
                    games: Sequence[int] = range(count, count := count + len(chunk.rows))
                else:
                    games = [ids.setdefault(game, len(ids)) for game in chunk.games]
                labels = chunk.numbers[:, len(layout.features) :].T.astype(np.float32)
                yield dict(zip(layout.labels, labels, strict=True)) | {
                    "features": chunk.numbers[:, picked].astype(np.uint8),
                    "game": np.array(games, np.uint32),
                }


def _in_shards(parts: Iterator[Columns]) -> Iterator[Columns]:
    """Cut at the same rows however the file's blank lines fell."""
    held: list[Columns] = []

    def joined() -> Columns:
        return {name: np.concatenate([part[name] for part in held]) for name in held[0]}

    for part in parts:
        held.append(part)
        if sum(len(part["game"]) for part in held) > _ROWS_A_SHARD:
            rows = joined()
            yield {name: column[:_ROWS_A_SHARD] for name, column in rows.items()}
            held = [{name: column[_ROWS_A_SHARD:] for name, column in rows.items()}]
    if held:
        yield joined()
