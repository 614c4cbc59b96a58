"""Training rows for three and four players, from games of a network against itself."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from ...settings import checked, loaded
from ..compiler.jit import int64, kernel
from ..inference.cpu.simd import aligned
from ..inference.network import Network
from ..interface import Columns, DataSource
from ..selfplay import Labeller, Share, lambda_returns, record_games
from .game import Azul
from .multiplayer.evaluation import (
    EVALUATOR,
    attach,
    check_multiplayer_network,
    prospect,
    rate_moves,
)
from .multiplayer.features import secured, write_features
from .multiplayer.layout import MULTIPLAYER, WIDTH
from .rules.moves import fill_factories, make_move
from .rules.state import FACTORY_TILES, MAX_SEATS, MULTIPLAYER_PLIES, factories_for

_PLY = np.dtype(
    [
        ("prospects", "f4", MAX_SEATS),  # after the move
        ("mover", "i4"),
        ("is_random", "i4"),
        ("seats", "i4", 2),  # those that get a row: the mover and one other
        ("secured", "f4", 2),
        ("rows", "u1", (2, WIDTH)),
    ]
)


@checked
class AzulMultiplayerGames(DataSource):
    """Two rows for the position after each move. Each seat plays for its own best prospect."""

    labels = ("eval",)
    features = MULTIPLAYER
    batch_size = 50

    net: Path | Network | None = None
    """With None, each seat plays for the points that it can secure at once."""
    players: Annotated[tuple[Annotated[int, Field(ge=3, le=MAX_SEATS)], ...], Field(min_length=1)]
    """Each game draws its number of seats from these."""
    explore: Share = 0.8
    """The chance that one move of a round is played at random."""
    td_lambda: Share = 0.9
    """The weight in a row's `eval` of the next position's, unless its seat explored in between."""

    @loaded
    def network(self) -> Network | None:
        network = Network.load(self.net) if isinstance(self.net, Path) else self.net
        if network:
            check_multiplayer_network(network)
        return network

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        evaluator = aligned(np.zeros(1, EVALUATOR))
        memory = evaluator, attach(evaluator, self.network or _blank_network())
        begin = partial(_Game, self, memory)
        return partial(record_games, begin, at_once=1, random_moves=self.explore)


def _blank_network() -> Network:
    weights = np.zeros((1, WIDTH), np.float32), np.zeros((1, 1), np.float32)
    return Network.of(MULTIPLAYER, weights=weights, biases=(np.zeros(1, np.float32),) * 2)


@kernel
def _play_round(
    evaluators: np.ndarray, states: np.ndarray, luck: np.ndarray, explores: bool, plies: np.ndarray
) -> int:
    """Deal and play a round in place; fill `plies` and count them. `luck` is [3, tiles dealt]."""
    evaluator, state, count = evaluators[0], states[0], 0
    fill_factories(state, luck[0])
    random_ply = int(luck[1, 0] * MAX_SEATS * state.seats) if explores else -1
    while state.table:
        ply, moves = plies[count], rate_moves(evaluator, state)
        ply.mover, ply.is_random = state.to_move, count == random_ply
        choice = int(luck[1, 1] * moves) if ply.is_random else evaluator.ratings[:moves].argmax()
        make_move(state, int64(evaluator.moves[choice]))
        for seat in range(state.seats):
            ply.prospects[seat] = prospect(evaluator, state, seat)
        other = ply.mover + 1 + int(luck[2, count] * (state.seats - 1))
        ply.seats[0], ply.seats[1] = ply.mover, other % state.seats
        for index in range(2):
            seat, row = int64(ply.seats[index]), int64(ply.rows[index].ctypes.data)
            write_features(state, seat, evaluator.cache, row)
            ply.secured[index] = secured(state, seat)
        count += 1
    return count


class _Game(Labeller):
    """One game, in which a turn is a whole round."""

    max_turns = 8  # a game in which no row can be finished would go on for ever

    def __init__(
        self, source: AzulMultiplayerGames, memory: tuple[np.ndarray, object], seeds: Sequence[int]
    ) -> None:
        self._source, self._evaluator = source, memory[0]
        self.rngs = [rng := np.random.default_rng(seeds[0])]
        seats = source.players[rng.integers(len(source.players))]
        self._states, self._dealt = Azul().with_seats(seats).initial(), factories_for(seats)
        self._rounds: list[bytes] = []

    def search(self, games: list[int], turn: int) -> None:
        """`play` chooses the moves too, in one compiled call."""

    def play(self, games: list[int], turn: int, at_random: list[bool]) -> list[bool]:
        luck = self.rngs[0].random((3, FACTORY_TILES * self._dealt))
        plies = np.zeros(MULTIPLAYER_PLIES, _PLY)
        count = _play_round(self._evaluator, self._states, luck, at_random[0], plies)
        self._rounds.append(plies[:count].tobytes())
        return [not self._states["over"][0]]

    def rows(self) -> list[Columns]:
        plies = np.frombuffer(b"".join(self._rounds), _PLY)
        prospects, later, kept = plies["prospects"], plies[1:], plies[:-1]
        # A random move says nothing of its seat's prospect before it, which then stands.
        is_cut = later["is_random"][:, None] & (later["mover"][:, None] == np.arange(MAX_SEATS))
        best = np.where(is_cut, prospects[:-1], prospects[1:])
        decays = self._source.td_lambda * (1 - is_cut)
        returns = np.array(lambda_returns(best, decays, prospects[-1], prospects[1:])[:-1])
        values = np.take_along_axis(returns, kept["seats"], axis=1) - kept["secured"]
        features = kept["rows"].reshape(-1, WIDTH)
        return [{"features": features, "eval": values.astype(np.float32).ravel()}]
