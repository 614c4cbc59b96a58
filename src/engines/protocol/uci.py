"""Our engines as a program that speaks UCI, or UGI, which is UCI for any game."""

import re
import threading
from itertools import count
from typing import Any, TextIO

from ...errors import UserError
from ..interface import Analysis, Budget
from .analyst import EngineAnalyst
from .clock import ClockBudget
from .session import Session

SIDES = {"uci": ("w", "b"), "ugi": ("p1", "p2")}
"""What each protocol calls the seat that moves first, and the other."""
_NO_MOVE = "bestmove 0000"
_FIRST_SLICE_MS, _LONGEST_SLICE_MS = 30, 1000  # of an endless search, which ends between two


class UciSession(Session):
    protocol = "uci"

    def __init__(self, analyst: EngineAnalyst, budget: Budget, seed: int, answers: TextIO) -> None:
        super().__init__(analyst, budget, seed, answers)
        self._position: Any = self.game.initial()  # None after a wrong `position`
        self._search: threading.Thread | None = None
        self._stop = threading.Event()

    def obey(self, line: str) -> bool:
        name, *words = line.split() or [""]
        if name == "isready":
            _ = self.analyst.player  # loads and compiles, off the clock
            self.say("readyok")
            return True
        self.close()
        try:
            self._run(name, words)
        except UserError as error:
            self.say(f"info string error: {error}", *[_NO_MOVE] * (name == "go"))
        return name != "quit"

    def close(self) -> None:
        if self._search:
            self._stop.set()
            self._search.join()
        self._search = None

    def _run(self, name: str, words: list[str]) -> None:
        if name == self.protocol:
            self.say(f"id name {self.analyst.name}", "id author Plyground", f"{name}ok")
        elif name == f"{self.protocol}newgame":
            self._position = self.game.initial()
            self.new_game()
        elif name == "position":
            self._position = None
            self._position = self._read_position(words)
        elif name == "go":
            self._go(words)
        elif name == "query":
            self.say(f"response {self._query(' '.join(words))}")
        elif name == "setoption":
            raise UserError("there are no options: give the engine's settings to analyze.py")
        elif name not in ("stop", "ponderhit", "debug", "quit"):
            raise UserError(f"unknown command {name[:40]!a}")

    def _read_position(self, words: list[str]) -> Any:
        end = words.index("moves") if "moves" in words else len(words)
        if words[:end] == ["startpos"]:
            position = self.game.initial()
        elif words[:1] == ["fen"]:
            position = self.notation.from_fen(" ".join(words[1:end]))
        else:
            raise UserError("position needs startpos or fen")
        for word in words[end + 1 :]:
            position = self.game.play(position, self.notation.read(position, word))
        return position

    @property
    def _current(self) -> Any:
        if self._position is None:
            raise UserError("the last position was wrong")
        return self._position

    def _query(self, question: str) -> str:
        outcomes, first = self.game.outcomes(self._current), self.notation.first_seat
        score = outcomes[first].score if outcomes else None
        answers = {
            "p1turn": str(self.game.to_move(self._current) == first).lower(),
            "gameover": str(bool(outcomes)).lower(),
            "result": "none" if score is None else {1.0: "p1win", 0.0: "p2win"}.get(score, "draw"),
        }
        if question not in answers:
            raise UserError(f"query needs one of {', '.join(answers)}")
        return answers[question]

    def _go(self, words: list[str]) -> None:
        position, player = self._current, self.analyst.player
        if self.game.outcome(position):
            raise UserError("the game is over")
        if unknown := {"searchmoves", "mate"}.intersection(words):
            raise UserError(f"go takes no {unknown.pop()}")
        limits = {key: int(n) for key, n in re.findall(r"(\w+) (-?\d{1,15})\b", " ".join(words))}
        if {"infinite", "ponder"}.intersection(words):
            self._stop.clear()
            self._search = threading.Thread(target=self._until_stopped, args=(position,))
            return self._search.start()
        budget = self._budget(position, limits)
        if "depth" in limits and budget is self.budget:
            for analysis in player.deepen(position):
                if analysis.depth is None or analysis.depth >= limits["depth"]:
                    break
        else:
            analysis = player.analyze(position, budget)
        self.say(*self._report(position, analysis))

    def _budget(self, position: Any, limits: dict[str, int]) -> Budget:
        budget = self.budget
        if limits.keys() & {"nodes", "movetime"}:
            budget = Budget(limits.get("nodes"), limits.get("movetime"))
        side = SIDES[self.protocol][self.game.to_move(position) != self.notation.first_seat]
        if f"{side}time" not in limits:
            return budget
        clock = limits[f"{side}time"], limits.get(f"{side}inc", 0), limits.get("movestogo")
        return ClockBudget.of(budget, *clock)

    def _until_stopped(self, position: Any) -> None:
        for step in count():
            time_ms = min(_FIRST_SLICE_MS * 2 ** min(step, 10), _LONGEST_SLICE_MS)
            analysis = self.analyst.player.analyze(position, Budget(time_ms=time_ms))
            info, best = self._report(position, analysis)
            self.say(info)
            if self._stop.wait(None if analysis.choices[0].proven else 0.01):
                return self.say(best)

    def _report(self, position: Any, analysis: Analysis) -> tuple[str, str]:
        """The `info` line, with the value in hundredths of the game's points, and `bestmove`."""
        best = analysis.choices[0]
        depth = "" if analysis.depth is None else f" depth {analysis.depth}"
        score = "" if best.value is None else f" score cp {round(100 * best.value)}"
        word = self.notation.write(position, best.move)
        return f"info{depth} nodes {analysis.nodes}{score} pv {word}", f"bestmove {word}"


class UgiSession(UciSession):
    protocol = "ugi"
