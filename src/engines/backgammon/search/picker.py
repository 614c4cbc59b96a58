"""The picker: a tiny network that shortlists each roll's results for the large one."""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import inline, int64, kernel
from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.quantise import quantise
from ...inference.network import Network
from ..cube.payoffs import RESULTS, Scoring
from ..rules.board import MOVER, OTHER, START
from ..rules.moves import MAX_RESULTS
from ..rules.vectors import copy_side
from .batches import Batch
from .picker_network import PickerLayers, equity, lay_out, set_base
from .values import VALUE_WIDTH, WINS, BearoffTable, write_known

_CHOSEN = np.float32(np.inf)


class Shortlist(NamedTuple):
    """The picker's best `keep` results go on, if they are within `margin` of its best."""

    keep: int
    margin: float


class _Scratch(NamedTuple):
    layers: PickerLayers
    parent: np.ndarray  # uint8 [2, 32], the board before a move, with its sides turned
    payoffs: np.ndarray  # float32 [8], of the opponent's six results
    value: np.ndarray  # float32 [8]
    scores: np.ndarray  # float32 [MAX_RESULTS], for the opponent


class Picker:
    """A network with the `BOARD_ONLY` features and the outcomes head. It runs on the CPU."""

    def __init__(self, network: Network, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self._evaluator = CpuEvaluator(network)
        first, *_, last = quantise(network)
        payoffs, value = np.zeros((2, VALUE_WIDTH), np.float32)
        scores = np.zeros(MAX_RESULTS, np.float32)
        self._scratch = _Scratch(lay_out(first, last), START.copy(), payoffs, value, scores)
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
    net, layers, payoffs, value = nets[0], scratch.layers, scratch.payoffs, scratch.value
    start = left = 0
    for job in range(len(parents)):
        end, rough = batch.ends[job], table[rows[job] ^ 1].rough
        scores = scratch.scores[: end - start]
        copy_side(scratch.parent[MOVER], parents[job, OTHER])
        copy_side(scratch.parent[OTHER], parents[job, MOVER])
        set_base(layers, scratch.parent)
        for kind in range(len(RESULTS)):
            payoffs[kind] = rough[kind]
        for index in range(len(scores)):
            board, scores[index] = batch.boards[start + index], 0
            if len(scores) <= always:
                continue
            if write_known(board, bearoff, value):
                for kind in range(len(RESULTS)):
                    scores[index] += value[WINS + kind] * rough[kind]
            else:
                scores[index] = equity(net, layers, board, int64(payoffs.ctypes.data))
        _mark_best(scores, always, keep, margin)
        for index in range(len(scores)):
            if scores[index] == _CHOSEN:
                copy_side(batch.boards[left, MOVER], batch.boards[start + index, MOVER])
                copy_side(batch.boards[left, OTHER], batch.boards[start + index, OTHER])
                batch.plays[left], batch.jobs[left] = batch.plays[start + index], job
                left += 1
        start, batch.ends[job] = end, left
    return left
