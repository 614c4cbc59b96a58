"""Composing a command's config with Hydra, and finding the word at fault when that fails."""

import logging
import os
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..errors import RunError, UserError, closest, nearest
from ..runs.folder import flatten
from .overrides import (
    CONF,
    CONF_FOLDER,
    declared_types,
    is_override,
    key_of,
    parse,
    prepare,
    quoted,
    swept_words,
)


class _Stop(BaseException):
    """Carries an error past Hydra, which would add its own lines to it."""


def with_config(
    command: str, arguments: list[str], task: Callable[[DictConfig, list[str]], Any]
) -> None:
    """Call `task` with the config of a command line and its words; in a sweep, once for each run.

    A wrong key or value raises `UserError`.
    """
    words = [prepare(command, word) for word in arguments]
    flags = [word for word in words if not is_override(word)]
    overrides = [word for word in words if is_override(word)]

    @hydra.main(config_path=f"pkg://{CONF}", config_name=command, version_base="1.3")
    def main(config: DictConfig) -> Any:
        try:
            return task(config, overrides)
        except OmegaConfBaseException as error:
            raise _Stop from UserError(_one_line(error))
        except (UserError, BrokenPipeError, HydraException) as error:
            raise _Stop from error
        except RunError as error:
            if HydraConfig.get().mode == RunMode.MULTIRUN:
                raise  # Hydra goes on with the other runs, and raises it at the end
            raise _Stop from error

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, and not Hydra's own printer
    logging.getLogger("hydra.utils").disabled = True  # it would repeat them at greater length
    original = sys.argv
    try:
        try:
            sys.argv = [original[0], *overrides, *flags]  # Hydra wants the overrides together
            main()
        except (HydraException, OmegaConfBaseException):
            mended = _mend(command, overrides, flags)
            if mended == overrides:
                raise
            overrides = mended
            sys.argv = [original[0], *overrides, *flags]
            main()
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(_one_line(error)) from None
    except _Stop as stop:
        raise stop.__cause__ or stop from None
    finally:
        sys.argv = original


def config_folder(arguments: list[str]) -> Path | None:
    """The user's `--config-dir`."""
    parts = [part for word in arguments if not is_override(word) for part in word.split("=", 1)]
    folders = [after for flag, after in pairwise(parts) if flag in ("--config-dir", "-cd")]
    return Path(folders[-1]).resolve() if folders else None


def _one_line(error: Exception) -> str:
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return f"there is no {group} called {name}; {nearest(name, error.options)}"
    return " ".join(str(error).strip().splitlines()[:2])


def _mend(command: str, overrides: list[str], flags: list[str]) -> list[str]:
    """The overrides, with `++` before a class's key that has a `+` too few or too many.

    Any other key that does not exist raises `UserError`.
    """
    for word in overrides:
        if parse(word).is_sweep_override() and not {"-m", "--multirun"} & set(flags):
            raise UserError(f"{word} has several values; add -m to sweep over them, or quote it")
    first_values = {word: [*swept_words(word), f"{key_of(word)}=0"][0] for word in overrides}
    # The groups' options decide which keys exist: `arena=doubles` brings `judge_ply`.
    folder = config_folder(flags)
    picks = [word for word in overrides if _picks_an_option(word, folder)]
    search_path = [f"hydra.searchpath=[{quoted(f'file://{folder}')}]"] if folder else []
    with hydra.initialize_config_module(CONF, version_base="1.3"):
        words = [*search_path, *(first_values[word] for word in picks)]
        config = hydra.compose(command, words, return_hydra_config=True)
    mended = list(overrides)
    for index, word in enumerate(overrides):
        if word in picks or word.startswith(("~", "hydra.")):
            continue
        key, value = key_of(word), parse(first_values[word]).value()
        is_declared, adds = bool(declared_types(config, key)), word.startswith("+")
        try:
            OmegaConf.update(config, key, value)
            exists = True
        except OmegaConfBaseException as error:
            if not (is_declared or adds):
                raise UserError(_explain(command, key, error, config)) from None
            OmegaConf.update(config, key, value, force_add=True)
            exists = False
        if is_declared and adds == exists:
            mended[index] = f"++{word.lstrip('+')}"
    return mended


def _picks_an_option(word: str, folder: Path | None) -> bool:
    group = parse(word).key_or_group
    is_group = (CONF_FOLDER / group).is_dir() or (folder and (folder / group).is_dir())
    return "/" in group or bool(is_group and not isinstance(parse(word).value(), dict))


def _explain(command: str, key: str, error: Exception, config: DictConfig) -> str:
    """Why `key` cannot be set in `config`."""
    content: Any = OmegaConf.to_container(config)
    groups = [name for name in content.pop("hydra")["runtime"]["choices"] if "hydra" not in name]
    known = sorted(name for name in (*flatten(content), *groups) if "_target_" not in name)
    if key in known:
        return f"{key}: {_one_line(error)}"
    same_name = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    others = [name for name in known if not key.startswith(f"{name}.")]  # not its own group
    close = closest(key, others) or min(same_name, key=len, default=None)
    if close and content.get(key.split(".")[0]) != {}:  # an empty group takes any name
        return f"there is no setting {key}; did you mean {close}?"
    adding = f", and to add one, write +{key}=…" if "." in key else ""
    return f"there is no setting {key}; `{command} --help` lists them{adding}"
