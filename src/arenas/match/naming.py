"""What a report and the ledger call two engines."""

import dataclasses
from typing import Any

from ...engines.interface import Budget


def _settings(engine: Any, prefix: str = "") -> dict[str, Any]:
    found: dict[str, Any] = {}
    for field in dataclasses.fields(engine) if dataclasses.is_dataclass(engine) else ():
        value: Any = getattr(engine, field.name, None)
        if field.init and hasattr(value, "fingerprint"):
            found[prefix + field.name] = value.fingerprint[:8]
        elif field.init and dataclasses.is_dataclass(value):
            found |= _settings(value, f"{prefix}{field.name}.")
        elif field.init and field.name != "label":  # the engine's name already shows it
            found[prefix + field.name] = None if value == field.default else value
    return found


def versus(candidate: Any, baseline: Any, budget: Budget | None = None) -> str:
    """Both names, each with the settings that set it apart; one, if `baseline` is None."""
    ours, theirs = _settings(candidate), _settings(baseline)

    def label(engine: Any, own: dict[str, Any], other: dict[str, Any]) -> str:
        apart = [f"{k}={v}" for k, v in own.items() if v is not None and v != other.get(k)]
        shown = ", ".join(apart[:4]) + (", …" if len(apart) > 4 else "")
        return f"{engine.name} ({shown})" if apart else engine.name

    rival = "" if baseline is None else f" against {label(baseline, theirs, ours)}"
    return f"{label(candidate, ours, theirs)}{rival}{pace(budget)}"


def pace(budget: Budget | None) -> str:
    """The end of a title."""
    limits = [f"{budget.nodes:,} nodes"] if budget and budget.nodes else []
    limits += [f"{budget.time_ms:g} ms"] if budget and budget.time_ms else []
    return f" at {' and '.join(limits)} a move" if limits else ""
