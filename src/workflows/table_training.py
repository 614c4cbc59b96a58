"""Training on a user's table, whose columns decide the inputs and which labels there are."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..data.dataset import Dataset
from ..data.table.source import TableData
from ..engines.inference.features import FeatureSet
from ..errors import UserError
from ..models.margin import MarginModel
from ..models.model import Model
from ..models.trainer import Trainer
from ..runs.result import Result
from ..runs.run import Job, Run
from .learning import Learning


@dataclass(frozen=True)
class _Columns:
    """Stands in for the game of a table that belongs to none."""

    features: FeatureSet
    name = "table"

    def feature_set(self, name: str) -> FeatureSet:
        return self.features


@dataclass(frozen=True, kw_only=True)
class TableTraining(Job):
    model: Model
    data: TableData
    trainer: Trainer
    match: Job | None
    learning: Learning = field(init=False, repr=False)
    notes: list[str] = field(default_factory=list, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.model, MarginModel):
            raise UserError(f"data=table trains a value in points, which {self.model.name} is not")
        changes, match = self._for_labels(self.model), self.match
        wanted, present = set(self.model.feature_set.labels), set(self.data.layout.features)
        if missing := sorted(wanted - present):
            if len(missing) < len(wanted) / 2:
                raise UserError(
                    f"{self.data.path} lacks {len(missing)} of the columns of "
                    f"{self.model.game.name} features '{self.model.features}', such as {missing[0]}"
                )
            changes |= {"game": _Columns(self.data.own_features()), "features": "table"}
            match = None
            self.notes.append(
                f"The columns are not {self.model.game.name}'s features, so there is no match. "
                "The network's inputs are the feature columns, sorted by name."
            )
        elif others := sorted(present - wanted):
            self.notes.append(f"Columns that the model does not take: {', '.join(others)}.")
        model = replace(self.model, **changes)
        object.__setattr__(
            self, "learning", Learning(model=model, trainer=self.trainer, match=match)
        )

    def _for_labels(self, model: MarginModel) -> dict[str, Any]:
        labels = set(self.data.layout.labels)
        outcomes = [
            o for o, label in (("margin", "margin"), ("winner", "result")) if label in labels
        ]
        changes: dict[str, Any] = {}
        if "eval" not in labels or not outcomes:
            changes["value_mix"] = float("eval" in labels)
        if outcomes and model.outcome not in outcomes:
            changes["outcome"] = outcomes[0]
        for key, value in changes.items():
            if value != getattr(model, key):
                has = " and ".join(sorted(labels))
                self.notes.append(f"The table has only {has}, so model.{key} is {value}.")
        return changes

    def run(self, run: Run) -> Result:
        assert run.folder
        learning = self.learning
        data = Dataset(self.data.write_shards(run.folder / "data", learning.model.feature_set))
        result = learning.report(learning.fit_on(data, run), data, run)
        result.notes[:0] = self.notes
        return result
