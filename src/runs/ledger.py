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


class Experiment(NamedTuple):
    """One command line, which a sweep makes into several runs."""

    key: str
    seed: int  # for its runs that have none of their own
    overrides: tuple[str, ...] = ()  # the words that set this run apart from the defaults


def begin(job: Job, manifest: Manifest, experiment: Experiment, folder: Path) -> dict[str, Any]:
    """What an entry says of a run before it has a result."""
    ignored = (*job.extendable, *job.changeable, *job.reporting)
    deciding = {key: value for key, value in manifest.settings.items() if key not in ignored}
    return {
        "format": FORMAT,
        "command": manifest.command,
        "comparison": digest([deciding, manifest.inputs, manifest.code[-1]]),
        "experiment": experiment.key,
        "overrides": experiment.overrides,
        "seed": manifest.seed,
        "code": manifest.code[-1],
        "inputs": manifest.inputs,
        "folder": str(folder),
    }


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


def reuse(path: Path, begun: dict[str, Any]) -> str | None:
    """A warning if another experiment made another comparison on this seed."""
    for entry in reversed(read(path)):
        same_luck = all(entry[key] == begun[key] for key in ("seed", "command"))
        other = all(entry[key] != begun[key] for key in ("experiment", "comparison"))
        if same_luck and other and entry["scorer"]:
            return (
                f'seed {entry["seed"]} was already used for "{entry["compared"]}" '
                f"({entry['folder']}); a reused seed keeps sampling the same deals"
            )
    return None


def append(path: Path, begun: dict[str, Any], result: Result) -> None:
    entry = begun | {
        "time": datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        "compared": result.title,
        "scorer": result.scorer,
        "metrics": {name: metric.to_json() for name, metric in result.metrics.items()},
        "verdict": result.verdict,
    }
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(path.with_name(f".{path.name}.lock")), path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            if file.read(1) not in (b"", b"\n"):  # a kill tore the last line
                file.write(b"\n")
            file.write(json.dumps(entry).encode() + b"\n")
