"""The distinct results of many turns at once. A job is a board and a roll."""

from typing import NamedTuple

import torch

from ..rules.moves import WHOLE_TURN
from .boards import PACKED_SHAPE
from .kernels.turns import begin_turns, play_steps, scatter_steps
from .runtime import ONE_A_ROW, ONE_A_THREAD, empty, launch


class TooManyResults(Exception):
    """The jobs must be taken in smaller batches."""


class Results(NamedTuple):
    """R results, job after job and in the order of `rules.moves.generate`."""

    jobs: torch.Tensor  # int32 [R]
    boards: torch.Tensor  # [R], with the opponent on roll
    plays: torch.Tensor  # int32 [R], the low half of the host's


class _Nodes(NamedTuple):
    """Partly played turns, as `kernels/turns.py` describes them."""

    boards: torch.Tensor
    jobs: torch.Tensor
    plays: torch.Tensor
    dice_to_come: torch.Tensor
    masks: torch.Tensor
    counts: torch.Tensor

    @classmethod
    def empty(cls, size: int) -> "_Nodes":
        columns = (empty(torch.int32, size) for _ in cls._fields[1:])
        return cls(empty(torch.int32, size, *PACKED_SHAPE), *columns)


def generate(boards: torch.Tensor, dice: torch.Tensor, most: int) -> Results:
    """For N boards and their dice, uint8 [N, 2]. `TooManyResults` if there are over `most`.

    A roll that cannot be played has one result, of no steps, as has any roll on a finished board.
    """
    if 2 * len(boards) > most:
        raise TooManyResults
    nodes = _Nodes.empty(2 * len(boards))
    launch(
        begin_turns, ONE_A_ROW, len(boards), boards.contiguous(), dice.contiguous(), tuple(nodes)
    )
    for step in range(1, WHOLE_TURN + 1):
        ends = nodes.counts.cumsum(0, dtype=torch.int32)
        if (total := int(ends[-1]) if len(ends) else 0) > most:
            raise TooManyResults
        parents, nodes, steps = nodes, _Nodes.empty(total), empty(torch.int32, total)
        launch(scatter_steps, ONE_A_THREAD, len(ends), parents.masks, ends, steps)
        turn_over = int(step == WHOLE_TURN)
        launch(play_steps, ONE_A_THREAD, total, steps, tuple(parents), tuple(nodes), turn_over)
    return Results(nodes.jobs, nodes.boards, nodes.plays)
