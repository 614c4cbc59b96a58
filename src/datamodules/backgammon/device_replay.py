"""The replay buffer of `search=device`: games, buffer and batches all stay on the GPU."""

from collections import deque
from collections.abc import Iterator
from typing import Any, cast

import torch

from ...engines.backgammon.device.network import encode
from ...engines.backgammon.device.runtime import device
from ...engines.backgammon.device.training_games import td_rows
from ...engines.backgammon.sources import SelfPlay
from ...errors import UserError
from ...runs.executor import Executor
from ...runs.seeds import derive
from ..batches import Batches
from ..replay import ReplayDataModule

_VALIDATION_GAMES = 100
_Part = tuple[torch.Tensor, torch.Tensor]
"""The boards and the targets of some games."""


class DeviceReplayDataModule(ReplayDataModule):
    """Plays the games that `ReplayDataModule` does, in the training process itself."""

    def __init__(
        self, source: SelfPlay, epochs: int, batch_size: int, seed: int, executor: Executor
    ) -> None:
        if not isinstance(source, SelfPlay) or source.search != "device" or source.dir:
            raise UserError(
                "this datamodule needs data=backgammon_selfplay with data.search=device and no "
                "data.dir; datamodule=null trains on any other data"
            )
        super().__init__(source, epochs, batch_size, seed, executor)
        self._parts = deque[_Part](maxlen=self.buffer.maxlen)

    def train_dataloader(self) -> Batches:
        return Batches(self._batches, self.refreshes * self.steps)

    def val_dataloader(self) -> Batches:
        games, seed = min(_VALIDATION_GAMES, self.games), derive(self.seed, "validation")
        return Batches(lambda: iter([self._batch(*self._play(games, seed))]), 1)

    def state_dict(self) -> dict[str, Any]:
        return {"device_buffer": [[column.cpu() for column in part] for part in self._parts]}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self._parts.clear()
        for boards, targets in state_dict["device_buffer"]:
            self._parts.append((boards.to(device()), targets.to(device())))

    def _batches(self) -> Iterator[dict[str, torch.Tensor]]:
        assert self.trainer
        for refresh in range(self.refreshes):
            seed = derive(self.seed, "replay", self.trainer.current_epoch, refresh)
            self._parts.append(self._play(self.games, seed))
            boards, targets = map(torch.cat, zip(*self._parts, strict=True))
            generator, size = torch.Generator(device()).manual_seed(seed), (self.batch_size,)
            for _ in range(self.steps):
                drawn = torch.randint(len(boards), size, generator=generator, device=device())
                yield self._batch(boards[drawn[self.share]], targets[drawn[self.share]])

    def _play(self, games: int, seed: int) -> _Part:
        source = cast(SelfPlay, self.current_source())
        seeds = [derive(seed, "data", game) for game in range(games)]
        search, size = source.engine.start_on_device().search, source.batch_size
        parts = [
            td_rows(seeds[at : at + size], search, source.td_lambda) for at in range(0, games, size)
        ]
        return torch.cat([rows.boards for rows in parts]), torch.cat(
            [rows.targets for rows in parts]
        )

    def _batch(self, boards: torch.Tensor, targets: torch.Tensor) -> dict[str, torch.Tensor]:
        assert self.trainer
        module: Any = self.trainer.lightning_module  # a `NetworkModule`, from a sibling layer
        return {"features": encode(boards, module.net.features), "targets": targets}
