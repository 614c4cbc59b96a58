"""Anyone's program as an engine, over the line protocol, GTP, UGI or UCI."""

import os
import shutil
from dataclasses import field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import PositiveFloat

from ...errors import SettingError, UserError
from ...settings import checked, loaded
from ..games import game_named
from ..interface import Engine, Game, Player
from ..processes.child import Child
from ..protocol import ProtocolName
from .player import JsonPlayer
from .words import GtpPlayer, UciPlayer


@checked
class External(Engine[Any]):
    command: tuple[str, ...]
    """The program and its arguments. No shell reads them."""
    plays: str | Game[Any] | None = None
    """Its game, by name or by the dotted path of a `Game`; by default, its opponent's."""
    timeout_s: PositiveFloat | None = None
    """The wall time after which it counts as hung."""
    label: str = "external"
    protocol: ProtocolName = "json"
    options: dict[str, Any] = field(default_factory=dict)
    """Sent once: as `setoption` in UCI and UGI, and in GTP as commands with their arguments."""

    def __post_init__(self) -> None:
        if not self.command:
            raise SettingError(
                "command", "must list a program and its arguments, such as [./engine,-q]"
            )
        if self.options and self.protocol == "json":
            raise SettingError("options", "needs the protocol gtp, ugi or uci")

    @loaded
    def files(self) -> tuple[Path, ...]:
        """The program, and any script that it is given first: a run resumes only with the same."""
        named = shutil.which(self.command[0]), *filter(os.path.isfile, self.command[1:2])
        return tuple(Path(name) for name in named if name)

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

    def check_ready(self) -> None:
        if not shutil.which(self.command[0]):
            hint = "; give each argument its own item" if " " in self.command[0] else ""
            raise UserError(f"command: no program {self.command[0]} can be run{hint}")
        if self.protocol != "json":
            self.game.notation.check(self.protocol)

    def against(self, opponent: Engine[Any]) -> Engine[Any]:
        return self if self.plays else replace(self, plays=opponent.game)

    def start(self, folder: Path | None = None) -> Player[Any]:
        """The program runs in `folder`, or in the working folder."""
        launch = partial(Child, self.command, folder=folder)
        if self.protocol == "json":
            return JsonPlayer(launch, self.game, self.timeout_s)
        self.game.notation.check(self.protocol)
        kind = GtpPlayer if self.protocol == "gtp" else UciPlayer
        return kind(launch, self.game, self.timeout_s, self.protocol, self.options)
