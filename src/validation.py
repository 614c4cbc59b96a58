"""A call's arguments, checked against its type hints by pydantic, and the wording of a refusal."""

import dataclasses
import functools
import inspect
import math
import os
import types
import typing
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, Union

import pydantic
from pydantic import AfterValidator, BeforeValidator, PlainValidator
from pydantic_core import ErrorDetails, PydanticCustomError, PydanticKnownError, SchemaError

from .errors import SettingError, UserError, nearest

_CONFIG = pydantic.ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
_CONTAINERS = (tuple, list, set, frozenset, dict, Sequence, Mapping)
# By the first word of pydantic's error type, as in `int_parsing`.
_KINDS = {"int": "a whole number", "float": "a number", "bool": "true or false", "string": "text"}
_KINDS |= dict.fromkeys(("tuple", "list", "sequence", "set", "frozen"), "a list, such as [1,2]")
_KINDS |= {"path": "a path", "dict": "a group of settings", "callable": "a class or a function"}
_BOUNDS = {"ge": "at least", "le": "at most", "gt": "above", "lt": "below"}


@functools.cache
def parameters(target: Any) -> dict[str, inspect.Parameter]:
    """The parameters of a class or function, each with its type hint as its annotation."""
    try:
        found = inspect.signature(target).parameters
    except ValueError:  # some built-in functions have no signature
        found = inspect.signature(lambda *arguments, **keywords: None).parameters
    hints: dict[str, Any] = {}
    with suppress(NameError, TypeError):  # such as a name that is imported only for type checkers
        hints |= typing.get_type_hints(target, include_extras=True)
    with suppress(NameError, TypeError):
        hints |= typing.get_type_hints(target.__init__, include_extras=True)
    return {name: p.replace(annotation=hints.get(name, p.annotation)) for name, p in found.items()}


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The members of a union, or else the hint alone, without their constraints."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin in (Union, types.UnionType):
        return tuple(member for each in inner for member in alternatives(each))
    return alternatives(inner[0]) if origin is Annotated else (hint,)


def validated(
    target: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The arguments for a call of `target`, as the types that its hints name; or `SettingError`."""
    found = parameters(target).values()
    named = {p.name: p for p in found if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    positional = [p.name for p in found if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    by_position = dict(zip(positional, arguments, strict=False))
    given = by_position | dict(keywords)
    for name, value in given.items():
        if name in named:
            given[name] = convert(name, value, named[name].annotation)
        elif name in keywords and not any(p.kind is p.VAR_KEYWORD for p in found):
            raise SettingError(str(name), choices=list(named))
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            raise SettingError(name, "must be set")
    converted = [*(given[name] for name in by_position), *arguments[len(by_position) :]]
    return converted, {name: given[name] for name in keywords}


def create(target: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Call any class or function with `validated` arguments."""
    converted, keywords = validated(target, arguments, keywords)
    return target(*converted, **keywords)


def convert(name: str, value: Any, hint: Any) -> Any:
    """`value` as the type `hint`; `SettingError`, which calls it `name`, if it is not one."""
    try:
        return _adapter(hint).validate_python(value)
    except pydantic.ValidationError as error:
        raise _refusal(name, value, hint, error.errors()) from None


@functools.cache
def _adapter(hint: Any) -> pydantic.TypeAdapter[Any]:
    try:
        return pydantic.TypeAdapter(_for_settings(hint), config=_CONFIG)
    except (pydantic.PydanticUserError, SchemaError):  # a library's protocol cannot be checked
        return pydantic.TypeAdapter(Any)


def _for_settings(hint: Any) -> Any:
    """The hint, with the rules of `_STRICTER`, and with a mapping standing for a dataclass."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return Annotated[_for_settings(inner[0]), *inner[1:]]
    if origin in (Union, types.UnionType):
        return Union[*map(_for_settings, inner)]
    if origin in _CONTAINERS and inner:
        return origin[*map(_for_settings, inner)]
    kind = origin or hint
    if dataclasses.is_dataclass(kind):
        return Annotated[Any, PlainValidator(functools.partial(_group, kind))]
    if kind in (Iterable, inspect.Parameter.empty) or isinstance(kind, str | typing.ForwardRef):
        return Any
    return _STRICTER.get(kind, kind) if isinstance(kind, type) else hint


def _group(kind: Any, value: Any) -> Any:
    if isinstance(value, kind):
        return value
    if isinstance(value, Mapping):
        return create(kind, **value)
    raise PydanticKnownError("is_instance_of", {"class": kind.__name__})


def _not_a_flag(error_type: Any, value: Any) -> Any:
    if isinstance(value, bool):
        raise PydanticKnownError(error_type)
    return value


def _not_nan(value: float) -> float:
    if math.isnan(value):
        raise PydanticKnownError("float_type")
    return value


def _file_name(value: Any) -> Any:
    if value == "":
        raise PydanticCustomError("path_type", "is empty")
    return str(value) if type(value) in (int, float) else value


_STRICTER: dict[type, Any] = {
    int: Annotated[int, BeforeValidator(lambda value: _not_a_flag("int_type", value))],
    float: Annotated[
        float,
        BeforeValidator(lambda value: _not_a_flag("float_type", value)),
        AfterValidator(_not_nan),
    ],
    str: Annotated[str, BeforeValidator(lambda v: os.fspath(v) if isinstance(v, Path) else v)],
    Path: Annotated[Path, BeforeValidator(_file_name), AfterValidator(lambda p: p.expanduser())],
}
"""Left to itself, pydantic takes `true` for 1, NaN for a number, and "" for this folder."""


def _refusal(name: str, given: Any, hint: Any, errors: list[ErrorDetails]) -> UserError:
    """One line for pydantic's errors. A union has one for each member, and the deepest counts."""
    keys = [name + _path(given, error["loc"]) for error in errors]
    key = max(keys, key=lambda each: each.count(".") + each.count("["))
    errors = [error for error, each in zip(errors, keys, strict=True) if each == key]
    value, wanted = errors[0]["input"], []
    text = str(value).lower() if isinstance(value, bool) else str(value)
    for error in errors:
        context = error.get("ctx", {})
        if isinstance(cause := context.get("error"), UserError):
            return SettingError.inside(key, cause)
        if bound := next((bound for bound in _BOUNDS if bound in context), None):
            return SettingError(key, f"must be {_BOUNDS[bound]} {context[bound]}, not {text}")
        if "class" in context:
            wanted.append(_kind_of_class(context["class"]))
        elif error["type"].endswith(("_type", "_parsing", "_from_float", "_str")):
            wanted.append(_KINDS.get(error["type"].partition("_")[0], "valid"))
    literals = [each for each in alternatives(hint) if typing.get_origin(each) is Literal]
    if value is None or errors[0]["type"] == "missing":
        return SettingError(key, "must be set")
    if choices := [str(choice) for each in literals for choice in typing.get_args(each)]:
        return SettingError(key, f"={text} is not valid; {nearest(text, choices)}")
    if dataclasses.is_dataclass(value):
        return SettingError(key, f"cannot be a {type(value).__name__}")
    if wanted:
        return SettingError(key, f"={text} is not {' or '.join(dict.fromkeys(wanted))}")
    return SettingError(key, f"={text} is not valid: {errors[0]['msg']}")


def _kind_of_class(name: str) -> str:
    return {"Path": _KINDS["path"], "Sequence": _KINDS["list"]}.get(name, f"a value of type {name}")


def _path(value: Any, location: Sequence[int | str]) -> str:
    """An error's place in `value`, such as `.sizes[0]`, without the names of a union's members."""
    path = ""
    for step in location:
        if isinstance(value, Mapping) and step in value:
            path, value = f"{path}.{step}", value[step]
        elif isinstance(value, list | tuple) and isinstance(step, int) and step < len(value):
            path, value = f"{path}[{step}]", value[step]
    return path
