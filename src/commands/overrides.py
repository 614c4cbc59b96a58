"""The words of a command line on their way to Hydra."""

import re
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException
from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..runs.lifecycle import OPTION_KEYS, Options
from ..validation import alternatives, parameters

CONF = "plyground.conf"
CONF_FOLDER = resources.files(CONF)
_GENDATA_KEYS = (*OPTION_KEYS, "data", "table", "game", "experiment", "hydra")
_ITEM = r"""\s*(?:'(?:[^'\\]|\\.)*'\s*|"(?:[^"\\]|\\.)*"\s*|[^\s,'"\[\]][^,\[\]]*)"""


def is_override(word: str) -> bool:
    """Whether a word sets a key, and is not a flag or a flag's value."""
    return bool(re.match(r"[+~]|[\w.@/]+=", word))


def key_of(word: str) -> str:
    return word.partition("=")[0].lstrip("+~")


def shipped(name: str) -> dict[str, Any]:
    """What a file at the top of conf/ holds."""
    return yaml.safe_load((CONF_FOLDER / f"{name}.yaml").read_bytes())


def parse(word: str) -> Override:
    return OverridesParser.create().parse_override(word)


def prepare(command: str, word: str) -> str:
    """Quote a value that is plain text to the user but not to Hydra, such as JSON or a path."""
    key, equals, value = word.partition("=")
    if word.startswith("-") or not equals:
        return word
    root = re.split("[.@/]", key_of(word))[0]
    if command == "gendata" and root not in _GENDATA_KEYS and "@" not in key:
        key = key.replace(root, f"data.{root}", 1)  # `games=` is short for `data.games=`
    if key.endswith(("command", "tags")) and (items := _items(value)):
        return f"{key}=[{','.join(items)}]"
    with suppress(HydraException):
        parsed = parse(f"{key}={value}").value()
        if not (key in ("position", "out") and isinstance(parsed, int | float)):
            return f"{key}={value}"
    return f"{key}=[{','.join(items)}]" if (items := _items(value)) else f"{key}={quoted(value)}"


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _items(value: str) -> list[str]:
    """The items of one flat list, each quoted, so that `a=b` or `007` stays as it was typed."""
    if not re.fullmatch(rf"\[{_ITEM}(,{_ITEM})*\]", value):
        return []
    items = (item.strip() for item in re.findall(_ITEM, value[1:-1]))
    return [item if item[0] in "'\"" else quoted(item) for item in items]


def restore_text(config: DictConfig, words: list[str]) -> dict[str, str]:
    """Give a text setting its value as typed, where Hydra has read `1.10` or `true` as a value.

    The answer has those values, by key.
    """
    restored: dict[str, str] = {}
    for key, word in {key_of(word): word for word in words if is_override(word)}.items():
        for text in word.partition("=")[2].split(","):
            with suppress(HydraException, OmegaConfBaseException, ImportError):
                value = OmegaConf.select(config, key)
                is_read_so = isinstance(value, int | float) and parse(f"_={text}").value() == value
                if is_read_so and _takes_only_text(config, key):
                    OmegaConf.update(config, key, restored.setdefault(key, text.strip()))
    return restored


def _takes_only_text(config: DictConfig, key: str) -> bool:
    group, _, name = key.rpartition(".")
    target = OmegaConf.select(config, f"{group}._target_".lstrip("."))
    owner = Options if key in OPTION_KEYS else target and get_object(target)
    parameter = parameters(owner).get(name) if owner else None
    accepted = set(alternatives(parameter.annotation)) if parameter else set()
    return bool(accepted & {str, Path}) and not accepted & {int, float, bool}
