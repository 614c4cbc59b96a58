"""Expectimax over the 21 rolls, a level at a time for many boards at once, on any back end.

A board's value at ply n is the mean, over the rolls, of its best move's value at ply n - 1. A
move's value at ply 0 is the static value of its result. Shapes: N boards.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...inference.evaluator import Evaluator
from ..rules.board import ROLL_CHANCES, ROLLS, START, finished, turned
from ..rules.moves import MAX_RESULTS, WHOLE_TURN
from .batches import Batch, Cache, Moves, expand, select, write_keys
from .bearoff import bearoff_table
from .values import EQUITY, NODES, VALUE_WIDTH, opposite

MAX_PLY = 3
_MIN_PARENTS = 2048
_WATCHED_SHARE = 32


@dataclass(frozen=True)
class Filter:
    """Which moves are searched one ply deeper: after ply 0 the best `keep`, if they are within
    `margin` of the best. Each further ply halves both. The best `always` go on in any case."""

    keep: int = MAX_RESULTS * 2**MAX_PLY
    margin: float = np.inf
    always: int = 1

    def width(self, ply: int) -> int:
        return max(self.keep >> ply, min(self.keep, 2), self.always)

    def apply(self, moves: Moves, ply: int) -> Moves:
        best = moves.starts()[moves.jobs]
        rank, equity = np.arange(len(best)) - best, moves.values[:, EQUITY]
        close = (rank < self.width(ply)) & (equity[best] - equity <= self.margin / 2**ply)
        return moves.take(close | (rank < self.always))


BEST_ONLY = Filter(keep=1)
UNFILTERED = Filter()


class Search:
    """Values and moves from one evaluator. Boards must be valid and are not checked."""

    def __init__(self, evaluator: Evaluator, replies: Filter = BEST_ONLY) -> None:
        self.evaluator = evaluator
        self.replies = replies
        """The filter below the root."""
        self.watch: Callable[[int], None] | None = None
        """Told the size of each batch, which is then small. It may raise to end a search."""
        self.cache = Cache.for_batches(evaluator.batch_rows)
        room = evaluator.batch_rows + MAX_RESULTS
        self._batches = [Batch.around(evaluator.buffer(room)) for _ in range(2)]
        self._kept = Moves.empty(room)
        self._table = bearoff_table()
        self.values(START[None], 1)  # compiles
        self.cache.clear()

    def values(self, boards: np.ndarray, ply: int = 0) -> np.ndarray:
        """float32 [N, 8]: each board's value before the roll, for the side on roll."""
        if ply == 0:
            passes = self._rank(turned(boards), np.ones((len(boards), 2), np.uint8), 0, 1)
            return opposite(passes.values)
        keys = np.empty(len(boards), np.int64)
        write_keys(np.require(boards, requirements=["C", "W"]), keys)
        _, firsts, twins = np.unique(keys, return_index=True, return_inverse=True)
        boards = boards[firsts]
        values = np.empty((len(boards), VALUE_WIDTH), np.float32)
        over = finished(boards)
        if over.any():
            values[over] = self.values(boards[over])
        going, parents = np.flatnonzero(~over), max(_MIN_PARENTS, self.evaluator.batch_rows // 8)
        for start in range(0, len(going), parents):
            part = going[start : start + parents]
            by_roll = self.roll_values(boards[part], ply - 1)
            values[part] = (by_roll * ROLL_CHANCES[:, None]).sum(axis=1)
            values[part, NODES] = by_roll[:, :, NODES].sum(axis=1)
        return values[twins]

    def roll_values(self, boards: np.ndarray, ply: int = 0) -> np.ndarray:
        """float32 [N, 21, 8]: the value of the best move with each of `ROLLS`."""
        jobs = np.repeat(boards, len(ROLLS), axis=0), np.tile(ROLLS, (len(boards), 1))
        moves = self.moves(*jobs, ply, self.replies)
        return moves.values[moves.starts()].reshape(len(boards), len(ROLLS), VALUE_WIDTH)

    def moves(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        ply: int = 0,
        within: Filter = BEST_ONLY,
        limit: int = WHOLE_TURN,
        hasty: bool = False,
    ) -> Moves:
        """For each unfinished board and its dice, uint8 [N, 2]: the moves that reach `ply`.

        The best move of each carries the nodes of its whole search. If `hasty`, a move that has
        no rival left keeps the value that it has.
        """
        moves = self._rank(boards, dice, limit, within.width(0) if ply else within.always)
        for depth in range(ply):
            nodes = moves.values[moves.starts(), NODES]
            moves = within.apply(moves, depth)
            if hasty:
                lone = np.bincount(moves.jobs)[moves.jobs] == 1
                moves.values[lone, NODES] = 0
                moves = ranked(
                    joined([moves.take(lone), self.deepen(moves.take(~lone), depth + 1)])
                )
            else:
                moves = self.deepen(moves, depth + 1)
            starts = moves.starts()
            moves.values[starts, NODES] = nodes + np.add.reduceat(moves.values[:, NODES], starts)
        return moves

    def deepen(self, moves: Moves, ply: int) -> Moves:
        """The same moves, valued at `ply` and ranked again."""
        return ranked(moves._replace(values=opposite(self.values(moves.boards, ply))))

    def _rank(self, boards: np.ndarray, dice: np.ndarray, limit: int, keep: int) -> Moves:
        """The best `keep` of each job at ply 0. One batch is made while the last is evaluated."""
        enough = max(1, self.evaluator.batch_rows // (_WATCHED_SHARE if self.watch else 1))
        parts: list[Moves] = []
        waiting: list[tuple[Batch, int, int, Callable[[], np.ndarray]]] = []
        done = 0
        try:
            while done < len(boards):
                self._batches.reverse()
                batch = self._batches[0]
                jobs, results, rows = expand(
                    boards, dice, done, limit, enough, batch, self.cache, self._table
                )
                waiting.append((batch, done, jobs, self.evaluator.submit(batch.rows[:rows])))
                done += jobs
                if len(waiting) == 2:
                    parts.append(self._collect(*waiting.pop(0), keep))
                if self.watch:
                    self.watch(results)
        finally:  # the cache has promised these values, even if the search ends here
            parts.extend(self._collect(*pending, keep) for pending in waiting)
        return parts[0] if len(parts) == 1 else joined(parts)

    def _collect(
        self, batch: Batch, first_job: int, jobs: int, wait: Callable[[], np.ndarray], keep: int
    ) -> Moves:
        count = select(batch, first_job, jobs, wait(), self.cache, keep, self._kept)
        return Moves(*[column[:count].copy() for column in self._kept])


def joined(parts: list[Moves]) -> Moves:
    return Moves(*map(np.concatenate, zip(Moves.empty(0), *parts, strict=True)))


def ranked(moves: Moves) -> Moves:
    """Each job's moves by falling equity. Ties keep their order."""
    return moves.take(np.lexsort((-moves.values[:, EQUITY], moves.jobs)))
