"""Which kind of training the train command's config asks for."""

from ..data.table.source import TableData
from ..engines.interface import DataSource
from ..errors import UserError
from ..models.model import Model
from ..models.trainer import Trainer
from ..runs.run import Job
from .generations import Generations, SelfPlay
from .table_training import TableTraining
from .training import Training


def training(
    *,
    model: Model,
    data: DataSource | TableData,
    trainer: Trainer,
    match: Job | None = None,
    selfplay: SelfPlay | None = None,
) -> Job:
    if isinstance(data, TableData):
        if selfplay:
            raise UserError("selfplay needs data that a network plays, not a table")
        return TableTraining(model=model, data=data, trainer=trainer, match=match)
    single = Training(model=model, data=data, trainer=trainer, match=match)
    if selfplay and selfplay.generations:
        return Generations(single, selfplay)
    single.check_alone()
    return single
