"""One position's best moves, or the line protocol on stdin and stdout."""

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ..engines.interface import Budget, Engine
from ..engines.protocol import MAX_LINE, Analyst, EngineAnalyst, playable, read_json, serve
from ..errors import UserError, at_least
from ..runs.result import Drawing, Metric, Result, Table
from ..runs.run import Job, Run

_COLUMNS = ("move", "value", "proven", "line", "meaning")


@runtime_checkable
class HasAnalyst(Protocol):
    """The settings of a program for a game that is not a two-seat `Game`."""

    def analyst(self) -> Analyst: ...


@dataclass(frozen=True, kw_only=True)
class Analyze(Job):
    engine: Engine[Any] | HasAnalyst
    position: Any = None
    """Its JSON, its text, a file of either, `-` to serve, or None for a new game's first move."""
    top: int = 5
    nodes: int | None = None
    time_ms: float | None = None
    content: Any = field(init=False, repr=False)

    def __post_init__(self) -> None:
        at_least(0, top=self.top)
        Budget(self.nodes, self.time_ms)
        if isinstance(self.engine, Engine):
            self.engine.check_ready()
        object.__setattr__(self, "content", None if self.serves else _read(self.position))
        if self.content is not None and isinstance(self.engine, Engine):
            try:
                playable(self.engine.game, self.content)
            except UserError as error:
                names_a_file = self.content == self.position and str(self.position).endswith(
                    ".json"
                )
                raise UserError(
                    f"{self.position}: no such file" if names_a_file else error
                ) from None
        elif self.position is None and not isinstance(self.engine, Engine):
            raise UserError("position must be set")

    @property
    def serves(self) -> bool:
        return self.position == "-"

    def run(self, run: Run) -> Result:
        engine, budget = self.engine, Budget(self.nodes, self.time_ms)
        analyst = EngineAnalyst(engine) if isinstance(engine, Engine) else engine.analyst()
        analyst.new_game(run.seed)
        if self.serves:
            requests = serve(analyst, budget, sys.stdin.buffer, sys.stdout)
            sys.stdout = sys.stderr  # the client reads answers there, and nothing else
            return Result(f"{analyst.name} on the line protocol", {"requests": Metric(requests)})
        position = self.content
        if position is None and isinstance(engine, Engine):
            position = engine.game.dump(engine.game.chance(engine.game.initial(), run.seed, 0))
        answer = analyst.answer(position, budget, self.top)
        moves = answer["moves"]
        columns = [name for name in _COLUMNS if any(m.get(name) is not None for m in moves)]
        rows = [[_cell(name, move.get(name)) for name in columns] for move in moves]
        effort = [key for key in ("depth", "nodes", "cpu_ms") if answer.get(key) is not None]
        return Result(
            analyst.name + ": values are points for the side to move" * ("value" in columns),
            {key: Metric(answer[key]) for key in effort},
            details={"position": position, "moves": moves},
            sections=[
                Drawing("Position", analyst.draw(position), printed=True),
                Table("Best moves", columns, rows, printed=True),
            ],
        )


def _cell(name: str, value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value))
    return "" if value is None else f"{value:+.3f}" if name == "value" else str(value)


def _read(position: Any) -> Any:
    """The JSON value that a `position` setting stands for."""
    if not isinstance(position, str):
        return position
    source, text = "position", position.strip()
    try:
        # Unlike pathlib, these take any text without raising.
        if os.path.exists(path := Path(os.path.expanduser(text))):  # noqa: PTH110, PTH111
            source = text
            with path.open("rb") as file:
                raw = file.read(MAX_LINE + 1)
            if len(raw) > MAX_LINE:
                raise UserError(f"longer than the limit of {MAX_LINE:,} bytes")
            text = raw.decode(json.detect_encoding(raw), "replace").strip()
        return read_json(text) if text.startswith(("{", '"')) else text
    except OSError as error:
        raise UserError(f"{source}: {error.strerror}") from None
    except UserError as error:
        raise UserError(f"{source}: {error}") from None
