"""Anyone's program as an engine, over the line protocol."""

import json
import os
import shutil
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat

from ..errors import RunError, SettingError, UserError
from ..settings import checked, loaded
from .games import game_named
from .interface import Analysis, Budget, Choice, Engine, Game, Player
from .processes.child import Child, excerpt, printable
from .protocol import read_json

_STARTUP_SECONDS = 120.0  # it may have to compile
_UNTIMED_SECONDS = 60.0


@checked
class External(Engine[Any]):
    command: tuple[str, ...]
    """The program and its arguments. No shell reads them."""
    plays: str | Game[Any] | None = None
    """Its game, by name or by the dotted path of a `Game`; by default, its opponent's."""
    timeout_s: PositiveFloat | None = None
    """The wall time after which it counts as hung."""
    label: str = "external"

    def __post_init__(self) -> None:
        if not self.command:
            raise SettingError(
                "command", "must list a program and its arguments, such as [./engine,-q]"
            )

    @loaded
    def files(self) -> tuple[Path, ...]:
        """The program, and any script that it is given first: a run resumes only with the same."""
        if not (program := shutil.which(self.command[0])):
            hint = "; give each argument its own item" if " " in self.command[0] else ""
            raise SettingError("command", f": no program {self.command[0]} can be run{hint}")
        return tuple(map(Path, (program, *filter(os.path.isfile, self.command[1:2]))))

    @property
    def name(self) -> str:
        return self.label

    @cached_property
    def game(self) -> Game[Any]:
        if self.plays is None:
            raise UserError(
                "say which game the external engine plays, such as game=azul, "
                "or game=my_package.MyGame for your own; in Python, the argument is `plays`"
            )
        return game_named(self.plays) if isinstance(self.plays, str) else self.plays

    def against(self, opponent: Engine[Any]) -> Engine[Any]:
        return self if self.plays else replace(self, plays=opponent.game)

    def start(self) -> Player[Any]:
        return ExternalPlayer(self)


class ExternalPlayer(Player[Any]):
    """Starts the program at its first game, so that a failure to start forfeits like any other."""

    def __init__(self, engine: External) -> None:
        self._engine, self._game = engine, engine.game
        self._child: Child | None = None
        self._opening: dict[str, Any] = {}
        self._requests = 0
        self.stderr = ""
        """After `close`: the end of what the program wrote there."""

    def seconds(self) -> float:
        return self._child.cpu_seconds() if self._child else 0.0

    def close(self) -> None:
        if self._child:
            self.stderr = self._child.stderr()
            self._child.kill()
        self._child = None

    def new_game(self, seed: int) -> None:
        if not self._child:
            # A real position takes start-up off the clock; `hello` is not one that all know.
            self._child = Child(self._engine.command)
            position = self._game.dump(self._game.chance(self._game.initial(), 0, 0))
            self._ask({"position": position, "top": 1, "nodes": 1}, _STARTUP_SECONDS)
        self._opening = {"new_game": True, "seed": seed}

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        if not self._child:
            self.new_game(0)
        limits = {key: value for key, value in vars(budget).items() if value is not None}
        request = self._opening | {"position": self._game.dump(position), "top": top} | limits
        self._opening = {}
        # On a game clock the program may spend more than its share, up to all that is left.
        allowed_ms = limits.get("clock_ms", budget.time_ms)
        answer = self._ask(request, 2 + allowed_ms / 100 if allowed_ms else _UNTIMED_SECONDS)
        choices = [
            Choice(printable(str(listed["move"])), _number(listed.get("value")))
            for listed in answer["moves"]
        ]
        return Analysis(choices[: top or None], max(0, int(_number(answer.get("nodes")) or 0)))

    def _ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        assert self._child
        self._requests += 1
        line = json.dumps(request | {"id": self._requests}).encode()
        try:
            reply = self._child.exchange(line, self._engine.timeout_s or timeout)
            return _checked(reply, self._requests)
        except BaseException:
            self.close()
            raise


def _checked(reply: bytes, request_id: int) -> dict[str, Any]:
    shown = excerpt(reply)
    try:
        answer = read_json(reply)
    except UserError:
        raise RunError(f"its answer is not JSON: {shown}") from None
    moves = answer.get("moves") if isinstance(answer, dict) else None
    if not (isinstance(moves, list) and all(isinstance(m, dict) and "move" in m for m in moves)):
        raise RunError(f"its answer has no moves: {shown}")
    if answer.get("id", request_id) != request_id:
        raise RunError(f"it answered another request: {shown}")
    return answer


def _number(value: Any) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 2**63 else None
