"""What the runs folder holds: its ledger, and each run's settings, state and figures so far."""

import csv
import math
from pathlib import Path
from typing import Any

import filelock
from pydantic import AliasPath, BaseModel, Field

from ..errors import UserError
from ..runs import ledger
from ..runs.folder import Manifest
from ..runs.result import ELO_CAP, Metric
from .files import NotFound, files_under, is_inside, key_of, read, validated

_CHART_POINTS = 400


class _Figure(BaseModel):
    value: int | float | None = None
    ci95: tuple[float, float] | None = None
    n: int | None = None

    def shown(self, metric: str) -> dict[str, Any]:
        plain = Metric.from_json(vars(self))
        return dict(zip(("value", "interval", "n"), plain.cells(), strict=True)) | {
            "metric": metric,
            "number": plain.value,
            "count": plain.n,
        }


class _Report(BaseModel):
    """What the pages take from report.json."""

    title: str | None = None
    verdict: str | None = None
    metrics: dict[str, _Figure] = {}
    scorer: str | None = Field(default=None, validation_alias=AliasPath("versions", "scorer"))


class _Sweep(BaseModel):
    key: str
    number: int
    values: dict[str, Any]


class _Entry(BaseModel):
    """What they take from a line of the ledger."""

    id: str | None = None
    time: str
    command: str
    compared: str
    verdict: str | None
    folder: str
    seed: int
    metrics: dict[str, _Figure]
    overrides: list[str] = []
    sweep: _Sweep | None = None


class _Live(_Figure, allow_inf_nan=False):
    """live.json: the stage that a run is in, and the standing if that is a match."""

    label: str = ""
    done: int = 0
    total: int = 0
    title: str | None = None
    engines: dict[str, str] = {}
    metric: str | None = None
    wins: int | None = None
    draws: int | None = None
    losses: int | None = None
    pentanomial: list[int] | None = None
    llr: float | None = None
    llr_bounds: tuple[float, float] | None = None
    hypotheses: tuple[float, float] | None = None


class RunFolders:
    def __init__(self, root: Path) -> None:
        self._root = root

    def by_key(self) -> dict[str, Path]:
        folders = (manifest.parent for manifest in files_under(self._root, "run.json"))
        return {key_of(folder, self._root): folder for folder in folders}

    def find(self, key: str) -> Path:
        if (folder := self.by_key().get(key)) is None:
            raise NotFound(f"{self._root} has no such run")
        return folder

    def file(self, folder: Path, name: str) -> Path | None:
        return folder / name if is_inside(folder / name, self._root) else None

    def table(self) -> tuple[list[dict[str, Any]], list[str]]:
        """A row for each ledger entry and each other run, and what could not be read."""
        rows, (entries, problems) = [], self._entries()
        left = dict(enumerate(entries))
        for folder in self.by_key().values():
            try:
                manifest = self._manifest(folder)
                row = self._summary(folder, manifest)
            except UserError as error:
                problems.append(str(error))
                continue
            own = [n for n, entry in left.items() if self._is_of(entry, folder, manifest)]
            if own and row["state"] == "finished":
                row = _entry_row(left.pop(own[-1])) | {"key": row["key"], "folder": row["folder"]}
            elif row["state"] == "finished":
                row |= _headline(self._report(folder))
            rows.append(row)
        return rows + [_entry_row(entry) for entry in left.values()], problems

    def details(self, folder: Path) -> dict[str, Any]:
        manifest = self._manifest(folder)
        settings = {"seed": manifest.seed, "code": manifest.code[-1]} | manifest.settings
        settings |= {f"{name} (contents)": digest for name, digest in manifest.inputs.items()}
        details = self._summary(folder, manifest) | {"error": manifest.error}
        details |= {"resume": manifest.resume, "traceback": self._text(folder, "error.txt")}
        details |= {"settings": settings, "series": self._series(folder)}
        if details["state"] == "finished":
            details |= self._report(folder) | {"has_report": bool(self.file(folder, "report.html"))}
        return details

    def _entries(self) -> tuple[list[_Entry], list[str]]:
        path, entries, problems = self.file(self._root, ledger.DEFAULT.name), [], []
        try:
            lines = ledger.read(path) if path else []
        except UserError as error:
            return [], [str(error)]
        for line in lines:
            try:
                with validated():
                    entries.append(_Entry.model_validate(line))
            except UserError as error:
                problems.append(f"{path}: the entry of {line['time']} is damaged ({error})")
        return entries, problems

    def _is_of(self, entry: _Entry, folder: Path, manifest: Manifest) -> bool:
        """Whether a folder still holds an entry's run. Without an id, its figures tell."""
        if entry.id or manifest.id:
            return entry.id == manifest.id
        if (entry.seed, Path(entry.folder).name) != (manifest.seed, folder.name):
            return False
        figures = {name: figure.shown(name) for name, figure in entry.metrics.items()}
        return self._report(folder).get("metrics") == figures

    def _summary(self, folder: Path, manifest: Manifest) -> dict[str, Any]:
        with validated():
            sweep = manifest.sweep and _Sweep.model_validate(manifest.sweep)
        summary = {
            "key": key_of(folder, self._root),
            "time": manifest.began,
            "command": manifest.command,
            "folder": str(folder.relative_to(self._root)),
            "state": self._state(folder, manifest),
            "sweep": sweep,
        }
        if summary["state"] != "finished" and (live := self._live(folder)):
            figure = live.shown(live.metric) if live.metric else {}
            summary |= figure | {"compared": live.title, "live": live.model_dump() | figure}
        return summary

    def _state(self, folder: Path, manifest: Manifest) -> str:
        """A run that was killed could not say so, but its lock went with it."""
        if manifest.state != "running":
            return manifest.state
        if lock := self.file(folder, ".lock"):
            try:
                with filelock.FileLock(lock, blocking=False):
                    pass
            except filelock.Timeout:
                return "running"
            except OSError:  # a folder that we may only read
                pass
        return "stopped"

    def _manifest(self, folder: Path) -> Manifest:
        if (manifest := Manifest.load(folder)) is None:
            raise NotFound(f"{folder} is no longer a run")
        return manifest

    def _live(self, folder: Path) -> _Live | None:
        try:
            return read(_Live, path) if (path := self.file(folder, "live.json")) else None
        except UserError:  # it is only a view of the run, and is soon written again
            return None

    def _report(self, folder: Path) -> dict[str, Any]:
        try:
            report = (
                read(_Report, path) if (path := self.file(folder, "report.json")) else _Report()
            )
        except UserError as error:
            return {"problem": str(error)}
        metrics = {name: figure.shown(name) for name, figure in report.metrics.items()}
        return vars(report) | {"compared": report.title, "metrics": metrics}

    def _text(self, folder: Path, name: str) -> str:
        return path.read_text("utf-8", "replace") if (path := self.file(folder, name)) else ""

    def _series(self, folder: Path) -> list[dict[str, Any]]:
        """metrics.csv, as the points of each metric along each axis."""
        whole_lines = self._text(folder, "metrics.csv").split("\n")[1:-1]  # the last may be torn
        points: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for row in csv.reader(whole_lines):
            try:
                axis, step, metric, value = row
                point = float(step), float(value)
            except ValueError:  # a final figure has no step, and an early one may have no value
                continue
            if all(map(math.isfinite, point)) and not math.isclose(abs(point[1]), ELO_CAP):
                points.setdefault((axis, metric), []).append(point)
        return [
            {"axis": axis, "metric": metric, "points": _thinned(series)}
            for (axis, metric), series in points.items()
        ]


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Evenly spaced ones, ending with the latest."""
    return points[::-1][:: math.ceil(len(points) / _CHART_POINTS)][::-1]


def _headline(report: dict[str, Any]) -> dict[str, Any]:
    first: dict[str, Any] = next(iter(report.get("metrics", {}).values()), {})
    return {key: report.get(key) for key in ("compared", "verdict")} | first


def _entry_row(entry: _Entry) -> dict[str, Any]:
    metrics = {name: figure.shown(name) for name, figure in entry.metrics.items()}
    row = entry.model_dump(include={"time", "command", "folder", "sweep"})
    row |= {"key": None, "state": "finished", "overrides": " ".join(entry.overrides)}
    return row | _headline(vars(entry) | {"metrics": metrics})
