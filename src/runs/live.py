"""live.json: where a run stands, for the web app to show while it works."""

import math
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import RunError
from .files import write_json

_SECONDS_BETWEEN_WRITES = 1


class LiveFile:
    """Call it with the facts that have changed. Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder, self._facts, self._written = folder, dict[str, Any](), -math.inf

    def __call__(self, facts: dict[str, Any]) -> None:
        self._facts |= facts
        if time.monotonic() - self._written >= _SECONDS_BETWEEN_WRITES:
            self.flush()

    def begin(self, label: str, done: int, total: int) -> None:
        """Another stage begins, to which the earlier facts do not apply."""
        self._facts = {}
        self({"label": label, "done": done, "total": total})

    def flush(self) -> None:
        self._written = time.monotonic()
        if self._folder and self._facts:
            with suppress(RunError, ValueError):  # the run matters more than the view of it
                write_json(self._folder / "live.json", {"format": 1} | self._facts)
