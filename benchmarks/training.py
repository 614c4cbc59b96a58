"""Both trainers beside a bare torch loop, in samples a second of wall time.

The bare loop has its rows ready in memory as floats, and neither shuffles nor validates. The
trainers read and shuffle the shards, and validate after each epoch. The three take turns,
since a machine's speed drifts, and each one's median counts.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import joblib
import numpy as np
import torch

from plyground.data.dataset import Dataset
from plyground.data.gendata import generate
from plyground.engines.azul.engines import AzulClassic
from plyground.engines.azul.game import Azul
from plyground.engines.azul.sources import AzulPositions
from plyground.models.margin import MarginModel
from plyground.models.trainer import LightningTrainer, ScratchTrainer, Trainer
from plyground.runs.executor import Executor
from plyground.runs.run import Run
from plyground.workflows.training import Training

BATCH, EPOCHS, BARE_BATCHES, TURNS = 1024, 2, 100, 7
SOURCE = AzulPositions(games=6000, engine=AzulClassic(), nodes=200)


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
    for _ in range(3 * EPOCHS):
        began = time.perf_counter()
        for rows, targets in batches:
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(net(rows).squeeze(-1), targets).backward()
            optimizer.step()
        rates.append(BATCH * len(batches) / (time.perf_counter() - began))
    return float(np.median(rates))


def trained(
    model: MarginModel, trainer: Trainer, data: Dataset
) -> tuple[float, float, MarginModel]:
    """The median epoch's rate, the validation error, and the model set to carry on from there."""
    with tempfile.TemporaryDirectory() as folder:
        fitted = Training(model=model, data=SOURCE, trainer=trainer).fit(data, Run(0, Path(folder)))
    rate = np.median([epoch["samples"] / epoch["seconds"] for epoch in fitted.history.epochs])
    return float(rate), fitted.history.epochs[-1]["val_loss"], replace(model, init=fitted.network)


def compare(hidden: tuple[int, ...], data: Dataset) -> None:
    model = MarginModel(
        game=Azul(), features="scored", hidden=hidden, lr=0.008, final_lr_ratio=0.02
    )
    untrained = trained(replace(model, lr=0), ScratchTrainer(max_epochs=1), data)[2]
    for threads in sorted({1, joblib.cpu_count()}):
        trainers = {
            "lightning": LightningTrainer(max_epochs=EPOCHS, threads=threads, accelerator="cpu"),
            "scratch": ScratchTrainer(max_epochs=EPOCHS, threads=threads),
        }
        bare_rates, turns = [], {name: [] for name in trainers}
        for _ in range(TURNS):
            bare_rates.append(bare_loop(model, data, threads))
            for name, trainer in trainers.items():
                turns[name].append(trained(untrained, trainer, data)[:2])
        bare = np.median(bare_rates)
        print(f"{model.name}, {threads} thread(s): the bare loop does {bare:,.0f} samples/s")
        for name, figures in turns.items():
            rate, loss = np.median(figures, axis=0)
            print(f"  {name:10}{rate:10,.0f}  {rate / bare:4.0%} of it  val_loss {loss:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of Azul shards; by default, new ones")
    given = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        with Executor() as executor:
            run = Run(0, executor=executor)
            data = Dataset.open(given) if given else Dataset(generate(SOURCE, Path(folder), run))
        print(f"{data.training_rows:,} rows; target: lightning at 70% of the bare loop or more")
        for hidden in ((64, 16), (128, 32)):
            compare(hidden, data)


if __name__ == "__main__":
    main()
