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
from ..selfplay import GameBatch, lambda_returns, play_games
from .engines import AzulNet, AzulRandom
from .features import BAG, OUTLOOK, encode
from .game import Azul
from .rules.state import STATE

_GAME = Azul()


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
    outlook: bool = False
    """Store the `outlook` features, and not only the `bag` ones that they begin with. Such a
    network plays beside one for a round's end. So if the engine has one of those, its value of an
    end stands, and `td_lambda` brings in nothing from the next round."""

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
        return OUTLOOK if self.outlook else BAG

    @property
    def batch_size(self) -> int:
        return self.engine.batch_size

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        begin = partial(_Games, self, self.engine.start())
        return partial(play_games, begin, at_once=self.batch_size)


class _Games(GameBatch):
    max_turns = 2000  # players that never finish a row would go on for ever

    def __init__(
        self, source: AzulPositions, player: Player[np.ndarray], seeds: Sequence[int]
    ) -> None:
        self._player, self._budget, self._source = player, Budget(source.nodes), source
        engine = source.engine
        has_end_network = isinstance(engine, AzulNet) and engine.round_end_network is not None
        trusts_ends = source.outlook and has_end_network
        self._games = [_Game(seed, source.random_moves, trusts_ends) for seed in seeds]
        player.new_game(seeds[0])

    def move(self, games: list[int], turn: int) -> list[bool]:
        playing = [self._games[index] for index in games]
        analyses = self._player.analyze_many([game.position for game in playing], self._budget)
        return [game.advance(found) for game, found in zip(playing, analyses, strict=True)]

    def rows(self) -> list[Columns]:
        return [game.rows(self._source.td_lambda, self._source.features) for game in self._games]


@dataclass
class _Game:
    seed: int
    random_moves: float
    trusts_ends: bool  # whether the engine's value of a round's end stands
    turn: int = 0
    boundary: np.ndarray | None = None  # the position before the latest deal, still unlabelled
    states: list[bytes] = field(default_factory=list)
    values: list[float] = field(default_factory=list)  # of each search, for seat 0
    cuts: list[bool] = field(default_factory=list)  # where no later value passes back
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
        explores = self.rng.random() < self.random_moves
        move = self.rng.choice(_GAME.moves(self.position)) if explores else best.move
        after = _GAME.play(self.position, move)
        self.position = _GAME.chance(after, self.seed, self.turn + 1)
        self.boundary = None if self.position is after else after
        at_trusted_end = self.trusts_ends and self.boundary is not None
        self.cuts.append(explores or at_trusted_end)
        if at_trusted_end and not explores:  # this search has just valued it
            self.states.append(after.tobytes())
            self.searches.append(self.turn)
            self.boundary = None
        self.turn += 1
        return not _GAME.outcome(self.position)

    def rows(self, decay: float, features: FeatureSet) -> Columns:
        outcome = _GAME.outcome(self.position)
        kept = len(self.states) if outcome else 0
        score, margin = outcome or (0.5, 0)
        states = np.frombuffer(bytearray().join(self.states), STATE)[:kept]
        signs = 1 - 2 * states["to_move"].astype(np.int16)
        decays = [0.0 if cut else decay for cut in self.cuts]
        returns = lambda_returns(self.values, decays, end=float(margin))
        return {
            "features": encode(states, features),
            "eval": signs * np.array(returns, np.float32)[self.searches[:kept]],
            "margin": (signs * margin).astype(np.int16),
            "result": (signs * (2 * score - 1)).astype(np.int8),
        }
