"""Which kind of training the train command's config asks for."""

from collections.abc import Callable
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
    optimizer: Callable[..., Any] | None = None,
    scheduler: Callable[..., Any] | None = None,
    callbacks: dict[str, Any] | None = None,
    datamodule: Callable[..., Any] | None = None,
    match: Job | None = None,
    selfplay: SelfPlay | None = None,
) -> Job:
    notes: list[str] = []
    if isinstance(data, TableData):
        if selfplay:
            raise UserError("selfplay needs data that a network plays, not a table")
        game = model.game
        model, notes = model_for_table(model, data)
        if model.game is not game:
            match = None
    single = Training(
        model=model,
        data=data,
        trainer=trainer,
        optimizer=optimizer,
        scheduler=scheduler,
        callbacks=callbacks,
        datamodule=datamodule,
        match=match,
        notes=tuple(notes),
    )
    if selfplay and selfplay.generations:
        return Generations(single, selfplay)
    single.check_alone()
    return single
