"""The gendata command: a data source's games, as shards in the run folder."""

from typing import Literal

from ..data.gendata import check_no_replay, generate
from ..engines.interface import DataSource
from ..errors import SettingError, UserError
from ..runs.result import Metric, Result
from ..runs.run import Job, Run
from ..settings import checked


@checked(kw_only=False)
class Gendata(Job):
    extendable = ("data.games",)
    changeable = ("table",)

    data: DataSource
    table: Literal["csv", "csv.gz", "parquet"] | None = None
    """Also write the rows as a table of this kind."""

    def __post_init__(self) -> None:
        if self.data.dir is not None:
            raise UserError("data.dir is for train; gendata writes its shards to out=")
        if self.table and not self.data.tabular:
            raise SettingError(
                "table", f"is not available: {self.data.features.game} rows are not flat"
            )

    def run(self, run: Run) -> Result:
        assert run.folder
        check_no_replay(self.data)
        shards, features = generate(self.data, run.folder, run), self.data.features
        metrics = {
            "rows": Metric(sum(shard.rows for shard in shards), n=self.data.games),
            "games": Metric(self.data.games),
            "shards": Metric(len(shards)),
            "megabytes": Metric(sum(shard.path.stat().st_size for shard in shards) / 1e6),
        }
        held = "positions" if self.data.positions_of else f"'{features.name}' features"
        title = f"{self.data.games:,} games of {features.game}, as {held}"
        notes = [f"To train on them: data.dir={run.folder}"]
        if self.table:
            from ..data.table.export import write_table

            write_table(path := run.folder / f"table.{self.table}", shards, self.data)
            notes.append(f"Table: {path}")
        return Result(title, metrics, notes=notes)
