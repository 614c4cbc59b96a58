"""The ledger: a line for each finished run, so that no result is forgotten and no seed overused."""

import datetime
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

import filelock

from ..errors import UserError
from .console import log
from .files import writing
from .folder import Manifest
from .result import Result
from .run import Job

FORMAT = 1
DEFAULT = Path("outputs/ledger.jsonl")
_FIELDS = {"time", "command", "compared", "comparison", "experiment", "seed", "code", "scorer"}
_FIELDS |= {"metrics", "verdict", "folder"}


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


class Identity(NamedTuple):
    """What the ledger knows of a run before it has a result."""

    manifest: Manifest
    comparison: str  # a digest of what decides the play, but for its length and seed
    experiment: str  # shared by the runs of one sweep
    overrides: tuple[str, ...]

    @classmethod
    def of(
        cls, job: Job, manifest: Manifest, experiment: str, overrides: tuple[str, ...]
    ) -> "Identity":
        ignored = (*job.extendable, *job.changeable, *job.reporting)
        settings = {key: value for key, value in manifest.settings.items() if key not in ignored}
        comparison = digest([settings, manifest.inputs, manifest.code[-1]])
        return cls(manifest, comparison, experiment, overrides)


def read(path: Path) -> list[dict[str, Any]]:
    """The entries, oldest first. A line that isn't one is passed over with a warning."""
    try:
        lines = path.read_text("utf-8-sig", "replace").split("\n") if path.exists() else []
    except OSError as error:
        raise UserError(f"cannot read the ledger {path}: {error.strerror}") from None
    entries, others = [], []
    for number, line in enumerate(lines, 1):
        try:
            entry = json.loads(line)
        except ValueError:
            entry = None
        if isinstance(entry, dict) and entry.keys() >= _FIELDS:
            entries.append(entry)
        elif line.strip():
            others.append((number, line))
    if not entries and any(not line.startswith('{"format"'[: len(line)]) for _, line in others):
        raise UserError(f"{path} is not a ledger")
    for number, _ in others:
        log.warning(f"{path}: line {number} is not a ledger entry")
    return entries


def reuse(path: Path, run: Identity) -> str | None:
    """A warning if another experiment made another comparison on this seed."""
    manifest = run.manifest
    for entry in reversed(read(path)):
        same_luck = (entry["seed"], entry["command"]) == (manifest.seed, manifest.command)
        other = entry["experiment"] != run.experiment and entry["comparison"] != run.comparison
        if same_luck and other and entry["scorer"]:
            return (
                f'seed {manifest.seed} was already used for "{entry["compared"]}" '
                f"({entry['folder']}); a reused seed keeps sampling the same deals"
            )
    return None


def append(path: Path, run: Identity, folder: Path, result: Result) -> None:
    manifest = run.manifest
    entry = {
        "format": FORMAT,
        "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "command": manifest.command,
        "compared": result.title,
        "comparison": run.comparison,
        "experiment": run.experiment,
        "overrides": run.overrides,
        "seed": manifest.seed,
        "code": manifest.code[-1],
        "scorer": result.scorer,
        "inputs": manifest.inputs,
        "metrics": {name: metric.to_json() for name, metric in result.metrics.items()},
        "verdict": result.verdict,
        "folder": str(folder),
    }
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_name(f".{path.name}.lock")), path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            after_torn_line = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * after_torn_line + json.dumps(entry).encode() + b"\n")
