"""The network that values the end of a round. Both of Azul's searches run it on the CPU."""

import numpy as np

from ...compiler.jit import Record, int64, subroutine
from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.differences import CHUNK, follow_row
from ...inference.cpu.forward import NET, scalar_output
from ...inference.cpu.simd import aligned
from ...inference.network import Network
from ..round_end.features import CACHED_SIDE, lead, write_features
from ..round_end.layout import WIDTH

_ROW_SIZE = -(-WIDTH // CHUNK) * CHUNK
ROUND_ENDS = np.dtype(
    [
        ("has_network", "?"),
        ("net", NET),
        ("accumulators", "i8", 2),  # addresses, by starter: the sums of `latest_rows`
        ("latest_rows", "u1", (2, _ROW_SIZE)),
        ("row", "u1", _ROW_SIZE),
        ("sides", CACHED_SIDE, 512),
    ],
    align=True,
)


def attach_network(ends: np.ndarray, network: Network) -> object:
    """Put `network` in an array of one `ROUND_ENDS`. Keep the result, which it points into."""
    evaluator = CpuEvaluator(network)
    evaluator(np.zeros((1, WIDTH), np.uint8))  # as `latest_rows` begin
    sums = aligned(np.stack([evaluator.accumulator] * 2))
    ends["net"], ends["has_network"] = evaluator.net, True
    ends["accumulators"] = [row.ctypes.data for row in sums]
    return evaluator, sums


@subroutine
def value_of_end(ends: Record, state: Record) -> int:
    """In hundredths of a point, for the side that starts the next round.

    The first layer is updated from the latest end with the same starter, which differs little.
    """
    write_features(state, ends.sides, ends.row)
    row, latest = int64(ends.row.ctypes.data), int64(ends.latest_rows[state.to_move].ctypes.data)
    follow_row(ends.net, int64(0), row, latest, len(ends.row), ends.accumulators[state.to_move])
    return round(100 * scalar_output(ends.net)) + 100 * lead(state)
