"""What both trainers keep in a run folder's `checkpoints`. docs/formats.md has the format."""

import zipfile
from collections.abc import Callable, Iterator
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
    reported: int = 0
    kept: int | None = None
    """The epoch whose network is the result, counted from 1; None is the last."""

    def __len__(self) -> int:
        return len(self.epochs)

    def add(self, figures: dict[str, float], samples: int, seconds: float) -> None:
        speed = {"samples": samples, "seconds": seconds, "samples_per_second": samples / seconds}
        self.epochs.append(figures | speed)

    def report(self, tracker: Tracker) -> None:
        """Log the epochs that have not been logged yet."""
        for epoch, figures in enumerate(self.epochs[self.reported :], self.reported + 1):
            tracker.log(figures, "epoch", epoch)
        self.reported = len(self)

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

    @property
    def last(self) -> Path:
        return self.folder / "checkpoints" / "last.ckpt"

    def network_of(self, epoch: int) -> Path:
        return self.last.with_name(f"epoch-{epoch:03}.safetensors")

    def write_network(self, network: Network, epoch: int) -> None:
        write_atomically(self.network_of(epoch), network.to_bytes())

    def header(self, history: History, finished: bool) -> dict[str, Any]:
        """The checkpoint's `plyground` entry."""
        facts = {"history": history.epochs, "data": self.data_id, "finished": finished}
        return {"format": FORMAT} | facts

    def read(self, load: Callable[[Path], dict[str, Any]]) -> dict[str, Any]:
        """The last checkpoint, checked and in the newest format."""
        with reading(self.last):
            with zipfile.ZipFile(self.last) as archive:  # torch itself ignores the checksums
                if altered := archive.testzip():
                    raise ValueError(f"{altered} was altered")
            saved = load(self.last)
            self.check(saved["plyground"], self.last)
            return upgraded(saved)

    def check(self, header: dict[str, Any], path: Path) -> None:
        if header["format"] > FORMAT:
            raise UserError(f"{path} has format {header['format']}, which needs a newer Plyground")
        if header["data"] != self.data_id:
            raise UserError(f"{path} was trained on other data; give another out=")

    def diverged(self, epoch: int) -> RunError:
        kept = "nothing was saved"
        if self.last.exists():
            kept = f"the last good checkpoint is {self.last}"
        return RunError(f"the loss became NaN or infinite in epoch {epoch}; {kept}. Lower model.lr")


def resumed(header: dict[str, Any]) -> History:
    log.info(f"Resuming after epoch {len(header['history'])}")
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


def upgraded(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 called the net `mlp`, and its loops counted lists of batches, not batches."""
    if "plyground" not in saved or saved["plyground"]["format"] > 1:  # DDP passes bare weights
        return saved
    weights = saved["state_dict"].items()
    steps = max(int(each["step"]) for each in saved["optimizer_states"][0]["state"].values())
    return {key: value for key, value in saved.items() if key != "loops"} | {
        "state_dict": {name.replace("mlp.", "net.", 1): tensor for name, tensor in weights},
        "global_step": steps,
        "plyground": saved["plyground"] | {"format": FORMAT, "finished": False},
    }
