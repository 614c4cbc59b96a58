"""A program as a player, over the line protocol."""

import json
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from ...errors import RunError, UserError
from ..interface import Analysis, Budget, Choice, Game, Player
from ..processes.child import Child, excerpt, printable
from ..protocol import read_json
from ..protocol.clock import ClockBudget

_STARTUP_SECONDS = 120.0  # it may have to compile
_UNTIMED_SECONDS = 60.0


class Resigned(Exception):
    """Raised in place of a move."""


class ProtocolError(RunError):
    """A program does not speak its protocol, or plays by other rules. No match with it counts."""


class ExternalPlayer(Player[Any]):
    """Starts the program at its first game, so that a failure to start forfeits like any other."""

    def __init__(
        self, launch: Callable[[], Child], game: Game[Any], timeout_s: float | None = None
    ) -> None:
        self._launch, self._game, self._timeout_s = launch, game, timeout_s
        self._running: Child | None = None
        self.stderr = ""
        """After `close`: the end of what the program wrote there."""

    @abstractmethod
    def _greet(self, timeout: float) -> None:
        """The first exchange, which takes the program's start-up off the clock."""

    @property
    def _child(self) -> Child:
        if not self._running:
            self._running = self._launch()
            self._greet(self._timeout_s or _STARTUP_SECONDS)
        return self._running

    def follow(self, start: Any, moves: Sequence[str]) -> None:
        """Hear how the position that it is asked about next arose."""

    def seconds(self) -> float:
        return self._running.cpu_seconds() if self._running else 0.0

    def close(self) -> None:
        if self._running:
            self.stderr = self._running.stderr()
            self._running.kill()
        self._running = None

    def _timeout(self, budget: Budget | None = None) -> float:
        """On a game clock the program may spend more than its share, up to all that is left."""
        allowed_ms = (
            budget.clock_ms if isinstance(budget, ClockBudget) else budget and budget.time_ms
        )
        return self._timeout_s or (2 + allowed_ms / 100 if allowed_ms else _UNTIMED_SECONDS)


def retire(player: Player[Any]) -> str:
    """End a player that went wrong, and give what it wrote on stderr."""
    player.close()
    return player.stderr if isinstance(player, ExternalPlayer) else ""


class JsonPlayer(ExternalPlayer):
    _requests = 0
    _seed: int | None = None  # of a new game, until its first request

    def _greet(self, timeout: float) -> None:
        """With a real position, since not every program knows `hello`."""
        first = self._game.chance(self._game.initial(), 0, 0)
        view = self._game.seen(first, self._game.to_move(first))
        self._ask({"position": self._game.dump(view), "top": 1, "nodes": 1}, timeout)

    def new_game(self, seed: int) -> None:
        _, self._seed = self._child, seed

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        request = {} if self._seed is None else {"new_game": True, "seed": self._seed}
        request |= {"position": self._game.dump(position), "top": top}
        request |= {key: value for key, value in vars(budget).items() if value is not None}
        self._seed = None
        answer = self._ask(request, self._timeout(budget))
        choices = [
            Choice(printable(str(listed["move"])), _number(listed.get("value")))
            for listed in answer["moves"]
        ]
        return Analysis(choices[: top or None], max(0, int(_number(answer.get("nodes")) or 0)))

    def _ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        child = self._child
        self._requests += 1
        try:
            reply = child.exchange(json.dumps(request | {"id": self._requests}).encode(), timeout)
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
