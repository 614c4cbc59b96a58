"""`gnubg_cli`: the GNU Backgammon program, over its text interface, as a player and a judge."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ...errors import RunError, SettingError
from ...settings import checked, loaded
from ..interface import Choice
from ..processes.child import Child
from .formats.ids import gnubg_id
from .game import BACKGAMMON, Position
from .outside import BeforeRoll, OutsideEngine, OutsidePlayer, by_name, is_cubeless
from .rules.moves import MAX_RESULTS, legal_results

_MAX_PLY = 4
_SECONDS_TO_ANSWER = 6 * 3600  # every move of a double at 4-ply takes very long
_DEBIAN_FOLDER = "/usr/games"
_SETUP = (
    "set player 0 human",
    "set player 1 human",
    "set automatic roll off",
    "set beavers 0",
    "set threads 1",
    "set output digits 5",
    "set output mwc off",
    "set output matchpc off",
)
_END_COMMAND, _END_ANSWER = "show prompt", "The prompt is set to"
"""A harmless command, whose answer marks the end of those before it."""
_FILTERS = {0: "8 0.16", 2: "2 0.04"}
"""GNUBG's Normal move filter: after each ply, how many more moves it keeps, and within what."""
_NUMBER = r"([-+]?[0-9]+\.[0-9]+)"
_CHANCES = rf"{_NUMBER} {_NUMBER} {_NUMBER} - \S+ {_NUMBER} {_NUMBER}"
_MOVE = re.compile(rf"\d+\. Cube\w+ \d-ply +(.+?) +Eq\.: *{_NUMBER}.*\n *{_CHANCES}")
_CUBE_ANALYSIS = [
    re.compile(pattern)
    for pattern in (_CHANCES, f"No double +{_NUMBER}", f"Double, take +{_NUMBER}")
]
_EVALUATION = re.compile(r"^(?:static| \d ply):" + rf" +{_NUMBER}" * 7, re.MULTILINE)


def find_gnubg(program: str = "gnubg") -> Path | None:
    """The program on the PATH, or where Debian puts it."""
    found = shutil.which(program) or shutil.which(program, path=_DEBIAN_FOLDER)
    return Path(found) if found else None


@checked
class GnubgCli(OutsideEngine):
    """Searches with GNUBG's default pruning and move filter."""

    name = "gnubg_cli"

    ply: Annotated[int, Field(ge=0, le=_MAX_PLY)] = 2
    program: str = "gnubg"

    @loaded
    def path(self) -> Path:
        if path := find_gnubg(self.program):
            return path
        raise SettingError(
            "program",
            f"={self.program} is not on the PATH or in {_DEBIAN_FOLDER}; "
            "install GNU Backgammon, which Debian and conda-forge call gnubg",
        )

    def start(self) -> "GnubgCliPlayer":
        return GnubgCliPlayer(self.path, self.ply)


class GnubgCliPlayer(OutsidePlayer):
    """The program has an empty folder of preferences."""

    def __init__(self, program: Path, ply: int) -> None:
        self.ply, self._folder = ply, tempfile.TemporaryDirectory(prefix="gnubg")
        words = ["--tty", "--quiet", "--no-rc", "--prefsdir", self._folder.name]
        self._child = Child([program, *words], environment={"LC_ALL": "C"})
        self._ask(*_SETUP, *_for_both(f"plies {ply}"))
        legal_results(BACKGAMMON.initial().board, (3, 1))  # compiles

    def seconds(self) -> float:
        """The program's own CPU time."""
        return self._child.cpu_seconds()

    def close(self) -> None:
        self._child.kill()
        self._folder.cleanup()

    def new_game(self, seed: int) -> None:
        self._ask("clear cache")

    def ranked_moves(self, position: Position, top: int | None) -> list[Choice]:
        always = 0 if top is None else top or MAX_RESULTS
        filters = [
            f"set evaluation movefilter {self.ply} {level} {always} {more}"
            for level, more in _FILTERS.items()
            if level < self.ply
        ]
        answer = self._ask(*filters, *_set_position(position), f"hint {always or 1}")
        choices = [
            Choice(BACKGAMMON.standard_text(position, text), float(value), chances=by_name(chances))
            for text, value, *chances in _MOVE.findall(answer)
        ]
        if not choices:
            raise _unexpected(answer)
        return choices

    def before_roll(self, position: Position) -> BeforeRoll:
        if not position.may_double:
            answer = self._ask(*_set_position(position), "eval")
            if not (plies := _EVALUATION.findall(answer)):
                raise _unexpected(answer)
            *chances, cubeless, cubeful = _floats(plies[-1])
            return BeforeRoll(chances, cubeless if is_cubeless(position) else cubeful)
        answer = self._ask(*_set_position(position), "hint")
        found = [pattern.search(answer) for pattern in _CUBE_ANALYSIS]
        if not all(found):
            raise _unexpected(answer)
        *chances, no_double, double_take = _floats(n for one in found if one for n in one.groups())
        return BeforeRoll(chances, no_double, double_take)

    def _ask(self, *commands: str) -> str:
        lines = self._child.ask("\n".join([*commands, _END_COMMAND]), _SECONDS_TO_ANSWER)
        try:
            return "\n".join(takewhile(lambda line: _END_ANSWER not in line, lines))
        except RunError as error:
            raise RunError(f"GNU Backgammon failed: {error}") from None


def _for_both(setting: str) -> list[str]:
    return [
        f"set evaluation {kind} evaluation {setting}" for kind in ("chequerplay", "cubedecision")
    ]


def _set_position(position: Position) -> list[str]:
    """With player 1 on roll, as GNUBG would otherwise offer to swap the players."""
    seated = position if position.seat else position.with_seats_swapped()
    cubeful = "off" if is_cubeless(position) else "on"
    return [*_for_both(f"cubeful {cubeful}"), f"set gnubgid {gnubg_id(seated)}"]


def _floats(texts: Iterable[str]) -> list[float]:
    return [float(text) for text in texts]


def _unexpected(answer: str) -> RunError:
    return RunError(f"GNU Backgammon's answer was not understood: {answer[-200:].strip()}")
