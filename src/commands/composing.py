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

from ..errors import RunError, UserError, nearest
from ..runs.folder import flatten
from .hints import CONF, closest_key
from .overrides import declared_types, is_override, parse, prepare, quoted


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
        while True:
            sys.argv = [original[0], *overrides, *flags]  # Hydra wants the overrides together
            try:
                return main()
            except (HydraException, OmegaConfBaseException) as error:
                mended = _mend(command, overrides, flags)
                if mended == overrides:
                    raise UserError(_one_line(error)) from None
                overrides = mended
    except _Stop as stop:
        raise stop.__cause__ or stop from None
    finally:
        sys.argv = original


def _one_line(error: Exception) -> str:
    return " ".join(str(error).strip().splitlines()[:2])


def _mend(command: str, overrides: list[str], flags: list[str]) -> list[str]:
    """The overrides, with `++` before each key that a class takes but its config file leaves out.

    Any other key or option that does not exist raises `UserError`.
    """
    try:
        single = {word: _first_value(word, flags) for word in overrides}
    except HydraException as error:
        raise UserError(_one_line(error)) from None
    mended, accepted = dict(zip(overrides, overrides, strict=True)), _search_path(flags)
    with hydra.initialize_config_module(CONF, version_base="1.3"):
        config = hydra.compose(command, accepted, return_hydra_config=True)
        waiting, failures = list(overrides), dict[str, Exception]()
        # Options go first, since they decide which keys exist: `arena=doubles` brings `judge_ply`.
        while len(failures) < len(waiting):
            untried = [word for word in waiting if word not in failures]
            word = next((word for word in untried if _picks_an_option(word, config)), untried[0])
            try:
                config = hydra.compose(command, [*accepted, single[word]], return_hydra_config=True)
            except (HydraException, OmegaConfBaseException) as error:
                failures[word] = error
                continue
            accepted.append(single[word])
            waiting.remove(word)
            failures.clear()
    for word, failure in failures.items():
        if not declared_types(config, parse(word).key_or_group) or word.startswith(("~", "++")):
            raise UserError(_explain(command, word, failure, config))
        mended[word] = f"++{word.lstrip('+')}"
    return list(mended.values())


def _picks_an_option(word: str, config: DictConfig) -> bool:
    key = parse(word)
    return key.package is not None or key.key_or_group in config.hydra.runtime.choices


def _first_value(word: str, flags: list[str]) -> str:
    """The word itself, or for a sweep one that sets its first value."""
    override = parse(word)
    if not override.is_sweep_override():
        return word
    if not {"-m", "--multirun"} & set(flags):
        raise UserError(f"{word} has several values; add -m to sweep over them, or quote it")
    first = next(iter(override.sweep_string_iterator())) if override.is_discrete_sweep() else 0
    return f"{override.get_key_element()}={first}"


def _search_path(flags: list[str]) -> list[str]:
    """The override that does what the command line's `--config-dir` did, if it has one."""
    parts = [part for flag in flags for part in flag.split("=", 1)]
    folders = [after for flag, after in pairwise(parts) if flag in ("--config-dir", "-cd")]
    return [f"hydra.searchpath=[{quoted(f'file://{Path(f).resolve()}')}]" for f in folders[-1:]]


def _explain(command: str, word: str, error: Exception, config: DictConfig) -> str:
    """Why `word` cannot be applied to `config`."""
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return f"there is no {group} called {name}; {nearest(name, error.options)}"
    key = word.partition("=")[0]
    content: Any = OmegaConf.to_container(config)
    groups = [name for name in content.pop("hydra")["runtime"]["choices"] if "hydra" not in name]
    known = [*flatten(content), *groups]
    if word.startswith(("+", "~")) or key in known:
        return f"{word}: {_one_line(error)}"
    if placed := sorted(name for name in groups if name.split("@")[0] == key.split("@")[0]):
        return f"there is no setting {key}; did you mean {', '.join(placed)}?"
    in_empty_group = content.get(key.split(".")[0]) == {}
    if not in_empty_group and (close := closest_key(key, known)):
        return f"there is no setting {key}; did you mean {close}?"
    adding = f", and to add one, write +{key}=…" if "." in key else ""
    return f"there is no setting {key}; `{command} --help` lists them{adding}"
