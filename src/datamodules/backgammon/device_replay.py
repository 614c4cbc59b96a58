"""The replay buffer of `search=device`: games, buffer and batches all stay on the GPU."""

from typing import Any, cast

import torch

from ...engines.backgammon.device.network import encode
from ...engines.backgammon.device.runtime import device
from ...engines.backgammon.device.training_games import td_rows
from ...engines.backgammon.sources import SelfPlay
from ...errors import UserError
from ...migrations.checkpoints import with_one_buffer
from ...runs.executor import Executor
from ...runs.seeds import derive
from ..batches import Batch
from ..replay import ReplayDataModule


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

    @property
    def device(self) -> torch.device:
        return device()

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        super().load_state_dict(with_one_buffer(state_dict))

    def play(self, games: range, seed: int) -> Batch:
        source = cast(SelfPlay, self.current_source())
        seeds = [derive(seed, "data", game) for game in games]
        search, size = source.engine.start_on_device().search, source.batch_size
        starts = range(0, len(seeds), size)
        parts = [td_rows(seeds[at : at + size], search, source.td_lambda) for at in starts]
        return self._joined([{"boards": rows.boards, "targets": rows.targets} for rows in parts])

    def batch_of(self, rows: Batch) -> Batch:
        assert self.trainer
        module: Any = self.trainer.lightning_module  # a `NetworkModule`, from a sibling layer
        return {"features": encode(rows["boards"], module.net.features), "targets": rows["targets"]}
