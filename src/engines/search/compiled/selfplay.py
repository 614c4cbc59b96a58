"""Training rows from the compiled search's games against itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import NonNegativeInt, PositiveInt

from ....settings import checked, loaded
from ...inference.backends import Backend
from ...inference.features import FeatureSet
from ...inference.module_network import ModuleNetwork
from ...inference.network import Network
from ...interface import Budget, Columns, DataSource, Player
from ...selfplay import Found, GameLabeller, Record, Share, lambda_returns, record_games
from ..tree import TreeSelfPlay
from .engine import CompiledNet
from .game import CompiledGame, Position
from .player import CompiledPlayer

_NODES_A_SIMULATION = 10


@checked
class CompiledSelfPlay(DataSource):
    """A row with the state of each position played. Labels are for seat 0.

    A game with more seats or with hidden cards gets the policy search's rows instead.
    """

    plays: CompiledGame
    net: Path | Network | None = None
    """Without one, only what the search can prove guides the moves."""
    nodes: PositiveInt = 1000
    """For each move. A simulation of the policy search counts as ten."""
    opening_moves: NonNegativeInt = 12
    """A game begins with a random number of random moves, up to this."""
    random_moves: Share = 0.1
    """The share of later moves that are played at random, after the search has labelled them."""
    td_lambda: Share = 0.8
    """The weight in a row's `eval` of the next position's, unless a random move led there."""

    @cached_property
    def _by_policy(self) -> TreeSelfPlay | None:
        if not self.plays.needs_policy:
            return None
        shared = {
            key: getattr(self, key) for key in ("plays", "games", "random_moves", "td_lambda")
        }
        openings = None if self.plays.hides else min(self.opening_moves, 500)
        nodes = -(-self.nodes // _NODES_A_SIMULATION)
        return TreeSelfPlay(net=self.network, nodes=nodes, opening_moves=openings, **shared)

    @loaded
    def engine(self) -> CompiledNet:
        backend: Backend = "torch" if isinstance(self.net, ModuleNetwork) else "cpu"
        return CompiledNet(plays=self.plays, net=self.net, backend=backend)

    @property
    def features(self) -> FeatureSet:
        return self.plays.features

    @property
    def positions_of(self) -> CompiledGame | None:
        return None if self.plays.needs_policy else self.plays

    @property
    def batch_size(self) -> int:
        return self._by_policy.batch_size if self._by_policy else 1

    def findings(self, shards: Sequence[Columns]) -> dict[str, Any]:
        return self._by_policy.findings(shards) if self._by_policy else {}

    @property
    def network(self) -> Network | None:
        return self.engine.network

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        if self._by_policy:
            return self._by_policy.start()
        engine = self.engine.tree or replace(
            self.engine, net=self.network or _network_of_zeros(self.features), table_mb=1
        )
        return partial(
            record_games,
            partial(_Labeller, self, engine.start()),
            at_once=1,  # the player remembers its searches
            opening_moves=self.opening_moves,
            random_moves=self.random_moves,
        )


def _network_of_zeros(features: FeatureSet) -> Network:
    outputs = 1 if features.bucket is None else features.limits[features.bucket] + 1
    shapes = (1, len(features)), (outputs, 1)
    return Network.of(
        features,
        weights=tuple(np.zeros(shape, np.float32) for shape in shapes),
        biases=tuple(np.zeros(shape[0], np.float32) for shape in shapes),
    )


class _Labeller(GameLabeller[Position]):
    game: CompiledGame

    def __init__(
        self, source: CompiledSelfPlay, player: Player[Position], seeds: Sequence[int]
    ) -> None:
        super().__init__(source.plays, seeds)
        self._player, self._budget = player, Budget(source.nodes)
        self._is_taught = source.network is not None
        self._decay = source.td_lambda if self._is_taught else 1.0
        player.new_game(seeds[0])

    def find(self, records: list[Record]) -> list[Found]:
        """A search's `notes` say whether it told the moves apart."""
        (record,) = records
        move, value = self._best(record.position)
        if value == 0 and not self._is_taught:
            return [Found(self.random_move(record), value, notes=False)]
        return [Found(move, -value if self.game.to_move(record.position) else value, True)]

    def _best(self, position: Position) -> tuple[str, float]:
        if isinstance(self._player, CompiledPlayer):  # far quicker than a whole `Analysis`
            move, value = self._player.best(position, self._budget)
            return self.game.move_text(move), value
        choice = self._player.analyze(position, self._budget).choices[0]
        return choice.move, choice.value or 0.0

    def random_move(self, record: Record) -> str:
        return self.game.move_text(record.rng.choice(self.game.candidates(record.position)))

    def label(self, record: Record) -> Columns:
        points = record.position.points
        turns = [] if points is None else record.turns  # a game that was cut off has no result
        decays = [0.0 if turn.strayed and turn.found.notes else self._decay for turn in turns]
        returns = lambda_returns([turn.found.value for turn in turns], decays, points)
        labelled = [(turn.position, returns[i]) for i, turn in enumerate(turns)]
        # The search also evaluates positions in which a chance event is due.
        labelled += [
            (t.after, returns[i + 1]) for i, t in enumerate(turns) if t.after.probabilities
        ]
        states = self.game.states([position for position, _ in labelled])
        labels = [value for _, value in labelled]
        return {
            "position": states.view(np.uint8).reshape(-1, states.itemsize),
            "eval": np.array(labels, np.float32),
            "margin": np.full(len(labels), points or 0, np.float32),
            "result": np.full(len(labels), np.sign(points or 0), np.int8),
        }
