"""Holds the kernels to the host's code on this GPU, and chooses the faster way to run a network.

An assembler can get a right kernel wrong, and no test without a GPU would show it.
"""

import logging
from functools import partial

import numpy as np
import torch
import triton.testing

from ....errors import RunError
from ...inference.network import Network
from ..features import encode
from ..rules.board import ROLLS, START, finished
from ..rules.moves import MAX_RESULTS, legal_results
from .boards import fetch_boards, send_boards
from .moves import generate
from .network import BoardNetwork, OneKernel, TwoKernels
from .runtime import arange, fetch, send

_TOLERANCE = 0.02  # several times the error of float16, and far below that of any fault
_TIMED_BOARDS = 2**17
_chosen: dict[tuple[object, ...], type[BoardNetwork]] = {}
"""Self-play's many networks of one shape share their compiled code, and are tuned once."""

log = logging.getLogger(__name__)


def tuned(network: Network) -> BoardNetwork:
    """The fastest way that gives the host's values; `RunError` if none does."""
    if (key := (network.features, network.hidden, network.heads)) not in _chosen:
        boards, times = _checked_results(), {}
        for way in (OneKernel, TwoKernels):
            try:
                times[way] = _time_if_right(way(network), boards)
            except (RunError, triton.OutOfResources) as error:
                log.warning("search=device leaves out %s: %s", way.__name__, error)
        if not times:
            raise RunError("search=device gives wrong values on this GPU; use search=host")
        _chosen[key] = min(times, key=times.__getitem__)
    return _chosen[key](network)


def _time_if_right(way: BoardNetwork, boards: torch.Tensor) -> float:
    wanted = way.network.reference(encode(fetch_boards(boards), way.features))
    error = np.linalg.norm(fetch(way.outputs(boards)) - wanted)
    if not error <= _TOLERANCE * np.linalg.norm(wanted):
        raise RunError("its values are wrong")
    work = partial(way.outputs, boards[arange(_TIMED_BOARDS) % len(boards)])
    return triton.testing.do_bench(work, warmup=2, rep=10, return_mode="median")


def _checked_results() -> torch.Tensor:
    """Those of every turn of a game of random moves; `RunError` unless the host has the same."""
    rng, board, turns = np.random.default_rng(0), START, []
    while not finished(board):
        dice = rng.choice(ROLLS)
        turns.append((board, dice, legal_results(board, tuple(dice)).boards))
        board = rng.choice(turns[-1][2])
    boards, rolls, results = zip(*turns, strict=True)
    wanted = np.concatenate(results)

    found = generate(send_boards(np.array(boards)), send(np.array(rolls)), MAX_RESULTS * len(turns))
    if not np.array_equal(fetch_boards(found.boards), wanted):
        raise RunError("search=device lists wrong moves on this GPU; use search=host")
    return found.boards
