"""What the DataModules share. They gather whole batches: a DataLoader would be the bottleneck."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import lightning
import numpy as np
import torch

Batch: TypeAlias = dict[str, torch.Tensor]


def tensors(batch: Mapping[str, np.ndarray]) -> Batch:
    """The columns that a module learns from."""
    return {name: torch.from_numpy(rows) for name, rows in batch.items() if name != "game"}


class Batches:
    """A loader of `count` batches, made anew for each pass."""

    def __init__(self, make: Callable[[], Iterator[Batch]], count: int) -> None:
        self._make, self._count = make, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Batch]:
        yield from self._make()  # lazily, since Lightning calls this once only to try it


class BatchDataModule(lightning.LightningDataModule):
    """A DataModule that hands out `Batches`."""

    def test_dataloader(self) -> Any:
        """There is one held-out set, so these are the validation rows."""
        return self.val_dataloader()

    def predict_dataloader(self) -> Any:
        return self.val_dataloader()

    @property
    def share(self) -> slice:
        """Under DDP each process takes its share of the same batch, which keeps its meaning."""
        trainer = self.trainer
        return slice(trainer.global_rank, None, trainer.world_size) if trainer else slice(None)

    def transfer_batch_to_device(
        self, batch: Any, device: torch.device, dataloader_idx: int
    ) -> Any:
        if device.type == "cuda":  # from pinned memory, so that nothing waits
            batch = {k: rows.pin_memory() if rows.is_cpu else rows for k, rows in batch.items()}
        return super().transfer_batch_to_device(batch, device, dataloader_idx)
