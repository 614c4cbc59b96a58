"""The settings and the player that Azul's alpha-beta and the compiled games' share."""

from dataclasses import field, fields
from typing import Annotated, Self

import numpy as np
from pydantic import Field, PositiveInt

from ...errors import UserError
from ...settings import Settings, checked
from ..inference.cpu.simd import aligned
from ..interface import Budget, Engine, P, Player
from .alpha_beta import ENTRY, MAX_DEPTH, UNLIMITED

DEFAULT_NODES = 20_000


@checked
class Pruning(Settings):
    """An engine's `search` settings: where it departs from a full-width search. 0 turns one off."""

    reduction: Annotated[float, Field(ge=0, le=4)] = 0.8
    """A late move is first searched this many plies less deep, times ln depth × ln its number."""
    futility: Annotated[float, Field(ge=0, le=2)] = 0.1
    """Trust an evaluation that is outside the window by this share of `max_points`, a ply."""

    @classmethod
    def full_width(cls) -> Self:
        return cls(**{each.name: type(each.default)() for each in fields(cls)})

    def reductions(self, shape: tuple[int, ...]) -> np.ndarray:
        """The plies to take off a move's first search, by depth and the moves tried before it."""
        depth, tried = np.indices(shape)
        plies = self.reduction * np.log(np.maximum(depth, 1)) * np.log(tried + 1)
        return np.minimum(plies, np.maximum(depth - 1, 0))


@checked
class AlphaBetaEngine(Engine[P]):
    depth: PositiveInt | None = None
    """The most moves to look ahead, all of them to the full depth."""
    search: Pruning = field(default_factory=Pruning)
    table_mb: Annotated[int, Field(ge=1, le=4096)] = 4
    """The size of the transposition table."""

    def __post_init__(self) -> None:
        if self.depth and self.has_own_pruning:
            raise UserError("search.* does not apply with a depth, to which every move is searched")

    @property
    def has_own_pruning(self) -> bool:
        return self.search not in (type(self.search)(), self.search.full_width())


class AlphaBetaPlayer(Player[P]):
    """Its `memory` is an array of one record with the `SHARED_FIELDS`."""

    searches_moves_equally = True

    def __init__(
        self, record: np.dtype, pruning: Pruning, depth: int | None, table_mb: int
    ) -> None:
        self._depth = depth
        entries = 1 << (table_mb * 2**20 // ENTRY.itemsize).bit_length() - 1
        self._table = aligned(np.zeros(entries * ENTRY.itemsize, np.uint8))
        self._memory = memory = aligned(np.zeros(1, record))
        memory["entries"], memory["entry_mask"] = self._table.ctypes.data, entries - 1
        memory["reductions"] = pruning.reductions(memory["reductions"].shape[1:])

    def _limits(self, budget: Budget) -> tuple[int, int, int]:
        """The depth, the nodes and the nanoseconds, of which 0 is no limit."""
        has_other_limit = budget.time_ms is not None or self._depth is not None
        nodes = budget.nodes or (UNLIMITED if has_other_limit else DEFAULT_NODES)
        return min(MAX_DEPTH, self._depth or MAX_DEPTH), nodes, round((budget.time_ms or 0) * 1e6)
