"""The DataModule of TD(λ) self-play: a buffer of recent games, played with the current weights."""

import math
from collections import deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

from ..data.gendata import start_games
from ..data.shards import joined
from ..engines.interface import Columns, DataSource
from ..engines.selfplay import ReplaySource
from ..errors import RunError, UserError
from ..runs.executor import Executor
from ..runs.seeds import derive
from .batches import Batch, BatchDataModule, Batches, tensors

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
        self.buffer = deque[Batch](maxlen=source.buffer_games // self.games)

    def whole_columns(self) -> Iterator[Columns]:
        """None: the rows are yet to be played."""
        return iter(())

    def train_dataloader(self) -> Batches:
        return Batches(self._epoch, self.refreshes * self.steps)

    def val_dataloader(self) -> Batches:
        """Games that the latest weights play for the purpose."""
        games, seed = min(_VALIDATION_GAMES, self.games), derive(self.seed, "validation")
        return Batches(lambda: iter([self.batch_of(self._play_shared(games, seed))]), 1)

    def state_dict(self) -> dict[str, Any]:
        return {"buffer": list(self.buffer)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.buffer.clear()
        self.buffer.extend(map(self._placed, state_dict["buffer"]))

    @property
    def device(self) -> torch.device:
        """Where the buffer is."""
        return torch.device("cpu")

    def play(self, games: range, seed: int) -> Batch:
        """The rows of new games."""
        assert self.trainer
        source = self.current_source()
        executor = self.executor if self.trainer.world_size == 1 else Executor(workers=1)
        batch = min(source.batch_size, math.ceil(len(games) / (executor.workers or 1)))
        parts = executor.map(partial(start_games, source, seed), games, batch=batch)
        return tensors(joined(list(parts)))

    def batch_of(self, rows: Batch) -> Batch:
        """What the module gets for some rows of the buffer."""
        return rows

    def current_source(self) -> DataSource:
        """The source, played by the weights as they are now."""
        assert self.trainer
        module: Any = self.trainer.lightning_module  # a `NetworkModule`, from a sibling layer
        try:
            source = self.source.played_by(module.net.export())
            _ = source.network  # loading refuses weights that could overflow
        except UserError as error:
            raise RunError(f"self-play cannot go on: {error}. Lower model.lr") from None
        return source

    def _epoch(self) -> Iterator[Batch]:
        assert self.trainer
        for refresh in range(self.refreshes):
            seed = derive(self.seed, "replay", self.trainer.current_epoch, refresh)
            self.buffer.append(self._play_shared(self.games, seed))
            rows, rng = self._joined(list(self.buffer)), np.random.default_rng(seed)
            count = len(next(iter(rows.values())))
            draws = rng.integers(count, size=(self.steps, self.batch_size))[:, self.share]
            for drawn in torch.from_numpy(draws).to(self.device):
                yield self.batch_of(
                    {k: column.index_select(0, drawn) for k, column in rows.items()}
                )

    def _play_shared(self, games: int, seed: int) -> Batch:
        """Under DDP each process plays its own part of the games, and all get all the rows."""
        assert self.trainer
        rank, ranks = self.trainer.global_rank, self.trainer.world_size
        if ranks == 1:
            return self.play(range(games), seed)
        own = range(games * rank // ranks, games * (rank + 1) // ranks)
        rows, parts = self.play(own, seed) if own else {}, list[Any]([None] * ranks)
        torch.distributed.all_gather_object(parts, {k: v.cpu() for k, v in rows.items()})
        return self._placed(self._joined([part for part in parts if part]))

    def _placed(self, rows: Batch) -> Batch:
        return {name: column.to(self.device) for name, column in rows.items()}

    @staticmethod
    def _joined(parts: list[Batch]) -> Batch:
        return {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
