"""A program as a player, over GTP, UGI or UCI. These are told a game as its list of moves."""

import math
import re
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...errors import RunError, UserError
from ..interface import Analysis, Budget, Choice, Game
from ..notation import PASS
from ..processes.child import Child, printable
from ..protocol.clock import ClockBudget
from ..protocol.uci import SIDES
from .player import ExternalPlayer, ProtocolError, Resigned

_DEFAULT_MS = 100  # `go` alone may never end
_KEPT_LINES = 1000


class _Told(ExternalPlayer):
    def __init__(
        self,
        launch: Callable[[], Child],
        game: Game[Any],
        timeout_s: float | None,
        protocol: str,
        options: Mapping[str, Any],
    ) -> None:
        super().__init__(launch, game, timeout_s)
        self._protocol, self._options, self._notation = protocol, options, game.notation
        self._start: Any = None  # of the game that it follows
        self._sent: int | None = None  # of its turns, to a GTP program; None before `clear_board`
        self._is_followed = False

    @abstractmethod
    def _handshake(self, timeout: float) -> None: ...

    @abstractmethod
    def _search(self, position: Any, budget: Budget) -> Analysis: ...

    def _greet(self, timeout: float) -> None:
        try:
            self._handshake(timeout)
        except ProtocolError:
            raise
        except RunError as error:
            raise self._breach(str(error)) from None

    def _breach(self, reason: str) -> ProtocolError:
        transcript = self._child.transcript()
        self.close()
        return ProtocolError(f"broke the {self._protocol.upper()} protocol: {reason}\n{transcript}")

    def new_game(self, seed: int) -> None:
        _, self._start = self._child, None

    def follow(self, start: Any, moves: Sequence[str]) -> None:
        if start is not self._start:
            self._start, self._heard, self._sent = start, 0, None
            self._turns: list[tuple[bool, str]] = []  # whether the second seat moved, and the word
            lead_in = self._notation.moves_to(start)
            self._fen = self._notation.to_fen(start) if lead_in is None else None
            self._reached = start if lead_in is None else self._game.initial()
            self._extend(lead_in or ())
        self._extend(moves[self._heard :])
        self._heard, self._is_followed = len(moves), True

    def _extend(self, moves: Sequence[str]) -> None:
        for move in moves:
            word = self._notation.write(self._reached, move)
            self._turns.append((self._is_second(self._reached), word))
            self._reached = self._game.play(self._reached, move)

    def _is_second(self, position: Any) -> bool:
        return self._game.to_move(position) != self._notation.first_seat

    def analyze(self, position: Any, budget: Budget, top: int = 1) -> Analysis:
        """Its best move alone, whatever `top` is."""
        if not self._is_followed:
            self._start = None
            self.follow(position, ())
        self._is_followed = False
        try:
            return self._search(position, budget)
        except Resigned:
            raise
        except BaseException:
            self.close()
            raise

    def _move(self, position: Any, word: str) -> str:
        try:
            return self._notation.read(position, word)
        except UserError as error:
            raise self._breach(printable(str(error))) from None


class GtpPlayer(_Told):
    _COLOURS = ("black", "white")

    def _handshake(self, timeout: float) -> None:
        self._ask("protocol_version", timeout)
        for name, value in {**self._notation.setup, **self._options}.items():
            self._ask(f"{name} {value}", timeout)

    def _search(self, position: Any, budget: Budget) -> Analysis:
        colour, legal = self._COLOURS[self._is_second(position)], self._game.moves(position)
        # Othello's programs may make a forced pass by themselves, and refuse to hear of one.
        if len(legal) == 1 and self._notation.write(position, legal[0]).lower() == PASS:
            return Analysis([Choice(legal[0])])
        if self._sent is None:
            self._begin(budget)
        for is_second, word in self._turns[self._sent :]:
            self._ask(f"play {self._COLOURS[is_second]} {word}", may_fail=word.lower() == PASS)
        if isinstance(budget, ClockBudget):
            self._ask(f"time_left {colour} {int(budget.clock_ms / 1000)} 0", may_fail=True)
        vertex = self._ask(f"genmove {colour}", self._timeout(budget))
        self._sent = len(self._turns) + 1
        if vertex.lower() == "resign":
            raise Resigned
        return Analysis([Choice(self._move(position, vertex))])

    def _begin(self, budget: Budget) -> None:
        """GTP's times are whole seconds, and a program need not know of them."""
        if self._fen:
            raise ProtocolError("cannot be told this position: GTP needs its history of moves")
        self._ask("clear_board")
        if isinstance(budget, ClockBudget):
            self._ask(f"time_settings {math.ceil(budget.clock_ms / 1000)} 0 0", may_fail=True)
        elif budget.time_ms:
            self._ask(f"time_settings 0 {math.ceil(budget.time_ms / 1000)} 1", may_fail=True)

    def _timeout(self, budget: Budget | None = None) -> float:
        """A program may take no notice of the time that it is given."""
        return max(super()._timeout(budget), super()._timeout())

    def _ask(self, command: str, timeout: float | None = None, may_fail: bool = False) -> str:
        lines = list[str]()
        for line in self._child.ask(command, timeout or self._timeout()):
            if lines and not line.strip():
                break
            if line.strip():
                lines.append(line)
                if not lines[0].startswith(("=", "?")):
                    raise self._breach(f"its answer to `{command}` begins with neither = nor ?")
        if lines[0].startswith("?") and not may_fail:
            raise self._breach(f"it refused `{command}`")
        return "\n".join(lines)[1:].strip()


class UciPlayer(_Told):
    """Also speaks UGI, which differs in a few words."""

    def _handshake(self, timeout: float) -> None:
        about = self._ask(self._protocol, f"{self._protocol}ok", timeout)
        known = {name.lower() for name in re.findall(r"(?m)^option name (.+?) type", about)}
        for name in self._options:
            if name.lower() not in known:
                raise self._breach(f"it has no option {name}")
        values = {k: str(v).lower() if isinstance(v, bool) else v for k, v in self._options.items()}
        options = [f"setoption name {name} value {value}" for name, value in values.items()]
        self._ask("\n".join([*options, "isready"]), "readyok", timeout)

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self._ask(f"{self._protocol}newgame\nisready", "readyok", self._timeout())

    def _search(self, position: Any, budget: Budget) -> Analysis:
        words = ["position", f"fen {self._fen}" if self._fen else "startpos"]
        words += ["moves", *(word for _, word in self._turns)] if self._turns else []
        command = f"{' '.join(words)}\ngo {self._limits(budget)}"
        said = self._ask(command, "bestmove", self._timeout(budget))
        best = [*said.rpartition("\n")[2].split(), "nothing"][1]
        nodes = re.findall(r"(?m)^info .*?\bnodes (\d{1,18})", said) or [0]
        scores = re.findall(r"(?m)^info .*?\bscore (cp|mate) (-?\d{1,9})", said)
        value = int(scores[-1][1]) / 100 if scores and scores[-1][0] == "cp" else None
        return Analysis([Choice(self._move(position, best), value)], int(nodes[-1]))

    def _limits(self, budget: Budget) -> str:
        """A budget holds only the mover's clock, so both sides are given that."""
        limits: dict[str, float | None] = {"nodes": budget.nodes, "movetime": budget.time_ms}
        if isinstance(budget, ClockBudget):
            limits |= {"movetime": budget.most_ms, "movestogo": budget.moves_to_go}
            for side in SIDES[self._protocol]:
                limits |= {f"{side}time": budget.clock_ms or 1, f"{side}inc": budget.increment_ms}
        given = [f"{name} {max(1, int(value))}" for name, value in limits.items() if value]
        return " ".join(given) or f"movetime {_DEFAULT_MS}"

    def _ask(self, commands: str, last_word: str, timeout: float) -> str:
        """The end of what it says, up to the line that begins with `last_word`."""
        said = deque[str](maxlen=_KEPT_LINES)
        for line in self._child.ask(commands, timeout):
            said.append(line.strip())
            if line.split()[:1] == [last_word]:
                break
        return "\n".join(said)
