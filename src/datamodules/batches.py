"""What the DataModules share. They gather whole batches: a DataLoader would be the bottleneck."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import lightning
import torch


class Batches:
    """A loader of `count` batches, made anew for each pass. A column is an array or a tensor."""

    def __init__(self, make: Callable[[], Iterator[Mapping[str, Any]]], count: int) -> None:
        self._make, self._count = make, count

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[dict[str, torch.Tensor]]:
        for batch in self._make():
            yield {name: torch.as_tensor(rows) for name, rows in batch.items() if name != "game"}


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
        return {name: _moved(rows, device) for name, rows in batch.items()}


def _moved(rows: torch.Tensor, device: torch.device) -> torch.Tensor:
    if device.type == "cuda" and rows.is_cpu:  # from pinned memory, so that nothing waits
        return rows.pin_memory().to(device, non_blocking=True)
    return rows.to(device)
