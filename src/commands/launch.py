"""Hydra's side of a command: compose the config, build it, and run it once or as a sweep."""

import os
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from ..errors import RunError, UserError
from ..runs.console import logs_unless_refused
from ..runs.folder import Manifest
from ..runs.ledger import digest
from ..runs.lifecycle import OPTION_KEYS, Experiment, Options, conduct
from ..runs.run import Job
from ..runs.seeds import fresh_seed
from ..runs.versions import code_version
from .build import build
from .overrides import CONF, explain, prepare

Conductor: TypeAlias = Callable[[str, Any, Options, dict[str, Any], Experiment], object]


class _Stop(BaseException):
    """Carries an error past Hydra, which would add its own lines to it."""


def settings_of(config: DictConfig) -> tuple[Job, Options, dict[str, Any]]:
    """The job, the options that all commands share, and the plain config that they came from."""
    try:
        content = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} must be set") from None
    assert isinstance(content, dict)
    plain = {str(key): value for key, value in content.items()}
    _check_game(config)
    options = build({key: plain[key] for key in OPTION_KEYS if key in plain}, Options)
    job = build({key: v for key, v in plain.items() if key not in (*OPTION_KEYS, "game")}, Job)
    if hasattr(job, "check_alone"):
        job.check_alone()
    return job, options, plain


def _check_game(config: DictConfig) -> None:
    """`game` is only a value for other settings to refer to."""
    written, game = str(OmegaConf.to_container(config)), config.get("game")
    if game is None and "${game}" in written:
        raise UserError("game must be set, such as game=connect_four")
    if game is not None and not re.search(r"\$\{(oc\.select:)?game\b", written):
        raise UserError(
            f"game={game} is not used by these settings; it is for model=openspiel_mlp, "
            "data=openspiel_selfplay and the engines openspiel_net, openspiel_mcts and external"
        )


def launch(command: str, arguments: list[str], conductor: Conductor = conduct) -> None:
    """Run `command` with Hydra's command line `arguments`."""
    words = [prepare(command, word) for word in arguments]
    defining = sorted(w for w in words if w.split("=")[0].split(".")[0] not in OPTION_KEYS)
    experiment = Experiment(digest([command, defining, code_version()]), fresh_seed())

    @hydra.main(config_path=f"pkg://{CONF}", config_name=command, version_base="1.3")
    def task(config: DictConfig) -> None:
        sweeping = HydraConfig.get().mode == RunMode.MULTIRUN
        shared = replace(experiment, key=uuid.uuid4().hex[:12])  # only a sweep's runs share one
        try:
            with logs_unless_refused():
                job, options, plain = settings_of(config)
                if sweeping:
                    options, shared = _join_sweep(command, words, options, experiment)
            conductor(command, job, options, plain, shared)
        except (UserError, RunError, BrokenPipeError, OmegaConfBaseException) as error:
            if sweeping and isinstance(error, RunError):
                raise  # Hydra goes on with the other runs, and raises it at the end
            raise _Stop from error

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, and not Hydra's own printer
    # Hydra's parser wants the overrides together, with no flag such as --config-dir among them.
    ordered = sorted(words, key=lambda word: not re.match(r"[+~]|[\w.@/]+=", word))
    original, sys.argv = sys.argv, [sys.argv[0], *ordered]
    try:
        try:
            task()
        except _Stop as stop:
            raise stop.__cause__ or stop from None
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(explain(error, command, words)) from None
    finally:
        sys.argv = original


def _join_sweep(
    command: str, words: list[str], options: Options, experiment: Experiment
) -> tuple[Options, Experiment]:
    """Give a run of a sweep its own folder, and the seed that the sweep began with."""
    state = HydraConfig.get()
    if state.job.num == 0:
        _check_every_run(command, words)
    if options.out is None:
        return options, experiment
    if earlier := Manifest.load(options.out / "0"):
        experiment = replace(experiment, seed=earlier.seed)
    return replace(options, out=options.out / str(state.job.num)), experiment


def _check_every_run(command: str, words: list[str]) -> None:
    """Find a wrong value in a late run of the sweep before the first one starts."""
    choices = []
    for word in words:
        with suppress(HydraException):  # a flag, or a sweeper's own range
            override = OverridesParser.create().parse_override(word)
            if override.is_discrete_sweep():
                key = override.get_key_element()
                choices.append([f"{key}={value}" for value in override.sweep_string_iterator()])
            elif override.is_sweep_override():
                return
            else:
                choices.append([word])
    for combination in product(*choices):
        settings_of(hydra.compose(command, list(combination)))
