"""The run folders of earlier releases: their run.json, and their settings."""

import datetime
import json
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

_BACKGAMMON = "plyground.engines.backgammon"
_MOVED = {
    "arenas.doubles": "arenas.backgammon.doubles",
    "arenas.money": "arenas.backgammon.money",
    "datamodules.table": "data.table",
    "datamodules.table.source": "data.table.source",
    "engines.azul.positions": "engines.azul.sources",
    "engines.bridge.learning.game": "engines.bridge.game",
    "engines.tree": "engines.search.tree",
    "models.equity": "models.backgammon.equity",
    "workflows.plies": "workflows.backgammon.plies",
    "workflows.train": "workflows.choose_training",
}
"""Modules that a `_target_` named, under `plyground`."""


def current_manifest(content: dict[str, Any], path: Path) -> dict[str, Any]:
    """The fields of a run.json. Format 1 had no state, and no time but that of its file."""
    if content.pop("format") > 1:
        return content
    began = datetime.datetime.fromtimestamp(int(path.stat().st_mtime), datetime.UTC)
    state = "finished" if _is_reported(content["settings"], path.parent) else "running"
    return content | {"id": None, "began": began.isoformat(), "state": state}


def _is_reported(settings: dict[str, Any], folder: Path) -> bool:
    """Whether there is a report, and not one from before the run was extended."""
    try:
        config = json.loads((folder / "report.json").read_bytes())["config"]
        lengths = {key: value for key, value in settings.items() if type(value) is int}
        return all(reduce(getitem, key.split("."), config) == n for key, n in lengths.items())
    except (OSError, ValueError, LookupError, TypeError):
        return (folder / "report.json").exists()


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
