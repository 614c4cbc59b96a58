"""From plain config values to checked settings objects.

A mapping with `_target_` becomes a call of that class, whose type hints are the schema. So a key
that it lacks is refused even when Hydra was told to add it with `+`.
"""

import dataclasses
import inspect
import logging
import types
import typing
from pathlib import Path
from typing import Any, Literal

import pydantic
from hydra.utils import get_object

from ..errors import UserError, nearest

_LAX = pydantic.ConfigDict(
    arbitrary_types_allowed=True, coerce_numbers_to_str=True, allow_inf_nan=False
)
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}


def build(value: Any, hint: Any = Any, key: str = "") -> Any:
    """`value` as the type `hint`. Errors name it by its dotted `key`."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    members = typing.get_args(hint) if is_union else (hint,)
    if isinstance(value, dict) and "_target_" in value:
        arguments = {name: item for name, item in value.items() if name != "_target_"}
        built = _call(_locate(value["_target_"], key), arguments, key)
        kinds = tuple(typing.get_origin(member) or member for member in members)
        if Any not in kinds and not isinstance(built, kinds):
            raise UserError(f"{key or 'this command'} cannot be a {type(built).__name__}")
        return built
    for member in members:
        origin, parameters = typing.get_origin(member), typing.get_args(member)
        if isinstance(value, dict) and dataclasses.is_dataclass(member):
            return _call(member, value, key)
        if isinstance(value, dict) and origin is dict:
            return {k: build(item, parameters[1], f"{key}.{k}") for k, item in value.items()}
        if isinstance(value, list) and (origin is list or parameters[1:] == (...,)):
            items = (build(item, parameters[0], f"{key}[{i}]") for i, item in enumerate(value))
            return origin(items)
    return _plain(value, [member for member in members if not _is_settings(member)], key)


def _is_settings(hint: Any) -> bool:
    kind = typing.get_origin(hint) or hint
    return dataclasses.is_dataclass(kind) or getattr(kind, "__module__", "").startswith("plyground")


def _locate(name: Any, key: str) -> Any:
    logging.getLogger("hydra.utils").disabled = True  # it would say the same at greater length
    try:
        return get_object(str(name))
    except ImportError as error:
        cause = error.__cause__ or str(error).splitlines()[0]
        raise UserError(f"{key}._target_: cannot import {name} ({cause})".lstrip(".")) from None


def _call(target: Any, arguments: dict[str, Any], key: str) -> Any:
    prefix, parameters = f"{key}." if key else "", inspect.signature(target).parameters
    if inspect.isabstract(target):
        missing = ", ".join(sorted(target.__abstractmethods__))
        raise UserError(f"{prefix}_target_: {target.__name__} must define {missing}")
    hints = typing.get_type_hints(target if dataclasses.is_dataclass(target) else _callee(target))
    open_ended = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    for name in arguments.keys() - parameters.keys() if not open_ended else ():
        choice = nearest(prefix + name, [prefix + known for known in parameters])
        raise UserError(f"there is no setting {prefix}{name}; {choice}")
    for name, p in parameters.items():
        needed = p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
        if needed and name not in arguments:
            raise UserError(f"{prefix}{name} must be set")
    built = {name: build(v, hints.get(name, Any), prefix + name) for name, v in arguments.items()}
    try:
        return target(**built)
    except UserError as error:
        names_a_key = str(error).split(" ")[0].split("=")[0].rstrip(":") in parameters
        raise UserError(f"{prefix if names_a_key or not key else key + ': '}{error}") from None


def _callee(target: Any) -> Any:
    return target.__init__ if inspect.isclass(target) else target


def _plain(value: Any, members: list[Any], key: str) -> Any:
    if Any in members or (type(value) in members and not isinstance(value, float)):
        return value
    if Path in members and isinstance(value, str | int | float) and value != "":
        return Path(str(value)).expanduser()
    for member in members:
        if member is not Path and (member is bool or not isinstance(value, bool)):
            try:
                return pydantic.TypeAdapter(member, config=_LAX).validate_python(value)
            except pydantic.ValidationError:
                continue
    if value is None:
        raise UserError(f"{key} must be set")
    shown = f"{key}={str(value).lower() if isinstance(value, bool) else value}"
    literals = [m for m in members if typing.get_origin(m) is Literal]
    if choices := [str(choice) for m in literals for choice in typing.get_args(m)]:
        raise UserError(f"{shown} is not valid; {nearest(str(value), choices)}")
    wanted = [_describe(member) for member in members if member is not types.NoneType]
    if not wanted and key.rpartition(".")[2] in ("candidate", "baseline", "reference", "engine"):
        raise UserError(f"{shown} would replace its settings; did you mean engine@{shown}?")
    raise UserError(f"{shown} is not {' or '.join(wanted) or 'a group of settings'}")


def _describe(hint: Any) -> str:
    if typing.get_origin(hint) in (tuple, list):
        return "a list, such as [1,2]"
    return "a path" if hint is Path else _WANTED.get(hint, f"a {getattr(hint, '__name__', hint)}")
