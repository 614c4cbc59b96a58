"""Training rows for the network that values a round's end, from self-play."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from pydantic import PositiveInt

from ...errors import SettingError
from ...settings import checked
from ..inference.network import Network
from ..interface import Columns, DataSource
from ..selfplay import Labeller, Share, lambda_returns, record_games
from .engines import AzulNet
from .game import Azul
from .round_end.layout import ROUND_END
from .rules import moves as rules
from .rules.state import DEALT, MAX_MOVES, MAX_PLIES, STATE
from .search.player import SearchPlayer

_START = Azul().initial().tobytes()


@checked
class AzulRoundEnds(DataSource):
    """A row for each position between two rounds. Its `eval` is for the side that starts the next,
    by the engine's value of that round's end."""

    labels = ("eval",)
    features = ROUND_END
    positions_of = Azul()
    batch_size = 50

    engine: AzulNet
    nodes: PositiveInt = 200
    """For each move. 1 plays by the network alone."""
    explore: Share = 0.35
    """The chance that a game goes on from another end of a round than the one that was played: a
    random move takes the place of one of the round's, and the network alone finishes it."""
    td_lambda: Share = 0.5
    """The weight in a row's `eval` of the next row's, unless the game explored in between."""

    def __post_init__(self) -> None:
        if self.engine.batch_size > 1 or self.engine.depth:
            raise SettingError("engine", "must be azul_net with no batch and no depth")

    @property
    def network(self) -> Network:
        return self.engine.round_end_network or self.engine.network

    def played_by(self, network: Network) -> "AzulRoundEnds":
        if network.features != ROUND_END.name:
            return self
        return replace(self, engine=replace(self.engine, round_end_net=network))

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        player = self.engine.new_player(self.engine.table_mb)
        assert isinstance(player, SearchPlayer)
        return partial(
            record_games, partial(_Game, self, player), at_once=1, random_moves=self.explore
        )


class _Game(Labeller):
    """One game, in which a turn is a whole round. Values are for seat 0."""

    max_turns = 100  # players that never finish a row would go on for ever

    def __init__(self, source: AzulRoundEnds, player: SearchPlayer, seeds: Sequence[int]) -> None:
        self._source, self._player = source, player
        self._rng = np.random.default_rng(seeds[0])
        self.rngs, self._moves = [self._rng], 0  # those of the latest round
        self._positions = np.frombuffer(bytearray(_START * (MAX_PLIES + 1)), STATE)
        self._bytes = self._positions.view(np.uint8).reshape(MAX_PLIES + 1, -1)  # quick to copy
        self._starts: list[bytes] = []
        self._end_values: list[float] = []
        self._decays: list[float] = []
        player.new_game(seeds[0])

    def search(self, games: list[int], turn: int) -> None:
        self._starts.append(self._bytes[0].tobytes())
        rules.deal(self._positions, self._rng.random(DEALT))
        nodes = self._source.nodes if turn else 1  # the first round gives no row
        self._moves, value = self._player.play_round(self._positions, nodes)
        self._end_values.append(value)

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        explores = at_random[0] and not self._positions["over"][self._moves]
        self._decays.append(0.0 if explores else self._source.td_lambda)
        last = self._play_another_end(self._moves) if explores else self._moves
        self._bytes[0] = self._bytes[last]
        return [not self._positions["over"][0]]

    def _play_another_end(self, moves: int) -> int:
        self._bytes[0] = self._bytes[self._rng.integers(moves)]
        legal = np.empty(MAX_MOVES, np.int32)
        count = rules.legal_moves(self._positions, legal, True)
        rules.play(self._positions, int(legal[self._rng.integers(count)]))
        return self._player.play_round(self._positions, 1)[0]

    def rows(self) -> list[Columns]:
        states = np.frombuffer(bytearray().join(self._starts[1:]), STATE)
        returns = lambda_returns(self._end_values, self._decays, end=self._end_values[-1])
        values = (1 - 2 * states["to_move"].astype(np.int16)) * np.array(returns[1:-1], np.float32)
        return [{"position": states.view(np.uint8).reshape(-1, STATE.itemsize), "eval": values}]
