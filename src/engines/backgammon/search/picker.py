"""The picker: a tiny network that shortlists each roll's results for the large one."""

from typing import NamedTuple

import numpy as np

from ...compiler.jit import Record, inline, int64, kernel
from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.quantise import quantise
from ...inference.cpu.simd import load
from ...inference.network import Network
from ..cube.payoffs import RESULTS, Scoring
from ..rules.board import MOVER, OTHER, START
from ..rules.moves import MAX_RESULTS
from ..rules.vectors import copy_side
from .batches import Batch
from .picker_network import PickerLayers, lay_out, set_base, softmax_mean, write_logits
from .values import VALUE_WIDTH, WINS, BearoffTable, is_known, write_known

_CHOSEN = np.float32(np.inf)
_LOGITS_BYTES = 32


class Shortlist(NamedTuple):
    """The picker's best `keep` results go on, if they are within `margin` of its best."""

    keep: int
    margin: float


class _Scratch(NamedTuple):
    layers: PickerLayers
    parent: np.ndarray  # uint8 [2, 32], the board before a move, with its sides turned
    payoffs: np.ndarray  # float32 [8], of the opponent's six results
    value: np.ndarray  # float32 [8]
    logits: np.ndarray  # int32 [MAX_RESULTS, 8]
    scores: np.ndarray  # float32 [MAX_RESULTS], for the opponent


class Picker:
    """A network with the `BOARD_ONLY` features and the outcomes head. It runs on the CPU."""

    def __init__(self, network: Network, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self._evaluator = CpuEvaluator(network)
        first, *_, last = quantise(network)
        payoffs, value = np.zeros((2, VALUE_WIDTH), np.float32)
        results = np.zeros((MAX_RESULTS, 8), np.int32), np.zeros(MAX_RESULTS, np.float32)
        self._scratch = _Scratch(lay_out(first, last), START.copy(), payoffs, value, *results)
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
        best, least = 0, scores[0]
        for index in range(1, len(scores)):
            best = index if scores[index] < least else best
            least = min(least, scores[index])
        if rank == 0:
            limit = least + margin
        elif rank >= always and least > limit:
            return
        scores[best] = _CHOSEN


@inline
def _write_scores(
    net: Record, scratch: _Scratch, boards: np.ndarray, bearoff: BearoffTable
) -> None:
    """Each board's equity by `scratch.payoffs`, for the side on roll."""
    scores, logits = scratch.scores, int64(scratch.logits.ctypes.data)
    for index in range(len(boards)):
        scores[index] = np.nan
        if is_known(boards[index]):
            write_known(boards[index], bearoff, scratch.value)
            scores[index] = 0
            for kind in range(len(RESULTS)):
                scores[index] += scratch.value[WINS + kind] * scratch.payoffs[kind]
        else:
            write_logits(net, scratch.layers, boards[index], logits + index * _LOGITS_BYTES)
    for index in range(len(boards)):  # in a loop of its own, several softmaxes overlap
        if np.isnan(scores[index]):
            sums = load(logits + index * _LOGITS_BYTES, 8)
            scores[index] = softmax_mean(sums, net.unit, int64(scratch.payoffs.ctypes.data))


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
    start = left = 0
    for job in range(len(parents)):
        end, rough = batch.ends[job], table[rows[job] ^ 1].rough
        scores = scratch.scores[: end - start]
        if len(scores) > always:
            copy_side(scratch.parent[MOVER], parents[job, OTHER])
            copy_side(scratch.parent[OTHER], parents[job, MOVER])
            set_base(scratch.layers, scratch.parent)
            for kind in range(len(RESULTS)):
                scratch.payoffs[kind] = rough[kind]
            _write_scores(nets[0], scratch, batch.boards[start:end], bearoff)
            _mark_best(scores, always, keep, margin)
        for index in range(len(scores)):
            if len(scores) <= always or scores[index] == _CHOSEN:
                copy_side(batch.boards[left, MOVER], batch.boards[start + index, MOVER])
                copy_side(batch.boards[left, OTHER], batch.boards[start + index, OTHER])
                batch.plays[left], batch.jobs[left] = batch.plays[start + index], job
                left += 1
        start, batch.ends[job] = end, left
    return left
