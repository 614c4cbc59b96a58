"""The records of `arena=moves`."""

from typing import Any


def upgraded(record: dict[str, Any]) -> dict[str, Any]:
    """The oldest hold only moves, with one time for all of a game's. Some have one best move."""
    for decision in record["decisions"]:
        decision.setdefault("kind", "move")
        if isinstance(decision["best"], str):
            decision["best"] = [decision["best"]]
        for role, counts in record["engines"].items():
            decision[role].setdefault("seconds", counts["cpu_seconds"] / counts["moves"])
    return record
