"""A model fitted to a user's table, whose columns decide the inputs and which labels there are."""

from dataclasses import replace
from typing import Any

from ..data.table.source import TableData
from ..errors import UserError
from .margin import MarginModel
from .model import Model


def model_for_table(model: Model, table: TableData) -> tuple[MarginModel, list[str]]:
    """The model with the settings that the table allows, and notes on what was changed."""
    if not isinstance(model, MarginModel):
        raise UserError(f"data=table trains a value in points, which {model.name} is not")
    changes = _for_labels(model, set(table.layout.labels))
    has = " and ".join(sorted(table.layout.labels))
    notes = [
        f"The table has only {has}, so model.{key} is {value}."
        for key, value in changes.items()
        if value != getattr(model, key)
    ]
    own = model.feature_set
    wanted, present = set(own.labels), set(table.layout.features)
    if missing := sorted(wanted - present):
        if len(missing) < len(wanted) / 2:
            raise UserError(
                f"{table.path} lacks {len(missing)} of the columns of "
                f"{own.game} features '{own.name}', such as {missing[0]}"
            )
        changes |= {"game": None, "features": table.own_features()}
        notes.append(
            f"The columns are not {own.game}'s features, so there is no match. "
            "The network's inputs are the feature columns, sorted by name."
        )
    elif others := sorted(present - wanted):
        notes.append(f"Columns that the model does not take: {', '.join(others)}.")
    return replace(model, **changes), notes


def _for_labels(model: MarginModel, labels: set[str]) -> dict[str, Any]:
    outcomes = [o for o, label in (("margin", "margin"), ("winner", "result")) if label in labels]
    changes: dict[str, Any] = {}
    if "eval" not in labels or not outcomes:
        changes["value_mix"] = float("eval" in labels)
    if outcomes and model.outcome not in outcomes:
        changes["outcome"] = outcomes[0]
    return changes
