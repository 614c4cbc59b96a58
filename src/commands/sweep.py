"""A sweep: one seed and a folder each for its runs, and a table of them at the end."""

from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Literal

import hydra
from hydra.core.hydra_config import HydraConfig

from ..errors import UserError
from ..runs.console import log, print_table
from ..runs.folder import Manifest, new_folder
from ..runs.lifecycle import Options
from ..runs.report import write_page
from ..runs.result import Intervals, Metric, Result, Table
from .objects import job_of, options_of, settings_of
from .overrides import parse, shipped, swept_words


def requested_folder(options: Options, mode: Literal["run", "sweep"]) -> Path | None:
    """`out`, or Hydra's own name for it: `hydra.run.dir` or `hydra.sweep.dir`."""
    folder = str(getattr(HydraConfig.get(), mode).dir)
    if folder == shipped("run")["hydra"][mode]["dir"]:
        return options.out
    if options.out:
        raise UserError(f"out and hydra.{mode}.dir both name the folder; give one of them")
    return Path(folder)


@dataclass
class Sweep:
    """The runs of one command line."""

    command: str
    key: str
    seed: int
    folder: Path | None = None
    swept_keys: list[str] | None = None
    """None if the command line is a single run."""
    runs: list[tuple[list[str], Result | None]] = field(default_factory=list)
    """The swept values of each run, and its result unless it failed."""

    def join(self, words: list[str], options: Options) -> Path | None:
        """The folder of the run that is about to start."""
        state = HydraConfig.get()
        self.folder = requested_folder(options, "sweep")
        name = str(state.job.num if state.sweep.subdir == "." else state.sweep.subdir)
        if self.folder is None and state.sweep.subdir != ".":
            raise UserError("hydra.sweep.subdir needs hydra.sweep.dir or out")
        if state.job.num == 0:
            words = [*words, *(f"{k}={v}" for k, v in (state.sweeper.get("params") or {}).items())]
            swept = [override for override in map(parse, words) if override.is_sweep_override()]
            self.swept_keys = [override.get_key_element() for override in swept]
            for overrides in product(*map(swept_words, words)):  # a late run's slip stops the first
                settings = settings_of(self.command, hydra.compose(self.command, list(overrides)))
                options_of(settings)
                job_of(settings)
            if self.folder and (earlier := Manifest.load(self.folder / name)):
                self.seed = earlier.seed
        return self.folder and self.folder / name

    def add(self, overrides: list[str], result: Result | None) -> None:
        given = dict(word.partition("=")[::2] for word in overrides)
        self.runs.append(([given.get(key, "") for key in self.swept_keys or ()], result))

    def report(self) -> None:
        """Print the table of the runs so far, and write it as sweep.html."""
        if self.swept_keys is None or not self.runs:
            return
        keys = [key.lstrip("+") for key in self.swept_keys]
        rows, estimates = [], dict[str, dict[str, Metric]]()
        for values, result in self.runs:
            if result is None:
                rows.append((*values, "", "", "", "", "failed"))
                continue
            name, metric = result.headline
            rows.append((*values, name, *metric.cells(), result.verdict or ""))
            label = " ".join(f"{key}={value}" for key, value in zip(keys, values, strict=True))
            estimates.setdefault(name, {})[label] = metric
        table = Table("Runs", (*keys, "metric", "value", "95% interval", "n", "verdict"), rows)
        title = f"Sweep of {self.command} over {', '.join(keys) or 'one setting'}"
        print(f"\n{title}\n")
        print_table(table.header, table.rows)
        charts = [Intervals(name, name, by_run) for name, by_run in estimates.items()]
        path = (self.folder or new_folder(Path("outputs"), "sweep")) / "sweep.html"
        write_page(path, title, [table, *charts])
        log.info(f"Sweep: {path}")
