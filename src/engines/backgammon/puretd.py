"""PureTD as an opponent and as a teacher. The user supplies its file: see `formats.puretd_file`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from ...errors import SettingError, UserError
from ...settings import checked, loaded
from ..inference.backends import Backend
from ..inference.network import Network
from ..interface import Columns
from .engine import BgNet
from .formats.puretd_file import SOURCE, SUFFIX
from .search.expectimax import MAX_PLY
from .sources import SiblingSource, best_results
from .training_games import labelled, sibling_groups

_GAMES_AT_ONCE = 250
_NEEDS_FILE = (
    f"must be the path of PureTD's cubeless_prob5 {SUFFIX} file, which Plyground does not ship: "
    "set it, or PLYGROUND_PURETD"
)


def _is_puretd(net: Path | Network | None) -> bool:
    if isinstance(net, Network):
        return net.training == SOURCE
    return net is not None and net.suffix.lower() == SUFFIX


@checked
class PureTd(BgNet):
    """PureTD's network alone, on our back ends and in our search."""

    name = "puretd"

    picker: Literal["auto"] | Path | Network | None = None

    def __post_init__(self) -> None:
        if not _is_puretd(self.net):
            raise SettingError("net", _NEEDS_FILE)
        super().__post_init__()


@checked
class PureTdLabels(SiblingSource):
    """`net` plays itself at ply 0, and PureTD labels groups of sibling moves at `ply`."""

    file: Path | Network | None = None
    net: Path | Network | None = None
    """None lets PureTD play too. A small network plays several times faster."""
    ply: Annotated[int, Field(ge=0, le=MAX_PLY)] = 0
    backend: Backend = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        # Training on shards that exist needs no teacher.
        if not _is_puretd(self.file) and (self.file or not self.dir):
            raise SettingError("file", _NEEDS_FILE)

    @loaded
    def teacher(self) -> BgNet | None:
        return BgNet(net=self.file, backend=self.backend, ply=self.ply) if self.file else None

    @loaded
    def player(self) -> BgNet | None:
        return BgNet(net=self.net, backend=self.backend) if self.net else None

    @property
    def batch_size(self) -> int:
        return max(1, _GAMES_AT_ONCE // 21**self.ply)

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        if self.teacher is None:
            raise UserError(f"data.file {_NEEDS_FILE}")
        teacher = self.teacher.start().search
        rank = partial(best_results, self.player.start().search if self.player else teacher)

        def values(boards: np.ndarray) -> np.ndarray:
            return teacher.values(boards, self.ply)

        return lambda seeds: labelled(
            sibling_groups(seeds, rank, self.siblings, self.explore), values
        )
