"""A run folder's run.json: the run's state, and the identity that decides whether it may resume."""

import datetime
import json
import time
import uuid
from dataclasses import asdict, dataclass, field
from functools import reduce
from itertools import count
from pathlib import Path
from typing import Any, Literal

from ..errors import UserError
from ..migrations.runs import current_manifest, current_settings
from .files import read_json, write_json
from .run import Job

FORMAT = 2
OUTPUTS = Path("outputs")
_BOOKKEEPING = {"run.json", "config.yaml", "metrics.csv", "wandb", "tensorboard"}
_BOOKKEEPING |= {"live.json", "error.txt"}
_OURS = ("config.yaml", "report.json", "report.html", "records.jsonl", "net.safetensors")


def now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


@dataclass
class Manifest:
    command: str
    seed: int
    settings: dict[str, Any]  # by dotted key; only those that decide the result
    inputs: dict[str, str]  # digests of the networks and files that it reads
    code: list[str]  # each version that has worked on it, the latest last
    extended: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # networks that an earlier release swapped
    id: str | None = field(default_factory=lambda: uuid.uuid4().hex[:12])  # new at each start
    began: str = field(default_factory=now)
    state: Literal["running", "finished", "stopped", "failed"] = "running"
    error: str | None = None  # why it failed
    resume: str | None = None  # the shell line that carries on with it
    sweep: dict[str, Any] | None = None  # the sweep's `key`, and this run's `number` and `values`

    def save(self, folder: Path) -> None:
        write_json(folder / "run.json", {"format": FORMAT} | asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        """The manifest of the run in `folder`, or None if there is no run."""
        if not (path := folder / "run.json").exists():
            if clash := next((name for name in _OURS if (folder / name).exists()), None):
                raise UserError(f"{folder} is not a run folder, and its {clash} would be replaced")
            return None
        try:
            content = current_manifest(read_json(path, FORMAT), path)
            content["settings"] = flatten(current_settings(nested(content["settings"])))
            return cls(**content)
        except (TypeError, AttributeError, KeyError) as error:
            raise UserError(f"{path} is damaged ({error})") from None

    def continue_from(
        self, earlier: "Manifest", job: Job, folder: Path, allow_code_change: bool
    ) -> None:
        """Take over the history of the run in `folder`, or say why this is another run."""
        if all(p.name in _BOOKKEEPING or p.name.startswith(".") for p in folder.iterdir()):
            return  # it failed before it did any work
        if earlier.command != self.command:
            raise UserError(f"{folder} holds a run of {earlier.command}; give another out=")
        self.began, self.replaced = earlier.began, earlier.replaced
        self.extended, differences = list(earlier.extended), []
        changed = earlier.code[-1] != self.code[-1]
        was, now = ({"seed": each.seed} | each.settings for each in (earlier, self))
        for key in was | now:
            old, new = was.get(key), now.get(key)
            if key in job.extendable and _raised(old, new):
                self.extended.append(f"{key} from {old:,} to {new:,}")
            elif old != new and key not in job.changeable:
                differences.append(f"{key}={json.dumps(old)}, not {json.dumps(new)}")
        for key in earlier.inputs | self.inputs:
            pair = earlier.inputs.get(key), self.inputs.get(key)
            if pair[0] != pair[1] and not (changed and None in pair):  # code may rename an input
                differences.append(f"other contents in {key}")
        if differences:
            raise UserError(
                f"{folder} was run with {'; '.join(differences[:4])}; give another out="
            )
        if changed and not allow_code_change:
            ours = {code.partition("+")[0] for code in (earlier.code[-1], self.code[-1])}
            raise UserError(
                f"{folder} was run with code version {earlier.code[-1]}, not {self.code[-1]}"
                f"{' (your own code has changed)' if len(ours) == 1 else ''}; "
                "give another out=, or allow_code_change=true"
            )
        self.code = earlier.code + self.code if changed else earlier.code

    def warnings(self) -> list[str]:
        """What a reader of the results must know about how they came about."""
        found = []
        if self.extended:
            is_match = self.command in ("arena", "tune")
            bias = "; extending after a look biases the interval" if is_match else ""
            found.append(f"this run was extended ({', '.join(self.extended)}){bias}")
        if len(self.code) > 1:
            found.append(f"the code changed during this run ({' to '.join(self.code)})")
        if self.replaced:
            found.append(
                f"a shipped network changed during this run ({', '.join(self.replaced)}), "
                "so its figures mix two engines"
            )
        return found


def _raised(was: Any, now: Any) -> bool:
    return isinstance(was, int) and isinstance(now, int) and now > was


def unused_folder(name: str) -> Path:
    """A name under outputs/ that no run has."""
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{name}"
    names = (stem if attempt == 1 else f"{stem}-{attempt}" for attempt in count(1))
    return next(OUTPUTS / name for name in names if not (OUTPUTS / name).exists())


def new_folder(name: str) -> Path:
    """Create a folder under outputs/ that no other run has."""
    while True:
        try:
            (folder := unused_folder(name)).mkdir(parents=True)
            return folder
        except OSError as error:
            if not folder.is_dir():  # or else another run was quicker
                raise UserError(f"cannot create {folder}: {error.strerror}; give out=DIR") from None


def flatten(config: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested config by dotted key."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        is_group = isinstance(value, dict)
        flat |= flatten(value, f"{prefix}{key}.") if is_group else {f"{prefix}{key}": value}
    return flat


def nested(flat: dict[str, Any]) -> dict[str, Any]:
    """The opposite of `flatten`."""
    tree: dict[str, Any] = {}
    for key, value in flat.items():
        *groups, name = key.split(".")
        reduce(lambda branch, group: branch.setdefault(group, {}), groups, tree)[name] = value
    return tree
