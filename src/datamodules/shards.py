"""The DataModule over shards."""

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import PositiveInt

from ..data.dataset import Dataset
from ..runs.seeds import derive
from ..validation import convert
from .batches import Batch, BatchDataModule, Batches, tensors

_VALIDATION_BATCH = 8192
_READ_AHEAD = 32_768  # rows; a batch gathered between two steps finds the CPU's caches cold


class ShardDataModule(BatchDataModule):
    """`data` is a folder of shards, or a `Dataset`.

    Each epoch's order depends on the seed and the epoch alone, so a resumed run repeats it.
    """

    def __init__(self, data: Dataset | Path | str, batch_size: int = 1024, seed: int = 0) -> None:
        super().__init__()
        self.dataset = data if isinstance(data, Dataset) else Dataset.open(Path(data))
        self.batch_size, self.seed = convert("batch_size", batch_size, PositiveInt), seed

    @property
    def _size(self) -> int:
        return min(self.batch_size, self.dataset.training_rows)

    def train_dataloader(self) -> Batches:
        return Batches(self._epoch, self.dataset.training_rows // self._size)

    def val_dataloader(self) -> Batches:
        count = math.ceil(self.dataset.validation_rows / _VALIDATION_BATCH)
        return Batches(lambda: map(tensors, self.dataset.validation(_VALIDATION_BATCH)), count)

    def _epoch(self) -> Iterator[Batch]:
        trainer: Any = self.trainer  # its type leaves out `overfit_batches`
        epoch = trainer.current_epoch if trainer and not trainer.overfit_batches else 0
        whole = self.dataset.training(self._size, derive(self.seed, "epoch", epoch))
        share = self.share
        batches = (tensors({name: rows[share] for name, rows in each.items()}) for each in whole)
        while some := list(islice(batches, math.ceil(_READ_AHEAD / self._size))):
            yield from some
