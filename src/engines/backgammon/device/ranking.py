"""Moves on the device, and the reductions that rank and filter each job's."""

from typing import NamedTuple

import numpy as np
import torch

from ..search import batches
from ..search.values import EQUITY, LOSSES, NODES, WINS
from .boards import fetch_boards
from .kernels.values import select_best
from .runtime import Block, arange, empty, fetch, indices_of, launch

_SELECT_BLOCK = Block(items=8)  # with 16, ptxas 12.8 spills a register


class Moves(NamedTuple):
    """M moves of some jobs, job after job and best first, as `search.batches.Moves` has them."""

    jobs: torch.Tensor  # int32 [M]
    boards: torch.Tensor  # [M], the results, with the opponent on roll
    plays: torch.Tensor  # int32 [M]
    values: torch.Tensor  # float32 [M, 8], for the side that moved

    def take(self, indices: torch.Tensor) -> "Moves":
        return Moves(*(column[indices] for column in self))

    def best(self, job_count: int) -> "Moves":
        """One move for each job."""
        if len(self.jobs) == job_count:
            return self
        return self.take(starts_of(self.jobs, job_count)[:-1])

    def within(self, width: int, margin: float, always: int) -> "Moves":
        """Each job's best `always`, and its best `width` if at most `margin` behind the best."""
        best = torch.searchsorted(self.jobs, self.jobs)
        rank, equity = arange(len(best)) - best, self.values[:, EQUITY]
        is_close = (rank < width) & (equity[best] - equity <= margin)
        return self.take(indices_of(is_close | (rank < always)))

    def ranked(self) -> "Moves":
        """By falling equity within each job. Ties keep their order."""
        order = self.values[:, EQUITY].argsort(descending=True, stable=True)
        return self.take(order[self.jobs[order].argsort(stable=True)])

    def fetch(self) -> batches.Moves:
        jobs, plays = fetch(self.jobs).astype(np.int64), fetch(self.plays).view(np.uint32)
        boards = fetch_boards(self.boards)
        return batches.Moves(jobs, boards, plays.astype(np.int64), fetch(self.values))


def starts_of(jobs: torch.Tensor, job_count: int) -> torch.Tensor:
    """[job_count + 1]: where each job begins in the sorted `jobs`, and where the last one ends."""
    return torch.searchsorted(jobs, arange(job_count + 1).to(jobs.dtype))


def best_indices(keys: torch.Tensor, starts: torch.Tensor, keep: int) -> torch.Tensor:
    """Job after job, the indices of the `keep` greatest keys, greatest first."""
    count = len(starts) - 1
    kept_starts = torch.zeros_like(starts)
    kept_starts[1:] = starts.diff().clamp(max=keep).cumsum(0)
    kept = empty(torch.int64, count if keep == 1 else int(kept_starts[-1]))
    launch(select_best, _SELECT_BLOCK, count, keys, starts, kept_starts, kept)
    return kept


def opposite(values: torch.Tensor) -> torch.Tensor:
    """The same values from the other side's point of view."""
    wins, losses = values[..., WINS:LOSSES], values[..., LOSSES:NODES]
    return torch.cat([-values[..., :WINS], losses, wins, values[..., NODES:]], -1)
