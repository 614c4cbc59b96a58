"""The life of a run: claim a folder, do the job, report, and enter it in the ledger."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml

from ..errors import RunError, between
from ..settings import Settings
from . import ledger
from .console import log, print_result
from .executor import MAX_WORKERS, Executor, LocalPool, Pool
from .files import exclusive, write_atomically
from .folder import Manifest, flatten, new_folder
from .report import write_report
from .result import Result
from .run import Job, Run
from .tracking import CsvLogger, LightningLogger


@dataclass(frozen=True, kw_only=True)
class Options(Settings):
    """The settings that every command takes. Only the seed has any bearing on the result."""

    seed: int | None = None
    out: Path | None = None
    workers: int | None = None
    low_priority: bool = False
    allow_code_change: bool = False
    ledger: Path | None = None
    executor: Pool = field(default_factory=LocalPool)
    logger: Any = field(default_factory=CsvLogger)

    def __post_init__(self) -> None:
        between(0, 2**53, seed=self.seed)
        between(1, MAX_WORKERS, workers=self.workers)
        if not isinstance(self.logger, CsvLogger):
            object.__setattr__(self, "logger", LightningLogger(self.logger))


OPTION_KEYS = tuple(option.name for option in fields(Options))


def run_job(
    command: str, job: Job, options: Options, config: dict[str, Any], experiment: ledger.Experiment
) -> Result:
    """Run `job`, or carry on with it, in its folder. `config` is what both were built from."""
    if not (options.out or job.needs_folder()):
        return job.run(Run(experiment.seed if options.seed is None else options.seed))
    if options.ledger:
        ledger.read(options.ledger)  # refuses a wrong file before there is a folder
    folder = options.out or new_folder(Path("outputs"), command)
    executor = Executor(options.workers, options.executor, options.low_priority)
    with exclusive(folder), executor:
        earlier = Manifest.load(folder)
        seed = options.seed if options.seed is not None else (earlier or experiment).seed
        settings = flatten({key: value for key, value in config.items() if key not in OPTION_KEYS})
        manifest = Manifest(command, seed, settings, job.input_digests(), [executor.code])
        if earlier:
            manifest.continue_from(earlier, job, folder, options.allow_code_change)
        manifest.save(folder)
        config = config | {"seed": seed, "out": str(folder)}
        write_atomically(folder / "config.yaml", yaml.safe_dump(config, sort_keys=False))
        log.info(f"Seed {seed}, folder {folder}")

        run = Run(seed, folder, executor, options.logger.start(folder, command, config))
        entry = ledger.begin(job, manifest, experiment, folder)
        result = None
        try:
            for warning in manifest.warnings():
                run.warn(warning)
            if options.ledger and (reuse := ledger.reuse(options.ledger, entry)):
                run.warn(reuse)
            result = job.run(run)
            executor.close()
            result.warnings[:0] = run.warnings
            print_result(result)
            write_report(folder, manifest, config, result)
            if options.ledger and not result.failure:
                ledger.append(options.ledger, entry, result)
            log.info(f"Report: {folder / 'report.html'}")
            if result.failure:
                raise RunError(result.failure)
        except KeyboardInterrupt:
            log.info(f"Stopped. To carry on, give the same command with out={folder}")
            raise
        finally:
            run.tracker.finish(result)
    return result
