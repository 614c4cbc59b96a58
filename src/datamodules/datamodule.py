"""The DataModule over shards. It hands out whole batches: a DataLoader would be the bottleneck."""

from collections.abc import Callable, Iterator
from typing import Any

import lightning
import torch

from ..engines.interface import Columns
from ..runs.seeds import derive
from .dataset import Dataset

_VALIDATION_BATCH = 8192


class Batches:
    """A loader of `count` batches, each a dict of tensors, made anew for each pass."""

    def __init__(self, make: Callable[[], Iterator[Columns]], count: int) -> None:
        self._make, self._count = make, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        for batch in self._make():
            yield {name: torch.from_numpy(rows) for name, rows in batch.items() if name != "game"}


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
        return {
            name: rows.pin_memory().to(device, non_blocking=True) for name, rows in batch.items()
        }


class ShardDataModule(BatchDataModule):
    """Each epoch's order depends on the seed and the epoch alone, so a resumed run repeats it."""

    def __init__(self, dataset: Dataset, batch_size: int, seed: int) -> None:
        super().__init__()
        self.dataset, self.seed = dataset, seed
        self.batch_size = min(batch_size, dataset.training_rows)

    def train_dataloader(self) -> Batches:
        return Batches(self._epoch, self.dataset.training_rows // self.batch_size)

    def val_dataloader(self) -> Batches:
        count = sum(1 for _ in self.dataset.validation(_VALIDATION_BATCH))
        return Batches(lambda: self.dataset.validation(_VALIDATION_BATCH), count)

    def _epoch(self) -> Iterator[Columns]:
        epoch, share = self.trainer.current_epoch if self.trainer else 0, self.share
        for batch in self.dataset.training(self.batch_size, derive(self.seed, "epoch", epoch)):
            yield {name: rows[share] for name, rows in batch.items()}
