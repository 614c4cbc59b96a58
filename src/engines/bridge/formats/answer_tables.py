"""What only bridge's answers have, as the columns that analyze shows."""

from typing import Any

_FORMATS = {"points": "+z.0f", "tricks": ".2f", "makes": ".0%", "preference": ".0%"}


def columns(fields: dict[str, Any]) -> dict[str, Any]:
    """A ranked call's or card's figures. Its `value` is already a difference, and has no line."""
    shown = {name: format(fields[name], spec) for name, spec in _FORMATS.items() if name in fields}
    return shown | {"own": "yes" if fields.get("own") else None, "behind": None, "line": None}


def tables(answer: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    return {}
