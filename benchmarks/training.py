"""Both trainers beside a bare torch loop, in samples a second.

The bare loop has its rows ready in memory as floats, and neither shuffles nor validates. It runs
once with the AdamW that the `lightning` trainer uses, and once with torch's slower one. A
trainer's epoch includes reading and shuffling the shards, validating, and saving a checkpoint and
a network. One thread is timed in CPU time, and several in wall time. A machine's speed drifts, so
the bare loops run between each two epochs, and the median of the epochs' ratios counts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.models.adamw import LeanAdamW
from plyground.models.checkpoint import Fitted
from plyground.models.margin import MarginModel
from plyground.models.trainer import LightningTrainer, ScratchTrainer, Trainer
from plyground.runs.executor import Executor
from plyground.runs.run import Run
from plyground.runs.tracking import Tracker
from plyground.workflows.training import Training

BATCH, EPOCHS, BARE_BATCHES = 1024, 12, 100
SOURCE = AzulPositions(games=6000, engine=AzulClassic(), nodes=200)


def clock(threads: int | None) -> Callable[[], float]:
    return time.process_time if threads == 1 else time.perf_counter


@dataclass
class EpochTimer(Tracker):
    """Notes each epoch's rate, and the bare loops' before and after it."""

    now: Callable[[], float]
    bare_loops: dict[str, Callable[[], float]]
    rates: list[float] = field(default_factory=list)
    bare_rates: list[dict[str, float]] = field(default_factory=list)
    began: float | None = None  # the first epoch, which includes setting up, is not timed

    def log(self, metrics: Mapping[str, Any], axis: str, step: int) -> None:
        if self.began is not None:
            self.rates.append(metrics["samples"] / (self.now() - self.began))
        self.bare_rates.append({name: loop() for name, loop in self.bare_loops.items()})
        self.began = self.now()


def bare_loops(model: MarginModel, data: Dataset, threads: int) -> dict[str, Callable[[], float]]:
    """Functions that take some steps, and give their samples a second."""
    torch.set_num_threads(threads)
    columns = model.feature_set.columns_in(model.game.feature_set(data.features))
    batches = [
        (
            torch.tensor(batch["features"][:, columns]).float().contiguous(),
            torch.tensor(batch["eval"]),
        )
        for batch, _ in zip(data.training(BATCH, 0), range(BARE_BATCHES), strict=False)
    ]
    sizes, now = [len(model.feature_set), *model.hidden, 1], clock(threads)

    def loop(make_optimizer: Callable[..., torch.optim.Optimizer]) -> Callable[[], float]:
        layers = [x for pair in pairwise(sizes) for x in (torch.nn.Linear(*pair), torch.nn.ReLU6())]
        net = torch.nn.Sequential(*layers[:-1])
        optimizer = make_optimizer(net.parameters())

        def rate() -> float:
            began = now()
            for rows, targets in batches:
                optimizer.zero_grad()
                torch.nn.functional.mse_loss(net(rows).squeeze(-1), targets).backward()
                optimizer.step()
            return BATCH * len(batches) / (now() - began)

        return rate

    return {
        "the bare loop": loop(LeanAdamW),
        "with torch's AdamW": loop(partial(torch.optim.AdamW, fused=True)),
    }


def trained(model: MarginModel, trainer: Trainer, data: Dataset, tracker: Tracker) -> Fitted:
    with tempfile.TemporaryDirectory() as folder:
        run = Run(0, Path(folder), tracker=tracker)
        return Training(model=model, data=SOURCE, trainer=trainer).fit(data, run)


def compare(hidden: tuple[int, ...], threads: int, data: Dataset) -> None:
    model = MarginModel(
        game=Azul(), features="scored", hidden=hidden, lr=0.008, final_lr_ratio=0.02
    )
    idle = ScratchTrainer(max_epochs=1, threads=1)
    model = replace(model, init=trained(replace(model, lr=0), idle, data, Tracker()).network)
    trainers = {
        "lightning": LightningTrainer(max_epochs=EPOCHS, threads=threads, accelerator="cpu"),
        "scratch": ScratchTrainer(max_epochs=EPOCHS, threads=threads),
    }
    print(f"{model.name}, {threads} thread(s)")
    for name, trainer in trainers.items():
        timer = EpochTimer(clock(threads), bare_loops(model, data, threads))
        loss = trained(model, trainer, data, timer).history.validation()["val_loss"]
        print(f"  {name:22}{np.median(timer.rates):10,.0f}  val_loss {loss:.2f}")
        for loop in timer.bare_loops:
            bare = np.array([(a[loop] + b[loop]) / 2 for a, b in pairwise(timer.bare_rates)])
            low, share, high = np.quantile(timer.rates / bare, [0.25, 0.5, 0.75])
            shares = f"{share:.0%} of it (quartiles {low:.0%} and {high:.0%})"
            print(f"    {loop:20}{np.median(bare):10,.0f}  {shares}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of Azul shards; by default, new ones")
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    given = arguments.data
    with tempfile.TemporaryDirectory() as folder:
        with Executor() as executor:
            run = Run(0, executor=executor)
            data = Dataset.open(given) if given else Dataset(generate(SOURCE, Path(folder), run))
        print(f"{data.training_rows:,} rows; target for 128x32: lightning at 70% of the bare loop")
        for hidden in ((64, 16), (128, 32)):
            compare(hidden, arguments.threads, data)


if __name__ == "__main__":
    main()
