"""The batched search as a `Player`, on any back end."""

from collections import deque
from collections.abc import Callable, Sequence

import numpy as np

from ...inference.evaluator import Evaluator
from ...inference.network import Network
from ...interface import Analysis, Budget, Player
from ...search.alpha_beta import UNLIMITED
from ..game import Azul
from ..rules.state import MAX_MOVES, MAX_PLIES, STATE
from .batched_search import LANE, advance, begin
from .player import ranked_choices
from .round_ends import ROUND_ENDS, attach_network

DEFAULT_DEPTH = 3
_NO_OUTPUTS = np.empty((0, 1), np.float32)


class BatchedPlayer(Player[np.ndarray]):
    """Searches many positions side by side. It keeps nothing from move to move."""

    searches_moves_equally = True

    def __init__(
        self,
        evaluator: Evaluator,
        batch: int,
        depth: int | None = None,
        round_end: Network | None = None,
        game: Azul | None = None,
    ) -> None:
        """`game` makes the network's features."""
        self._game = game or Azul()
        self._features = self._game.feature_set(evaluator.network.features)
        self.clock = evaluator.clock
        self._evaluator, self._depth = evaluator, depth
        self._lanes, self._ends = np.zeros(batch, LANE), np.zeros(1, ROUND_ENDS)
        self._lanes["ends"] = self._ends.ctypes.data
        if round_end:
            self._round_end_memory = attach_network(self._ends, round_end)
        self._asked = np.zeros((batch + 1) // 2 * MAX_MOVES, STATE)
        self._buffers = [evaluator.buffer(len(self._asked)) for _ in range(2)]
        self.analyze(Azul().chance(Azul().initial(), seed=0, turn=0), Budget(nodes=1))  # compiles

    def analyze(self, position: np.ndarray, budget: Budget, top: int = 1) -> Analysis:
        return self._search([position], budget, top)[0]

    def analyze_many(self, positions: Sequence[np.ndarray], budget: Budget) -> list[Analysis]:
        """As in `Player`. The positions of a batch pool their time."""
        return [
            analysis
            for start in range(0, len(positions), len(self._lanes))
            for analysis in self._search(positions[start : start + len(self._lanes)], budget, 1)
        ]

    def _search(self, positions: Sequence[np.ndarray], budget: Budget, top: int) -> list[Analysis]:
        deadline = self.seconds() + len(positions) * (budget.time_ms or np.inf) / 1000
        depth = self._depth or (DEFAULT_DEPTH if budget == Budget() else MAX_PLIES)
        lanes, nodes = self._lanes[: len(positions)], budget.nodes or UNLIMITED
        states = np.frombuffer(bytearray().join(p.tobytes() for p in positions), STATE)
        begin(lanes, states, min(top, MAX_MOVES), min(depth, MAX_PLIES), nodes)
        self._run(lanes, lambda: self.seconds() >= deadline)
        counts, results = lanes["stack"]["count"][:, 0].tolist(), lanes["results"]
        effort = zip(lanes["nodes"].tolist(), lanes["finished"].tolist(), strict=True)
        return [
            Analysis(ranked_choices(position, found[:count], top), *spent)
            for position, found, count, spent in zip(
                positions, results, counts, effort, strict=True
            )
        ]

    def _run(self, lanes: np.ndarray, is_late: Callable[[], bool]) -> None:
        """One half of the lanes makes its next rows while the other's are evaluated."""
        halves = zip(np.array_split(lanes, 2), self._buffers, strict=True)
        turns: deque[tuple[np.ndarray, np.ndarray, Callable[[], np.ndarray]]]
        turns = deque((half, rows, lambda: _NO_OUTPUTS) for half, rows in halves)
        while turns:
            half, rows, wait = turns.popleft()
            if is_late():
                half["max_nodes"] = 0
            if count := advance(half, wait(), self._asked):
                rows[:count] = self._game.features_of(self._asked[:count], self._features)
                turns.append((half, rows, self._evaluator.submit(rows[:count])))
