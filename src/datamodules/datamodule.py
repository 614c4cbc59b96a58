"""The DataModule over shards. It hands out whole batches: a DataLoader would be the bottleneck."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import lightning
import torch

from ..data.dataset import Dataset
from ..engines.interface import Columns
from ..runs.seeds import derive

_VALIDATION_BATCH = 8192
_TOGETHER = 16


class Batches:
    """A loader of `count` batches, made anew for each pass and handed out in lists of `together`.

    Lightning's own work for each step would add a third to that of a small network's batch.
    """

    def __init__(
        self, make: Callable[[], Iterator[Columns]], count: int, together: int = 1
    ) -> None:
        self._make, self.count, self._together = make, count, together

    def __len__(self) -> int:
        return -(-self.count // self._together)

    def __iter__(self) -> Iterator[list[dict[str, torch.Tensor]]]:
        batches = (
            {name: torch.from_numpy(rows) for name, rows in batch.items() if name != "game"}
            for batch in self._make()
        )
        while some := list(islice(batches, self._together)):
            yield some


class BatchDataModule(lightning.LightningDataModule):
    """What the DataModules that hand out `Batches` share."""

    @property
    def share(self) -> slice:
        """Under DDP each process takes its share of the same batch, which keeps its meaning."""
        trainer = self.trainer
        return slice(trainer.global_rank, None, trainer.world_size) if trainer else slice(None)

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        if device.type == "cpu":
            return batch
        return [
            {name: rows.pin_memory().to(device, non_blocking=True) for name, rows in each.items()}
            for each in batch
        ]


class ShardDataModule(BatchDataModule):
    """Each epoch's order depends on the seed and the epoch alone, so a resumed run repeats it."""

    def __init__(self, dataset: Dataset, batch_size: int, seed: int) -> None:
        super().__init__()
        self.dataset, self.seed = dataset, seed
        self.batch_size = min(batch_size, dataset.training_rows)

    def train_dataloader(self) -> Batches:
        return Batches(self._epoch, self.dataset.training_rows // self.batch_size, _TOGETHER)

    def val_dataloader(self) -> Batches:
        count = sum(1 for _ in self.dataset.validation(_VALIDATION_BATCH))
        return Batches(lambda: self.dataset.validation(_VALIDATION_BATCH), count)

    def _epoch(self) -> Iterator[Columns]:
        epoch, share = self.trainer.current_epoch if self.trainer else 0, self.share
        for batch in self.dataset.training(self.batch_size, derive(self.seed, "epoch", epoch)):
            yield {name: rows[share] for name, rows in batch.items()}
