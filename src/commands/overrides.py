"""The words of a command line on their way to Hydra, and Hydra's complaints on their way back."""

import re
from contextlib import suppress
from importlib import resources
from itertools import pairwise
from pathlib import Path

from hydra import compose, initialize_config_module
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..errors import nearest
from ..runs.folder import flatten
from ..runs.lifecycle import OPTION_KEYS

CONF = "plyground.conf"
_GENDATA_KEYS = (*OPTION_KEYS, "data", "table", "game", "experiment", "hydra")
_ITEM = r"""\s*(?:'(?:[^'\\]|\\.)*'\s*|"(?:[^"\\]|\\.)*"\s*|[^\s,'"\[\]][^,\[\]]*)"""
_TEXT_KEYS = ("out", "position")  # Hydra would read `out=1e3` as a number

# `${unless:${.time_ms},5000}`: a default node budget that would otherwise cut a timed search short.
OmegaConf.register_new_resolver(
    "unless", lambda other, value: None if other else value, replace=True
)


def prepare(command: str, word: str) -> str:
    """Quote a value that is plain text to the user but not to Hydra, such as JSON or a path."""
    key, equals, value = word.partition("=")
    if word.startswith("-") or not equals:
        return word
    root = re.split("[.@/]", key.lstrip("+~"))[0]
    if command == "gendata" and root not in _GENDATA_KEYS and "@" not in key:
        key = key.replace(root, f"data.{root}", 1)  # `games=` is short for `data.games=`
    if key.endswith("command") and (items := _items(value)):
        return f"{key}=[{','.join(items)}]"
    with suppress(HydraException):
        override = OverridesParser.create().parse_override(f"{key}={value}")
        misread = key in _TEXT_KEYS and isinstance(override.value(), int | float)
        if not misread:
            return f"{key}={value}"
    return f"{key}=[{','.join(items)}]" if (items := _items(value)) else f"{key}={_quoted(value)}"


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _items(value: str) -> list[str]:
    """The items of one flat list, each quoted, so that `a=b` or `007` stays as it was typed."""
    if not re.fullmatch(rf"\[{_ITEM}(,{_ITEM})*\]", value):
        return []
    items = (item.strip() for item in re.findall(_ITEM, value[1:-1]))
    return [item if item[0] in "'\"" else _quoted(item) for item in items]


def explain(error: Exception, command: str, words: list[str]) -> str:
    """One line for an error in composing the config."""
    text = str(error).strip()
    if isinstance(error, MissingConfigException) and error.options and error.missing_cfg_file:
        group, _, name = error.missing_cfg_file.rpartition("/")
        return f"there is no {group} called {name}; {nearest(name, error.options)}"
    if unknown := re.match(r"Could not override '([^']*)'", text):
        key = unknown[1]
        if meant := re.search(r"Did you mean to override (.*)\?", text):
            return f"there is no setting {key}; did you mean {meant[1]}?"
        return f"there is no setting {key}; {_nearest_key(key, command, words)}"
    if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", text):
        return f"{ambiguous[1]} has several values; add -m to sweep over them, or quote it"
    return " ".join(text.splitlines()[:2])


def _is_empty_group(config: DictConfig, key: str) -> bool:
    with suppress(OmegaConfBaseException):
        return OmegaConf.select(config, key) == {}
    return False


def _search_path(words: list[str]) -> list[str]:
    """The override that does what the command line's `--config-dir` did, if it has one."""
    parts = [part for word in words for part in word.split("=", word.startswith("-"))]
    folders = [after for flag, after in pairwise(parts) if flag in ("--config-dir", "-cd")]
    return [f"hydra.searchpath=[{_quoted(f'file://{Path(f).resolve()}')}]" for f in folders[-1:]]


def _nearest_key(key: str, command: str, words: list[str]) -> str:
    folders = resources.files(CONF).iterdir()
    groups = {folder.name for folder in folders if folder.is_dir() and folder.name[0] != "_"}
    chosen = [w for w in words if re.split("[=@]", w)[0] in groups and not w.startswith(f"{key}=")]
    chosen = [word.split(",")[0] for word in chosen] + _search_path(words)
    with initialize_config_module(CONF, version_base="1.3"):
        try:
            config = compose(command, chosen, True)
        except HydraException:
            config = compose(command, [], True)
    parts = key.split(".")
    if any(_is_empty_group(config, ".".join(parts[: n + 1])) for n in range(len(parts))):
        return f"to add to an empty group, write +{key}=…"
    content = OmegaConf.to_container(config)
    assert isinstance(content, dict)
    known = {*flatten({str(k): v for k, v in content.items() if k != "hydra"})}
    known = {name for name in known if "_target_" not in name} | {*config.hydra.runtime.choices}
    known = {name for name in known if not name.startswith("hydra") and name != key}
    if ending := sorted(name for name in known if name.endswith(f".{key.rpartition('.')[2]}")):
        return nearest(key, ending)
    hint = nearest(key, known)
    return hint if hint.startswith("did") else f"`{command} --help` lists them"
