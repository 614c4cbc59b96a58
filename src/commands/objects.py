"""From a composed config to the objects that it describes."""

import math
import re
from functools import partial
from typing import Any

import hydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from ..engines.games import ANALYSES
from ..errors import SettingError, UserError
from ..runs.folder import flatten
from ..runs.lifecycle import OPTION_KEYS, Options
from ..runs.run import Job
from ..settings import walk
from ..user_code import located
from ..validation import create, parameters
from .overrides import CONF_FOLDER, shipped

_MADE_LATER = ("optimizer", "scheduler", "architecture", "datamodule")
_HYDRAS_OWN = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")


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
            f"game={game} is not used by these settings; it is for the models, data and engines "
            "that play any game, such as openspiel_mlp, own_game, own_net, mcts and external"
        )
    return _one_analysis(values) if command == "analyze" else values


def _one_analysis(values: dict[str, Any]) -> dict[str, Any]:
    """The settings of the game's own analysis whose key is set, or else of a position's."""
    if chosen := next((key for key in ANALYSES if values.get(key) is not None), None):
        values["_target_"] = ANALYSES[chosen]
    taken = {*OPTION_KEYS, "game", "_target_", *parameters(_located(values["_target_"]))}
    defaults = shipped("analyze")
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
        job = instantiate(own)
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
        raise UserError(f"{own.get('_target_')} must be a subclass of plyground.runs.run.Job")
    list(walk(job, load=True))  # reads every file, so that a bad one is refused before any work
    job.check_alone()
    return job


def instantiate(value: Any, key: str = "") -> Any:
    """The objects for some `plain_values`. An error names the setting, as found under `key`.

    Hydra finds each `_target_`, and pydantic converts its arguments to the types of its hints.
    """
    if isinstance(value, list):
        return [instantiate(item, f"{key}[{index}]") for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    if value.get("_recursive_", True):
        value = {k: instantiate(item, f"{key}.{k}".lstrip(".")) for k, item in value.items()}
    if "_target_" not in value:
        return value
    keywords = {name: item for name, item in value.items() if name not in _HYDRAS_OWN}
    try:
        call = partial if value.get("_partial_") else create
        return call(_located(value["_target_"]), *value.get("_args_", ()), **keywords)
    except UserError as error:
        if key.rpartition(".")[2] in _MADE_LATER and str(error).endswith(" must be set"):
            raise UserError(f"{key} needs _partial_: true, or else its {error}") from None
        raise SettingError.inside(key, error) from None
    except Exception as error:  # a class of the user's, or of a library, refuses in its own way
        raise SettingError.inside(key, UserError(located(error))) from None


def _located(target: str) -> Any:
    try:
        return hydra.utils.instantiate({"_target_": target, "_partial_": True}).func
    except InstantiationException as error:
        cause: BaseException = error
        while isinstance(cause, InstantiationException | ImportError) and cause.__cause__:
            cause = cause.__cause__
        raise SettingError("_target_", f": cannot import {target} ({located(cause)})") from None
