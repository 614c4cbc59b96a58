"""PureTD as an opponent and as a teacher. The user supplies its file: see `formats.puretd_file`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from ...errors import UserError
from ..inference.backends import Backend
from ..inference.network import Network
from ..interface import Columns
from .engine import BgNet
from .formats.puretd_file import SOURCE, SUFFIX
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


@dataclass(frozen=True, kw_only=True)
class PureTd(BgNet):
    """PureTD's network alone, on our back ends and in our search."""

    picker: Literal["auto"] | Path | Network | None = None

    def __post_init__(self) -> None:
        if not _is_puretd(self.net):
            raise UserError(f"net {_NEEDS_FILE}")
        super().__post_init__()

    @property
    def name(self) -> str:
        return "puretd"


@dataclass(frozen=True, kw_only=True)
class PureTdLabels(SiblingSource):
    """`net` plays itself at ply 0, and PureTD labels groups of sibling moves at `ply`."""

    file: Path | Network | None = None
    net: Path | Network | None = None
    """None lets PureTD play too. A small network plays several times faster."""
    ply: int = 0
    backend: Backend = "auto"
    teacher: BgNet | None = field(init=False, repr=False, compare=False)
    player: BgNet | None = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        teacher = None
        if _is_puretd(self.file):
            teacher = BgNet(net=self.file, backend=self.backend, ply=self.ply)
        elif self.file or not self.dir:  # training on shards that exist needs no teacher
            raise UserError(f"file {_NEEDS_FILE}")
        player = BgNet(net=self.net, backend=self.backend) if self.net else None
        object.__setattr__(self, "teacher", teacher)
        object.__setattr__(self, "player", player)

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
