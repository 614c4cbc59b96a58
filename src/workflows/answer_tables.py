"""An answer of the line protocol as tables. A game may add tables and columns of its own."""

from collections.abc import Sequence
from typing import Any

from ..engines.games import part_of
from ..runs.result import Table

_Fields = dict[str, Any]
_MOVE_FIELDS = ("move", "value", "behind", "ci95", "proven", "line", "meaning")


def answer_tables(answer: _Fields, game: str, printed: bool) -> list[Table]:
    own = part_of(game, "tables")
    tables = own.tables(answer) if own else {}
    if moves := answer["moves"]:
        tables["Best moves"] = [_row(move, moves[0].get("value"), game) for move in moves]
    return [_table(title, rows, printed) for title, rows in tables.items()]


def summary_table(answers: Sequence[_Fields], game: str) -> Table:
    """A row for each position."""
    rows = []
    for number, answer in enumerate(answers, 1):
        best = answer["moves"][0] if answer["moves"] else answer
        text = answer["position"] if isinstance(answer["position"], str) else None
        fields = {name: best.get(name) for name in ("move", "value", "ci95")}
        rows.append({"#": number, "position": text} | fields | _own_columns(answer | best, game))
    return _table("Positions", rows, printed=True)


def _row(move: _Fields, best: float | None, game: str) -> _Fields:
    fields = {name: move.get(name) for name in _MOVE_FIELDS}
    if best is not None and move.get("value") is not None:
        fields["behind"] = best - move["value"]
    if fields["line"] == [move["move"]] and (move.get("chances") or fields["value"] is None):
        fields["line"] = None  # it says nothing, and the other columns need the room
    return fields | _own_columns(move, game)


def _own_columns(fields: _Fields, game: str) -> _Fields:
    if own := part_of(game, "tables"):
        return own.columns(fields)
    return {name: f"{chance:.1%}" for name, chance in (fields.get("chances") or {}).items()}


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


def _table(title: str, rows: Sequence[_Fields], printed: bool) -> Table:
    """It leaves out the columns that are empty."""
    names = dict.fromkeys(name for row in rows for name in row)
    header = [name for name in names if any(_cell(name, row.get(name)) for row in rows)]
    cells = [[_cell(name, row.get(name)) for name in header] for row in rows]
    return Table(title, header, cells, printed)
