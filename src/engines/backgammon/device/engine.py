"""The device search as the rest of Plyground sees it: NumPy arrays in, and NumPy arrays out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...interface import Columns
from ..search import batches
from ..search.expectimax import Filter
from .boards import send_boards
from .choice import say_host_is_used
from .rollout_games import play_out
from .runtime import fetch, send
from .search import DeviceSearch
from .training_games import backup_rows, td_rows


@dataclass(frozen=True)
class DeviceEngine:
    """A search, with the depth and the filter that it has at the root. It is an `Offload`."""

    search: DeviceSearch
    ply: int
    root: Filter

    def decline(self, job: str) -> None:
        say_host_is_used(job)

    def values(self, boards: np.ndarray, ply: int) -> np.ndarray:
        return fetch(self.search.values(send_boards(boards), ply))

    def moves(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        ply: int,
        within: Filter,
        skip_forced: bool = False,
        prune: bool = False,
    ) -> batches.Moves:
        jobs = send_boards(boards), send(dice)
        return self.search.moves(*jobs, ply, within, skip_forced, prune).fetch()

    def play_out(
        self, starts: np.ndarray, dice: Sequence[tuple[int, tuple[int, int]]], turns: int
    ) -> np.ndarray:
        return play_out(self.search, self.ply, self.root, starts, dice, turns)

    def td_rows(self, seeds: Sequence[int], decay: float) -> list[Columns]:
        return td_rows(seeds, self.search, decay).fetch(len(seeds))

    def backup_rows(
        self, seeds: Sequence[int], ply: int, siblings: int, explore: float
    ) -> list[Columns]:
        return backup_rows(seeds, self.search, ply, siblings, explore).fetch(len(seeds))
