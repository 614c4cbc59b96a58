"""The compiled search as a `Player`."""

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.plain import PlainNetwork
from ...inference.cpu.simd import aligned
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice
from ...search.alpha_beta_engine import AlphaBetaPlayer
from ..classic import Weights
from ..formats.notation import MOVE_TEXT, twin_lines
from ..game import Azul
from ..rules.state import CENTRE, MAX_PLIES
from ..tactics import Tactics
from .alpha_beta import WIN
from .evaluation import MAX_GUESS
from .ordering import initial_history
from .root import play_round, think
from .round_ends import attach_network
from .stack import SEARCH

_HISTORY = initial_history()


class SearchPlayer(AlphaBetaPlayer[np.ndarray]):
    """Alpha-beta on the CPU, over a network or the classic evaluation."""

    def __init__(
        self,
        evaluation: Network | PlainNetwork | Weights,
        tactics: Tactics,
        depth: int | None,
        table_mb: int,
        round_end_network: Network | None = None,
    ) -> None:
        super().__init__(SEARCH, tactics, depth, table_mb)
        self._results = self._memory["results"][0]
        self._memory["futility"] = round(100 * tactics.futility)
        self._memory["unfinished"], self._memory["deals"] = tactics.unfinished, tactics.deals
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
        count, nodes, depth = think(self._memory, position, min(top, 255), *self._limits(budget))
        choices = ranked_choices(position, self._results[:count], top)
        return Analysis(choices, nodes, min(depth, MAX_PLIES))

    def play_round(self, positions: np.ndarray, nodes: int) -> tuple[int, float]:
        """Play both sides from `positions[0]` to the round's end, and write each later position.

        Gives the number of moves, and the value in points of the last position for seat 0.
        """
        moves, value = play_round(self._memory, positions, nodes)
        return moves, value / 100


def ranked_choices(position: np.ndarray, results: np.ndarray, top: int) -> list[Choice]:
    """The best `top` moves, twins included, from an array of `ROOT_MOVE`, best first."""
    choices = [
        _choice(value, guessed, twin)
        for value, guessed, (length, moves) in results[: top or None].tolist()
        for twin in twin_lines(position, tuple(map(MOVE_TEXT.__getitem__, moves[:length].tolist())))
    ]
    return choices[: top or None]


def _choice(value: int, guessed: bool, text: tuple[str, ...]) -> Choice:
    if value > MAX_GUESS:
        return Choice(text[0], (value - WIN) / 100, text, "win")
    if value < -MAX_GUESS:
        return Choice(text[0], (value + WIN) / 100, text, "loss")
    return Choice(text[0], value / 100, text, None if guessed else "draw")
