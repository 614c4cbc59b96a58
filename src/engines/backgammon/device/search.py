"""`search/expectimax.py` on tensors. Each level is a fixed number of launches, for any batch.

Shapes: N boards.
"""

from collections.abc import Callable

import torch

from ...inference.network import Network
from ...inference.triton.language import INTERPRETED
from ..rules.board import ROLLS
from ..search.expectimax import BEST_ONLY, Filter
from ..search.picker import Shortlist
from ..search.values import NODES, VALUE_WIDTH
from .boards import finished
from .moves import Results, TooManyResults, generate
from .network import BoardNetwork, OneKernel
from .ranking import Moves, best_indices, opposite, starts_of
from .rolls import mean_over_rolls
from .runtime import free_bytes, indices_of, send
from .tuning import tuned

_BYTES_A_RESULT = 1024
"""About four times what one takes, to leave room for the levels above it and for training."""
_FEWEST_RESULTS, _MOST_RESULTS = 2**13, 2**24
"""One job's results must fit, and the kernels number the words of boards in int32."""
_RESULTS_A_BOARD = 32 * len(ROLLS)
"""More than most boards have, so that a batch cut to this size seldom has to be halved."""


class DeviceSearch:
    """Cubeless values and moves. Boards must be valid and are not checked.

    A batch with more than `most_results` results is split. By default free memory decides that.
    """

    def __init__(
        self,
        network: Network,
        replies: Filter = BEST_ONLY,
        picker: tuple[Network, Shortlist] | None = None,
        most_results: int | None = None,
    ) -> None:
        self.network, self.replies = _laid_out(network), replies
        self._picker = (_laid_out(picker[0]), picker[1]) if picker else None
        most_results = most_results or free_bytes() // _BYTES_A_RESULT
        self._most_results = min(max(most_results, _FEWEST_RESULTS), _MOST_RESULTS)
        self._most_boards = self._most_results // _RESULTS_A_BOARD
        self._rolls = send(ROLLS)

    def values(self, boards: torch.Tensor, ply: int = 0) -> torch.Tensor:
        """float32 [N, 8]: each board's value before the roll, for the side on roll."""
        if ply == 0:
            return _in_parts(lambda part: self.network.values(part)[0], boards, self._most_results)
        return _in_parts(lambda part: self._look_ahead(part, ply), boards, self._most_boards)

    def roll_values(self, boards: torch.Tensor, ply: int = 0) -> torch.Tensor:
        """float32 [N, 21, 8]: the value of the best move with each of `ROLLS`."""
        values = _in_parts(
            lambda part: self.roll_moves(part, ply).values, boards, self._most_boards
        )
        return values.reshape(len(boards), len(ROLLS), VALUE_WIDTH)

    def roll_moves(self, boards: torch.Tensor, ply: int = 0) -> Moves:
        """The best move of each board with each of `ROLLS`, chosen as below the root."""
        jobs = boards.repeat_interleave(len(ROLLS), 0), self._rolls.repeat(len(boards), 1)
        return self.moves(*jobs, ply, self.replies, prune=True).best(len(ROLLS) * len(boards))

    def moves(
        self,
        boards: torch.Tensor,
        dice: torch.Tensor,
        ply: int = 0,
        within: Filter = BEST_ONLY,
        skip_forced: bool = False,
        prune: bool = False,
    ) -> Moves:
        """As `Search.moves`."""
        try:
            moves = self._rank(boards, dice, within.width(0) if ply else within.always, prune)
        except (TooManyResults, torch.OutOfMemoryError):
            if len(boards) <= 1:
                raise
        else:
            return self._deepen(moves, len(boards), ply, within, skip_forced)
        half = len(boards) // 2
        first = self.moves(boards[:half], dice[:half], ply, within, skip_forced, prune)
        second = self.moves(boards[half:], dice[half:], ply, within, skip_forced, prune)
        second = second._replace(jobs=second.jobs + half)
        return Moves(*map(torch.cat, zip(first, second, strict=True)))

    def best_moves(self, boards: torch.Tensor, dice: torch.Tensor, ply: int, root: Filter) -> Moves:
        """For play: one move for each job."""
        return self.moves(boards, dice, ply, root, skip_forced=True).best(len(boards))

    def _look_ahead(self, boards: torch.Tensor, ply: int) -> torch.Tensor:
        by_roll = self.roll_values(boards, ply - 1)
        values = mean_over_rolls(by_roll).float()
        # A finished board has passed with every roll, which kept its value and is no search.
        values[:, NODES] = torch.where(finished(boards), 1.0, by_roll[:, :, NODES].sum(1))
        return values

    def _rank(self, boards: torch.Tensor, dice: torch.Tensor, keep: int, prune: bool) -> Moves:
        """The best `keep` of each job at ply 0."""
        results = generate(boards, dice, self._most_results)
        nodes = starts_of(results.jobs, len(boards)).diff()
        if prune and self._picker:
            picker, shortlist = self._picker
            listed = _best(results, picker, len(boards), max(shortlist.keep, keep), picks=True)
            listed = listed.within(shortlist.keep, shortlist.margin, always=keep)
            results = Results(listed.jobs, listed.boards, listed.plays)
        moves = _best(results, self.network, len(boards), keep)
        moves.values[:, NODES].zero_()
        return _with_nodes(moves, nodes)

    def _deepen(
        self, moves: Moves, job_count: int, ply: int, within: Filter, skip_forced: bool
    ) -> Moves:
        for depth in range(ply):
            nodes = moves.best(job_count).values[:, NODES].clone()
            moves = moves.within(within.width(depth), within.window(depth), within.always)
            if skip_forced:
                has_rival = starts_of(moves.jobs, job_count).diff()[moves.jobs] > 1
                searched = indices_of(has_rival)
                moves.values[:, NODES].zero_()
                moves.values[searched] = opposite(self.values(moves.boards[searched], depth + 1))
            else:
                moves = moves._replace(values=opposite(self.values(moves.boards, depth + 1)))
            nodes.index_add_(0, moves.jobs, moves.values[:, NODES])
            moves = _with_nodes(moves.ranked(), nodes)
        return moves


def _laid_out(network: Network) -> BoardNetwork:
    return OneKernel(network) if INTERPRETED else tuned(network)


def _best(
    results: Results, network: BoardNetwork, job_count: int, keep: int, picks: bool = False
) -> Moves:
    values, keys = network.values(results.boards, picks)
    kept = best_indices(keys, starts_of(results.jobs, job_count), keep)
    jobs, boards, plays = (column[kept] for column in results)
    return Moves(jobs, boards, plays, opposite(values[kept]))


def _with_nodes(moves: Moves, nodes: torch.Tensor) -> Moves:
    """Book the nodes of each job's whole search to its best move."""
    moves.values[starts_of(moves.jobs, len(nodes))[:-1], NODES] = nodes.float()
    return moves


def _in_parts(
    function: Callable[[torch.Tensor], torch.Tensor], boards: torch.Tensor, size: int
) -> torch.Tensor:
    return torch.cat([function(part) for part in boards.split(size)])
