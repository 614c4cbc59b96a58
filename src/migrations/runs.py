"""The run folders of earlier releases: their run.json, and their settings."""

import datetime
from pathlib import Path
from typing import Any

_BACKGAMMON = "plyground.engines.backgammon"
_MOVED = {
    "arenas.doubles": "arenas.backgammon.doubles",
    "arenas.money": "arenas.backgammon.money",
    "datamodules.table": "data.table",
    "datamodules.table.source": "data.table.source",
    "engines.azul.positions": "engines.azul.sources",
    "engines.tree": "engines.search.tree",
    "models.equity": "models.backgammon.equity",
    "workflows.plies": "workflows.backgammon.plies",
    "workflows.train": "workflows.choose_training",
}
"""Modules that a `_target_` named, under `plyground`."""


def current_manifest(content: dict[str, Any], path: Path) -> dict[str, Any]:
    """The fields of a run.json. Format 1 told a run's state only by the times of its files."""
    if content.pop("format") > 1:
        return content
    began, report = path.stat().st_mtime, path.with_name("report.json")
    return content | {
        "id": None,
        "began": datetime.datetime.fromtimestamp(int(began), datetime.UTC).isoformat(),
        "state": "finished" if report.exists() and report.stat().st_mtime >= began else "running",
    }


def current_settings(stored: Any) -> Any:
    """A run's nested settings. Today's come back as they are."""
    if not isinstance(stored, dict):
        return stored
    group = {name: current_settings(value) for name, value in stored.items()}
    if not str(group.get("_target_")).startswith("plyground."):
        return group
    module, _, name = group["_target_"].removeprefix("plyground.").rpartition(".")
    group["_target_"] = f"plyground.{_MOVED.get(module, module)}.{name}"
    if name in ("BgNet", "PureTd") and group.get("narrowing", 0) is None:
        picker = group.get("picker")
        has_own_picker = name == "PureTd" or str(group.get("net") or ".pt").endswith(".pt")
        group["narrowing"] = 4 if (has_own_picker if picker == "auto" else picker) else 2
    baseline = group.get("baseline") if name == "MoneyArena" and group.get("cube") else None
    if baseline and baseline["_target_"] == f"{_BACKGAMMON}.gnubg.Gnubg":  # which has no cube
        group["baseline"] = baseline | {"_target_": f"{_BACKGAMMON}.gnubg_cli.GnubgCli"}
    return group
