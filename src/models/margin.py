"""A scalar value in points, learnt from the search's value and the game's end."""

from collections.abc import Callable, Container
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from ..data.dataset import Dataset
from ..data.shards import PATTERN
from ..engines.inference.features import FeatureSet
from ..engines.inference.heads import SCALAR, Head, policy, seats
from ..engines.interface import DataSource
from ..engines.search.tree import TreeGame, TreeSelfPlay
from ..errors import UserError
from ..settings import checked
from .model import Model, Rows, Share
from .optimization import Optimization

if TYPE_CHECKING:
    from .margin_module import MarginModule
    from .module import NetworkModule


class Task(NamedTuple):
    """A model's settings, made concrete by its data. Every trainer learns from this."""

    centre: np.ndarray  # the features' means
    scale: float  # the usual size of a value, in points
    target: dict[str, float]  # the weight of each label in the target
    actions: int = 0  # the width of the policy head, if there is one
    policy_weight: float = 0.0
    values: int = 1  # more is a value for each seat

    @property
    def heads(self) -> tuple[Head, ...]:
        value = SCALAR if self.values == 1 else seats(self.values)
        return (value, policy(self.actions)) if self.actions else (value,)


@checked
class MarginModel(Model):
    """Squared error against `value_mix` × the search value + the rest × the outcome."""

    value_mix: Share = 0.5
    outcome: Literal["margin", "winner"] = "margin"
    """`winner`: a win counts as the data's mean winning margin, whatever its own."""
    policy_weight: Annotated[float, Field(ge=1e-6, le=1e6)] = 0.5
    """Data with a `policy` column adds a policy head, whose cross-entropy has this weight
    beside the squared error of a value of the usual size."""
    loss: Callable[..., Any] | None = None
    """From values [N] and targets [N], in points, to their mean loss. None is the squared error."""

    @property
    def _outcome_label(self) -> str:
        return "margin" if self.outcome == "margin" else "result"

    @property
    def least_heads(self) -> tuple[Head, ...]:
        if not isinstance(game := self.game, TreeGame):
            return (SCALAR,)
        has_policy = game.needs_policy or game.with_features(self.feature_set.name) is not game
        return game.policy_heads if has_policy else (SCALAR,)

    def check_source(self, source: DataSource) -> None:
        if self.init and isinstance(source, TreeSelfPlay) and not source.net and self.parent:
            source = source.played_by(self.parent)  # whose heads decide what the rows hold
        super().check_source(source)
        if not (source.dir and any(source.dir.glob(PATTERN))):  # else the shards decide
            self._check_labels(source.labels)

    def _check_labels(self, labels: Container[str]) -> None:
        """Refuse data that lacks a part of the target."""
        for label, share in (("eval", self.value_mix), (self._outcome_label, 1 - self.value_mix)):
            if share and label not in labels:
                raise UserError(f"the data has no {label}; change model.value_mix or model.outcome")

    def task(self, data: Rows) -> Task:
        """From now on `data` gives this model's features."""
        if not isinstance(data, Dataset):
            raise UserError(f"{self.name} learns from shards, so it needs data.dir")
        data.use_features(self.feature_set, self.game)
        sample = data.sample()
        self._check_labels(sample)
        _check_limits(sample["features"], self.feature_set)
        worth = 1.0 if self.outcome == "margin" else _mean_winning_margin(data)
        target = {"eval": self.value_mix, self._outcome_label: (1 - self.value_mix) * worth}
        target = {label: weight for label, weight in target.items() if weight}
        values = sum(weight * sample[label].astype(np.float64) for label, weight in target.items())
        scale = float(np.sqrt(np.mean(np.square(values)))) or 1.0
        task = Task(
            centre=sample["features"].mean(axis=0),
            scale=scale,
            target=target,
            actions=sample["policy"].shape[1] if "policy" in sample else 0,
            policy_weight=self.policy_weight * scale**2,
            values=np.size(values) // len(sample["features"]),
        )
        self.check_parent(task.heads)
        return task

    def module_class(self) -> "type[MarginModule]":
        """A subclass may give a subclass of `MarginModule`, with its own `loss_of`."""
        from .margin_module import MarginModule

        return MarginModule

    def build_module(self, data: Rows, optimization: Optimization) -> "NetworkModule":
        task = self.task(data)
        loss = {"target": task.target, "policy_weight": task.policy_weight, "value_loss": self.loss}
        return self.new_module(
            self.module_class(), optimization, task.heads, task.scale, task.centre, **loss
        )


def _check_limits(rows: np.ndarray, features: FeatureSet) -> None:
    for label, limit, found in zip(features.labels, features.limits, rows.max(axis=0), strict=True):
        if found > limit:
            raise UserError(f"the feature {label} is {found} in the data, and its limit is {limit}")


def _mean_winning_margin(data: Rows) -> float:
    """Over the games that had a winner; 1 for data without margins."""
    total, games = 0.0, 0
    for columns in data.whole_columns():
        if columns.keys() >= {"margin", "result"}:
            _, first_rows = np.unique(columns["game"], return_index=True)
            won = first_rows[columns["result"][first_rows] != 0]
            total, games = total + np.abs(columns["margin"][won]).sum(dtype=float), games + len(won)
    return float(total / games) if games else 1.0
