"""Both trainers beside a bare torch loop, in samples a second.

The bare loop has its rows ready in memory as floats, and neither shuffles nor validates. A
trainer's epoch includes reading and shuffling the shards, validating, and saving a checkpoint and
a network. One thread is timed in CPU time, and several in wall time. The three take turns, since
a machine's speed drifts, and each one's median counts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.engines.inference.network import Network
from plyground.models.margin import MarginModel
from plyground.models.trainer import LightningTrainer, ScratchTrainer, Trainer
from plyground.runs.executor import Executor
from plyground.runs.run import Run
from plyground.runs.tracking import Tracker
from plyground.workflows.training import Training

BATCH, EPOCHS, BARE_BATCHES, TURNS = 1024, 3, 100, 3
SOURCE = AzulPositions(games=6000, engine=AzulClassic(), nodes=200)


def clock(threads: int | None) -> Callable[[], float]:
    return time.process_time if threads == 1 else time.perf_counter


class EpochTimer(Tracker):
    """Notes the time and the figures at the end of each epoch."""

    def __init__(self, now: Callable[[], float]) -> None:
        self.now, self.times, self.figures = now, list[float](), {}

    def log(self, metrics: Mapping[str, float | None], axis: str, step: int) -> None:
        self.times.append(self.now())
        self.figures = metrics


def bare_loop(model: MarginModel, data: Dataset, threads: int) -> float:
    torch.set_num_threads(threads)
    columns = model.feature_set.columns_in(model.game.feature_set(data.features))
    batches = [
        (
            torch.tensor(batch["features"][:, columns]).float().contiguous(),
            torch.tensor(batch["eval"]),
        )
        for batch, _ in zip(data.training(BATCH, 0), range(BARE_BATCHES), strict=False)
    ]
    sizes = pairwise([len(model.feature_set), *model.hidden, 1])
    layers = [layer for pair in sizes for layer in (torch.nn.Linear(*pair), torch.nn.ReLU6())]
    net = torch.nn.Sequential(*layers[:-1])
    optimizer, rates = torch.optim.AdamW(net.parameters(), fused=True), []
    now = clock(threads)
    for _ in range(EPOCHS):
        began = now()
        for rows, targets in batches:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(rows).squeeze(-1), targets).backward()
            optimizer.step()
        rates.append(BATCH * len(batches) / (now() - began))
    return float(np.median(rates))


def trained(model: MarginModel, trainer: Trainer, data: Dataset) -> tuple[Network, EpochTimer]:
    timer = EpochTimer(clock(trainer.threads))
    with tempfile.TemporaryDirectory() as folder:
        run = Run(0, Path(folder), tracker=timer)
        return Training(model=model, data=SOURCE, trainer=trainer).fit(data, run).network, timer


def compare(hidden: tuple[int, ...], threads: int, data: Dataset) -> None:
    model = MarginModel(
        game=Azul(), features="scored", hidden=hidden, lr=0.008, final_lr_ratio=0.02
    )
    untrained, _ = trained(replace(model, lr=0), ScratchTrainer(max_epochs=1, threads=1), data)
    model = replace(model, init=untrained)
    trainers = {
        "lightning": LightningTrainer(max_epochs=EPOCHS, threads=threads, accelerator="cpu"),
        "scratch": ScratchTrainer(max_epochs=EPOCHS, threads=threads),
    }
    bare_rates, turns = [], {name: [] for name in trainers}
    for _ in range(TURNS):
        bare_rates.append(bare_loop(model, data, threads))
        for name, trainer in trainers.items():
            _, timer = trained(model, trainer, data)
            rate = timer.figures["samples"] / np.median(np.diff(timer.times))
            turns[name].append((rate, timer.figures["val_loss"]))
    bare = np.median(bare_rates)
    print(f"{model.name}, {threads} thread(s): the bare loop does {bare:,.0f} samples/s")
    for name, figures in turns.items():
        rate, loss = np.median(figures, axis=0)
        print(f"  {name:10}{rate:10,.0f}  {rate / bare:4.0%} of it  val_loss {loss:.2f}")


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
