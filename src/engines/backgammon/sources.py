"""The three sources of training rows. `training_games` describes the rows."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from ...settings import checked, loaded
from ..inference.backends import Backend
from ..inference.network import Network
from ..interface import Columns, DataSource
from ..selfplay import ReplaySource, Share
from .device.choice import SearchPlace
from .engine import BgNet
from .features import BOARDS
from .gnubg import GnubgPly, GnubgSearch, require_gnubg
from .search.expectimax import MAX_PLY, Filter, Search
from .training_games import labelled, sibling_groups, td_rows

_GAMES_AT_ONCE = 125
"""Enough to hide the Python that each turn costs."""
_GPU_GAMES_AT_ONCE, _DEVICE_GAMES_AT_ONCE = 2000, 20_000


def best_results(
    search: Search, boards: np.ndarray, dice: np.ndarray, top: int
) -> tuple[np.ndarray, np.ndarray]:
    """The jobs and results of each roll's `top` best moves at ply 0, for `sibling_groups`."""
    moves = search.moves(boards, dice, 0, Filter(always=top))
    return moves.jobs, moves.boards


class _Source(DataSource):
    tabular = False
    features = BOARDS

    @property
    def batch_size(self) -> int:
        return _GAMES_AT_ONCE


@checked
class SiblingSource(_Source):
    """A source whose rows are groups of moves from one position."""

    siblings: Annotated[int, Field(ge=2, le=100)] = 4
    """The moves in a group."""
    explore: Share = 0.1
    """The chance that a game follows any move of a group, and not the best."""


@checked
class _FromNet(_Source):
    net: Path | Network | None = None
    backend: Backend = "auto"
    search: SearchPlace = "auto"

    @loaded
    def engine(self) -> BgNet:
        return BgNet(net=self.net, backend=self.backend, search=self.search)

    @property
    def network(self) -> Network:
        return self.engine.network

    @property
    def batch_size(self) -> int:
        if self.search == "device":
            return _DEVICE_GAMES_AT_ONCE
        return _GPU_GAMES_AT_ONCE if self.engine.batch_size > 1 else _GAMES_AT_ONCE


@checked
class Distill(SiblingSource):
    """GNUBG plays itself at ply 0, and labels groups of sibling moves at `ply`."""

    ply: GnubgPly = 0

    def __post_init__(self) -> None:
        require_gnubg("distilling (unlike experiment=backgammon_td)")

    @property
    def batch_size(self) -> int:
        return 1 if self.ply else 25  # few enough to label from the library's cache

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        gnubg = GnubgSearch()
        values = partial(gnubg.values, ply=self.ply)
        return lambda seeds: labelled(
            sibling_groups(seeds, gnubg.top_results, self.siblings, self.explore), values
        )


@checked
class Backups(_FromNet, SiblingSource):
    """A net plays itself at ply 0, and labels groups of sibling moves by its search to `ply`."""

    ply: Annotated[int, Field(ge=1, le=MAX_PLY)] = 1

    @property
    def batch_size(self) -> int:
        return max(1, super().batch_size // 21**self.ply)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        if self.search == "device":
            rows = self.engine.start_on_device().backup_rows
            return partial(rows, ply=self.ply, siblings=self.siblings, explore=self.explore)
        search = self.engine.start().search
        rank = partial(best_results, search)
        values = partial(search.values, ply=self.ply)
        return lambda seeds: labelled(
            sibling_groups(seeds, rank, self.siblings, self.explore), values
        )


@checked
class SelfPlay(_FromNet, ReplaySource):
    """A net plays itself at ply 0, and each board is labelled with its TD(λ) return.

    In training the net is the one being trained, and the rows pass through a replay buffer.
    """

    rows_a_game = 45

    td_lambda: Share = 0.5

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        if self.search == "device":
            return partial(self.engine.start_on_device().td_rows, decay=self.td_lambda)
        return partial(td_rows, search=self.engine.start().search, decay=self.td_lambda)
