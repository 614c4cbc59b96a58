"""Settings that check their own arguments, so that a Python caller and a config get one error."""

import dataclasses
import functools
import inspect
import math
import os
import types
import typing
from abc import ABCMeta
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from .errors import SettingError, UserError, nearest

_PLAIN = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
_REFUSED = object()
_PACKAGE = __name__.partition(".")[0]


def _is_ours(definition: Any) -> bool:
    return getattr(definition, "__module__", "").partition(".")[0] == _PACKAGE


class _CheckedType(ABCMeta):
    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        if _is_ours(cls.__init__):  # type: ignore[misc]
            return create(cls, arguments, keywords, super().__call__)
        return super().__call__(*arguments, **keywords)

    @property
    def __signature__(cls) -> inspect.Signature:
        return inspect.Signature(list(parameters(cls).values()))


class Settings(metaclass=_CheckedType):
    """A class whose arguments are checked against its type hints, and converted to them.

    Text becomes a `Path`, a list a tuple, and a mapping the dataclass that the hint names. An
    unknown name, a value of another type or one outside a `Literal` raises `UserError`.
    A user's subclass with arguments of its own gets a Python caller's values as they are.
    """


@functools.cache
def parameters(target: Any) -> dict[str, inspect.Parameter]:
    """The parameters of a class or function, each with its type hint as its annotation."""
    function = target.__init__ if inspect.isclass(target) else target
    try:
        found = list(inspect.signature(function).parameters.values())[inspect.isclass(target) :]
    except ValueError:  # some built-in functions have no signature
        found = list(inspect.signature(lambda *arguments, **keywords: None).parameters.values())
    if function is object.__init__ and target.__new__ is object.__new__:
        found = []
    hints = {}
    with suppress(NameError):  # a name that is imported only for type checkers
        hints = typing.get_type_hints(target if dataclasses.is_dataclass(target) else function)
    return {p.name: p.replace(annotation=hints.get(p.name, p.annotation)) for p in found}


def takes_any_name(target: Any) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in parameters(target).values())


def default_of(target: Any, names: Sequence[str]) -> Any:
    """The default of an argument, or of a field inside it; `Parameter.empty` if it has none."""
    if names[0] not in parameters(target):
        return None if takes_any_name(target) else inspect.Parameter.empty
    parameter = parameters(target)[names[0]]
    if len(names) == 1:
        return parameter.default
    for kind in alternatives(parameter.annotation):
        if dataclasses.is_dataclass(kind):
            return default_of(kind, names[1:])
    return None  # an entry of a mapping


def alternatives(hint: Any) -> tuple[Any, ...]:
    """The members of a union, or else the hint alone."""
    is_union = typing.get_origin(hint) in (typing.Union, types.UnionType)
    return typing.get_args(hint) if is_union else (hint,)


def create(
    target: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], call: Any = None
) -> Any:
    """Call `target`, or `call` in its place, with the arguments checked against its type hints."""
    call, found = call or target, parameters(target).values()
    named = {p.name: p for p in found if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    positional = [p.name for p in found if p.kind is p.POSITIONAL_OR_KEYWORD]
    given = dict(zip(positional, arguments, strict=False))
    if len(given) < len(arguments) or given.keys() & keywords.keys():
        return call(*arguments, **keywords)  # it takes `*arguments`, or Python refuses these
    given |= keywords
    for name, value in given.items():
        if name in named:
            given[name] = convert(name, value, named[name].annotation)
        elif not takes_any_name(target):
            raise SettingError(str(name), choices=list(named))
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in given:
            raise SettingError(name, " must be set")
    try:
        return call(**given)
    except SettingError:
        raise
    except UserError as error:  # by convention, a check names the setting first
        first = str(error).split(" ")[0].split("=")[0].split(".")[0].rstrip(":")
        if first in named:
            raise SettingError(first, str(error).removeprefix(first)) from None
        raise


def convert(name: str, value: Any, hint: Any) -> Any:
    """`value` as the type `hint`; `UserError`, which calls it `name`, if it is not one."""
    members = alternatives(hint)
    if type(value) in members and not (isinstance(value, float) and math.isnan(value)):
        return value
    for member in members:
        if (converted := _as_type(name, value, member)) is not _REFUSED:
            return converted
    raise SettingError(name, _complaint(name, value, members))


def _as_type(name: str, value: Any, hint: Any) -> Any:
    kind, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind is Literal:
        return value if value in inner else _REFUSED
    if kind is Any or kind is inspect.Parameter.empty or not isinstance(kind, type):
        return value
    if kind is Path:
        is_name = isinstance(value, os.PathLike) or type(value) in (str, int, float)
        return Path(str(value)).expanduser() if is_name and value != "" else _REFUSED
    if isinstance(value, Mapping) and dataclasses.is_dataclass(kind):
        try:
            return create(kind, (), value)
        except UserError as error:
            raise SettingError.inside(name, error) from None
    if isinstance(value, dict) and kind in (dict, Mapping) and inner:
        return {key: convert(f"{name}.{key}", item, inner[1]) for key, item in value.items()}
    if isinstance(value, list | tuple | range) and kind in (tuple, list, Sequence) and inner:
        hints = inner if kind is tuple and ... not in inner else inner[:1] * len(value)
        if len(hints) != len(value):
            return _REFUSED
        items = [convert(f"{name}[{i}]", item, hints[i]) for i, item in enumerate(value)]
        return items if kind is list or (kind is Sequence and type(value) is list) else tuple(items)
    if kind in _PLAIN:
        if isinstance(value, bool) or (kind is float and str(value).lower() == "nan"):
            return _REFUSED
        return _by_pydantic(str(value) if isinstance(value, os.PathLike) else value, kind)
    try:
        if isinstance(value, kind):
            return value
    except TypeError:  # a protocol that cannot be checked while running
        return value
    is_group = _is_ours(kind) or dataclasses.is_dataclass(kind)
    return _REFUSED if is_group or kind is types.NoneType else _by_pydantic(value, hint)


def _by_pydantic(value: Any, hint: Any) -> Any:
    import pydantic  # slow to import, and most values have their type already

    lax = pydantic.ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    try:
        return pydantic.TypeAdapter(hint, config=lax).validate_python(value)
    except (pydantic.ValidationError, pydantic.PydanticUserError):
        return _REFUSED


def _complaint(name: str, value: Any, members: tuple[Any, ...]) -> str:
    """What follows the setting's name in the error."""
    if value is None:
        return " must be set"
    if isinstance(value, Settings) or dataclasses.is_dataclass(value):
        return f" cannot be a {type(value).__name__}"
    shown = f"={str(value).lower() if isinstance(value, bool) else value}"
    literals = [member for member in members if typing.get_origin(member) is Literal]
    if choices := [str(choice) for literal in literals for choice in typing.get_args(literal)]:
        return f"{shown} is not valid; {nearest(str(value), choices)}"
    wanted = dict.fromkeys(_describe(member) for member in members if member is not types.NoneType)
    return f"{shown} is not {' or '.join(wanted)}"


def _describe(hint: Any) -> str:
    kind = typing.get_origin(hint) or hint
    if kind in (tuple, list, Sequence):
        return "a list, such as [1,2]"
    if kind in (dict, Mapping):
        return "a group of settings"
    return "a path" if kind is Path else _PLAIN.get(kind, f"a value of type {kind.__name__}")


def unwrapped(maker: Callable[..., Any]) -> tuple[Callable[..., Any], dict[str, Any]]:
    """The class or function inside any partials, and the keywords that those give it."""
    keywords: dict[str, Any] = {}
    while isinstance(maker, functools.partial):
        keywords = maker.keywords | keywords
        maker = maker.func
    return maker, keywords


def with_defaults(maker: Callable[..., Any], **offered: Any) -> functools.partial[Any]:
    """A class, function or partial, given those `offered` values that it takes and has not set."""
    target, keywords = unwrapped(maker)
    unset = inspect.signature(target).parameters.keys() - keywords.keys()
    return functools.partial(maker, **{name: offered[name] for name in offered.keys() & unset})
