"""A command from its words: build the job, and run it once or as a sweep."""

import shlex
import sys
import uuid
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from ..engines.interface import DataSource, Engine
from ..errors import RunError, UserError
from ..runs.console import log, logs_unless_refused, show_logs
from ..runs.folder import Manifest, flatten, nested
from ..runs.ledger import Experiment, digest
from ..runs.lifecycle import OPTION_KEYS, Options, run_job
from ..runs.result import Result
from ..runs.run import Job
from ..runs.seeds import fresh_seed
from ..runs.versions import code_version
from ..settings import walk
from .composing import with_config
from .objects import job_of, options_of, settings_of
from .overrides import is_override, key_of, restore_text
from .revisions import use_revisions_configs
from .sweep import Sweep, check_one_name, current

_FOLDER_KEYS = ("out", "hydra.run.dir", "hydra.sweep.dir")


def launch(command: str, arguments: list[str]) -> None:
    """Run `command` with Hydra's command line `arguments`."""
    defining = sorted(word for word in arguments if not _is_option(word))
    sweep = Sweep(command, digest([command, defining]), fresh_seed())
    script = sys.argv[0]
    program = ["python", script] if Path(script).stem == command else ["plyground", command]
    again = [*program, *(word for word in arguments if key_of(word) not in _FOLDER_KEYS)]
    current.set(sweep)
    try:
        with_config(command, arguments, partial(_task, sweep, shlex.join(again)))
    finally:
        sweep.report()


def _task(sweep: Sweep, again: str, config: DictConfig, words: list[str]) -> float | None:
    """One run. Its headline value is what a sweeper such as Optuna's optimises."""
    show_logs()  # a launcher may have started this process
    try:
        return _run(sweep, again, config, restore_text(config, words)).headline[1].value
    except (UserError, RunError) as error:
        if sweep.folder:
            log.warning(f"run {HydraConfig.get().job.num} failed: {error}")
        raise


def _run(sweep: Sweep, again: str, config: DictConfig, texts: dict[str, str]) -> Result:
    command, state = sweep.command, HydraConfig.get()
    given = dict(word.partition("=")[::2] for word in state.overrides.task)
    given = {key: texts.get(key_of(key), value) for key, value in given.items()}
    words = [f"{key}={value}".removesuffix("=") for key, value in given.items()]
    overrides = tuple(word for word in words if not _is_option(word))
    typed = [key_of(word) for word in overrides]
    with logs_unless_refused():
        use_revisions_configs(config, typed)
        settings = settings_of(command, config)
        options = _with_folders(options_of(settings), sweep)
        settings = _as_begun(settings, options.out, typed)
        job = job_of(settings)
        for key, reason in job.unused_keys().items():
            if key in typed:
                raise UserError(f"{key} would do nothing, because {reason}")
    if command == "analyze":  # it measures nothing
        options = replace(options, ledger=None)
    experiment = Experiment(uuid.uuid4().hex[:12], sweep.seed, overrides, again, _games(job))
    if sweep.folder:
        values = {key.lstrip("+"): given.get(key, "") for key in sweep.swept_keys}
        place = {"key": sweep.key, "number": state.job.num, "values": values}
        experiment = experiment._replace(
            key=digest([sweep.key, code_version()]), sweep=place, folder=sweep.folder
        )
    return run_job(command, job, options, settings, experiment)


def _with_folders(options: Options, sweep: Sweep) -> Options:
    """With the folder that Hydra names, if it does. `hydra.job.chdir` moves neither of them."""
    state, out = HydraConfig.get(), options.out
    if sweep.folder:
        out = sweep.folder / str(state.sweep.subdir)
    elif state.run.dir != ".":
        check_one_name(options.out, state.run.dir, "hydra.run.dir")
        out = Path(state.run.dir)
    start = Path(state.runtime.cwd if state.job.chdir else "")
    ledger = options.ledger and start / options.ledger
    return replace(options, out=out and start / out, ledger=ledger)


def _as_begun(settings: dict[str, Any], folder: Path | None, typed: list[str]) -> dict[str, Any]:
    """A run that another release began goes on with its own settings, but for the `typed` keys."""
    earlier = Manifest.load(folder) if folder else None
    if not earlier or earlier.code[0].startswith(code_version()):
        return settings
    options = {key: value for key, value in settings.items() if key in OPTION_KEYS}
    was, now = earlier.settings, flatten({k: v for k, v in settings.items() if k not in options})
    if any(was.get(key, now[key]) != now[key] for key in now if key.endswith("_target_")):
        return settings  # other classes, so resuming is refused
    own = {key: was[key] for key in was if not any(t.startswith(f"{key}.") for t in typed)}
    own |= {key: now[key] for key in typed if key in now}
    if kept := [key for key in now if own.get(key) != now[key]]:
        log.warning(f"other code began this run, so it keeps its own {', '.join(kept)}")
    return nested(own) | options


def _games(job: Job) -> list[str]:
    """The games that a job plays, so that a seed counts as used only for those."""
    names = set()
    for entry in walk(job, load=True):
        with suppress(UserError):  # an external engine may leave its game to its opponent
            if isinstance(entry.value, Engine):
                names.add(entry.value.game.name)
            elif isinstance(entry.value, DataSource):
                names.add(entry.value.features.game)
    return sorted(names)


def _is_option(word: str) -> bool:
    return is_override(word) and key_of(word).split(".")[0].split("/")[0] in (*OPTION_KEYS, "hydra")
