"""The picker: a tiny network that shortlists each roll's results for the large one.

Its first layer is updated from the board before the move, which differs in a few places.
"""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, array_at, inline, int64, kernel, lowest_bit, subroutine
from ...inference.cpu import forward
from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.simd import aligned
from ...inference.network import Network
from ..cube.payoffs import RESULTS, Scoring
from ..features import BOARD_ONLY, encode
from ..rules.board import BAR, MOVER, OFF, OTHER, START, rearmost
from ..rules.moves import MAX_RESULTS
from ..rules.vectors import copy_side, differing
from .batches import Batch
from .values import VALUE_WIDTH, WINS, BearoffTable, write_known

_SIDE = BOARD_ONLY.labels.index("other.one.1")
_OFF = BOARD_ONLY.labels.index("mover.off")
_RACE = BOARD_ONLY.labels.index("race")
_CHOSEN = np.float32(np.inf)


class Shortlist(NamedTuple):
    """The picker's best `keep` results go on, if they are within `margin` of its best."""

    keep: int
    margin: float


class _Scratch(NamedTuple):
    base: np.ndarray  # uint8 [2, 32], the latest board before a move, with its sides turned
    sums: np.ndarray  # int32 [width], the first layer's for `base`
    next_base: np.ndarray
    value: np.ndarray  # float32 [8]
    scores: np.ndarray  # float32 [MAX_RESULTS], for the opponent


class Picker:
    """A network with the `BOARD_ONLY` features and the outcomes head. It runs on the CPU."""

    def __init__(self, network: Network, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self._evaluator = CpuEvaluator(network)
        self._scratch = _Scratch(
            START.copy(),
            aligned(np.zeros(self._evaluator.width, np.int32)),
            START.copy(),
            np.zeros(VALUE_WIDTH, np.float32),
            np.zeros(MAX_RESULTS, np.float32),
        )
        self._evaluator(encode(START[None], BOARD_ONLY))
        _copy_latest_sums(self._evaluator.net, self._scratch.sums)
        self._money = Scoring.of([None], [0]).table

    def prune(
        self,
        batch: Batch,
        parents: np.ndarray,
        scoring: Scoring | None,
        always: int,
        bearoff: BearoffTable,
    ) -> int:
        """Cut the results of each of `parents` to its shortlist, which has `always` at least.

        Gives the number of results that are left.
        """
        table, rows = scoring or (self._money, np.zeros(len(parents), np.int64))
        keep, margin = max(self.shortlist.keep, always), float(self.shortlist.margin)
        net, scratch = self._evaluator.net, self._scratch
        return _prune(net, scratch, batch, parents, table, rows, bearoff, always, keep, margin)


@kernel
def _copy_latest_sums(nets: np.ndarray, sums: np.ndarray) -> None:
    latest = array_at(nets[0].accumulator, len(sums), np.int32)
    for index in range(len(sums)):
        sums[index] = latest[index]


@inline
def _is_race(board: np.ndarray) -> int:
    return int64(rearmost(board[MOVER]) + rearmost(board[OTHER]) <= BAR)


@subroutine
def _update(net: Record, old: np.ndarray, new: np.ndarray, source: int, target: int) -> None:
    """Write the first layer's sums for the board `new`, from those for `old` at `source`."""
    count = forward.change(net, 0, _RACE, _is_race(new) - _is_race(old))
    for side in range(2):
        was, now = int64(old[side, OFF]), int64(new[side, OFF])
        count = forward.change(net, count, _OFF + 2 * side, now - was)
        count = forward.change(net, count, _OFF + 2 * side + 1, min(now, 1) - min(was, 1))
        places = differing(old[side], new[side]) & ~(1 << OFF)
        while places:
            place = lowest_bit(places)
            places &= places - 1
            was, now = int64(old[side, place]), int64(new[side, place])
            plane = side * _SIDE + place - 1
            count = forward.change(net, count, plane, int64(now == 1) - int64(was == 1))
            count = forward.change(net, count, plane + BAR, int64(now > 1) - int64(was > 1))
            count = forward.change(net, count, plane + 2 * BAR, int64(now > 2) - int64(was > 2))
            count = forward.change(net, count, plane + 3 * BAR, max(now, 3) - max(was, 3))
    forward.update(net, count, source, net.zeros, target)


@inline
def _rebase(net: Record, scratch: _Scratch, parent: np.ndarray) -> None:
    """Make `parent` the base. The sums are integers, so no error builds up."""
    sums = int64(scratch.sums.ctypes.data)
    copy_side(scratch.next_base[MOVER], parent[OTHER])
    copy_side(scratch.next_base[OTHER], parent[MOVER])
    _update(net, scratch.base, scratch.next_base, sums, sums)
    copy_side(scratch.base[MOVER], parent[OTHER])
    copy_side(scratch.base[OTHER], parent[MOVER])


@inline
def _mark_best(scores: np.ndarray, always: int, keep: int, margin: float) -> None:
    """Set the scores of the shortlist to `_CHOSEN`. Ties go to the earlier result."""
    limit = np.inf
    for rank in range(min(keep, len(scores))):
        best = 0
        for index in range(1, len(scores)):
            if scores[index] < scores[best]:
                best = index
        if rank == 0:
            limit = scores[best] + margin
        elif rank >= always and scores[best] > limit:
            return
        scores[best] = _CHOSEN


@kernel
def _prune(
    nets: np.ndarray,
    scratch: _Scratch,
    batch: Batch,
    parents: np.ndarray,
    table: np.ndarray,
    rows: np.ndarray,
    bearoff: BearoffTable,
    always: int,
    keep: int,
    margin: float,
) -> int:
    net, sums, value = nets[0], int64(scratch.sums.ctypes.data), scratch.value
    start = left = 0
    for job in range(len(parents)):
        end, rough = batch.ends[job], table[rows[job] ^ 1].rough
        scores = scratch.scores[: end - start]
        _rebase(net, scratch, parents[job])
        for index in range(len(scores)):
            board = batch.boards[start + index]
            if len(scores) > always and not write_known(board, bearoff, value):
                _update(net, scratch.base, board, sums, net.accumulator)
                forward.write_outputs(net, _is_race(board), value)
            scores[index] = 0
            for kind in range(len(RESULTS)):
                scores[index] += value[WINS + kind] * rough[kind]
        _mark_best(scores, always, keep, margin)
        for index in range(len(scores)):
            if scores[index] == _CHOSEN:
                copy_side(batch.boards[left, MOVER], batch.boards[start + index, MOVER])
                copy_side(batch.boards[left, OTHER], batch.boards[start + index, OTHER])
                batch.plays[left], batch.jobs[left] = batch.plays[start + index], job
                left += 1
        start, batch.ends[job] = end, left
    return left
