"""A side that plays a git revision takes its engine's config file from that revision too."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf, open_dict

from ..arenas.match.counts import ROLES
from ..engines.external.checkout import Checkout
from ..errors import UserError
from ..runs.folder import flatten, nested
from ..text import decode

_ABSENT = object()
_UNREAD = "the default"  # begins the key of one that names no engine's file


def use_revisions_configs(config: DictConfig, typed: Sequence[str]) -> None:
    """What the command line or an experiment sets stays, as does a file that a revision lacks."""
    for role in ROLES:
        name = HydraConfig.get().runtime.choices.get(f"engine@{role}")
        if name is None or (ref := config.get(f"{role}_ref")) is None:
            continue
        try:
            checkout = Checkout(str(ref))
        except UserError:  # the arena refuses it by name
            continue
        ours, theirs = _values(name, _read), _values(name, checkout.read)
        if not theirs or ours == theirs:
            continue
        if unread := [key for key in ours.keys() ^ theirs.keys() if key.startswith(_UNREAD)]:
            raise UserError(
                f"{role}_ref={ref}: cannot apply a change to {unread[0]} in {name}.yaml"
            )
        composed: Any = OmegaConf.to_container(config[role])
        values = flatten(composed)
        for key in ours.keys() | theirs.keys():
            is_typed = any(f"{role}.{key}.".startswith(f"{word}.") for word in typed)
            if not is_typed and values.get(key, _ABSENT) == ours.get(key, _ABSENT):
                values[key] = theirs.get(key, _ABSENT)
        with open_dict(config):
            config[role] = nested({k: value for k, value in values.items() if value is not _ABSENT})


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _values(name: Any, read: Callable[[Path], bytes | None]) -> dict[str, Any]:
    """By dotted key: those of an engine's file, over those of the files that it builds on."""
    if not isinstance(name, str):
        return {f"{_UNREAD} {name}": None}
    name = name.partition("@")[0].removeprefix("/engine/")
    files = (folder / "engine" / f"{name.removesuffix('.yaml')}.yaml" for folder in _folders())
    if not (text := next(filter(None, map(read, files)), None)):
        return {}
    content: Any = OmegaConf.to_container(OmegaConf.create(decode(text)))
    parts = content.pop("defaults", [])
    values: dict[str, Any] = {}
    for part in parts if "_self_" in parts else [*parts, "_self_"]:
        values |= flatten(content) if part == "_self_" else _values(part, read)
    return values


def _folders() -> list[Path]:
    """Hydra's search path."""
    folders = []
    for source in HydraConfig.get().runtime.config_sources:
        if source.schema == "file":
            folders.append(Path(source.path))
        elif source.schema == "pkg":
            with suppress(ImportError):
                folders.append(Path(str(resources.files(source.path.replace("/", ".")))))
    return folders
