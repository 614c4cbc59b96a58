"""A command from its words: build the job, and run it once or as a sweep."""

import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from ..errors import RunError, UserError
from ..runs.console import logs_unless_refused
from ..runs.ledger import digest
from ..runs.lifecycle import OPTION_KEYS, Experiment, Options, run_job
from ..runs.result import Result
from ..runs.run import Job
from ..runs.seeds import fresh_seed
from ..runs.versions import code_version
from .composing import with_config
from .objects import settings_of
from .overrides import is_override, restore_text
from .sweep import Sweep, requested_folder

Runner: TypeAlias = Callable[[str, Any, Options, dict[str, Any], Experiment], Result]


def launch(
    command: str,
    arguments: list[str],
    runner: Runner = run_job,
    adjust: Callable[[DictConfig], DictConfig] = lambda config: config,
) -> None:
    """Run `command` with Hydra's command line `arguments`. `adjust` sees each config first."""
    defining = sorted(word for word in arguments if not _is_option(word))
    sweep = Sweep(command, digest([command, defining, code_version()]), fresh_seed())

    def task(config: DictConfig, words: list[str]) -> float | None:
        state = HydraConfig.get()
        sweeping = state.mode == RunMode.MULTIRUN
        given = _as_typed(state.overrides.task, restore_text(config, words))
        with logs_unless_refused():
            job, options, plain = settings_of(adjust(config))
            overrides = tuple(word for word in given if not _is_option(word))
            _refuse_unused(job, overrides)
            if sweeping:
                options = sweep.join(words, options, adjust)
            else:
                options = replace(options, out=requested_folder(options, "run"))
        key = sweep.key if sweeping else uuid.uuid4().hex[:12]  # only a sweep's runs share one
        try:
            result = runner(command, job, options, plain, Experiment(key, sweep.seed, overrides))
        except RunError:
            if sweeping:
                sweep.add(given, None)
            raise
        if sweeping:
            sweep.add(given, result)
        return result.headline[1].value  # what a sweeper such as Optuna's optimises

    try:
        with_config(command, arguments, task)
    finally:
        sweep.report()


def _as_typed(overrides: Iterable[str], texts: dict[str, str]) -> list[str]:
    """A sweep's overrides have `1.1` for `1.10`. `texts` has such values as typed, by key."""
    parts = (word.partition("=") for word in overrides)
    return [key + equals + texts.get(key.lstrip("+"), value) for key, equals, value in parts]


def _refuse_unused(job: Job, overrides: tuple[str, ...]) -> None:
    unused = job.unused_keys()
    for word in overrides:
        if (key := word.partition("=")[0].lstrip("+")) in unused:
            raise UserError(f"{key} would do nothing, because {unused[key]}")


def _is_option(word: str) -> bool:
    key = word.partition("=")[0].lstrip("+~").split(".")[0]
    return is_override(word) and key in (*OPTION_KEYS, "hydra")
