"""An engine as other programs see it: the `Analyst`, and the line protocol that serves one."""

from .analyst import Analyst, Cancelled, EngineAnalyst, playable
from .lines import MAX_LINE, VERSION, read_json, serve
from .worker import WorkerAnalyst

__all__ = [
    "MAX_LINE",
    "VERSION",
    "Analyst",
    "Cancelled",
    "EngineAnalyst",
    "WorkerAnalyst",
    "playable",
    "read_json",
    "serve",
]
