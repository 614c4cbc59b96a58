"""What the DataModules share. They gather whole batches: a DataLoader would be the bottleneck."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import lightning
import numpy as np
import torch


def tensors(batch: Mapping[str, np.ndarray]) -> dict[str, torch.Tensor]:
    """The columns that a module learns from."""
    return {name: torch.from_numpy(rows) for name, rows in batch.items() if name != "game"}


class Batches:
    """A loader of `count` batches, made anew for each pass."""

    def __init__(self, make: Callable[[], Iterator[dict[str, torch.Tensor]]], count: int) -> None:
        self._make, self._count = make, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        yield from self._make()  # lazily, since Lightning calls this once only to try it


class BatchDataModule(lightning.LightningDataModule):
    """A DataModule that hands out `Batches`."""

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
        elif device.type == "cpu" and all(rows.is_cpu for rows in batch.values()):
            return batch
        return super().transfer_batch_to_device(batch, device, dataloader_idx)
