"""The ledger: a line for each finished run, so that no result is forgotten and no seed overused."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import filelock

from ..errors import UserError
from ..text import decode
from .console import log
from .files import writing
from .folder import OUTPUTS, Manifest, now
from .result import Result
from .run import Job

FORMAT = 1
DEFAULT = OUTPUTS / "ledger.jsonl"
_FIELDS = {"time", "command", "compared", "comparison", "experiment", "seed", "code", "scorer"}
_FIELDS |= {"metrics", "verdict", "folder"}


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]


class Experiment(NamedTuple):
    """One command line, which a sweep makes into several runs."""

    key: str
    seed: int  # for its runs that have none of their own
    overrides: tuple[str, ...] = ()  # the words that set this run apart from the defaults
    line: str = ""  # as typed, but for the folder
    games: Sequence[str] = ()
    sweep: dict[str, Any] | None = None  # as in `Manifest`
    folder: Path | None = None  # the sweep's


def begin(job: Job, manifest: Manifest, experiment: Experiment, folder: Path) -> dict[str, Any]:
    """What an entry says of a run before it has a result."""
    ignored = (*job.extendable, *job.changeable, *job.reporting)
    deciding = {key: value for key, value in manifest.settings.items() if key not in ignored}
    return {
        "format": FORMAT,
        "id": manifest.id,
        "command": manifest.command,
        "games": list(experiment.games),
        "sweep": manifest.sweep,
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
        lines = decode(path.read_bytes()).split("\n") if path.exists() else []
    except OSError as error:
        raise UserError(f"cannot read the ledger {path}: {error.strerror}") from None
    except UserError:
        raise UserError(f"{path} is not a ledger") from None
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


def check(path: Path) -> None:
    """Refuse another kind of file, or one that cannot be written, before any work is done."""
    read(path)
    try:
        with _appending(path):
            pass
    except OSError as error:
        raise UserError(
            f"cannot write the ledger {path}: {error.strerror}; give ledger=FILE or ledger=null"
        ) from None


@contextmanager
def _appending(path: Path) -> Iterator[BinaryIO]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.with_name(f".{path.name}.lock")), path.open("a+b") as file:
        yield file


def reuse(path: Path, begun: dict[str, Any]) -> str | None:
    """A warning if another experiment made another comparison on this seed."""
    for entry in reversed(read(path)):
        same_luck = all(entry.get(key) == begun[key] for key in ("seed", "command", "games"))
        other = all(entry[key] != begun[key] for key in ("experiment", "comparison"))
        if same_luck and other and entry["scorer"]:
            return (
                f'seed {entry["seed"]} was already used for "{entry["compared"]}" '
                f"({entry['folder']}); a reused seed keeps sampling the same deals"
            )
    return None


def append(path: Path, begun: dict[str, Any], result: Result) -> None:
    entry = begun | {
        "time": now(),
        "compared": result.title,
        "scorer": result.scorer,
        "metrics": {name: metric.to_json() for name, metric in result.metrics.items()},
        "verdict": result.verdict,
    }
    with writing(path), _appending(path) as file:
        file.seek(max(0, file.tell() - 1))
        if file.read(1) not in (b"", b"\n"):  # a kill tore the last line
            file.write(b"\n")
        file.write(json.dumps(entry).encode() + b"\n")
