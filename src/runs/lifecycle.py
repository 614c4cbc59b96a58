"""The life of a run: claim a folder, do the job, report, and enter it in the ledger."""

import shlex
import traceback
from contextlib import suppress
from dataclasses import field, fields
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, Field

from ..errors import RunError, UserError
from ..settings import Settings, checked
from ..user_code import located, located_errors
from . import ledger
from .console import log, print_result
from .executor import MAX_WORKERS, Executor, LocalPool, Pool
from .files import exclusive, write_atomically
from .folder import Manifest, flatten, new_folder
from .live import LiveFile
from .report import write_report
from .result import Result
from .run import Job, Run
from .tracking import CsvLogger, LightningLogger
from .versions import users_files


def _as_logger(logger: Any) -> CsvLogger:
    return logger if isinstance(logger, CsvLogger) else LightningLogger(logger)


@checked
class Options(Settings):
    """The settings that every command takes. Only the seed has any bearing on the result."""

    seed: Annotated[int, Field(ge=0, le=2**53)] | None = None
    out: Path | None = None
    workers: Annotated[int, Field(ge=1, le=MAX_WORKERS)] | None = None
    low_priority: bool = False
    allow_code_change: bool = False
    ledger: Path | None = None
    executor: Pool = field(default_factory=LocalPool)
    logger: Annotated[Any, AfterValidator(_as_logger)] = field(default_factory=CsvLogger)


OPTION_KEYS = tuple(option.name for option in fields(Options))


def run_job(
    command: str, job: Job, options: Options, config: dict[str, Any], experiment: ledger.Experiment
) -> Result:
    """Run `job`, or carry on with it, in its folder. `config` is what both were built from."""
    if not (options.out or job.needs_folder()):
        return job.run(Run(experiment.seed if options.seed is None else options.seed))
    if options.ledger:
        ledger.check(options.ledger)
    folder = options.out or new_folder(command)
    settings = flatten({key: value for key, value in config.items() if key not in OPTION_KEYS})
    files = users_files(job, settings)
    executor = Executor(options.workers, options.executor, options.low_priority, files)
    with exclusive(folder), executor:
        earlier = Manifest.load(folder)
        seed = options.seed if options.seed is not None else (earlier or experiment).seed
        manifest = Manifest(command, seed, settings, job.input_digests(), [executor.code])
        manifest.sweep = experiment.sweep
        manifest.resume = f"{experiment.line} {shlex.quote(f'out={experiment.folder or folder}')}"
        if earlier:
            manifest.continue_from(earlier, job, folder, options.allow_code_change)
        config = config | {"seed": seed, "out": str(folder)}
        manifest.save(folder)
        write_atomically(folder / "config.yaml", yaml.safe_dump(config, sort_keys=False))
        (folder / "error.txt").unlink(missing_ok=True)
        log.info(f"Seed {seed}, folder {folder}")
        try:
            with located_errors():
                tracker = options.logger.start(folder, command, config)
                run = Run(seed, folder, executor, tracker, live=LiveFile(folder))
                entry = ledger.begin(job, manifest, experiment, folder)
                result = _work(job, run, manifest, config, options.ledger, entry)
            manifest.state = "finished"
        except KeyboardInterrupt:
            manifest.state = "stopped"
            log.info(f"Stopped. To carry on: {manifest.resume}")
            raise
        except Exception as error:
            is_ours = isinstance(error, UserError | RunError)
            manifest.state, manifest.error = "failed", str(error) if is_ours else located(error)
            if error.__cause__ or not is_ours:
                with suppress(RunError):
                    write_atomically(folder / "error.txt", traceback.format_exc())
            raise
        finally:
            with suppress(RunError):  # a full disk must not hide why the run ended
                manifest.save(folder)
    return result


def _work(
    job: Job,
    run: Run,
    manifest: Manifest,
    config: dict[str, Any],
    ledger_path: Path | None,
    entry: dict[str, Any],
) -> Result:
    assert run.folder
    result = None
    try:
        for warning in manifest.warnings():
            run.warn(warning)
        if ledger_path and (reuse := ledger.reuse(ledger_path, entry)):
            run.warn(reuse)
        result = job.run(run)
        run.executor.close()
        result.warnings[:0] = run.warnings
        print_result(result)
        write_report(run.folder, manifest, config, result)
        if ledger_path and not result.failure:
            ledger.append(ledger_path, entry, result)
        log.info(f"Report: {run.folder / 'report.html'}")
        if result.failure:
            raise RunError(result.failure)
        return result
    finally:
        run.live.flush()
        run.tracker.finish(result)
