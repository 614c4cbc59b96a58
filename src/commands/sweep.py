"""A sweep: its runs checked at the start, one seed for them all, and a table of them at the end."""

from contextlib import suppress
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from ..errors import UserError
from ..runs import report
from ..runs.console import log, logs_unless_refused, print_table
from ..runs.files import read_json
from ..runs.folder import Manifest
from ..runs.glossary import in_words, meaning
from ..runs.result import Intervals, Metric, Table
from .composing import hydra_errors
from .exit_status import exit_on_error
from .objects import job_of, options_of, settings_of
from .overrides import parse


def check_one_name(out: Path | None, folder: str, key: str) -> None:
    if out and out != Path(folder):
        raise UserError(f"out and {key} both name the folder; give one of them")


@dataclass
class Sweep:
    """What the runs of one command line share. A launcher may run them in other processes."""

    command: str
    key: str
    seed: int
    folder: Path | None = None
    """None if the command line is a single run."""
    swept_keys: list[str] = field(default_factory=list)

    def plan(self, config: DictConfig) -> None:
        """Refuse a late run's slip before the first run starts."""
        state = config.hydra
        words = [f"{key}={value}" for key, value in (state.sweeper.get("params") or {}).items()]
        overrides = [parse(word) for word in (*words, *state.overrides.task)]
        choices = [_values(override) for override in overrides]
        is_grid = state.sweeper._target_.endswith(".BasicSweeper")
        # Another sweeper draws a few of very many runs, so the extremes must do.
        extremes = [tuple(each[end] for each in choices) for end in (0, -1)]
        first = deepcopy(config)  # for `${hydra:…}` in the settings
        first.hydra.job.num = first.hydra.job.id = 0
        first.hydra.runtime.output_dir = state.sweep.dir
        HydraConfig.instance().set_config(first)
        for run in product(*choices) if is_grid else extremes:
            with logs_unless_refused(keep=False):
                settings = settings_of(
                    self.command, hydra.compose(state.job.config_name, list(run))
                )
                check_one_name(options_of(settings).out, state.sweep.dir, "hydra.sweep.dir")
                job_of(settings)
        self.swept_keys = [o.get_key_element() for o in overrides if o.is_sweep_override()]
        self.folder = Path(state.sweep.dir)
        begun = next((run for _, run in self._runs()), None) or Manifest.load(self.folder / "0")
        self.seed = begun.seed if begun else self.seed

    def _runs(self) -> list[tuple[Path, Manifest]]:
        found = []
        for path in self.folder.rglob("run.json") if self.folder else ():
            with suppress(UserError):  # another run's damaged file
                manifest = Manifest.load(path.parent)
                if manifest and manifest.sweep and manifest.sweep["key"] == self.key:
                    found.append((manifest.sweep["number"], path.parent, manifest))
        return [(folder, manifest) for _, folder, manifest in sorted(found)]

    def report(self) -> None:
        """Print the table of the runs so far, and write it as sweep.html."""
        if not (self.folder and (runs := self._runs())):
            return
        keys = [key.lstrip("+") for key in self.swept_keys]
        rows, estimates = [], dict[str, dict[str, Metric]]()
        for folder, manifest in runs:
            assert manifest.sweep
            values = manifest.sweep["values"]
            if manifest.state != "finished":
                rows.append((*values.values(), "", "", "", "", manifest.state))
                continue
            result = read_json(folder / "report.json", report.FORMAT)
            name, stored = next(iter(result["metrics"].items()), ("", None))
            metric = Metric.from_json(stored) if stored else Metric(None)
            rows.append((*values.values(), name, *metric.cells(), result["verdict"] or ""))
            label = " ".join(f"{key}={value}" for key, value in values.items())
            estimates.setdefault(name, {})[label] = metric
        table = Table("Runs", (*keys, "metric", "value", "95% interval", "n", "verdict"), rows)
        title = f"Sweep of {self.command} over {', '.join(keys) or 'one setting'}"
        print("", title, *(f"{name}: {meaning(name)}" for name in estimates), "", sep="\n")
        print_table(table.header, table.rows)
        terms = [(name, meaning(name)) for name in estimates]
        terms += {(row[-1], in_words(row[-1])) for row in rows}
        legend = Table("Terms", ("term", "meaning"), sorted(term for term in terms if term[1]))
        charts = [Intervals(name, name, by_run) for name, by_run in estimates.items()]
        report.write_page(self.folder / "sweep.html", title, [table, legend, *charts])
        log.info(f"Sweep: {self.folder / 'sweep.html'}")


def _values(override: Override) -> list[str]:
    """A word for each value that an override gives, or for each end of its interval."""
    key, value = override.get_key_element(), override.value()
    if isinstance(value, IntervalSweep):
        return [f"{key}={value.start}", f"{key}={value.end}"]
    if override.is_sweep_override():
        return [f"{key}={each}" for each in override.sweep_string_iterator()]
    return [str(override.input_line)]


current = ContextVar[Sweep]("sweep")


class Planner(Callback):
    """Hydra's way to say that a command line is a sweep; see conf/run.yaml."""

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        with exit_on_error(), hydra_errors():  # Hydra would only warn of an exception, and go on
            current.get().plan(config)
