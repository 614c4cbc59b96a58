"""Both trainers beside a bare torch loop, in samples a second.

The bare loop has its rows ready in memory as floats, and neither shuffles nor validates.
A trainer's epoch includes reading and shuffling the shards, validating, and saving a checkpoint and
a network. One thread is timed in CPU time, and several in wall time. A machine's speed drifts, so
the bare loop runs between each two epochs, and the median of the epochs' ratios counts.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.data.reading import RowReader
from plyground.data.shards import shard_path, write_shard
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.models.checkpoint import Fitted
from plyground.models.margin import MarginModel
from plyground.models.optimization import Parts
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
    """Notes each epoch's rate, and the bare loop's before and after it."""

    now: Callable[[], float]
    bare_loop: Callable[[], float]
    rates: list[float] = field(default_factory=list)
    bare_rates: list[float] = field(default_factory=list)
    began: float | None = None  # the first epoch, which includes setting up, is not timed

    def log(self, metrics: Mapping[str, Any], axis: str, step: int) -> None:
        if self.began is not None:
            self.rates.append(metrics["samples"] / (self.now() - self.began))
        self.bare_rates.append(self.bare_loop())
        self.began = self.now()


def bare_loop(model: MarginModel, data: Dataset, threads: int) -> Callable[[], float]:
    """A function that takes some steps, and gives its samples a second."""
    torch.set_num_threads(threads)
    data.use_features(model.feature_set, model.game)
    batches = [
        (
            torch.tensor(batch["features"]).float().contiguous(),
            torch.tensor(batch["eval"]),
        )
        for batch, _ in zip(data.training(BATCH, 0), range(BARE_BATCHES), strict=False)
    ]
    sizes, now = [len(model.feature_set), *model.hidden, 1], clock(threads)
    layers = [x for pair in pairwise(sizes) for x in (torch.nn.Linear(*pair), torch.nn.ReLU6())]
    net = torch.nn.Sequential(*layers[:-1])
    optimizer = torch.optim.AdamW(net.parameters(), fused=True)

    def rate() -> float:
        began = now()
        for rows, targets in batches:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(rows).squeeze(-1), targets).backward()
            optimizer.step()
        return BATCH * len(batches) / (now() - began)

    return rate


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
        timer = EpochTimer(clock(threads), bare_loop(model, data, threads))
        loss = trained(model, trainer, data, timer).history.validation()["val_loss"]
        print(f"  {name:22}{np.median(timer.rates):10,.0f}  val_loss {loss:.2f}")
        bare = np.array([(a + b) / 2 for a, b in pairwise(timer.bare_rates)])
        low, share, high = np.quantile(timer.rates / bare, [0.25, 0.5, 0.75])
        shares = f"{share:.0%} of it (quartiles {low:.0%} and {high:.0%})"
        print(f"    {'the bare loop':20}{np.median(bare):10,.0f}  {shares}")


def compare_storage(data: Dataset, model: MarginModel, folder: Path) -> None:
    """The faster trainer's rate on positions, beside that on the same rows stored as features."""
    data.use_features(features := model.feature_set, model.game)
    reader = RowReader(data.shards, features, model.game)
    for number, shard in enumerate(data.shards):
        rows = reader.rows(shard, shard.columns())
        write_shard(shard_path(folder, number), rows, features, shard.games)
    stored, trainer, ratios = Dataset.open(folder), ScratchTrainer(max_epochs=1, threads=1), []
    for _ in range(EPOCHS):
        seconds = []
        for each in (stored, data):
            with tempfile.TemporaryDirectory() as out:
                began = time.process_time()
                trainer.fit(model, Parts(None, None, {}, Dataset, False), each, Run(0, Path(out)))
                seconds.append(time.process_time() - began)
        ratios.append(seconds[0] / seconds[1])
    print(f"{model.name}: scratch on positions has {np.median(ratios):.0%} of its rate on features")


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
        print(f"{data.training_rows:,} rows")
        for hidden in ((64, 16), (128, 32)):
            compare(hidden, arguments.threads, data)
        model = MarginModel(game=Azul(), features="scored", hidden=(128, 32))
        compare_storage(data, model, Path(folder, "features"))


if __name__ == "__main__":
    main()
