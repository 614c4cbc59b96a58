"""What the runs folder holds: its ledger, and each run's settings, state and figures so far."""

import csv
import datetime
import math
from pathlib import Path
from typing import Any, Literal

import filelock
import pydantic

from ..errors import UserError
from ..runs import ledger
from ..runs.folder import Manifest
from ..runs.result import Metric
from .files import NotFound, files_under, is_inside, key_of, read

_CHART_POINTS = 400


class _Figure(pydantic.BaseModel):
    value: int | float | None = None
    ci95: tuple[float, float] | None = None
    n: int | None = None


class _Report(pydantic.BaseModel):
    """What the pages take from report.json."""

    title: str | None = None
    verdict: str | None = None
    metrics: dict[str, _Figure] = {}
    scorer: str | None = pydantic.Field(
        None, validation_alias=pydantic.AliasPath("versions", "scorer")
    )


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

    def report(self, folder: Path) -> Path | None:
        path = folder / "report.html"
        return path if is_inside(path, self._root) else None

    def state(self, folder: Path) -> Literal["running", "finished", "stopped"]:
        """A run rewrites run.json when it begins or resumes, and holds a lock while it works."""
        report = self.report(folder)
        if report and report.stat().st_mtime_ns >= (folder / "run.json").stat().st_mtime_ns:
            return "finished"
        if is_inside(folder / ".lock", self._root):
            try:
                with filelock.FileLock(folder / ".lock", blocking=False):
                    pass
            except filelock.Timeout:
                return "running"
            except OSError:  # a folder that we may only read
                pass
        return "stopped"

    def table(self) -> tuple[list[dict[str, Any]], list[str]]:
        """A row for each ledger entry and each other run, and what could not be read."""
        folders = self.by_key()
        keys = {folder.resolve(): key for key, folder in folders.items()}
        rows, problems = [], []
        path = self._root / ledger.DEFAULT.name
        try:
            entries = ledger.read(path) if is_inside(path, self._root) else []
        except UserError as error:
            entries = []
            problems.append(str(error))
        for entry in entries:
            try:
                # The ledger has the folder as the run's command line did, relative to its own.
                places = (self._root.parent / entry["folder"], Path(entry["folder"]))
                key = next((keys[p.resolve()] for p in places if p.resolve() in keys), None)
                rows.append(_entry_row(entry) | {"key": key})
            except (TypeError, ValueError, LookupError, AttributeError):
                problems.append(f"{path}: the entry of {entry['time']} is damaged")
        entered = {row["key"] for row in rows}
        for key, folder in folders.items():
            try:
                if key not in entered or self.state(folder) != "finished":
                    rows.append(self.summary(folder))
            except UserError as error:
                problems.append(str(error))
        return rows, problems

    def summary(self, folder: Path) -> dict[str, Any]:
        manifest = self._manifest(folder)
        began = datetime.datetime.fromtimestamp((folder / "run.json").stat().st_mtime, datetime.UTC)
        return {
            "key": key_of(folder, self._root),
            "time": began.isoformat(timespec="seconds"),
            "command": manifest.command,
            "folder": str(folder.relative_to(self._root)),
            "state": self.state(folder),
        }

    def details(self, folder: Path) -> dict[str, Any]:
        manifest, summary = self._manifest(folder), self.summary(folder)
        settings = {"seed": manifest.seed, "code": manifest.code[-1]} | manifest.settings
        settings |= {f"{name} (contents)": digest for name, digest in manifest.inputs.items()}
        details = summary | {"settings": settings, "series": self._series(folder)}
        if summary["state"] == "finished" and is_inside(folder / "report.json", self._root):
            try:
                report = read(_Report, folder / "report.json")
            except UserError as error:
                return details | {"problem": str(error)}
            metrics = {name: _figures(vars(metric)) for name, metric in report.metrics.items()}
            details |= vars(report) | {"metrics": metrics}
        return details

    def _manifest(self, folder: Path) -> Manifest:
        if (manifest := Manifest.load(folder)) is None:
            raise NotFound(f"{folder} is no longer a run")
        return manifest

    def _series(self, folder: Path) -> list[dict[str, Any]]:
        """metrics.csv, as the points of each metric along each axis."""
        path = folder / "metrics.csv"
        text = path.read_text("utf-8", "replace") if is_inside(path, self._root) else ""
        whole_lines = text.split("\n")[1:-1]  # the job may be writing the last one
        points: dict[tuple[str, str], list[tuple[float, float]]] = {}
        for row in csv.reader(whole_lines):
            try:
                axis, step, metric, value = row
                point = float(step), float(value)
            except ValueError:  # a final figure has no step, and an early one may have no value
                continue
            if all(map(math.isfinite, point)):
                points.setdefault((axis, metric), []).append(point)
        return [
            {"axis": axis, "metric": metric, "points": _thinned(series)}
            for (axis, metric), series in points.items()
        ]


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Evenly spaced ones, ending with the latest."""
    return points[::-1][:: math.ceil(len(points) / _CHART_POINTS)][::-1]


def _figures(metric: dict[str, Any]) -> dict[str, Any]:
    value, interval, count = Metric(metric["value"], metric.get("ci95"), metric.get("n")).cells()
    for_sorting = {"number": metric["value"], "count": metric.get("n")}
    return {"value": value, "interval": interval, "n": count} | for_sorting


def _entry_row(entry: dict[str, Any]) -> dict[str, Any]:
    row = {key: entry[key] for key in ("time", "command", "compared", "verdict", "folder")}
    row |= {"state": "finished", "overrides": " ".join(entry.get("overrides", ()))}
    if entry["metrics"]:
        name, headline = next(iter(entry["metrics"].items()))
        row |= {"metric": name, **_figures(headline)}
    return row
