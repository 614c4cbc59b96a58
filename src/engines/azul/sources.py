"""Training rows from an Azul engine's games against itself."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ...errors import UserError, at_least, between
from ..inference.features import FeatureSet
from ..interface import Analysis, Budget, Columns, DataSource, Engine, Player
from .engines import AzulRandom
from .features import BAG, encode
from .game import Azul
from .rules.state import STATE

_GAME = Azul()
_MAX_MOVES = 2000  # players that never finish a row would go on for ever


@dataclass(frozen=True, kw_only=True)
class AzulPositions(DataSource):
    """A row for each searched position that is not proven, and one for each round boundary."""

    engine: Engine[Any]
    nodes: int | None = 5000
    """For each move; None leaves the limit to the engine, such as its `depth`."""
    random_moves: float = 0.05
    """The share of moves that are played at random, after the search has labelled them."""
    td_lambda: float = 0.0
    """The weight in a row's `eval` of the next position's, unless a random move led there."""

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, nodes=self.nodes)
        between(0, 1, random_moves=self.random_moves, td_lambda=self.td_lambda)
        if isinstance(self.engine, AzulRandom):
            raise UserError("engine must value positions; for random play, use random_moves=1")
        if self.engine.game != _GAME:
            raise UserError(f"engine {self.engine.name} does not play Azul")

    @property
    def features(self) -> FeatureSet:
        return BAG

    @property
    def batch_size(self) -> int:
        return self.engine.batch_size

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        return partial(self._play, self.engine.start())

    def _play(self, player: Player[np.ndarray], seeds: Sequence[int]) -> list[Columns]:
        games, budget = [_Game(seed, self.random_moves) for seed in seeds], Budget(self.nodes)
        for start in range(0, len(games), self.batch_size):
            going = games[start : start + self.batch_size]
            player.new_game(going[0].seed)
            while going:
                analyses = player.analyze_many([game.position for game in going], budget)
                going = [g for g, found in zip(going, analyses, strict=True) if g.advance(found)]
        return [game.rows(self.td_lambda) for game in games]


@dataclass
class _Game:
    seed: int
    random_moves: float
    turn: int = 0
    boundary: np.ndarray | None = None  # the position before the latest deal, still unlabelled
    states: list[bytes] = field(default_factory=list)
    values: list[float] = field(default_factory=list)  # of each search, for seat 0
    explored: list[bool] = field(default_factory=list)
    searches: list[int] = field(default_factory=list)  # the one that labels each state

    def __post_init__(self) -> None:
        self.rng = random.Random(self.seed)
        self.position = _GAME.chance(_GAME.initial(), self.seed, 0)

    def advance(self, analysis: Analysis) -> bool:
        """Note the position and make a move; whether the game goes on."""
        best = analysis.choices[0]
        if best.value is None:
            raise UserError("the engine gives no value, and the rows need one")
        # A boundary takes the value found after its deal even if that is proven: to leave those
        # out would pick boundaries by a deal that their features don't show.
        for position in (self.boundary, None if best.proven else self.position):
            if position is not None:
                self.states.append(position.tobytes())
                self.searches.append(self.turn)
        self.values.append(-best.value if _GAME.to_move(self.position) else best.value)
        self.explored.append(explores := self.rng.random() < self.random_moves)
        move = self.rng.choice(_GAME.moves(self.position)) if explores else best.move
        after = _GAME.play(self.position, move)
        self.turn += 1
        self.position = _GAME.chance(after, self.seed, self.turn)
        self.boundary = None if self.position is after else after
        return not _GAME.outcome(self.position) and self.turn < _MAX_MOVES

    def rows(self, decay: float) -> Columns:
        outcome = _GAME.outcome(self.position)
        kept = len(self.states) if outcome else 0
        score, margin = outcome or (0.5, 0)
        states = np.frombuffer(bytearray().join(self.states), STATE)[:kept]
        signs = 1 - 2 * states["to_move"].astype(np.int16)
        returns = [float(margin)]
        for value, explored in zip(self.values[::-1], self.explored[::-1], strict=True):
            returns.append(value + decay * (not explored) * (returns[-1] - value))
        return {
            "features": encode(states, BAG),
            "eval": signs * np.array(returns[::-1], np.float32)[self.searches[:kept]],
            "margin": (signs * margin).astype(np.int16),
            "result": (signs * (2 * score - 1)).astype(np.int8),
        }
