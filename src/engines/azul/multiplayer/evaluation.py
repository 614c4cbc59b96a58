"""What each seat may expect, by a network or the classic terms.

A seat's *prospect* is its final score in points, less an amount that is the same for all seats.
"""

import numpy as np

from ....errors import UserError
from ...compiler.jit import Record, copy_record, inline, int64, subroutine
from ...inference.backends import check_exportable
from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.differences import CHUNK, follow_row
from ...inference.cpu.forward import NET, scalar_output
from ...inference.cpu.simd import aligned
from ...inference.heads import SCALAR
from ...inference.module_network import ModuleNetwork
from ...inference.network import Network
from .. import classic
from ..rules.moves import list_moves, make_move, score_now, would_end
from ..rules.state import MAX_SEATS, MULTIPLAYER_MOVES, MULTIPLAYER_STATE
from .features import CACHE, secured, write_features
from .layout import MULTIPLAYER, WIDTH

_ROW_SIZE = -(-WIDTH // CHUNK) * CHUNK
EVALUATOR = np.dtype(
    [
        ("latest_rows", "u1", (MAX_SEATS, _ROW_SIZE)),
        ("row", "u1", _ROW_SIZE),
        ("accumulators", "i8", MAX_SEATS),  # addresses, by seat: the sums of `latest_rows`
        ("has_network", "i8"),
        ("net", NET),
        ("cache", CACHE),
        ("weights", classic.WEIGHTS),
        ("standing", classic.STANDING),
        ("child", MULTIPLAYER_STATE),
        ("moves", "i4", MULTIPLAYER_MOVES),  # these two are what `rate_moves` gives
        ("ratings", "f4", MULTIPLAYER_MOVES),
    ],
    align=True,
)


def check_multiplayer_network(network: Network) -> None:
    kind = network.game, network.features, network.heads
    if kind != (MULTIPLAYER.game, MULTIPLAYER.name, (SCALAR,)) or isinstance(
        network, ModuleNetwork
    ):
        raise UserError(
            "a network for three and four must be a multi-layer perceptron with the features "
            f"'{MULTIPLAYER.name}' and the scalar head, as model=azul_multiplayer trains"
        )
    network.require(MULTIPLAYER)
    check_exportable(network)


def attach(evaluator: np.ndarray, evaluation: Network | classic.Weights) -> object:
    """Set up an array of one `EVALUATOR`. Keep the result, which it points into."""
    evaluator["cache"]["bag"] = -1
    if isinstance(evaluation, classic.Weights):
        evaluator["weights"] = evaluation.record()
        return None
    backend = CpuEvaluator(evaluation)
    backend(np.zeros((1, WIDTH), np.uint8))  # as `latest_rows` begin
    sums = aligned(np.stack([backend.accumulator] * MAX_SEATS))
    evaluator["net"], evaluator["has_network"] = backend.net, True
    evaluator["accumulators"] = [row.ctypes.data for row in sums]
    return backend, sums


@inline
def _by_network(evaluator: Record, state: Record, seat: int) -> float:
    row, latest = int64(evaluator.row.ctypes.data), int64(evaluator.latest_rows[seat].ctypes.data)
    write_features(state, seat, evaluator.cache, row)
    follow_row(evaluator.net, int64(0), row, latest, _ROW_SIZE, evaluator.accumulators[seat])
    return secured(state, seat) + scalar_output(evaluator.net)


@inline
def _by_classic_terms(evaluator: Record, state: Record, seat: int) -> float:
    """The table's terms shrink with a seat's share of its tiles."""
    board, weights, standing = state.boards[seat], evaluator.weights, evaluator.standing
    value = 100 * score_now(board, would_end(state))
    if not would_end(state):
        classic.rate_wall(board, weights, standing)
        classic.rate_lines(board, weights, standing)
        claimed = (state.token_in_centre == 0) | (state.table == 0)
        value += (
            standing.wall + standing.lines + weights.token * claimed * (state.next_first == seat)
        )
    if state.table:
        value += 2 * classic.rate_table(board, state.table, weights) // state.seats
    return value / 100


@subroutine
def prospect(evaluator: Record, state: Record, seat: int) -> float:
    if evaluator.has_network:
        return float(secured(state, seat)) if state.over else _by_network(evaluator, state, seat)
    if state.over:
        return float(state.boards[seat].score)
    return _by_classic_terms(evaluator, state, seat)


@subroutine
def rate_moves(evaluator: Record, state: Record) -> int:
    """List the moves, twins merged, each with the mover's prospect after it; count them."""
    count = list_moves(state, evaluator.moves, True)
    for index in range(count):
        copy_record(evaluator.child, state)
        make_move(evaluator.child, int64(evaluator.moves[index]))
        evaluator.ratings[index] = prospect(evaluator, evaluator.child, int64(state.to_move))
    return count
