"""A run folder's identity, run.json, which decides whether a run may carry on there."""

import json
import pkgutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, is_dataclass
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..moved import current_path
from ..validation import alternatives, parameters
from .files import read_json, write_json
from .run import Job

FORMAT = 1
_BOOKKEEPING = {"run.json", "config.yaml", "metrics.csv", "wandb", "tensorboard"}
_OURS = ("config.yaml", "report.json", "report.html", "records.jsonl", "net.safetensors")


@dataclass
class Manifest:
    command: str
    seed: int
    settings: dict[str, Any]  # by dotted key; only those that decide the result
    inputs: dict[str, str]  # digests of the networks and files that it reads
    code: list[str]  # each version that has worked on it, the latest last
    extended: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # shipped networks that other code changed

    def save(self, folder: Path) -> None:
        write_json(folder / "run.json", {"format": FORMAT} | asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        """The manifest of the run in `folder`, or None if there is no run."""
        if not (path := folder / "run.json").exists():
            if clash := next((name for name in _OURS if (folder / name).exists()), None):
                raise UserError(f"{folder} is not a run folder, and its {clash} would be replaced")
            return None
        content = read_json(path, FORMAT)
        del content["format"]
        try:
            return cls(**content)
        except TypeError as error:
            raise UserError(f"{path} is damaged ({error})") from None

    def restore(self, config: dict[str, Any], typed: Sequence[str]) -> tuple[Any, list[str]]:
        """`config` with this run's values, but at the `typed` keys; and the keys that changed.

        A key that did not exist then is left to its class's default.
        """
        stored, now = _with_current_paths(self.settings), _with_current_paths(flatten(config))
        was, changed = _with_defaults(stored, now), []

        def restored(group: dict[str, Any], prefix: str) -> dict[str, Any]:
            if stored.get(f"{prefix}_target_") != now.get(f"{prefix}_target_"):
                return group  # another class, which `continue_from` refuses
            values = dict(group)
            for name, value in group.items():
                if (key := f"{prefix}{name}") in typed or name == "_target_":
                    continue
                if isinstance(value, dict):
                    values[name] = restored(value, f"{key}.")
                elif was.get(key, value) != value:
                    changed.append(key)
                    if key in stored:
                        values[name] = stored[key]
                    else:
                        del values[name]
            return values

        return restored(config, ""), changed

    def continue_from(
        self, earlier: "Manifest", job: Job, folder: Path, allow_code_change: bool
    ) -> None:
        """Take over the history of the run in `folder`, or say why this is another run."""
        if all(p.name in _BOOKKEEPING or p.name.startswith(".") for p in folder.iterdir()):
            return  # it failed before it did any work
        if earlier.command != self.command:
            raise UserError(f"{folder} holds a run of {earlier.command}; give another out=")
        self.extended, differences = list(earlier.extended), []
        self.replaced = list(earlier.replaced)
        changed = earlier.code[-1] != self.code[-1]
        was, now = ({"seed": m.seed} | _with_current_paths(m.settings) for m in (earlier, self))
        if changed:
            was, now = _with_defaults(was, now), _with_defaults(now, was)
        for key in _keys_to_compare(was, now, changed):
            old, new = was.get(key), now.get(key)
            if key in job.extendable and _raised(old, new):
                self.extended.append(f"{key} from {old:,} to {new:,}")
            elif old != new and key not in job.changeable:
                differences.append(f"{key}={json.dumps(old)}, not {json.dumps(new)}")
        for key in _keys_to_compare(earlier.inputs, self.inputs, changed):
            if earlier.inputs.get(key) == self.inputs.get(key):
                continue
            if changed and earlier._is_shipped(key) and self._is_shipped(key):
                self.replaced.append(key)
            else:
                differences.append(f"other contents in {key}")
        if differences:
            raise UserError(
                f"{folder} was run with {'; '.join(differences[:4])}; give another out="
            )
        if changed and not allow_code_change:
            raise UserError(
                f"{folder} was run with code version {earlier.code[-1]}, not {self.code[-1]}; "
                "give another out=, or allow_code_change=true"
            )
        self.code = earlier.code + self.code if changed else earlier.code

    def _is_shipped(self, key: str) -> bool:
        """Whether an input is a network that came with the code, since no `net` was given."""
        engine, dot, name = key.rpartition(".")
        return name == "network" and f"{engine}{dot}net" not in self.inputs

    def warnings(self) -> list[str]:
        """What a reader of the results must know about how they came about."""
        found = []
        if self.extended:
            bias = (
                "; extending after a look biases the interval"
                if self.command in ("arena", "tune")
                else ""
            )
            found.append(f"this run was extended ({', '.join(self.extended)}){bias}")
        if len(self.code) > 1:
            found.append(f"the code changed during this run ({' to '.join(self.code)})")
        if self.replaced:
            found.append(
                f"a shipped network changed during this run ({', '.join(self.replaced)}), "
                "so its figures mix two engines"
            )
        return found


def _keys_to_compare(was: dict[str, Any], now: dict[str, Any], code_changed: bool) -> list[str]:
    """Other code may have brought new keys, or dropped some."""
    return [key for key in was if key in now] if code_changed else list(was | now)


def _with_current_paths(settings: dict[str, Any]) -> dict[str, Any]:
    return {k: current_path(v) if k.endswith("_target_") else v for k, v in settings.items()}


def _with_defaults(settings: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """`settings`, and for each key that only `others` has, its class's default if that is plain."""
    found = dict(settings)
    for key in [key for key in others if key not in settings and key != "_target_"]:
        names = key.removesuffix("._target_").split(".")
        targets = [others.get(".".join([*names[:n], "_target_"])) for n in range(len(names))]
        depth = max((n for n, target in enumerate(targets) if target), default=0)
        with suppress(ImportError, AttributeError, ValueError):  # the class is gone
            default = default_of(pkgutil.resolve_name(str(targets[depth])), names[depth:])
            if isinstance(default, int | float | str | tuple | None):
                found[key] = list(default) if isinstance(default, tuple) else default
    return found


def default_of(target: Any, names: Sequence[str]) -> Any:
    """The default of an argument, or of a field inside it; `Parameter.empty` if it has none."""
    if names[0] not in parameters(target):
        return None if any(p.kind is p.VAR_KEYWORD for p in parameters(target).values()) else ...
    parameter = parameters(target)[names[0]]
    if len(names) == 1:
        return parameter.default
    for kind in alternatives(parameter.annotation):
        if is_dataclass(kind):
            return default_of(kind, names[1:])
    return None  # an entry of a mapping


def _raised(was: Any, now: Any) -> bool:
    return isinstance(was, int) and isinstance(now, int) and now > was


def new_folder(root: Path, name: str) -> Path:
    """Create a folder under `root` that no other run has."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"
    for attempt in count(1):
        folder = root / (stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            folder.mkdir(parents=True)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise UserError(f"cannot create {folder}: {error.strerror}; give out=DIR") from None
    return folder


def flatten(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested config by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        nested = isinstance(value, dict)
        flat |= flatten(value, f"{prefix}{key}.") if nested else {f"{prefix}{key}": value}
    return flat
