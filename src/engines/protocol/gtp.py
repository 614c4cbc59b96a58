"""Our engines as a program that speaks the Go Text Protocol, version 2. Black moves first."""

import inspect
import re
import time
from collections.abc import Callable
from typing import Any, TextIO

from ... import __version__
from ...errors import UserError
from ..interface import Budget
from ..notation import PASS
from .analyst import EngineAnalyst
from .clock import ClockBudget
from .session import Session


class GtpSession(Session):
    protocol = "gtp"

    def __init__(self, analyst: EngineAnalyst, budget: Budget, seed: int, answers: TextIO) -> None:
        super().__init__(analyst, budget, seed, answers)
        self._commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: analyst.name,
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._boardsize,
            "komi": self._komi,
            "clear_board": self._clear_board,
            "play": self._play,
            "genmove": self._genmove,
            "reg_genmove": lambda colour: self._best(colour)[0],
            "undo": self._undo,
            "time_settings": self._time_settings,
            "time_left": self._time_left,
            "showboard": self._showboard,
            "final_score": self._final_score,
        }
        self._main_ms: float | None = None  # with none, `budget` holds
        self._overtime_ms = 0.0  # a move, once the main time is gone
        self._clear_board()

    def obey(self, line: str) -> bool:
        words = line.partition("#")[0].split()
        number = words.pop(0) if words and words[0].isdigit() else ""
        if not words:
            return True
        try:
            self.say(f"={number} {self._run(*words) or ''}", "")
        except UserError as error:
            self.say(f"?{number} {error}", "")
        return words != ["quit"]

    def _run(self, name: str, *arguments: str) -> str | None:
        if name not in self._commands:
            raise UserError("unknown command")
        if len(arguments) != len(inspect.signature(self._commands[name]).parameters):
            raise UserError("syntax error")
        return self._commands[name](*arguments)

    def _boardsize(self, size: str) -> None:
        if _number(size) != self.notation.setup.get("boardsize", _number(size)):
            raise UserError("unacceptable size")
        self._clear_board()

    def _komi(self, komi: str) -> None:
        if _number(komi) != self.notation.setup.get("komi", _number(komi)):
            raise UserError(f"{self.game.name} has a komi of {self.notation.setup['komi']:g}")

    def _clear_board(self) -> None:
        self._positions = [self.game.initial()]  # after each move that `undo` can take back
        self._clocks: dict[int, tuple[float, int]] = {}  # by seat: ms, and the stones due in them
        self.new_game()

    def _seat(self, colour: str) -> int:
        if colour.lower() not in ("b", "black", "w", "white"):
            raise UserError("syntax error")
        return self.notation.first_seat ^ colour.lower().startswith("w")

    def _turn_of(self, colour: str) -> Any:
        """The position with `colour` to move. Othello's programs leave a pass out."""
        position, seat = self._positions[-1], self._seat(colour)
        if self.game.outcome(position) or self.game.to_move(position) == seat:
            return position
        try:
            return self.game.play(position, self.notation.read(position, PASS))
        except UserError:
            raise UserError(f"illegal move: it is not {colour}'s turn") from None

    def _play(self, colour: str, vertex: str) -> None:
        position = self._turn_of(colour)
        if self.game.outcome(position) and vertex.lower() == PASS:
            return self._positions.append(position)
        try:
            self._positions.append(self.game.play(position, self.notation.read(position, vertex)))
        except UserError:
            raise UserError("illegal move") from None

    def _best(self, colour: str) -> tuple[str, Any]:
        """The vertex that `colour` would play, and the position after it."""
        position = self._turn_of(colour)
        if self.game.outcome(position):
            return PASS, position
        move = self.analyst.player.analyze(position, self._budget(colour)).choices[0].move
        return self.notation.write(position, move), self.game.play(position, move)

    def _genmove(self, colour: str) -> str:
        began = time.monotonic()
        vertex, after = self._best(colour)
        self._positions.append(after)
        if clock := self._clock(colour):  # not every client sends `time_left`
            left_ms = max(0, clock[0] - 1000 * (time.monotonic() - began))
            self._clocks[self._seat(colour)] = (0 if clock[1] else left_ms), 0
        return vertex

    def _clock(self, colour: str) -> tuple[float, int] | None:
        full = None if self._main_ms is None else (self._main_ms, 0)
        return self._clocks.get(self._seat(colour), full)

    def _budget(self, colour: str) -> Budget:
        if not (clock := self._clock(colour)):
            return self.budget
        left_ms, stones = clock
        if stones:
            return ClockBudget.of(self.budget, left_ms, 0, stones)
        return ClockBudget.of(self.budget, left_ms + self._overtime_ms, self._overtime_ms)

    def _time_settings(self, main: str, overtime: str, stones: str) -> None:
        main_s, overtime_s, count = map(_number, (main, overtime, stones))
        is_unlimited = not count and (overtime_s or not main_s)
        self._main_ms = None if is_unlimited else 1000 * main_s
        self._overtime_ms, self._clocks = 1000 * overtime_s / count if count else 0, {}

    def _time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._clocks[self._seat(colour)] = 1000 * _number(seconds), int(_number(stones))

    def _undo(self) -> None:
        if len(self._positions) == 1:
            raise UserError("cannot undo")
        self._positions.pop()

    def _showboard(self) -> str:
        lines = self.game.draw(self._positions[-1]).splitlines()
        return "".join(f"\n{line}" for line in lines if line.strip())  # a blank one ends an answer

    def _final_score(self) -> str:
        if not (outcomes := self.game.outcomes(self._positions[-1])):
            raise UserError("cannot score")
        points = outcomes[self.notation.first_seat].points
        return f"{'B' if points > 0 else 'W'}+{abs(points):g}" if points else "0"


def _number(word: str) -> float:
    if not re.fullmatch(r"-?\d{1,9}(\.\d+)?", word):
        raise UserError("syntax error")
    return float(word)
