"""What a job is handed: its seed, folder, workers and tracker."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from ..settings import Settings
from . import records
from .console import log, progress
from .executor import Executor, Setup
from .files import writing
from .live import LiveFile
from .result import Result
from .seeds import derive
from .tracking import Tracker
from .versions import fingerprints


@dataclass
class Run:
    """`Run(seed=1)` works in this process and keeps nothing, as a library call should."""

    seed: int
    folder: Path | None = None
    executor: Executor = field(default_factory=lambda: Executor(workers=1))
    tracker: Tracker = field(default_factory=Tracker)
    warnings: list[str] = field(default_factory=list)
    status: str = ""
    """Shown beside the progress bar of `records`."""
    live: LiveFile = field(default_factory=LiveFile)
    """Call it with JSON values that say where the run stands."""

    def part(self, name: str) -> "Run":
        """A stage with its own seed and subfolder."""
        folder = self.folder and self.folder / name
        return replace(self, seed=derive(self.seed, name), folder=folder, status="")

    def quiet_part(self, name: str) -> "Run":
        """One of many like stages, whose curves would run together in the tracker."""
        return replace(self.part(name), tracker=Tracker())

    def warn(self, message: str) -> None:
        """Say something now, and again in the report."""
        if message not in self.warnings:
            log.warning(message)
            self.warnings.append(message)

    def warn_if_busy(self) -> None:
        """For timed play: warn if other programs are using the cores that the workers need."""
        import psutil  # most runs are not timed

        if self.executor.local:
            cores = psutil.cpu_count() or 1
            busy = psutil.cpu_percent(interval=0.3) / 100 * cores
            if busy > max(0, cores - (self.executor.workers or cores)) + 0.5:
                self.warn(
                    f"the machine was already busy ({busy:.1f} of {cores} cores), "
                    "so a timed search may get less done than it would alone"
                )

    def records(
        self,
        setup: Setup[dict[str, Any]],
        count: int,
        label: str,
        *,
        batch: int = 1,
        isolate: bool = False,
    ) -> Generator[dict[str, Any], None, None]:
        """The records of units 0 to `count` - 1: those in the folder, then new ones, saved first.

        Each has `format`, `index` and `crc32` added. See `Executor.map` for the other arguments.
        """
        path, done = self.folder and self.folder / "records.jsonl", 0
        self.live.begin(label, 0, count)
        if path:
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            for record in islice(records.read(path), count):
                done += 1
                self.live({"done": done})
                yield record
        if 0 < done < count:
            log.info(f"Resuming after {done:,} {label}")
        fresh = self.executor.map(setup, range(done, count), batch=batch, isolate=isolate)
        with closing(fresh), progress(label, count, done) as advance:
            for index, content in enumerate(fresh, done):
                record = records.stamp(index, content)
                if path:
                    records.append(path, record)
                self.live({"done": index + 1})
                try:
                    yield record
                finally:  # by now the status counts this record
                    advance(note=self.status)


class Job(Settings, ABC):
    """What a command's config builds: an arena, a training, a gendata."""

    extendable: ClassVar[tuple[str, ...]] = ()
    """The dotted keys that may be raised, to extend a run in its folder."""
    changeable: ClassVar[tuple[str, ...]] = ()
    """The keys that may differ when a run resumes, because they only add a file."""
    reporting: ClassVar[tuple[str, ...]] = ()
    """The keys that only say how the same play is scored or shown."""

    def needs_folder(self) -> bool:
        """Whether it gets a run folder and a report even without `out`."""
        return True

    def input_digests(self) -> dict[str, str]:
        """Of the networks and files that it reads, by dotted key."""
        return fingerprints(self)

    def check_alone(self) -> None:
        """Refuse what makes sense only inside another job, such as an engine with no network."""

    def unused_keys(self) -> dict[str, str]:
        """The dotted keys that other settings leave without effect, each with the reason."""
        return {}

    @abstractmethod
    def run(self, run: Run) -> Result:
        """Do the work, or carry on with what `run.folder` holds of it."""
