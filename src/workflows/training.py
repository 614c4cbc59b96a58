"""Training on a data source: its shards, generated if need be, or a replay buffer."""

import difflib
from dataclasses import dataclass
from pathlib import Path

from ..data.dataset import Dataset, open_shards
from ..data.gendata import generate, unfinished_seed
from ..data.shards import PATTERN
from ..engines.backgammon.sources import SelfPlay
from ..engines.interface import DataSource
from ..errors import UserError
from ..models.margin import MarginModel
from ..models.trainer import Fitted, LightningTrainer
from ..runs.console import log
from ..runs.executor import Executor
from ..runs.result import Result
from ..runs.run import Job, Run
from .learning import Learning


@dataclass(frozen=True, kw_only=True)
class Training(Learning, Job):
    data: DataSource

    def __post_init__(self) -> None:
        self.model.check_rows(self.data.features)
        super().__post_init__()
        if self.data.dir:
            _check_data_folder(self.data.dir)
        stored = self.data.dir and any(self.data.dir.glob(PATTERN))
        if isinstance(self.model, MarginModel) and not stored:
            self.model.check_labels(self.data.labels)

    def check_alone(self) -> None:
        """Refuse what makes sense only as a generation of self-play."""
        if isinstance(self.data, SelfPlay) and self.data.net and not self.data.dir:
            raise UserError("data.net is for gendata; to begin from a net, set model.init")

    def run(self, run: Run) -> Result:
        if isinstance(self.data, SelfPlay) and not self.data.dir:
            return self.report(self._fit_by_replay(self.data, run), None, run)
        data = self.dataset(run)
        return self.report(self.fit_on(data, run), data, run)

    def _fit_by_replay(self, source: SelfPlay, run: Run) -> Fitted:
        from ..datamodules.replay import ReplayDataModule
        from ..models.fit import fit

        trainer = self.trainer
        assert isinstance(trainer, LightningTrainer)
        executor = run.executor if trainer.devices == 1 else Executor(workers=1)  # DDP copies it
        data = ReplayDataModule(source, trainer.max_epochs, trainer.batch_size, run.seed, executor)
        return fit(trainer, self.model, data, data, run)

    def dataset(self, run: Run) -> Dataset:
        """The shards in `data.dir`, or else generated ones."""
        assert run.folder
        folder = self.data.dir or run.folder / "data"
        unfinished = unfinished_seed(folder)
        if not self.data.dir or not any(folder.glob(PATTERN)) or unfinished == run.seed:
            log.info(f"Training data: {self.data.games:,} games, in {folder}")
            return Dataset(generate(self.data, folder, run))
        if unfinished is not None:
            run.warn(f"the generation of {folder} is unfinished; training on the shards so far")
        return Dataset(open_shards(folder))


def _check_data_folder(folder: Path) -> None:
    """Generating takes minutes, so don't begin it over a slip of the keyboard."""
    if folder.is_file():
        raise UserError(f"data.dir={folder} is a file, not a folder of shards")
    if any((folder / "data").glob(PATTERN)) and not any(folder.glob(PATTERN)):
        raise UserError(f"data.dir={folder} has no shards; did you mean {folder / 'data'}?")
    if not folder.exists():
        others = {shard.parent.name for shard in folder.parent.glob(f"*/{PATTERN}")}
        for close in difflib.get_close_matches(folder.name, others, n=1):
            raise UserError(
                f"data.dir={folder} does not exist; did you mean {folder.with_name(close)}? "
                "To generate data there, create the folder first"
            )
