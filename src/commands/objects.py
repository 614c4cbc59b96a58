"""From a composed config to the objects that it describes, through Hydra's `instantiate`."""

import math
import re
from typing import Any

import hydra
from hydra.errors import InstantiationException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue

from ..errors import SettingError, UserError
from ..runs.folder import flatten
from ..runs.lifecycle import OPTION_KEYS, Options
from ..runs.run import Job
from ..settings import convert, reading_config
from .hints import with_hint


def settings_of(config: DictConfig) -> tuple[Job, Options, dict[str, Any]]:
    """The job, the options that all commands share, and the plain config that they came from."""
    plain = plain_values(config)
    _check_game(config)
    shared = {key: value for key, value in plain.items() if key in OPTION_KEYS}
    own = {key: value for key, value in plain.items() if key not in (*OPTION_KEYS, "game")}
    try:
        options = Options(**instantiate(shared))
        job = convert("_target_", instantiate(own), Job)
    except SettingError as error:
        raise with_hint(error, plain) from None
    for key, value in flatten(plain).items():
        if isinstance(value, float) and not math.isfinite(value):
            raise UserError(f"{key}={value} is not a number")
    job.check_alone()
    return job, options, plain


def plain_values(config: DictConfig) -> dict[str, Any]:
    """The config as dictionaries and lists, with its interpolations resolved."""
    try:
        content = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} must be set") from None
    assert isinstance(content, dict)
    return {str(key): value for key, value in content.items()}


def instantiate(values: dict[str, Any], key: str = "") -> Any:
    """The object for some `plain_values`. An error names the setting, as found under `key`."""
    try:
        # Hydra resolves each value twice: once in advance, and again when it reads it.
        with reading_config():
            return hydra.utils.instantiate(_escaped(_escaped(values)), _convert_="all")
    except InstantiationException as error:
        cause = error.__cause__ or error
    # Hydra gives the key only inside its message, so find the innermost group that fails.
    if values.get("_recursive_", True):
        for name, value in values.items():
            if isinstance(value, dict):
                instantiate(value, f"{key}.{name}" if key else name)
    if isinstance(cause, UserError):
        raise SettingError.inside(key, cause)
    if isinstance(cause, ImportError):
        reason = f"cannot import {values.get('_target_')} ({cause.__cause__ or cause})"
        raise SettingError.inside(key, SettingError("_target_", f": {reason}"))
    raise SettingError.inside(key, UserError(f"{type(cause).__name__}: {cause}"))


def _escaped(value: Any) -> Any:
    """Resolved values, in which a `${` is the user's own text and must not be resolved again."""
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_escaped(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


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
