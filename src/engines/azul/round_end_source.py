"""Training rows for the network that values a round's end, from self-play."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...errors import UserError, at_least, between
from ..inference.features import FeatureSet
from ..inference.network import Network
from ..interface import Columns, DataSource
from ..selfplay import GameBatch, lambda_returns, play_games
from .engines import AzulNet
from .game import Azul
from .round_end.features import encode
from .round_end.layout import ROUND_END
from .rules import moves as rules
from .rules.state import FACTORY_TILES, MAX_MOVES, MAX_PLIES, SIZE, STATE
from .search.player import SearchPlayer

_START = Azul().initial().tobytes()
_DEALT = SIZE * FACTORY_TILES


@dataclass(frozen=True, kw_only=True)
class AzulRoundEnds(DataSource):
    """A row for each position between two rounds. Its `eval` is what the rest of the game adds to
    the starter's lead, by the engine's value of the next round's end."""

    labels = ("eval",)

    engine: AzulNet
    nodes: int = 200
    """For each move. 1 plays by the network alone."""
    explore: float = 0.35
    """The chance that a game goes on from another end of a round than the one that was played: a
    random move takes the place of one of the round's, and the network alone finishes it."""
    td_lambda: float = 0.5
    """The weight in a row's `eval` of the next row's, unless the game explored in between."""

    def __post_init__(self) -> None:
        super().__post_init__()
        at_least(1, nodes=self.nodes)
        between(0, 1, explore=self.explore, td_lambda=self.td_lambda)
        if self.engine.batch_size > 1 or self.engine.depth:
            raise UserError("engine must be azul_net with no batch and no depth")

    @property
    def features(self) -> FeatureSet:
        return ROUND_END

    @property
    def batch_size(self) -> int:
        return 50

    @property
    def network(self) -> Network:
        return self.engine.round_end_network or self.engine.network

    def played_by(self, network: Network) -> "AzulRoundEnds":
        if network.features != ROUND_END.name:
            return self
        return replace(self, engine=replace(self.engine, round_end_net=network))

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        player = self.engine.start()
        assert isinstance(player, SearchPlayer)
        return partial(play_games, partial(_Game, self, player), at_once=1)


class _Game(GameBatch):
    """One game, in which a turn is a whole round. Values are for seat 0."""

    max_turns = 100  # players that never finish a row would go on for ever

    def __init__(self, source: AzulRoundEnds, player: SearchPlayer, seeds: Sequence[int]) -> None:
        self._source, self._player = source, player
        self._rng = np.random.default_rng(seeds[0])
        self._positions = np.frombuffer(bytearray(_START * (MAX_PLIES + 1)), STATE)
        self._bytes = self._positions.view(np.uint8).reshape(MAX_PLIES + 1, -1)  # quick to copy
        self._starts: list[bytes] = []
        self._end_values: list[float] = []
        self._decays: list[float] = []
        player.new_game(seeds[0])

    def move(self, games: list[int], turn: int) -> list[bool]:
        start = self._bytes[0].tobytes()
        rules.deal(self._positions, self._rng.random(_DEALT))
        # The first round gives no row, so it is not worth a search.
        moves, value = self._player.play_round(self._positions, self._source.nodes if turn else 1)
        explores = self._rng.random() < self._source.explore and not self._is_over(moves)
        if turn:
            self._starts.append(start)
            self._end_values.append(value)
            self._decays.append(0.0 if explores else self._source.td_lambda)
        if explores:
            moves = self._play_another_end(moves)
        self._bytes[0] = self._bytes[moves]
        return [not self._is_over(0)]

    def _is_over(self, index: int) -> bool:
        return bool(self._positions["over"][index])

    def _play_another_end(self, moves: int) -> int:
        self._bytes[0] = self._bytes[self._rng.integers(moves)]
        legal = np.empty(MAX_MOVES, np.int32)
        count = rules.legal_moves(self._positions, legal, True)
        rules.play(self._positions, int(legal[self._rng.integers(count)]))
        return self._player.play_round(self._positions, 1)[0]

    def rows(self) -> list[Columns]:
        states = np.frombuffer(bytearray().join(self._starts), STATE)
        features, leads = encode(states)
        returns = lambda_returns(self._end_values, self._decays, end=self._end_values[-1])
        values = (1 - 2 * states["to_move"].astype(np.int16)) * np.array(returns[:-1], np.float32)
        return [{"features": features, "eval": values - leads}]
