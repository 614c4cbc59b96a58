"""Holds the kernels to the host's code on this GPU, before any result rests on them.

An assembler can get a right kernel wrong, and no test without a GPU would show it.
"""

import numpy as np

from ....errors import RunError
from ...inference.network import Network
from ..features import FEATURE_SETS, encode
from ..rules.board import ROLLS, START, finished
from ..rules.moves import MAX_RESULTS, legal_results
from .boards import fetch_boards, send_boards
from .moves import generate
from .network import BoardNetwork
from .runtime import fetch, send

_TOLERANCE = 0.02  # several times the error of float16, and far below that of any fault
_checked: set[tuple[object, ...]] = set()
"""Self-play's many networks of one shape share their compiled code, and are checked once."""


def check_kernels(network: Network, laid_out: BoardNetwork) -> None:
    """`RunError` unless the device agrees with the host on every turn of a game of random moves."""
    if (key := (network.features, laid_out.shape)) in _checked:
        return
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
    features = next(one for one in FEATURE_SETS if one.name == network.features)
    outputs = network.reference(encode(wanted, features))
    error = np.linalg.norm(fetch(laid_out.outputs(found.boards)) - outputs)
    if not error <= _TOLERANCE * np.linalg.norm(outputs):
        raise RunError("search=device gives wrong values on this GPU; use search=host")
    _checked.add(key)
