"""Training rows from an Azul engine's games against itself."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import PositiveInt

from ...errors import SettingError, UserError
from ...settings import checked
from ..inference.features import FeatureSet
from ..inference.network import Network
from ..interface import Budget, Columns, DataSource, Engine, Player
from ..selfplay import Found, GameLabeller, Record, Share, lambda_returns, record_games
from .engines import AzulNet, AzulRandom
from .features import BAG, OUTLOOK
from .game import Azul
from .rules.state import STATE


@checked
class AzulPositions(DataSource):
    """A row for each searched position that is not proven, and one for each round boundary."""

    positions_of = Azul()

    engine: Engine[Any]
    nodes: PositiveInt | None = 5000
    """For each move; None leaves the limit to the engine, such as its `depth`."""
    random_moves: Share = 0.05
    """The share of moves that are played at random, after the search has labelled them."""
    td_lambda: Share = 0.0
    """The weight in a row's `eval` of the next position's, unless a random move led there."""
    outlook: bool = False
    """Make the rows for a network with the `outlook` features, which plays beside one for a round's
    end. If the engine has one of those, its value of an end stands, and `td_lambda` brings in
    nothing from the next round."""

    def __post_init__(self) -> None:
        if isinstance(self.engine, AzulRandom):
            raise SettingError(
                "engine", "must value positions; for random play, use random_moves=1"
            )
        if self.engine.game.name != Azul.name:
            raise SettingError("engine", f"{self.engine.name} does not play Azul")

    @property
    def features(self) -> FeatureSet:
        return OUTLOOK if self.outlook else BAG

    @property
    def batch_size(self) -> int:
        return self.engine.batch_size

    @property
    def network(self) -> Network | None:
        return self.engine.network if isinstance(self.engine, AzulNet) else None

    def played_by(self, network: Network) -> "AzulPositions":
        assert isinstance(self.engine, AzulNet)
        return replace(self, engine=replace(self.engine, net=network))

    def start(self) -> Callable[[Sequence[int]], list[Columns]]:
        begin = partial(_Labeller, self, self.engine.start())
        return partial(record_games, begin, at_once=self.batch_size, random_moves=self.random_moves)


class _Labeller(GameLabeller[np.ndarray]):
    """A search's `notes` say whether its value is proven."""

    def __init__(
        self, source: AzulPositions, player: Player[np.ndarray], seeds: Sequence[int]
    ) -> None:
        super().__init__(Azul(), seeds)
        self._player, self._budget, self._source = player, Budget(source.nodes), source
        has_network = isinstance(source.engine, AzulNet) and source.engine.round_end_network
        self._trusts_ends = source.outlook and bool(has_network)
        self._explored: set[tuple[int, int]] = set()  # by seed and turn
        player.new_game(seeds[0])

    def random_move(self, record: Record) -> str:
        self._explored.add((record.seed, record.moves))
        return super().random_move(record)

    def find(self, records: list[Record]) -> list[Found]:
        positions, found = [record.position for record in records], []
        analyses = self._player.analyze_many(positions, self._budget)
        for position, analysis in zip(positions, analyses, strict=True):
            if (best := analysis.choices[0]).value is None:
                raise UserError("the engine gives no value, and the rows need one")
            value = -best.value if self.game.to_move(position) else best.value
            found.append(Found(best.move, value, notes=bool(best.proven)))
        return found

    def label(self, record: Record) -> Columns:
        outcome = self.game.outcome(record.position)
        turns = record.turns if outcome else []  # a game that was cut off has no result
        kept, decays = [], []  # each position with the index of the search that labels it
        for index, turn in enumerate(turns):
            if not turn.found.notes:
                kept.append((turn.position, index))
            was_dealt = index + 1 < len(turns) and turn.after is not turns[index + 1].position
            stands = was_dealt and self._trusts_ends
            explored = (record.seed, index) in self._explored
            decays.append(0.0 if explored or stands else self._source.td_lambda)
            # A boundary takes the value found after its deal even if that is proven: to leave
            # those out would pick boundaries by a deal that their features don't show.
            if was_dealt:
                kept.append((turn.after, index if stands and not explored else index + 1))
        score, margin = outcome or (0.5, 0)
        returns = lambda_returns([turn.found.value for turn in turns], decays, float(margin))
        states = np.frombuffer(bytearray().join(state.tobytes() for state, _ in kept), STATE)
        signs = 1 - 2 * states["to_move"].astype(np.int16)
        return {
            "position": states.view(np.uint8).reshape(-1, STATE.itemsize),
            "eval": signs * np.array([returns[index] for _, index in kept], np.float32),
            "margin": (signs * margin).astype(np.int16),
            "result": (signs * (2 * score - 1)).astype(np.int8),
        }
