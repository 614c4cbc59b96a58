"""`plyground ledger`: earlier runs, in a table for each scorer version."""

from pathlib import Path
from typing import Any

from ..errors import UserError
from ..runs import ledger
from ..runs.console import print_table, printable
from ..runs.glossary import meaning
from ..runs.result import Metric

_HELP = f"""List finished runs, oldest first, in a table for each scorer version.

  plyground ledger                       reads {ledger.DEFAULT}
  plyground ledger ledger=other.jsonl"""
_HEADER = (
    "time (UTC)",
    "compared",
    "metric",
    "value",
    "95% interval",
    "n",
    "verdict",
    "seed",
    "code",
    "overrides",
    "folder",
)


def list_ledger(arguments: list[str]) -> None:
    path = ledger.DEFAULT
    for word in arguments:
        if word in ("--help", "-h"):
            print(_HELP)
            return
        if not word.startswith("ledger="):
            raise UserError(f"there is no setting {word.split('=')[0]}; did you mean ledger=FILE?")
        path = Path(word.removeprefix("ledger=")).expanduser()
        if not path.exists():
            raise UserError(f"{path}: no such ledger")
    entries = ledger.read(path)
    if not entries:
        print(f"No runs in {path} yet.")
    scorers = list(dict.fromkeys(entry["scorer"] or "" for entry in entries))
    for scorer in scorers:
        print(f"Scorer {scorer}" if scorer else "Runs without a match")
        name = scorer.rpartition("/")[0]
        if others := [s for s in scorers if s != scorer and s.rpartition("/")[0] == name and name]:
            print(f"These figures do not compare with those of scorer version {', '.join(others)}.")
        rows = [_row(entry) for entry in entries if (entry["scorer"] or "") == scorer]
        print_table(_HEADER, rows)
        for metric in filter(meaning, dict.fromkeys(row[2] for row in rows)):
            print(printable(f"{metric}: {meaning(metric)}"))
        print()


def _row(entry: dict[str, Any]) -> tuple[str, ...]:
    name, headline = next(iter(entry["metrics"].items()), ("", None))
    when, verdict = entry["time"][:16].replace("T", " "), entry["verdict"] or ""
    figures = (Metric.from_json(headline) if headline else Metric(None)).cells()
    overrides = " ".join(entry.get("overrides", ()))  # older entries have none
    origin = str(entry["seed"]), entry["code"], overrides, entry["folder"]
    return when, entry["compared"], name, *figures, verdict, *origin
