"""`data=table`: a CSV or Parquet file, checked and streamed into shards."""

import csv
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from ...engines.inference.features import FeatureSet
from ...engines.interface import Columns
from ...errors import UserError
from ...runs.console import log
from ...settings import Settings, checked
from ..dataset import VALIDATION_EVERY
from ..shards import Shard, joined, shard_path, write_shard
from .columns import Chunk, Layout
from .delimited import Decimal, Delimited

_ROWS_A_SHARD = 65_536
_LONGEST_GAME = 500  # in rows, where a table does not say which game a row is from


class _Reader(Protocol):
    layout: Layout
    skipped: Counter[str]  # the lines that are not rows, by kind

    def chunks(self) -> Iterator[Chunk]: ...


@checked
class TableData(Settings):
    path: Path
    ignore: tuple[str, ...] = ()
    """Columns that are neither features nor labels."""
    keep: tuple[str, ...] = ()
    """Columns that are features, although they look as if they only numbered the rows."""
    decimal: Decimal = "auto"

    @cached_property
    def row_numbers(self) -> tuple[str, ...]:
        """Columns that turn out to number the rows."""
        with self._reader(self.ignore) as reader:
            return reader.layout.row_numbers(_first_chunk(reader), self.keep)

    @cached_property
    def layout(self) -> Layout:
        with self._reader() as reader:
            return reader.layout

    @contextmanager
    def _reader(self, ignore: tuple[str, ...] | None = None) -> Iterator[_Reader]:
        passed_over = (*self.ignore, *self.row_numbers) if ignore is None else ignore
        try:
            with self.path.open("rb") as file:
                is_parquet = file.read(4) == b"PAR1"
            if is_parquet:
                from .parquet import Parquet

                yield Parquet(self.path, passed_over)
            else:
                yield Delimited(self.path, passed_over, self.decimal)
        except (OSError, EOFError, ValueError, zlib.error, csv.Error) as error:
            raise UserError(f"{self.path}: {getattr(error, 'strerror', None) or error}") from None

    def own_features(self) -> FeatureSet:
        """The table's columns as a feature set of no game, with sizes taken from its first rows."""
        names = self.layout.features
        limits = np.full(len(names), 255)
        with self._reader() as reader:
            chunk = _first_chunk(reader)
            reader.layout.check(chunk, limits)
        typical = np.maximum(1, 2 * chunk.numbers[:1000, : len(names)].std(axis=0))
        return FeatureSet("table", "table", names, (*limits.tolist(),), (*typical.tolist(),))

    def write_shards(
        self, folder: Path, features: FeatureSet, say: Callable[[str], None] = log.info
    ) -> list[Shard]:
        """`features` names some or all of the feature columns. `say` is told what was read."""
        shards, has_games = list[Shard](), self.layout.game is not None
        with self._reader() as reader:
            parts = _in_shards(self._columns(reader, features))
            for columns in parts if has_games else _in_blocks(parts):
                path, games = shard_path(folder, len(shards)), columns["game"]
                if not path.exists():  # a resumed run goes on with the rows that it began with
                    ids = range(int(games.min()), int(games.max()) + 1)
                    write_shard(path, columns, features, ids)
                shards.append(Shard.open(path))
                if len(shards) % 16 == 0:
                    log.info(f"Read {len(shards) * _ROWS_A_SHARD:,} rows")
        say(self._summary(sum(shard.rows for shard in shards), +reader.skipped))
        return shards

    def _summary(self, rows: int, skipped: Counter[str]) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in skipped.items())
        lines = "1 line" if skipped.total() == 1 else f"{skipped.total():,} lines"
        summary = f"Read {rows:,} rows of {self.path}, and skipped {lines}"
        summary += f" ({kinds})." if kinds else "."
        for name in self.row_numbers:
            summary += f" The column {name} numbers the rows, so it is not a feature"
            summary += f" (data.keep=[{name}] makes it one)."
        if self.layout.game is None:
            summary += " There is no game column, so validation takes long blocks of rows."
        return summary

    def _columns(self, reader: _Reader, features: FeatureSet) -> Iterator[Columns]:
        layout, ids = self.layout, dict[object, int]()
        picked = [layout.features.index(label) for label in features.labels]
        limits = np.full(len(layout.features), 255)
        limits[picked] = features.limits
        for chunk in reader.chunks():
            layout.check(chunk, limits)
            games = [
                ids.setdefault(game, len(ids)) for game in chunk.games or [0] * len(chunk.rows)
            ]
            labels = chunk.numbers[:, len(layout.features) :].T.astype(np.float32)
            yield dict(zip(layout.labels, labels, strict=True)) | {
                "features": chunk.numbers[:, picked].astype(np.uint8),
                "game": np.array(games, np.uint32),
            }


def _first_chunk(reader: _Reader) -> Chunk:
    if not (chunk := next(reader.chunks(), None)):
        raise UserError("it has no rows")
    return chunk


def _in_blocks(shards: Iterator[Columns]) -> Iterator[Columns]:
    """Number long blocks of rows in place of games, so that few games reach across the split.

    The rows of one game share the size of their margin, so a block ends where that changes.
    """
    block = filled = length = 0
    previous = None
    for columns in shards:
        rows = len(columns["game"])
        length = length or max(1, rows // VALIDATION_EVERY, min(rows // 5, _LONGEST_GAME))
        margins = np.abs(columns["margin"]) if "margin" in columns else np.full(rows, np.nan)
        for row, margin in enumerate(margins.tolist()):
            if filled >= length + (_LONGEST_GAME if margin == previous else 0):
                block, filled = block + 1, 0
            columns["game"][row], filled, previous = block, filled + 1, margin
        yield columns


def _in_shards(parts: Iterator[Columns]) -> Iterator[Columns]:
    """The rows again, `_ROWS_A_SHARD` at a time."""
    held: list[Columns] = []
    for part in parts:
        held.append(part)
        if sum(len(part["game"]) for part in held) > _ROWS_A_SHARD:
            rows = joined(held)
            yield {name: column[:_ROWS_A_SHARD] for name, column in rows.items()}
            held = [{name: column[_ROWS_A_SHARD:] for name, column in rows.items()}]
    yield joined(held)
