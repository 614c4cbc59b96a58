"""What the user probably meant by a key that the config does not have."""

from collections.abc import Iterable
from importlib import resources
from typing import Any

from ..errors import SettingError, UserError, closest
from ..runs.folder import flatten

CONF = "plyground.conf"


def closest_key(key: str, known: Iterable[str]) -> str | None:
    """A near spelling of the dotted `key`, or else the same name in another group."""
    others = sorted(name for name in known if name != key and "_target_" not in name)
    same_name = [name for name in others if name.split(".")[-1] == key.split(".")[-1]]
    return closest(key, others) or min(same_name, key=len, default=None)


def with_hint(error: SettingError, config: dict[str, Any]) -> UserError:
    """The error, or a better one if a setting was given the name of a group's option."""
    value = flatten(config).get(error.key)
    if isinstance(value, str) and error.choices is None:
        for group in resources.files(CONF).iterdir():
            if group.is_dir() and f"{value}.yaml" in (option.name for option in group.iterdir()):
                shown = f"{error.key}={value}"
                return UserError(
                    f"{shown} would replace its settings; did you mean {group.name}@{shown}?"
                )
    return error
