"""The DataModule of TD(λ) self-play: a buffer of recent games, played with the current weights."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from ..data.gendata import start_games
from ..engines.backgammon.sources import SelfPlay
from ..engines.interface import Columns
from ..errors import RunError, UserError
from ..runs.executor import Executor
from ..runs.seeds import derive
from .datamodule import BatchDataModule, Batches

_ROWS_A_GAME = 45
"""About right for good play. A fixed figure gives each epoch a length that is known in advance."""
_VALIDATION_GAMES = 100


class ReplayDataModule(BatchDataModule):
    """Shares the source's games among the epochs. A checkpoint holds the buffer."""

    def __init__(
        self, source: SelfPlay, epochs: int, batch_size: int, seed: int, executor: Executor
    ) -> None:
        super().__init__()
        self.source, self.batch_size, self.seed, self.executor = source, batch_size, seed, executor
        self.game, self.features = source.features.game, source.features.name
        games_an_epoch = math.ceil(source.games / epochs)
        self._refreshes = math.ceil(games_an_epoch / source.refresh_games)
        self._games = math.ceil(games_an_epoch / self._refreshes)
        self._steps = max(1, round(self._games * _ROWS_A_GAME * source.reuse / batch_size))
        self._buffer = deque[Columns](maxlen=source.buffer_games // self._games)

    def whole_columns(self) -> Iterator[Columns]:
        return iter(self._buffer)

    def train_dataloader(self) -> Batches:
        return Batches(self._epoch, self._refreshes * self._steps)

    def val_dataloader(self) -> Batches:
        """Games that the latest weights play for the purpose."""
        games = min(_VALIDATION_GAMES, self._games)
        return Batches(lambda: iter([self._play(games, derive(self.seed, "validation"))]), 1)

    def state_dict(self) -> dict[str, Any]:
        parts = [{k: torch.from_numpy(rows) for k, rows in part.items()} for part in self._buffer]
        return {"buffer": parts}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._buffer.clear()
        for part in state_dict["buffer"]:
            self._buffer.append({name: rows.numpy() for name, rows in part.items()})

    def _epoch(self) -> Iterator[Columns]:
        assert self.trainer
        for refresh in range(self._refreshes):
            seed = derive(self.seed, "replay", self.trainer.current_epoch, refresh)
            self._buffer.append(self._play(self._games, seed))
            rows, rng = _joined(list(self._buffer)), np.random.default_rng(seed)
            for drawn in rng.integers(len(rows["boards"]), size=(self._steps, self.batch_size)):
                yield {name: column[drawn[self.share]] for name, column in rows.items()}

    def _play(self, games: int, seed: int) -> Columns:
        assert self.trainer
        module: Any = self.trainer.lightning_module
        try:
            source = replace(self.source, net=module.mlp.export())
        except UserError as error:
            raise RunError(f"self-play cannot go on: {error}. Lower model.lr") from None
        setup = partial(start_games, source, seed)
        batch = min(source.batch_size, math.ceil(games / (self.executor.workers or 1)))
        return _joined(list(self.executor.map(setup, range(games), batch=batch)))


def _joined(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in ("boards", "targets")}
