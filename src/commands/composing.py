"""Handing a command's words to Hydra, and putting its refusals in one line."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NoReturn, cast

from hydra import initialize_config_module
from hydra._internal.utils import _run_hydra, get_args_parser
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException, MissingConfigException
from hydra.types import RunMode
from hydra.version import setbase
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    InterpolationResolutionError,
    OmegaConfBaseException,
)

from ..errors import UserError, closest, nearest
from ..runs.folder import flatten, unused_folder
from ..user_code import located_errors
from .exit_status import exit_on_error
from .overrides import CONF, CONF_FOLDER, is_override, key_of, prepare

_MAY_SET_MODE = ("experiment", "hydra")

# `${unless:${.time_ms},5000}`: a default node budget that would otherwise cut a timed search short.
OmegaConf.register_new_resolver(
    "unless", lambda other, value: None if other else value, replace=True
)
# `${if:${data.dir},bag,outlook}`: a default that depends on whether another key is set.
OmegaConf.register_new_resolver("if", lambda other, yes, no: yes if other else no, replace=True)
# `${folder:${out},sweep}`: `out`, or else a new name under outputs/.
OmegaConf.register_new_resolver(
    "folder",
    lambda out, name: str(Path(str(out)).expanduser() if out else unused_folder(name)),
    use_cache=True,
    replace=True,
)


class _RequiredError(InterpolationResolutionError):
    """OmegaConf lets this kind through a resolver, and adds lines to its message."""


def _required(key: str) -> NoReturn:
    raise _RequiredError(f"{key} must be set")


# `${required:model.init}`: for a recipe, in which `???` would leave the group's default in place.
OmegaConf.register_new_resolver("required", _required, replace=True)


def with_config(
    command: str, arguments: list[str], task: Callable[[DictConfig, list[str]], Any]
) -> None:
    """Call `task` with the config of a command line and its words; in a sweep, once for each run.

    This is the body of `hydra.main`, which itself takes its words only from `sys.argv`.
    """
    words = [prepare(command, word) for word in arguments]

    def run(config: DictConfig) -> Any:
        # Hydra goes on with a sweep's other runs, and raises the first error at the end.
        is_sweep = HydraConfig.get().mode == RunMode.MULTIRUN
        with nullcontext() if is_sweep else exit_on_error(), hydra_errors(), located_errors():
            return task(config, words)

    os.environ["HYDRA_FULL_ERROR"] = "1"  # so that errors reach us, and not Hydra's own printer
    setbase("1.3")
    parser = get_args_parser()
    with hydra_errors():
        if any(not is_override(word) or key_of(word).startswith(_MAY_SET_MODE) for word in words):
            _run_hydra(parser.parse_intermixed_args(words), parser, run, f"pkg://{CONF}", command)
        else:  # spares the composition in which Hydra only looks for `hydra.mode`
            with initialize_config_module(CONF, job_name=command, version_base="1.3"):
                cast(Any, GlobalHydra.instance().hydra).run(command, run, words)


@contextmanager
def hydra_errors() -> Iterator[None]:
    """Turn what Hydra or OmegaConf refuses into a `UserError`."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise UserError(_one_line(error)) from None


def _one_line(error: Exception) -> str:
    if isinstance(error, _RequiredError):
        return str(error).splitlines()[0]
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return f"there is no {group} called {name}; {nearest(name, error.options)}"
    if isinstance(error.__cause__, ConfigAttributeError | ConfigKeyError):
        typed = re.match("Could not override '(.*)'", str(error))
        return _no_such_key(typed[1] if typed else str(error.__cause__.full_key), error.__cause__)
    lines = (line.strip() for line in str(error).strip().splitlines())
    return " ".join(line for line in lines if not line.startswith(("object_type", "reference_")))


def _no_such_key(key: str, error: OmegaConfBaseException) -> str:
    """`error` is about the first part of `key` that is missing."""
    prefix = str(error.full_key).removesuffix(str(error.key))
    beside: Any = OmegaConf.to_container(error.parent_node)
    beside.pop("hydra", None)
    groups = [] if prefix else [each.name for each in CONF_FOLDER.iterdir() if each.is_dir()]
    known = [prefix + name for name in (*flatten(beside), *beside, *groups) if name != "_target_"]
    known = [name for name in known if not f"{key}.".startswith(f"{name}.")]  # not its own group
    same_name = [name for name in known if name.split(".")[-1] == key.split(".")[-1]]
    if close := closest(key, known) or min(same_name, key=len, default=None):
        return f"there is no setting {key}; did you mean {close}?"
    return f"there is no setting {key}; --help lists them, and a + before a key adds it"
