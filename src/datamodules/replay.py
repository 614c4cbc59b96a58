"""The DataModule of TD(λ) self-play: a buffer of recent games, played with the current weights."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..data.gendata import start_games
from ..data.shards import joined
from ..engines.interface import Columns, DataSource
from ..engines.selfplay import ReplaySource
from ..errors import RunError, UserError
from ..runs.executor import Executor
from ..runs.seeds import derive
from .batches import BatchDataModule, Batches, tensors

_VALIDATION_GAMES = 100


class ReplayDataModule(BatchDataModule):
    """Shares the source's games among the epochs. A checkpoint holds the buffer."""

    def __init__(
        self, source: ReplaySource, epochs: int, batch_size: int, seed: int, executor: Executor
    ) -> None:
        super().__init__()
        self.source, self.batch_size, self.seed, self.executor = source, batch_size, seed, executor
        self.game, self.features = source.features.game, source.features.name
        games_an_epoch = math.ceil(source.games / epochs)
        self.refreshes = math.ceil(games_an_epoch / source.refresh_games)
        self.games = math.ceil(games_an_epoch / self.refreshes)  # of each refresh
        self.steps = max(1, round(self.games * source.rows_a_game * source.reuse / batch_size))
        self.buffer = deque[Columns](maxlen=source.buffer_games // self.games)

    def whole_columns(self) -> Iterator[Columns]:
        return iter(self.buffer)

    def train_dataloader(self) -> Batches:
        return Batches(lambda: map(tensors, self.epoch()), self.refreshes * self.steps)

    def val_dataloader(self) -> Batches:
        """Games that the latest weights play for the purpose."""
        games, seed = min(_VALIDATION_GAMES, self.games), derive(self.seed, "validation")
        return Batches(lambda: iter([tensors(self.play(games, seed))]), 1)

    def state_dict(self) -> dict[str, Any]:
        return {"buffer": [tensors(part) for part in self.buffer]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.buffer.clear()
        for part in state_dict["buffer"]:
            self.buffer.append({name: rows.numpy() for name, rows in part.items()})

    def epoch(self) -> Iterator[Columns]:
        assert self.trainer
        for refresh in range(self.refreshes):
            seed = derive(self.seed, "replay", self.trainer.current_epoch, refresh)
            self.buffer.append(self.play(self.games, seed))
            rows, rng = joined(list(self.buffer)), np.random.default_rng(seed)
            count = len(next(iter(rows.values())))
            for _ in range(self.steps):
                drawn = rng.integers(count, size=self.batch_size)[self.share]
                yield {name: column[drawn] for name, column in rows.items()}

    def play(self, games: int, seed: int) -> Columns:
        """The rows of new games."""
        assert self.trainer
        source = self.current_source()
        executor = self.executor if self.trainer.world_size == 1 else Executor(workers=1)
        batch = min(source.batch_size, math.ceil(games / (executor.workers or 1)))
        parts = executor.map(partial(start_games, source, seed), range(games), batch=batch)
        return {name: rows for name, rows in joined(list(parts)).items() if name != "game"}

    def current_source(self) -> DataSource:
        """The source, played by the weights as they are now."""
        assert self.trainer
        module: Any = self.trainer.lightning_module  # a `NetworkModule`, from a sibling layer
        try:
            return self.source.played_by(module.net.export())
        except UserError as error:
            raise RunError(f"self-play cannot go on: {error}. Lower model.lr") from None
