"""Metrics and verdicts in words, from glossary.yaml."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path

import yaml

from .result import Metric, Table


@functools.cache
def _glossary() -> dict[str, dict[str, str]]:
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())


def meaning(metric: str) -> str:
    """What a metric's figure is, by its name; nothing for a name of the user's own."""
    if known := _glossary()["metrics"].get(metric):
        return known
    for ending, words in _glossary()["endings"].items():
        if (parts := re.fullmatch(f"([^/]+){ending}", metric)) and (rest := meaning(parts[1])):
            return words.format(rest, *parts.groups()[1:], name=parts[1])
    return ""


def in_words(verdict: str | None) -> str:
    """What a verdict says; nothing for one of the user's own."""
    return _glossary()["verdicts"].get(verdict or "", "")


def metrics_table(metrics: Mapping[str, Metric]) -> Table:
    rows = [(name, *metric.cells(), meaning(name)) for name, metric in metrics.items()]
    return Table("Result", ("metric", "value", "95% interval", "n", "meaning"), rows)
