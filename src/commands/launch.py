"""A command from its words: build the job, and run it once or as a sweep."""

import uuid
from dataclasses import replace
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from ..errors import RunError, UserError
from ..runs.console import log, logs_unless_refused
from ..runs.folder import Manifest
from ..runs.ledger import Experiment, digest
from ..runs.lifecycle import OPTION_KEYS, Options, run_job
from ..runs.seeds import fresh_seed
from ..runs.versions import code_version
from .composing import config_folder, with_config
from .objects import job_of, options_of, settings_of
from .overrides import is_override, key_of, restore_text
from .sweep import Sweep, requested_folder


def launch(command: str, arguments: list[str]) -> None:
    """Run `command` with Hydra's command line `arguments`."""
    defining = sorted(word for word in arguments if not _is_option(word))
    sweep = Sweep(command, digest([command, defining, code_version()]), fresh_seed())

    def task(config: DictConfig, words: list[str]) -> float | None:
        state, texts = HydraConfig.get(), restore_text(config, words)
        sweeping = state.mode == RunMode.MULTIRUN
        given = [_as_typed(word, texts) for word in state.overrides.task]
        overrides = tuple(word for word in given if not _is_option(word))
        typed = [key_of(word) for word in overrides]
        with logs_unless_refused():
            settings = settings_of(command, config)
            options = options_of(settings)
            out = sweep.join(words, options) if sweeping else requested_folder(options, "run")
            options = replace(options, out=out)
            if not (config_folder(arguments) or "experiment" in typed):
                settings = _as_begun(settings, options, typed)
            job = job_of(settings)
            for key, reason in job.unused_keys().items():
                if key in typed:
                    raise UserError(f"{key} would do nothing, because {reason}")
        if command == "analyze":  # it measures nothing
            options = replace(options, ledger=None)
        key = sweep.key if sweeping else uuid.uuid4().hex[:12]  # only a sweep's runs share one
        experiment = Experiment(key, sweep.seed, overrides)
        try:
            result = run_job(command, job, options, settings, experiment)
        except RunError:
            sweep.add(given, None)
            raise
        sweep.add(given, result)
        return result.headline[1].value  # what a sweeper such as Optuna's optimises

    try:
        with_config(command, arguments, task)
    finally:
        sweep.report()


def _as_begun(settings: dict[str, Any], options: Options, typed: list[str]) -> dict[str, Any]:
    """A run that other code began keeps its values, since the defaults may have changed."""
    earlier = options.out and Manifest.load(options.out)
    if not earlier or earlier.code[0] == code_version():
        return settings
    settings, kept = earlier.restore(settings, [*typed, *OPTION_KEYS])
    if kept:
        log.warning(f"other code began this run, so it keeps its own {', '.join(kept)}")
    return settings


def _as_typed(word: str, texts: dict[str, str]) -> str:
    """A sweep's overrides have `1.1` for `1.10`. `texts` has such values as typed, by key."""
    key, equals, value = word.partition("=")
    return key + equals + texts.get(key_of(word), value)


def _is_option(word: str) -> bool:
    return is_override(word) and key_of(word).split(".")[0] in (*OPTION_KEYS, "hydra")
