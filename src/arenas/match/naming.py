"""What a report and the ledger call two engines."""

from collections.abc import Sequence
from typing import Any

from ...engines.external.revision import AtRevision
from ...engines.interface import Budget
from ...settings import walk
from .limits import Limits


def _settings(engine: Any) -> dict[str, Any]:
    """Its values by dotted key, with None for a default. The engine's name shows its label."""
    found = {}
    for entry in walk(engine.engine if isinstance(engine, AtRevision) else engine):
        if entry.fingerprint:
            found[entry.key] = entry.fingerprint[:8]
        elif not entry.is_group and entry.key != "label":
            found[entry.key] = _shown(entry.value, entry.default)
    return found


def _shown(value: Any, default: Any) -> Any:
    if value == default or value == {}:
        return None
    return "null" if value is None else value


def versus(candidate: Any, baseline: Any, limits: Sequence[Limits] = ()) -> str:
    """Both names, each with the settings and `limits` that set it apart; one without a baseline."""
    ours, theirs = _settings(candidate), _settings(baseline)

    def label(engine: Any, own: dict[str, Any], other: dict[str, Any]) -> str:
        apart = [f"{k}={v}" for k, v in own.items() if v is not None and v != other.get(k)]
        shown = ", ".join(apart[:4]) + (", …" if len(apart) > 4 else "")
        return f"{engine.name} ({shown})" if apart else engine.name

    paces = [pace(side.budget, side.tc) for side in limits] or [""]
    first = label(candidate, ours, theirs)
    if baseline is None:
        return first + paces[0]
    if paces[0] != paces[-1]:
        first += paces[0]
    return f"{first} against {label(baseline, theirs, ours)}{paces[-1]}"


def pace(budget: Budget, tc: str | float | None = None) -> str:
    """The end of a title, such as " at 5 ms a move"."""
    each_move = []
    if budget.nodes:
        each_move.append(f"{budget.nodes:,} nodes")
    if budget.time_ms:
        each_move.append(f"{budget.time_ms:g} ms")
    parts = [] if tc is None else [f"tc={tc}"]
    if each_move:
        parts.append(f"{' and '.join(each_move)} a move")
    return f" at {' and '.join(parts)}" if parts else ""
