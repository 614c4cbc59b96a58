"""The gendata command: a data source's games, as shards in the run folder."""

from dataclasses import dataclass

from ..datamodules.gendata import generate
from ..engines.interface import DataSource
from ..errors import UserError
from ..runs.result import Metric, Result
from ..runs.run import Run


@dataclass(frozen=True)
class Gendata:
    data: DataSource

    def __post_init__(self) -> None:
        if self.data.dir is not None:
            raise UserError("data.dir is for train; gendata writes its shards to out=")

    def run(self, run: Run) -> Result:
        assert run.folder
        shards, features = generate(self.data, run.folder, run), self.data.features
        metrics = {
            "rows": Metric(sum(shard.rows for shard in shards), n=self.data.games),
            "games": Metric(self.data.games),
            "shards": Metric(len(shards)),
            "megabytes": Metric(sum(shard.path.stat().st_size for shard in shards) / 1e6),
        }
        title = f"{self.data.games:,} games of {features.game}, as '{features.name}' features"
        return Result(title, metrics, notes=[f"To train on them: data.dir={run.folder}"])
