"""Shards as the table that `data=table` reads."""

import gzip
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv
import pyarrow.parquet

from ...engines.interface import DataSource
from ...runs.files import replacing
from ..reading import RowReader
from ..shards import Shard
from .columns import GAME, LABELS


def write_table(path: Path, shards: Sequence[Shard], source: DataSource) -> None:
    """Parquet, CSV or gzipped CSV, by the ending of `path`."""
    reader = RowReader(shards, source.features, source.positions_of)

    def table(shard: Shard) -> "pyarrow.Table":
        columns = reader.rows(shard, shard.columns())
        labels = {name: columns[name] for name in (GAME, *LABELS) if name in columns}
        labels |= {name: own[:, 0] for name, own in labels.items() if own.ndim > 1}  # the mover's
        inputs = np.ascontiguousarray(columns["features"].T)
        return pyarrow.table(labels | dict(zip(source.features.labels, inputs, strict=True)))

    schema = table(shards[0]).schema
    with replacing(path) as file, ExitStack() as stack:
        if path.suffix == ".parquet":
            writer = pyarrow.parquet.ParquetWriter(file, schema)
        else:
            zipped = path.suffix == ".gz"
            text = stack.enter_context(gzip.GzipFile("", "wb", 4, file, 0)) if zipped else file
            writer = pyarrow.csv.CSVWriter(text, schema)
        with writer:
            for shard in shards:
                writer.write_table(table(shard))
