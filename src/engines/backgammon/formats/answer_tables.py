"""What only backgammon's answers have, as the rows and columns that analyze shows."""

from typing import Any


def columns(fields: dict[str, Any]) -> dict[str, Any]:
    """The cube action and the chances of an answer or a move, under headings that fit."""
    chances = (fields.get("chances") or {}).items()
    shown = {name.replace("backgammon", "bg"): f"{chance:.1%}" for name, chance in chances}
    return {"cube": fields.get("cube", {}).get("action")} | shown


def tables(answer: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """The value of a position that has no move, and the equities of a cube decision."""
    found = {}
    if answer.get("chances") and not answer["moves"]:
        own = {"value": answer.get("value"), "ci95": answer.get("ci95")}
        found["Before the roll"] = [own | columns(answer)]
    if cube := answer.get("cube"):
        intervals = answer.get("cube_ci95", {})
        found["The cube"] = [
            {"for the doubler": name.replace("_", " "), "value": value, "ci95": intervals.get(name)}
            for name, value in cube.items()
            if name != "action"
        ]
        found["The cube"][0]["proper action"] = cube["action"]
    return found
