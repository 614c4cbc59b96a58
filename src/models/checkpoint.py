"""What both trainers keep in a run folder's `checkpoints`. docs/formats.md has the format."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..engines.inference.network import Network
from ..errors import RunError, UserError
from ..runs.console import log
from ..runs.files import write_atomically
from ..runs.tracking import Tracker

FORMAT = 2


@dataclass
class History:
    """The figures of each epoch: `train_loss`, `val_…`, `lr`, `samples`, `seconds` and so on."""

    epochs: list[dict[str, float]] = field(default_factory=list)
    kept: int | None = None
    """The epoch whose network is the result, counted from 1; None is the last."""

    def __len__(self) -> int:
        return len(self.epochs)

    def add(
        self, figures: dict[str, float], samples: int, seconds: float, tracker: Tracker
    ) -> None:
        speed = {"samples": samples, "seconds": seconds, "samples_per_second": samples / seconds}
        self.epochs.append(figures | speed)
        tracker.log(self.epochs[-1], "epoch", len(self))

    def validation(self) -> dict[str, float]:
        """The kept epoch's validation figures."""
        kept = self.epochs[(self.kept or len(self)) - 1] if self.epochs else {}
        return {name: value for name, value in kept.items() if name.startswith("val_")}

    def keep_best(self, figure: str, mode: str) -> None:
        """Keep the first epoch with the `min` or the `max` of `figure`."""
        values = {epoch: e[figure] for epoch, e in enumerate(self.epochs, 1) if figure in e}
        best = (min if mode == "min" else max)(values, key=lambda e: values[e], default=len(self))
        self.kept = best if best < len(self) else None


class Fitted(NamedTuple):
    """A finished training."""

    network: Network
    history: History


@dataclass(frozen=True)
class Checkpoints:
    folder: Path
    """The run's."""
    data_id: str = ""
    """A digest of the rows, since a checkpoint resumes only on the same ones."""
    name: str = "last.ckpt"

    @property
    def last(self) -> Path:
        return self.folder / "checkpoints" / self.name

    def network_of(self, epoch: int) -> Path:
        return self.last.with_name(f"epoch-{epoch:03}.safetensors")

    def write_network(self, network: Network, epoch: int) -> None:
        write_atomically(self.network_of(epoch), network.to_bytes())

    def header(self, history: History, finished: bool = False) -> dict[str, Any]:
        """The checkpoint's `plyground` entry."""
        facts = {"history": history.epochs, "data": self.data_id, "finished": finished}
        return {"format": FORMAT} | facts

    def read(self) -> dict[str, Any]:
        """Lightning's last checkpoint, checked."""
        import torch

        with reading(self.last):
            with zipfile.ZipFile(self.last) as archive:  # torch itself ignores the checksums
                if altered := archive.testzip():
                    raise ValueError(f"{altered} was altered")
            saved = torch.load(self.last, map_location="cpu", weights_only=True)
            self.check(saved["plyground"])
            return saved

    def check(self, header: dict[str, Any]) -> None:
        if header["format"] > FORMAT:
            raise UserError(
                f"{self.last} has format {header['format']}: it needs a newer Plyground"
            )
        if header["data"] != self.data_id:
            raise UserError(f"{self.last} was trained on other data; give another out=")

    def diverged(self, epoch: int) -> RunError:
        kept = "nothing was saved"
        if self.last.exists():
            kept = f"the last good checkpoint is {self.last}"
        return RunError(f"the loss became NaN or infinite in epoch {epoch}; {kept}. Lower model.lr")


def resumed(header: dict[str, Any], tracker: Tracker) -> History:
    """A checkpoint's epochs, which are logged again."""
    log.info(f"Resuming after epoch {len(header['history'])}")
    for epoch, figures in enumerate(header["history"], 1):
        tracker.log(figures, "epoch", epoch)
    return History(header["history"])


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # a damaged file raises many kinds
        raise UserError(
            f"{path}: not a whole checkpoint ({error}); delete it to start over"
        ) from None
