"""The compiled search as a `Player`."""

from typing import Any

import numpy as np

from ...inference.cpu.backend import CpuEvaluator
from ...inference.cpu.differences import CHUNK
from ...inference.cpu.simd import aligned
from ...inference.heads import SCALAR
from ...inference.network import Network
from ...interface import Analysis, Budget, Choice
from ..alpha_beta import KEY_LANES
from ..alpha_beta_engine import AlphaBetaPlayer, Pruning
from .game import CompiledGame, Position
from .memory import FULL, PROVEN, ROOT_MOVE, SEARCH, margin_of
from .root import think


class CompiledPlayer(AlphaBetaPlayer[Position]):
    """Alpha-beta on the CPU, over a network."""

    def __init__(
        self,
        game: CompiledGame,
        network: Network,
        pruning: Pruning,
        depth: int | None = None,
        table_mb: int = 4,
    ) -> None:
        super().__init__(SEARCH, pruning, depth, table_mb)
        self._game, self._buffers = game, list[np.ndarray]()
        self._address = self._memory.ctypes.data
        self._roots: np.ndarray = np.zeros(game.rules.actions + 1, ROOT_MOVE)
        self._results: np.ndarray = self._roots.copy()
        self._history = np.zeros((2, game.rules.actions), np.int16)
        self._memory["futility"] = round(FULL * pruning.futility)
        self._memory["history"] = [own.ctypes.data for own in self._history]
        self._attach_rules()
        self._attach_network(network)
        self.analyze(game.chance(game.initial(), seed=0, turn=0), Budget(nodes=1))  # compiles
        self.new_game(0)

    def _allocate(self, size: int, count: int = 1) -> np.ndarray:
        """The addresses of `count` zeroed blocks of at least `size` bytes, in whole `CHUNK`s."""
        stride = -(-size // CHUNK) * CHUNK
        self._buffers.append(aligned(np.zeros(stride * count, np.uint8)))
        return self._buffers[-1].ctypes.data + stride * np.arange(count)

    def _attach_rules(self) -> None:
        rules, memory = self._game.rules, self._memory
        memory["functions"] = tuple(self._game.compiled.addresses.values())
        memory["state_words"] = -(-rules.state.itemsize // 8)
        memory["seat_offset"], memory["actions"] = rules.seat_offset, rules.actions
        memory["units"] = FULL / self._game.max_points
        frames = memory["frames"][0]
        frames["state"] = self._allocate(rules.state.itemsize, len(frames))
        frames["actions"] = self._allocate(4 * rules.actions, len(frames))
        frames["keys"] = self._allocate(4 * (rules.actions + KEY_LANES), len(frames))
        if rules.chances:
            frames["probabilities"] = self._allocate(8 * rules.actions, len(frames))

    def _attach_network(self, network: Network) -> None:
        self._evaluator, memory, features = CpuEvaluator(network), self._memory, len(network.limits)
        memory["net"], memory["features"] = self._evaluator.net, features
        memory["is_scalar"] = network.heads == (SCALAR,) and network.bucket is None
        memory["row_size"] = -(-features // CHUNK) * CHUNK
        memory["for_mover"] = self._game.for_mover
        memory["outputs"] = self._allocate(4 * network.outputs)
        memory["output_count"] = network.outputs
        memory["row"], memory["last_row"], memory["limits"] = self._allocate(features, 3)
        self._buffers[-1].reshape(3, -1)[2, :features] = network.limits
        self._evaluator(np.zeros((1, features), np.uint8))  # the sums of `last_row`

    def new_game(self, seed: int) -> None:
        self._table.fill(0)
        self._history.fill(0)

    def analyze(self, position: Position, budget: Budget, top: int = 1) -> Analysis:
        count, nodes, depth = self._think(position, budget, top)
        results = self._results[: min(count, top or count)].tolist()
        choices = [
            self._choice(value, guessed, moves[:length].tolist())
            for value, guessed, (length, moves) in results
        ]
        return Analysis(choices, nodes, depth)

    def best(self, position: Position, budget: Budget) -> tuple[int, float]:
        """The best move's number and its value for the mover, without the cost of a `Choice`."""
        self._think(position, budget, 1)
        result: Any = self._results.item(0)
        value, _, (_, moves) = result
        return moves.item(0), self._points(value)

    def _think(self, position: Position, budget: Budget, top: int) -> tuple[int, int, int]:
        top, limits = min(top, len(self._roots)), self._limits(budget)
        try:
            return think(self._address, position.data, self._roots, self._results, top, *limits)
        except Exception as error:
            if not (called := int(self._memory["called"][0])):
                raise
            raise self._game.compiled.error_in(called, error) from error

    def _points(self, value: int) -> float:
        unit = self._game.max_points / FULL
        if abs(value) <= PROVEN:
            return value * unit
        points = margin_of(value) * unit
        is_whole = abs(points - round(points)) < unit  # but for the search's own rounding
        return float(round(points)) if is_whole else points

    def _choice(self, value: int, guessed: bool, moves: list[int]) -> Choice:
        line, points = tuple(map(self._game.move_text, moves)), self._points(value)
        if abs(value) > PROVEN or (abs(value) == FULL and not guessed):
            return Choice(line[0], points, line, "win" if value > 0 else "loss")
        is_draw = value == 0 and not guessed and not self._game.rules.chances
        return Choice(line[0], points, line, "draw" if is_draw else None)
