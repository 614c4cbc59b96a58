"""The compiled search as a `Player`."""

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.plain import PlainNetwork
from ...inference.cpu.simd import aligned
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice, Player
from ...search.alpha_beta import limits_of, new_table
from ..classic import Weights
from ..formats.notation import MOVE_TEXT
from ..game import Azul
from ..rules.state import CENTRE, MAX_PLIES, SIZE
from ..tactics import Tactics
from .alpha_beta import WIN
from .evaluation import MAX_GUESS
from .ordering import initial_history
from .root import think
from .round_ends import attach_network
from .rounds import play_round
from .stack import MAX_DEPTH, SEARCH

_HISTORY = initial_history()


class SearchPlayer(Player[np.ndarray]):
    """Alpha-beta on the CPU, over a network or the classic evaluation."""

    def __init__(
        self,
        evaluation: Network | PlainNetwork | Weights,
        tactics: Tactics,
        depth: int | None,
        table_mb: int,
        round_end_network: Network | None = None,
    ) -> None:
        self._depth = depth
        self._memory = aligned(np.zeros(1, SEARCH))
        self._table, self._memory["entry_mask"] = new_table(table_mb)
        self._memory["entries"] = self._table.ctypes.data
        self._results = self._memory["results"][0]
        tactics.write(self._memory)
        if isinstance(evaluation, PlainNetwork):
            self._attach(evaluation.network)
            self._plain, self._memory["plain"] = evaluation, evaluation.address
        elif isinstance(evaluation, Network):
            self._attach(evaluation)
        else:
            self._memory["weights"] = evaluation.record()
        if round_end_network:
            self._round_end_memory = attach_network(self._memory["ends"], round_end_network)
        self.analyze(Azul().chance(Azul().initial(), seed=0, turn=0), Budget(nodes=1))  # compiles
        self.new_game(0)

    def _attach(self, network: Network) -> None:
        self._evaluator, memory = CpuEvaluator(network), self._memory
        memory["width"], memory["net"] = len(network.limits), self._evaluator.net
        users = memory["frames"]["accumulators"], memory["takes"], memory["outlook"]["accumulators"]
        self._sums = []
        for addresses in users:
            sums = aligned(np.zeros((addresses.size, self._evaluator.width), np.int32))
            addresses.flat[:] = [row.ctypes.data for row in sums]
            self._sums.append(sums)
        memory["takes"][0, CENTRE] = memory["net"]["zeros"]

    def new_game(self, seed: int) -> None:
        self._table.fill(0)
        self._memory["history"] = _HISTORY

    def analyze(self, position: np.ndarray, budget: Budget, top: int = 1) -> Analysis:
        nodes, time_ns = limits_of(budget, self._depth)
        depth = min(MAX_DEPTH, self._depth or MAX_DEPTH)
        count, nodes, depth = think(self._memory, position, min(top, 255), depth, nodes, time_ns)
        return Analysis(
            ranked_choices(position, self._results[:count], top), nodes, min(depth, MAX_PLIES)
        )

    def play_round(self, positions: np.ndarray, nodes: int) -> tuple[int, float]:
        """Play both sides from `positions[0]` to the round's end, and write each later position.

        Gives the number of moves, and the value in points of the last position for seat 0.
        """
        moves, value = play_round(self._memory, positions, nodes)
        return moves, value / 100


def ranked_choices(position: np.ndarray, results: np.ndarray, top: int) -> list[Choice]:
    """The best `top` moves, twins included, from an array of `ROOT_MOVE`, best first."""
    sources = position["sources"][0].tolist()
    choices = [
        _choice(value, guessed, twin)
        for value, guessed, (length, moves) in results[: top or None].tolist()
        for twin in _twin_lines(moves[:length].tolist(), sources)
    ]
    return choices[: top or None]


def _twin_lines(line: list[int], sources: list[int]) -> list[list[int]]:
    """The line, and the same from each later factory that holds the same tiles."""
    first = line[0] >> 6
    twins = [other for other in range(first + 1, SIZE) if sources[other] == sources[first]]
    swaps = ({first: other, other: first} for other in twins)
    return [line, *([swap.get(m >> 6, m >> 6) << 6 | m & 63 for m in line] for swap in swaps)]


def _choice(value: int, guessed: bool, line: list[int]) -> Choice:
    text = tuple(MOVE_TEXT[move] for move in line)
    if value > MAX_GUESS:
        return Choice(text[0], (value - WIN) / 100, text, "win")
    if value < -MAX_GUESS:
        return Choice(text[0], (value + WIN) / 100, text, "loss")
    return Choice(text[0], value / 100, text, None if guessed else "draw")
