"""Parquet, streamed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow
import pyarrow.parquet

from .columns import CHUNK_ROWS, Chunk, Layout


class Parquet:
    def __init__(self, path: Path, ignore: Sequence[str]) -> None:
        self._path, self.skipped = path, Counter[str]()
        self.layout = Layout.of(pyarrow.parquet.read_schema(path).names, ignore)

    def chunks(self) -> Iterator[Chunk]:
        layout, first = self.layout, 1
        with pyarrow.parquet.ParquetFile(self._path) as file:
            for batch in file.iter_batches(CHUNK_ROWS):
                numbers = [self._numbers(batch.column(p), first, p) for p in layout.places]
                games = (
                    None if layout.game is None else list(map(str, batch[layout.game].to_pylist()))
                )
                yield Chunk(np.column_stack(numbers), games, range(first, first + len(batch)))
                first += len(batch)

    def _numbers(self, column: Any, first: int, place: int) -> np.ndarray:
        if (numbers := _as_floats(column)) is not None:
            return numbers
        row = next(i for i in range(len(column)) if _as_floats(column[i : i + 1]) is None)
        text = str(column[row]) if column[row].is_valid else ""
        raise self.layout.not_a_number(first + row, place, text)


def _as_floats(column: Any) -> np.ndarray | None:
    try:
        return None if column.null_count else column.cast("float64", safe=False).to_numpy()
    except pyarrow.ArrowException:
        return None
