"""Settings: frozen dataclasses that check their arguments, and load their files on first use."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, dataclass_transform, overload

from .errors import SettingError, UserError
from .validation import alternatives, parameters, validated

T = TypeVar("T")


class Settings:
    """What a config builds. It goes to workers by pickle, with all that it has `loaded`."""

    def unloaded(self) -> Collection[str]:
        """The arguments whose files other code reads, so that `walk` loads nothing in them."""
        return ()

    def __getstate__(self) -> object:
        for name in _loaded_names(type(self)):
            getattr(self, name)
        return super().__getstate__()


@overload
def checked(cls: type[T], /) -> type[T]: ...
@overload
def checked(*, kw_only: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(kw_only_default=True, frozen_default=True)
def checked(cls: Any = None, /, *, kw_only: bool = True) -> Any:
    """A frozen dataclass whose arguments pydantic checks against its hints, and converts to them.

    Text becomes a `Path`, a list a tuple, and a mapping the dataclass that the hint names. An
    unknown name, or a value of another type or outside its constraints, raises `SettingError`.
    """
    if cls is None:
        return functools.partial(checked, kw_only=kw_only)
    init = dataclasses.dataclass(cls, frozen=True, kw_only=kw_only).__init__

    @functools.wraps(init)
    def checked_init(self: Any, /, *arguments: Any, **keywords: Any) -> None:
        converted, keywords = validated(cls, arguments, keywords)
        init(self, *converted, **keywords)

    cls.__init__ = checked_init
    return cls


class loaded(functools.cached_property[T]):
    """A cached property for what settings read from files, and for settings that they build.

    A command reads each of them before it makes a run folder, so a bad file is refused early. A
    network, a `Path` or anything else with a `fingerprint` in one counts in the run's identity.
    """


def _loaded_names(kind: type) -> list[str]:
    members = {name: each for base in reversed(kind.__mro__) for name, each in vars(base).items()}
    return sorted(name for name, member in members.items() if isinstance(member, loaded))


class Entry(NamedTuple):
    """One value in a tree of settings."""

    key: str  # dotted
    value: Any
    types: tuple[Any, ...] = ()  # those that its hint allows; none if it is not an argument
    default: Any = inspect.Parameter.empty

    @property
    def fingerprint(self) -> str | None:
        """The digest of a network, or of anything else that knows its own."""
        found = getattr(self.value, "fingerprint", None)
        return found if isinstance(found, str) else None

    @property
    def is_group(self) -> bool:
        """Whether it is settings, whose own entries follow it."""
        is_object = isinstance(self.value, Settings) or dataclasses.is_dataclass(self.value)
        return is_object and not isinstance(self.value, type) and not self.fingerprint


def walk(settings: Any, *, load: bool = False, prefix: str = "") -> Iterator[Entry]:
    """Each argument of `settings`, and of the settings among those, depth first.

    With `load`, also what they have `loaded`, and the items of their lists and mappings.
    """
    unloaded = settings.unloaded() if isinstance(settings, Settings) else ()
    for entry in _entries(settings, load, prefix):
        yield entry
        if entry.is_group or (load and _may_hold_inputs(entry.value)):
            is_loaded = load and entry.key.removeprefix(prefix) not in unloaded
            yield from walk(entry.value, load=is_loaded, prefix=f"{entry.key}.")


def _may_hold_inputs(value: Any) -> bool:
    """Whether it is a list or a mapping, but not the million positions of a book."""
    if not isinstance(value, dict | list | tuple):
        return False
    first = next(iter(value.values() if isinstance(value, dict) else value), None)
    is_input = isinstance(first, Path | Settings) or Entry("", first).fingerprint is not None
    return is_input or len(value) < 100


def _entries(holder: Any, load: bool, prefix: str) -> Iterator[Entry]:
    if isinstance(holder, dict | list | tuple):
        items = holder.items() if isinstance(holder, dict) else enumerate(holder)
        yield from (Entry(f"{prefix}{name}", item) for name, item in items)
        return
    kind: Any = type(holder)
    for field in dataclasses.fields(holder) if dataclasses.is_dataclass(holder) else ():
        key, value = prefix + field.name, getattr(holder, field.name, None)
        if field.init and (parameter := parameters(kind).get(field.name)):
            yield Entry(key, value, alternatives(parameter.annotation), parameter.default)
        elif field.init or load:
            yield Entry(key, value)
    for name in _loaded_names(type(holder)) if load else ():
        try:
            value = getattr(holder, name)
        except UserError as error:
            raise SettingError.inside(prefix.removesuffix("."), error) from None
        yield Entry(prefix + name, value)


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
