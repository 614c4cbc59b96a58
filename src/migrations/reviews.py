"""The web app's reviews of format 1, each a JSON file, as the library's records."""

import json
from typing import Any

_BACKGAMMON_TOTALS = {
    "checker_error": "Checker errors",
    "cube_error": "Cube errors",
    "luck": "Luck",
    "decisions": "Decisions",
}


def upgraded(review: dict[str, Any], key: str) -> dict[str, Any]:
    """Backgammon's totals are kept, since its moves do not say which of them counted."""
    if review["format"] != 1:
        raise ValueError(f"its format is {review['format']}, which needs a newer Plyground")
    if any(one["seat"] >= len(review["names"]) for one in review["judgements"]):
        raise ValueError("a seat has no name")
    is_backgammon = review["game"] == "backgammon"
    judgements = [_judgement(one, is_backgammon) for one in review["judgements"]]
    totals = [
        _totals(texts, [one for one in judgements if one["seat"] == seat])
        for seat, texts in enumerate(review["totals"])
        if is_backgammon
    ]
    fields = {"key": key, "judge": review["engine"], "judgements": judgements, "totals": totals}
    return review | fields


def _judgement(old: dict[str, Any], is_backgammon: bool) -> dict[str, Any]:
    text, kind = old["position"], "move"
    if is_backgammon:
        kind = "checker" if old["roll"] else "take" if old["move"] in ("take", "drop") else "double"
    played = (choice["move"] for choice in old["choices"] if choice["played"])
    return old | {
        "position": json.loads(text) if text.startswith(("{", "[")) else text,
        "move": next(played, old["move"] or None),
        "kind": kind,
        "counts": old["loss"] is not None and (bool(old["loss"]) or old["move"] != "roll"),
    }


def _totals(texts: dict[str, str], own: list[dict[str, Any]]) -> dict[str, Any]:
    totals: dict[str, Any] = {name: float(texts[old]) for name, old in _BACKGAMMON_TOTALS.items()}
    grades = [one["grade"] for one in own]
    return totals | {
        "pr": float(texts["PR"]) if totals["decisions"] else None,
        "loss": totals["checker_error"] + totals["cube_error"],
        "unforced_moves": sum(one["kind"] == "checker" and one["counts"] for one in own),
        "doubtful": grades.count("doubtful"),
        "mistakes": grades.count("mistake"),
        "blunders": grades.count("blunder"),
    }
