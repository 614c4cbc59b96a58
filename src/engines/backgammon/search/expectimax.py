"""Expectimax over the 21 rolls, a level at a time for many boards at once, on any back end.

A board's value at ply n is the mean, over the rolls, of its best move's value at ply n - 1. A
move's value at ply 0 is the static value of its result. Below the root, a picker may shortlist
the results that get such a value.

With a `Scoring`, values are cubeful and each turn begins with a cube decision. Moves are chosen
for the present cube, and the same moves give the equities after further doubles.
Shapes: N boards; W columns in a value, which are 8, or 14 with a `Scoring`.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from ...inference.evaluator import Evaluator
from ..cube.payoffs import Scoring
from ..rules.board import ROLL_CHANCES, ROLLS, START, finished, turned
from ..rules.moves import MAX_RESULTS, WHOLE_TURN
from .batches import Moves, write_keys
from .cubeful import decide_cube
from .picker import Picker
from .ranking import Ranker
from .values import CUBEFUL_WIDTH, EQUITY, NODES, VALUE_WIDTH, opposite

MAX_PLY = 4
_MIN_PARENTS = 2048
_JOBS_A_THREAD = 64
"""Fewer would take less time than starting the thread."""


@dataclass(frozen=True)
class Filter:
    """Which moves are searched one ply deeper: after ply 0 the best `keep`, if they are within
    `margin` of the best. Each further ply halves `keep`, and divides `margin` by `narrowing`. The
    best `always` go on in any case."""

    keep: int = MAX_RESULTS * 2**MAX_PLY
    margin: float = np.inf
    always: int = 1
    narrowing: float = 2

    def width(self, ply: int) -> int:
        return max(self.keep >> ply, min(self.keep, 2), self.always)

    def window(self, ply: int) -> float:
        return self.margin / self.narrowing**ply

    def apply(self, moves: Moves, ply: int) -> Moves:
        best = moves.starts()[moves.jobs]
        rank, equity = np.arange(len(best)) - best, moves.values[:, EQUITY]
        close = (rank < self.width(ply)) & (equity[best] - equity <= self.window(ply))
        return moves.take(close | (rank < self.always))


BEST_ONLY = Filter(keep=1)
UNFILTERED = Filter()


class Offload(Protocol):
    """The search on the GPU, for cubeless jobs without a budget. See `device/engine.py`."""

    def decline(self, job: str) -> None:
        """Tell the user that the host does this kind of job."""

    def values(self, boards: np.ndarray, ply: int) -> np.ndarray: ...

    def moves(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        ply: int,
        within: Filter,
        skip_forced: bool,
        prune: bool,
    ) -> Moves: ...

    def play_out(
        self, starts: np.ndarray, dice: Sequence[tuple[int, tuple[int, int]]], turns: int
    ) -> np.ndarray: ...


class Search(Ranker):
    """Values and moves from one evaluator. Boards must be valid and are not checked."""

    def __init__(
        self, evaluator: Evaluator, replies: Filter = BEST_ONLY, picker: Picker | None = None
    ) -> None:
        super().__init__(evaluator, picker)
        self.replies = replies
        """The filter below the root."""
        self.open_helpers: Callable[[], list[Ranker]] | None = None
        """If set, it makes a ranker for each further thread, when they are first needed."""
        self.counts_nodes = False
        """Under a budget of nodes it uses one thread, so that its answer repeats."""
        self.offload: Offload | None = None
        """If set, it takes every job that it covers."""
        self.values(START[None], 1)  # compiles
        self.cache.clear()

    def values(
        self, boards: np.ndarray, ply: int = 0, scoring: Scoring | None = None
    ) -> np.ndarray:
        """float32 [N, W]: each board's value before the roll, for the side on roll."""
        values = self.values_without_double(boards, ply, scoring)
        if scoring:
            decide_cube(scoring.table, scoring.rows, values)
        return values

    def values_without_double(
        self, boards: np.ndarray, ply: int = 0, scoring: Scoring | None = None
    ) -> np.ndarray:
        """The same if the side on roll does not double on this turn. See `CubeEquities.of`."""
        if offload := self._offload_for(scoring):
            return offload.values(boards, ply)
        boards = np.require(boards, requirements=["C", "W"])
        if ply == 0:
            return self._static_values(boards, scoring)
        keys = np.empty(len(boards), np.int64)
        write_keys(boards, keys)
        if scoring:
            keys += scoring.rows
        _, firsts, twins = np.unique(keys, return_index=True, return_inverse=True)
        boards, scoring = boards[firsts], _part(scoring, firsts)
        values = np.empty((len(boards), CUBEFUL_WIDTH if scoring else VALUE_WIDTH), np.float32)
        over = finished(boards)
        if over.any():
            values[over] = self._static_values(boards[over], _part(scoring, over))
        going, parents = np.flatnonzero(~over), max(_MIN_PARENTS, self.evaluator.batch_rows // 8)
        for start in range(0, len(going), parents):
            part = going[start : start + parents]
            by_roll = self.roll_values(boards[part], ply - 1, _part(scoring, part))
            values[part] = (by_roll * ROLL_CHANCES[:, None]).sum(axis=1)
            values[part, NODES] = by_roll[:, :, NODES].sum(axis=1)
        return values[twins]

    def _offload_for(self, scoring: Scoring | None, limit: int = WHOLE_TURN) -> Offload | None:
        if self.offload is None:
            return None
        if scoring:
            self.offload.decline("the cube and the score")
        elif self.watch:
            self.offload.decline("a budget of nodes or time")
        elif limit != WHOLE_TURN:
            self.offload.decline("half of a double")
        else:
            return self.offload
        return None

    @cached_property
    def helpers(self) -> list[Ranker]:
        return self.open_helpers() if self.open_helpers else []

    def rank(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        keep: int,
        limit: int = WHOLE_TURN,
        scoring: Scoring | None = None,
        prune: bool = False,
    ) -> Moves:
        """Many jobs are shared with the `helpers`. A job's moves are the same whoever ranks it."""
        if self.counts_nodes or len(boards) < 2 * _JOBS_A_THREAD or not self.helpers:
            return super().rank(boards, dice, keep, limit, scoring, prune)
        shares = min(1 + len(self.helpers), len(boards) // _JOBS_A_THREAD)

        def rank_part(ranker: Ranker, part: slice) -> Moves:
            ranker.watch = self.watch
            jobs = boards[part], dice[part], keep, limit, _part(scoring, part), prune
            moves = Ranker.rank(ranker, *jobs)
            return moves._replace(jobs=moves.jobs + part.start)

        ends = [len(boards) * share // shares for share in range(shares + 1)]
        first, *others = map(slice, ends, ends[1:])
        with ThreadPoolExecutor(len(others)) as threads:
            later = threads.map(rank_part, self.helpers, others)
            return Moves.joined([rank_part(self, first), *later])

    def _static_values(self, boards: np.ndarray, scoring: Scoring | None) -> np.ndarray:
        passes = self.rank(turned(boards), np.ones((len(boards), 2), np.uint8), keep=1, limit=0)
        values = opposite(passes.values)
        if scoring:
            values = np.hstack([values, np.zeros((len(values), CUBEFUL_WIDTH - VALUE_WIDTH), "f4")])
            self.write_cubeful(boards, scoring, values)
        return values

    def roll_values(
        self, boards: np.ndarray, ply: int = 0, scoring: Scoring | None = None
    ) -> np.ndarray:
        """float32 [N, 21, W]: the value of the best move with each of `ROLLS`."""
        values = self.roll_moves(boards, ply, scoring).values
        return values.reshape(len(boards), len(ROLLS), values.shape[1])

    def roll_moves(self, boards: np.ndarray, ply: int = 0, scoring: Scoring | None = None) -> Moves:
        """The best move of each board with each of `ROLLS`, chosen as below the root."""
        each = np.repeat(np.arange(len(boards)), len(ROLLS))
        dice, scoring = np.tile(ROLLS, (len(boards), 1)), _part(scoring, each)
        moves = self.moves(boards[each], dice, ply, self.replies, scoring=scoring, prune=True)
        return moves if len(moves.jobs) == len(each) else moves.take(moves.starts())

    def moves(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        ply: int = 0,
        within: Filter = BEST_ONLY,
        limit: int = WHOLE_TURN,
        skip_forced: bool = False,
        scoring: Scoring | None = None,
        prune: bool = False,
    ) -> Moves:
        """For each unfinished board and its dice, uint8 [N, 2]: the moves that reach `ply`.

        The best move of each carries the nodes of its whole search. With `skip_forced`, a move
        that has no rival left keeps the value that it has. `prune` asks for the picker's help.
        """
        if offload := self._offload_for(scoring, limit):
            return offload.moves(boards, dice, ply, within, skip_forced, prune)
        keep = within.width(0) if ply else within.always
        moves = self.rank(boards, dice, keep, limit, scoring, prune)
        is_decided = keep == 1 and not skip_forced  # so only the deepest value is of use
        for depth in range(ply - 1 if is_decided and ply else 0, ply):
            nodes = moves.values[moves.starts(), NODES]
            moves = within.apply(moves, depth)
            if skip_forced:
                forced = np.bincount(moves.jobs)[moves.jobs] == 1
                moves.values[forced, NODES] = 0
                deeper = self.deepen(moves.take(~forced), depth + 1, scoring)
                moves = ranked(Moves.joined([moves.take(forced), deeper]))
            else:
                moves = self.deepen(moves, depth + 1, scoring)
            starts = moves.starts()
            moves.values[starts, NODES] = nodes + np.add.reduceat(moves.values[:, NODES], starts)
        return moves

    def deepen(self, moves: Moves, ply: int, scoring: Scoring | None = None) -> Moves:
        """The same moves, valued at `ply` and ranked again. `scoring` is that of their jobs."""
        replies = scoring.take(moves.jobs).turned() if scoring else None
        return ranked(moves._replace(values=opposite(self.values(moves.boards, ply, replies))))


def _part(scoring: Scoring | None, which: np.ndarray | slice) -> Scoring | None:
    return scoring.take(which) if scoring else None


def ranked(moves: Moves) -> Moves:
    """Each job's moves by falling equity. Ties keep their order."""
    return moves.take(np.lexsort((-moves.values[:, EQUITY], moves.jobs)))
