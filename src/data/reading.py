"""From a shard's stored rows to those that a network over some feature set learns from."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..engines.games import game_named
from ..engines.inference.features import FeatureSet
from ..engines.interface import Columns, Game
from ..errors import UserError
from .shards import Shard, record_layout


class RowReader:
    """Picks the features out of stored ones, or makes them from stored positions."""

    def __init__(
        self, shards: Sequence[Shard], features: FeatureSet, game: Game[Any] | None = None
    ) -> None:
        """`game` is needed unless its name finds it."""
        self._features, self._game = features, game
        self._spans: dict[str, list[slice]] = {}  # by stored set; far faster than an index
        self._orders = np.arange(len(features))[None]  # the plain one, then each symmetry's
        for shard in shards:
            if shard.game != features.game:
                raise UserError(f"the data is for {shard.game}, and the model for {features.game}")
            if shard.record:
                self._check_record(shard)
            elif shard.features not in self._spans:
                self._spans[shard.features] = self._spans_in(shard)
        if any(shard.record for shard in shards):
            self._orders = np.vstack([self._orders, *self.game.symmetries_of(features)])

    @property
    def game(self) -> Game[Any]:
        self._game = self._game or game_named(self._features.game)
        return self._game

    def _check_record(self, shard: Shard) -> None:
        if shard.record != (now := record_layout(self.game)):
            raise UserError(
                f"{shard.path} holds positions as {shard.record}, and {shard.game}'s state is "
                f"now {now}; play the games again"
            )

    def _spans_in(self, shard: Shard) -> list[slice]:
        stored = self._features
        if shard.features != stored.name:
            stored = self.game.feature_set(shard.features)
        if (width := shard.layout["features"][1][-1]) != len(stored):
            raise UserError(
                f"{shard.path} holds {width} features '{stored.name}', and the game now "
                f"has {len(stored)} of that name; give a changed feature set a new name"
            )
        columns = self._features.columns_in(stored)
        runs = np.split(columns, np.flatnonzero(np.diff(columns) != 1) + 1)
        return [slice(run[0], run[-1] + 1) for run in runs]

    def copies(self, shard: Shard) -> int:
        """The rows that each stored one becomes."""
        return len(self._orders) if shard.record else 1

    def rows(self, shard: Shard, stored: Columns) -> Columns:
        """`features` and labels for some of the shard's rows, each followed by its symmetries."""
        if not shard.record:
            parts = [stored["features"][:, span] for span in self._spans[shard.features]]
            return stored | {"features": np.hstack(parts) if parts[1:] else parts[0]}
        labels = {name: column for name, column in stored.items() if name != "position"}
        assert self.game.state_type is not None
        states = stored["position"].flatten().view(self.game.state_type)  # a copy, so aligned
        made = self.game.training_rows(states, labels, self._features)
        features, wanted = made.pop("features"), (len(states), len(self._features))
        if (features.dtype, features.shape) != (np.uint8, wanted):
            raise UserError(
                f"{type(self.game).__name__}.features_of must give uint8 {list(wanted)} for "
                f"'{self._features.name}', not {features.dtype} {list(features.shape)}"
            )
        if (copies := len(self._orders)) > 1:
            features = features.take(self._orders.ravel(), axis=1).reshape(-1, wanted[1])
            made = {name: column.repeat(copies, axis=0) for name, column in made.items()}
        return made | {"features": features}
