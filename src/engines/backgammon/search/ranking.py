"""The search's last level: the best moves of many rolls by static value, in batches."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...inference.evaluator import Evaluator
from ..cube.payoffs import Scoring
from ..features import BOARD_ONLY, HANDMADE
from ..rules.moves import MAX_RESULTS, WHOLE_TURN
from .batches import Batch, Cache, Moves, ask, gather, list_results, select
from .bearoff_cube import write_bearoff_cube
from .cubeful import decide_cube, write_cubeful
from .picker import Picker
from .values import CUBEFUL_WIDTH, VALUE_WIDTH, bearoff_table

_WATCHED_SHARE, _WATCHED_SHARE_PRUNED = 32, 8
"""A watched search has batches this much smaller, so that it can be stopped in time."""


class _Submitted(NamedTuple):
    """A batch that the network is working on."""

    batch: Batch
    jobs: slice
    results: int
    wait: Callable[[], np.ndarray]


class Ranker:
    """Owns the cache and the batches of one evaluator."""

    def __init__(self, evaluator: Evaluator, picker: Picker | None = None) -> None:
        self.evaluator, self.picker = evaluator, picker
        self.watch: Callable[[int], None] | None = None
        """Told the size of each batch, which is then small. It may raise to end a search."""
        self.cache = Cache.for_batches(evaluator.batch_rows)
        room = evaluator.batch_rows + MAX_RESULTS
        self._columns = None
        if evaluator.network.features == BOARD_ONLY.name:
            self._columns = BOARD_ONLY.columns_in(HANDMADE)
            buffers = [np.empty((room, len(HANDMADE)), np.uint8) for _ in range(2)]
        else:
            buffers = [evaluator.buffer(room) for _ in range(2)]
        self._batches = [Batch.around(rows) for rows in buffers]
        self._kept = Moves.empty(room, CUBEFUL_WIDTH)
        self._bearoff = bearoff_table()

    def rank(
        self,
        boards: np.ndarray,
        dice: np.ndarray,
        keep: int,
        limit: int = WHOLE_TURN,
        scoring: Scoring | None = None,
        prune: bool = False,
    ) -> Moves:
        """The best `keep` moves of each job. One batch is made while the last is evaluated."""
        if not len(boards):
            return Moves.empty(0, CUBEFUL_WIDTH if scoring else VALUE_WIDTH)
        picker, enough = self.picker if prune else None, self.evaluator.batch_rows
        if self.watch:
            enough = max(1, enough // (_WATCHED_SHARE_PRUNED if picker else _WATCHED_SHARE))
        parts: list[Moves] = []
        waiting: list[_Submitted] = []
        done = 0
        try:
            while done < len(boards):
                self._batches.reverse()
                batch = self._batches[0]
                count, listed = list_results(boards[done:], dice[done:], limit, enough, batch)
                jobs, results, done = slice(done, done + count), listed, done + count
                if picker:
                    part = scoring.take(jobs) if scoring else None
                    results = picker.prune(batch, boards[jobs], part, keep, self._bearoff)
                waiting.append(_Submitted(batch, jobs, results, self._submit(batch, results)))
                if len(waiting) == 2:
                    parts.append(self._collect(waiting.pop(0), keep, scoring))
                if self.watch:
                    self.watch(listed)
        finally:  # the cache has promised these values, even if the search ends here
            parts.extend(self._collect(submitted, keep, scoring) for submitted in waiting)
        return Moves.joined(parts)

    def write_cubeful(self, boards: np.ndarray, scoring: Scoring, values: np.ndarray) -> None:
        """From the chances in `values`, write their equities if the mover does not double."""
        write_cubeful(boards, scoring.table, scoring.rows, values)
        write_bearoff_cube(boards, self._bearoff.exact, scoring.table, scoring.rows, values)

    def _submit(self, batch: Batch, results: int) -> Callable[[], np.ndarray]:
        rows = batch.rows[: ask(batch, results, self.cache, self._bearoff)]
        if self._columns is not None:
            rows = rows.take(self._columns, axis=1)
        return self.evaluator.submit(rows)

    def _collect(self, submitted: _Submitted, keep: int, scoring: Scoring | None) -> Moves:
        batch, jobs, results, wait = submitted
        gather(batch, results, wait(), self.cache)
        if scoring:
            replies = scoring.take(jobs).take(batch.jobs[:results]).turned()
            self.write_cubeful(batch.boards, replies, batch.values[:results])
            decide_cube(replies.table, replies.rows, batch.values[:results])
        count = select(batch, jobs.start, jobs.stop - jobs.start, self.cache, keep, self._kept)
        kept, width = self._kept.take(slice(count)), CUBEFUL_WIDTH if scoring else VALUE_WIDTH
        values = kept.values[:, :width].copy()
        return Moves(kept.jobs.copy(), kept.boards.copy(), kept.plays.copy(), values)
