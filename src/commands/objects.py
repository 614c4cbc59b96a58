"""From a composed config to the objects that it describes, through Hydra's `instantiate`."""

import math
import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import hydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from ..errors import SettingError, UserError
from ..runs.folder import flatten
from ..runs.lifecycle import OPTION_KEYS, Options
from ..runs.result import Result
from ..runs.run import Job, Run, Runnable
from ..runs.versions import fingerprints
from ..validation import convert, create, parameters
from .overrides import CONF_FOLDER, shipped

_MADE_LATER = ("optimizer", "scheduler", "architecture", "datamodule")


@dataclass(frozen=True)
class _PlainJob(Job):
    """Stands for a user's class that has `run` and is not a `Job`."""

    extendable = ("pairs", "games", "boards", "confirm_pairs")

    inner: Runnable

    def input_digests(self) -> dict[str, str]:
        return fingerprints(self.inner)

    def run(self, run: Run) -> Result:
        return self.inner.run(run)


def plain_values(config: DictConfig) -> dict[str, Any]:
    """The config as dictionaries and lists, with its interpolations resolved."""
    try:
        content = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} must be set") from None
    assert isinstance(content, dict)
    return {str(key): value for key, value in content.items()}


def settings_of(command: str, config: DictConfig) -> dict[str, Any]:
    """The plain values that a command's job and options are built from."""
    values = plain_values(config)
    written, game = str(OmegaConf.to_container(config)), values.get("game")
    if game is None and "${game}" in written:
        raise UserError("game must be set, such as game=connect_four")
    if game is not None and not re.search(r"\$\{(oc\.select:)?game\b", written):
        raise UserError(
            f"game={game} is not used by these settings; it is for model=openspiel_mlp, "
            "data=openspiel_selfplay and the engines openspiel_net, openspiel_mcts and external"
        )
    return _one_analysis(values) if command == "analyze" else values


def _one_analysis(values: dict[str, Any]) -> dict[str, Any]:
    """The settings of the job in `jobs` whose key is set, or else of a position's analysis."""
    jobs, defaults = values.pop("jobs"), shipped("analyze")
    if chosen := next((key for key in jobs if values[key] is not None), None):
        values["_target_"] = jobs[chosen]
    taken = {*OPTION_KEYS, "game", "_target_", *parameters(_located(values["_target_"], ""))}
    for key in [key for key in values if key not in taken]:
        if values[key] == defaults.get(key):
            del values[key]
        elif chosen:
            raise UserError(f"{key} cannot be used together with {chosen}")
    return values


def options_of(settings: dict[str, Any]) -> Options:
    return Options(**instantiate({key: settings[key] for key in OPTION_KEYS if key in settings}))


def job_of(settings: dict[str, Any]) -> Job:
    own = {key: value for key, value in settings.items() if key not in (*OPTION_KEYS, "game")}
    try:
        job = convert("_target_", instantiate(own), Runnable)
    except SettingError as error:
        name = flatten(own).get(error.key) if error.choices is None else None
        for group in CONF_FOLDER.iterdir() if isinstance(name, str) else ():
            if group.is_dir() and f"{name}.yaml" in (option.name for option in group.iterdir()):
                word = f"{error.key}={name}"
                hint = f"did you mean {group.name}@{word}?"
                raise UserError(f"{word} would replace its settings; {hint}") from None
        raise
    for key, value in flatten(settings).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise UserError(f"{key}={value} is not a number")
    if not isinstance(job, Job):
        return _PlainJob(job)
    job.input_digests()  # reads every file, so that a bad one is refused before a folder exists
    job.check_alone()
    return job


def instantiate(values: dict[str, Any], key: str = "") -> Any:
    """The object for some `plain_values`. An error names the setting, as found under `key`."""
    try:
        # Hydra resolves each value twice: once in advance, and again when it reads it.
        return hydra.utils.instantiate(_escaped(_escaped(_checking(values, key))), _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__
        raise cause if isinstance(cause, UserError) else UserError(str(error)) from None


def _checking(value: Any, key: str) -> Any:
    """The config with each `_target_` as a partial, which Hydra hands to `call_checked`."""
    if isinstance(value, list):
        return [_checking(item, f"{key}[{index}]") for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    if value.get("_recursive_", True):
        prefix = f"{key}." if key else ""
        value = {name: _checking(item, f"{prefix}{name}") for name, item in value.items()}
    if "_target_" not in value:
        return value
    _located(value["_target_"], key)
    if value.get("_partial_"):
        return value
    return {"_target_": f"{__name__}.call_checked", "call": value | {"_partial_": True}, "key": key}


def call_checked(call: partial[Any], key: str) -> Any:
    """Make the call, with its arguments converted to the types that its hints name."""
    try:
        return create(call.func, *call.args, **call.keywords)
    except UserError as error:
        if key.rpartition(".")[2] in _MADE_LATER and str(error).endswith(" must be set"):
            raise UserError(f"{key} needs _partial_: true, or else its {error}") from None
        raise SettingError.inside(key, error) from None
    except Exception as error:  # a class of the user's, or of a library, refuses in its own way
        raise SettingError.inside(key, UserError(f"{type(error).__name__}: {error}")) from None


def _located(target: str, key: str) -> Any:
    try:
        return hydra.utils.get_object(str(target))
    except (ImportError, ValueError) as error:
        reason = f": cannot import {target} ({error.__cause__ or str(error).splitlines()[0]})"
        raise SettingError.inside(key, SettingError("_target_", reason)) from None


def _escaped(value: Any) -> Any:
    """Resolved values, in which a `${` is the user's own text and must not be resolved again."""
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escaped(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value
