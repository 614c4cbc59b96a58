"""An answer of the line protocol as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..runs.result import Table

_MOVE_FIELDS = ("move", "value", "behind", "ci95", "proven", "line", "meaning")


def answer_tables(answer: Mapping[str, Any], printed: bool) -> list[Table]:
    """The position's own value and chances, its cube decision if it has one, and its moves."""
    tables = []
    if answer.get("chances") and not answer["moves"]:
        own = {"value": answer.get("value"), "ci95": answer.get("ci95")}
        tables.append(_table("Before the roll", [_cells(own) | _chances(answer)], printed))
    if cube := answer.get("cube"):
        intervals = answer.get("cube_ci95", {})
        rows = [
            {"for the doubler": name.replace("_", " ")}
            | _cells({"value": cube[name], "ci95": intervals.get(name)})
            for name in cube
            if name != "action"
        ]
        rows[0]["proper action"] = cube["action"]
        tables.append(_table("The cube", rows, printed))
    if answer["moves"]:
        best = answer["moves"][0].get("value")
        tables.append(_table("Best moves", [_row(move, best) for move in answer["moves"]], printed))
    return tables


def summary_table(answers: Sequence[Mapping[str, Any]]) -> Table:
    """A row for each position."""
    rows = []
    for number, answer in enumerate(answers, 1):
        best = answer["moves"][0] if answer["moves"] else answer
        fields = {name: best.get(name) for name in ("move", "value", "ci95")}
        fields["cube"] = answer.get("cube", {}).get("action")
        text = answer["position"] if isinstance(answer["position"], str) else None
        rows.append(_cells({"#": number, "position": text} | fields) | _chances(best))
    return _table("Positions", rows, printed=True)


def _row(move: Mapping[str, Any], best: float | None) -> dict[str, str]:
    fields = {name: move.get(name) for name in _MOVE_FIELDS}
    if best is not None and move.get("value") is not None:
        fields["behind"] = best - move["value"]
    if move.get("chances") and fields["line"] == [move["move"]]:
        fields["line"] = None  # it says nothing, and the chances need the room
    return _cells(fields) | _chances(move)


def _chances(answer: Mapping[str, Any]) -> dict[str, str]:
    chances = answer.get("chances") or {}
    return {name.replace("backgammon", "bg"): f"{chance:.1%}" for name, chance in chances.items()}


def _cells(fields: Mapping[str, Any]) -> dict[str, str]:
    return {name: _cell(name, value) for name, value in fields.items()}


def _cell(name: str, value: Any) -> str:
    if value is None:
        return ""
    if name == "value":
        return f"{value:+z.3f}"
    if name == "behind":
        return f"{value:z.3f}" if value else ""
    if name == "ci95":
        return "{:+z.3f} to {:+z.3f}".format(*value)
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _table(title: str, rows: Sequence[Mapping[str, str]], printed: bool) -> Table:
    """It leaves out the columns that are empty."""
    names = dict.fromkeys(name for row in rows for name in row)
    header = [name for name in names if any(row.get(name) for row in rows)]
    return Table(title, header, [[row.get(name, "") for name in header] for row in rows], printed)
