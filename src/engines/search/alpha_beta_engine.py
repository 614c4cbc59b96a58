"""The settings and the player that Azul's alpha-beta and the compiled games' share."""

from abc import abstractmethod
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import field, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PositiveInt

from ...errors import UserError
from ...settings import Settings, checked
from ..interface import Analysis, Budget, Engine, P, Player
from .alpha_beta import ENTRY_BYTES, MAX_DEPTH, UNLIMITED

DEFAULT_NODES = 20_000
_HUGE_PAGE = 2 << 20


@checked
class Pruning(Settings):
    """An engine's `search` settings: where it departs from a full-width search. 0 turns one off."""

    reduction: Annotated[float, Field(ge=0, le=4)] = 0.8
    """A late move is first searched this many plies less deep, times ln depth × ln its number."""
    futility: Annotated[float, Field(ge=0, le=2)] = 0.1
    """Trust an evaluation that is outside the window by this share of `max_points`, a ply."""

    @classmethod
    def full_width(cls) -> Self:
        return cls(**dict.fromkeys(vars(cls()), 0))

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
    threads: Annotated[int, Field(ge=1, le=256)] | None = None
    """The searches of one position that share the table. By default one, but in analysis one for
    each core, unless the budget is in nodes: such a search then gives the same answer each time."""

    def __post_init__(self) -> None:
        if self.depth and self.has_own_pruning:
            raise UserError("search.* does not apply with a depth, to which every move is searched")

    @property
    def has_own_pruning(self) -> bool:
        return self.search not in (type(self.search)(), self.search.full_width())

    @abstractmethod
    def new_player(self, table_mb: int) -> Player[P]:
        """One thread's player."""

    def start(self) -> Player[P]:
        return self._start(self.threads or 1)

    def start_for_analysis(self) -> Player[P]:
        import joblib  # slow to import, and an arena's workers do without it

        return self._start(self.threads or joblib.cpu_count())

    def _start(self, threads: int) -> Player[P]:
        self.check_ready()
        main = self.new_player(self.table_mb)
        if threads == 1 or not isinstance(main, AlphaBetaPlayer):
            return main
        helpers = [self.new_player(table_mb=1) for _ in range(threads - 1)]
        return _Threads(main, helpers, helps_with_nodes=self.threads is not None)


def _on_huge_pages(size: int) -> np.ndarray:
    """Zero bytes that are quicker to read at random: NumPy asks Linux for huge pages from 4 MiB."""
    room = np.zeros(size + 2 * _HUGE_PAGE, np.uint8)
    return room[-room.ctypes.data % _HUGE_PAGE :][:size]


class AlphaBetaPlayer(Player[P]):
    """Its `memory` is an array of one record with the `SHARED_FIELDS`."""

    searches_moves_equally = True

    def __init__(
        self, record: np.dtype, pruning: Pruning, depth: int | None, table_mb: int
    ) -> None:
        self._depth = depth
        entries = 1 << (table_mb * 2**20 // ENTRY_BYTES).bit_length() - 1
        self._table = _on_huge_pages(entries * ENTRY_BYTES)
        self._memory = memory = _on_huge_pages(record.itemsize).view(record)
        memory["entries"], memory["entry_mask"] = self._table.ctypes.data, entries - 1
        memory["reductions"] = pruning.reductions(memory["reductions"].shape[1:])

    def help(self, main: Self) -> None:
        """From now on, search only to fill the table of `main`."""
        for name in ("entries", "entry_mask"):
            self._memory[name] = main._memory[name]
        self._memory["is_helper"], self._main = True, main  # which keeps the table alive

    def dismiss(self, is_dismissed: bool) -> None:
        """While this is set, a search stops at its next look at the budget."""
        self._memory["dismissed"] = is_dismissed

    def counts_nodes(self, budget: Budget) -> bool:
        return self._limits(budget)[1] != UNLIMITED

    def _limits(self, budget: Budget) -> tuple[int, int, int]:
        """The depth, the nodes and the nanoseconds, of which 0 is no limit."""
        has_other_limit = budget.time_ms is not None or self._depth is not None
        nodes = budget.nodes or (UNLIMITED if has_other_limit else DEFAULT_NODES)
        return min(MAX_DEPTH, self._depth or MAX_DEPTH), nodes, round((budget.time_ms or 0) * 1e6)


class _Threads(Player[P]):
    """Lazy SMP: helpers search the same position, and the main search finds their results in its
    table. The answer, the budget and the clock are the main search's; the nodes are everyone's."""

    searches_moves_equally = True

    def __init__(
        self, main: AlphaBetaPlayer[P], helpers: list[Any], helps_with_nodes: bool
    ) -> None:
        self._main, self._helpers, self._helps_with_nodes = main, helpers, helps_with_nodes
        self._pool = ThreadPoolExecutor(len(helpers), "search")
        for helper in helpers:
            helper.help(main)

    def close(self) -> None:
        self._pool.shutdown()

    def new_game(self, seed: int) -> None:
        for player in (self._main, *self._helpers):
            player.new_game(seed)

    def analyze(self, position: P, budget: Budget, top: int = 1) -> Analysis:
        if self._main.counts_nodes(budget) and not self._helps_with_nodes:
            return self._main.analyze(position, budget, top)
        self._dismiss(False)
        helping = [self._pool.submit(h.analyze, position, budget, top) for h in self._helpers]
        try:
            found = self._main.analyze(position, budget, top)
        finally:
            self._dismiss(True)
            wait(helping)
        return replace(found, nodes=found.nodes + sum(each.result().nodes for each in helping))

    def _dismiss(self, is_dismissed: bool) -> None:
        for helper in self._helpers:
            helper.dismiss(is_dismissed)
