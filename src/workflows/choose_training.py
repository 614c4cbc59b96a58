"""Which kind of training the train command's config asks for."""

from dataclasses import replace
from typing import Any

from ..data.table.source import TableData
from ..engines.interface import DataSource
from ..errors import UserError
from ..models.model import Model
from ..models.table import model_for_table
from ..models.trainer import Trainer
from ..runs.run import Job
from .generations import Generations, SelfPlay
from .training import Training


def training(
    *,
    model: Model,
    data: DataSource | TableData,
    trainer: Trainer,
    match: Job | None = None,
    selfplay: SelfPlay | None = None,
    **settings: Any,
) -> Job:
    """`settings` are the other arguments of `Training`."""
    for group, choice in (("optimizer", "adamw"), ("scheduler", "cosine")):
        if isinstance(settings.get(group), dict):
            raise UserError(f"{group}'s settings need a choice first, such as {group}={choice}")
    single = Training(model=model, data=data, trainer=trainer, match=match, **settings)
    if isinstance(single.data, TableData):
        if selfplay:
            raise UserError("selfplay needs data that a network plays, not a table")
        model, notes = model_for_table(single.model, single.data)
        match = single.match if model.feature_set == single.model.feature_set else None
        return replace(single, model=model, match=match, notes=tuple(notes))
    if selfplay and selfplay.generations:
        return Generations(single, selfplay)
    return single
