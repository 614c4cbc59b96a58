"""The words of a command line on their way to Hydra."""

import re
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import ChoiceSweep, Override, Quote, QuotedString
from hydra.errors import HydraException
from hydra.utils import get_object
from omegaconf import DictConfig, OmegaConf

from ..runs.lifecycle import OPTION_KEYS, Options
from ..validation import alternatives, parameters

CONF = "plyground.conf"
CONF_FOLDER = resources.files(CONF)
_GENDATA_KEYS = (*OPTION_KEYS, "data", "table", "game", "experiment", "hydra")
_ITEM = r"""\s*(?:'(?:[^'\\]|\\.)*'\s*|"(?:[^"\\]|\\.)*"\s*|[^\s,'"\[\]][^,\[\]]*)"""

# `${unless:${.time_ms},5000}`: a default node budget that would otherwise cut a timed search short.
OmegaConf.register_new_resolver(
    "unless", lambda other, value: None if other else value, replace=True
)
# `${if:${data.dir},bag,outlook}`: a default that depends on whether another key is set.
OmegaConf.register_new_resolver("if", lambda other, yes, no: yes if other else no, replace=True)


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


def swept_words(word: str) -> list[str]:
    """A word for each value that `word` gives; none if a sweeper draws them from a range."""
    override = parse(word)
    if override.is_discrete_sweep():
        key = override.get_key_element()
        return [f"{key}={value}" for value in override.sweep_string_iterator()]
    return [] if override.is_sweep_override() else [word]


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
        if not (key == "position" and isinstance(parsed, int | float)):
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


def declared_types(config: DictConfig, key: str) -> tuple[Any, ...]:
    """The types that a dotted key's class accepts for it; none if no class declares that key."""
    group, _, name = key.rpartition(".")
    node = OmegaConf.select(config, group) if group else config
    if not isinstance(node, DictConfig) or "_target_" not in node:
        return ()
    try:
        target = Options if key in OPTION_KEYS else get_object(node["_target_"])
    except ImportError:
        return ()  # building the settings will say so
    if parameter := parameters(target).get(name):
        return alternatives(parameter.annotation)
    takes_any_name = any(p.kind is p.VAR_KEYWORD for p in parameters(target).values())
    return (Any,) if isinstance(target, type) and takes_any_name else ()


def restore_text(config: DictConfig, words: list[str]) -> dict[str, str]:
    """Give a text setting its value as typed, where Hydra has read `1.10` or `true` as a value.

    The answer has those values, by key.
    """
    restored = {}
    for key, word in {key_of(word): word for word in words}.items():
        if word.startswith("~") or not (numbers := _typed_numbers(word)):
            continue
        accepted = set(declared_types(config, key))
        is_text = accepted & {str, Path} and not accepted & {int, float, bool}
        if is_text and (text := numbers.get(repr(OmegaConf.select(config, key)))):
            OmegaConf.update(config, key, text)
            restored[key] = text
    return restored


def _typed_numbers(word: str) -> dict[str, str]:
    """The text of each number that a word sets or sweeps over, by the `repr` of its value."""
    override, texts = parse(word), word.partition("=")[2].split(",")
    value = override.value()
    values = value.list if isinstance(value, ChoiceSweep) and value.simple_form else [value]
    if len(values) != len(texts):
        return {}
    pairs = zip(values, texts, strict=True)
    return {repr(each): text.strip() for each, text in pairs if isinstance(each, int | float)}
