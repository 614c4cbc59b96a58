"""The settings of the `trainer` config group. Nothing here imports torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from ..engines.inference.network import Network
from ..errors import RunError, at_least


class Fitted(NamedTuple):
    """A finished training."""

    network: Network
    history: list[dict[str, float]]  # an epoch each: `train_loss`, `val_…`, `samples`, `seconds`


@dataclass(frozen=True, kw_only=True)
class Trainer:
    max_epochs: int = 10
    batch_size: int = 1024
    threads: int = 1
    """Not tied to `workers`, because the number of threads changes how sums round."""

    def __post_init__(self) -> None:
        at_least(1, max_epochs=self.max_epochs, batch_size=self.batch_size, threads=self.threads)


@dataclass(frozen=True, kw_only=True)
class LightningTrainer(Trainer):
    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    devices: int = 1
    """Above 1: DDP, with each batch shared among that many GPUs or CPU processes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, devices=self.devices)
        at_least(self.devices, batch_size=self.batch_size)


def epoch_network(folder: Path, epoch: int) -> Path:
    """Where a run keeps its network as of an epoch's end."""
    return folder / "checkpoints" / f"epoch-{epoch:03}.safetensors"


def diverged(epoch: int, checkpoint: Path) -> RunError:
    kept = (
        f"the last good checkpoint is {checkpoint}" if checkpoint.exists() else "nothing was saved"
    )
    return RunError(f"the loss became NaN or infinite in epoch {epoch}; {kept}. Lower model.lr")
