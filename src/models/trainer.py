"""The settings of the `trainer` config group. Importing them loads no torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..engines.inference.network import Network
from ..errors import RunError, UserError, at_least
from ..settings import Settings


class Fitted(NamedTuple):
    """A finished training."""

    network: Network
    history: list[dict[str, float]]  # an epoch each: `train_loss`, `val_…`, `samples`, `seconds`


@dataclass(frozen=True, kw_only=True)
class Trainer(Settings):
    max_epochs: int = 10
    batch_size: int = 1024
    threads: int | None = 1
    """None is every core. Not tied to `workers`, since the number changes how sums round."""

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
        if self.accelerator == "cuda" or self.devices > 1:
            self.gpus()  # before any data is generated

    def gpus(self) -> int:
        """The CUDA GPUs that it could use; `UserError` if they are too few."""
        if self.accelerator == "cpu":
            return 0
        import torch

        found = torch.cuda.device_count()
        if (found or self.accelerator == "cuda") and found < self.devices:
            raise UserError(f"devices={self.devices} needs CUDA GPUs, and torch finds {found}")
        return found


@dataclass(frozen=True, kw_only=True)
class ScratchTrainer(Trainer):
    """NumPy and Numba alone, for the scalar models."""

    threads: int | None = None


@contextmanager
def reading_checkpoint(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # a damaged file raises many kinds
        raise UserError(
            f"{path}: not a whole checkpoint ({error}); delete it to start over"
        ) from None


def check_checkpoint(path: Path, header: dict[str, Any], newest_format: int, data_id: str) -> None:
    if header["format"] > newest_format:
        raise UserError(f"{path} has format {header['format']}, which needs a newer Plyground")
    if header["data"] != data_id:
        raise UserError(f"{path} was trained on other data; give another out=")


def epoch_network(folder: Path, epoch: int) -> Path:
    """Where a run keeps its network as of an epoch's end."""
    return folder / "checkpoints" / f"epoch-{epoch:03}.safetensors"


def diverged(epoch: int, checkpoint: Path) -> RunError:
    kept = (
        f"the last good checkpoint is {checkpoint}" if checkpoint.exists() else "nothing was saved"
    )
    return RunError(f"the loss became NaN or infinite in epoch {epoch}; {kept}. Lower model.lr")
