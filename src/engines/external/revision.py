"""An engine as a git revision has it, playing in a process of its own."""

import dataclasses
import io
import os
import pickle
import sys
from collections.abc import Sequence
from dataclasses import MISSING, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ...errors import RunError, SettingError, UserError
from ...settings import Entry, loaded
from ..interface import Engine, Game, Player
from ..processes.child import Child, with_stderr
from . import External, host
from .checkout import Checkout
from .player import JsonPlayer

_ORDER = "../order.pickle"  # like the engine's other files, beside the checkout
_HUNG_SECONDS = 3600.0  # within the arena's process it would have no limit at all
_NAMED_FILES = 8


class AtRevision(Engine[Any]):
    """The code and committed files are the revision's, and the settings are those of `engine`.

    `key` is the setting that gave `ref`, for messages.
    """

    def __init__(self, engine: Engine[Any], key: str, ref: str, build: Sequence[str]) -> None:
        self.engine, self._key, self._ref, self._build = engine, key, ref, build

    @loaded
    def name(self) -> str:
        return f"{self.engine.name}@{self.checkout.commit[:8]}"

    @loaded
    def game(self) -> Game[Any]:
        return self.engine.game

    @loaded
    def checkout(self) -> Checkout:
        try:
            return Checkout(self._ref, self._build)
        except UserError as error:
            raise SettingError(self._key, f"={self._ref} is no revision here; {error}") from None

    def __getstate__(self) -> object:
        """Without a hosted engine, which pickling would load with the working tree's code."""
        state: Any = super().__getstate__()
        return state if isinstance(self.engine, External) else state | {"engine": None}

    def check_ready(self) -> None:
        _ = self.warnings

    @cached_property
    def warnings(self) -> list[str]:
        """Where what plays is not what the working tree shows. This builds and tries the engine."""
        found = []
        if changed := self.checkout.uncommitted():
            found.append(f"uncommitted changes are not included in a revision: {_listed(changed)}")
        player = self.start()
        player.close()
        if isinstance(player, _HostedPlayer):
            ours = host.plain_settings(self.engine)
            if other := [f"{k}={v}" for k, v in player.settings.items() if v != ours.get(k, v)]:
                found.append(f"{self.name} played with its own defaults: {_listed(other)}")
        return found

    @loaded
    def _files(self) -> dict[str, bytes]:
        """What the host needs that the revision lacks, by its path from the checkout."""
        if isinstance(self.engine, External):
            return {}
        place_of, order = self.checkout.place_of, io.BytesIO()
        tops = {name: module for name, module in list(sys.modules.items()) if "." not in name}
        sources = {name: vars(module).get("__file__") for name, module in tops.items() if module}
        places = {name: place_of(file) for name, file in sources.items() if file}
        imports = {
            "repository": str(self.checkout.repository),
            "path": [str(place) for place in map(place_of, sys.path) if place],
            "modules": {name: str(place) for name, place in places.items() if place},
        }
        pickle.dump(imports, order)
        (writer := _Writer(order, self.checkout)).dump(self.engine)
        return writer.files | {_ORDER: order.getvalue()}

    @loaded
    def _arguments(self) -> list[Path | str]:
        """An external engine's command, with a `Path` for what names a file of the repository."""
        command = self.engine.command if isinstance(self.engine, External) else ()
        return [
            (Path(word).is_absolute() and self.checkout.place_of(word)) or word for word in command
        ]

    def start(self) -> Player[Any]:
        root = self.checkout.root()
        folder = root / self.checkout.working_folder
        if isinstance(self.engine, External):
            words = [str(root / w) if isinstance(w, Path) else w for w in self._arguments]
            self._check_program(words, root, folder)
            return replace(self.engine, command=tuple(words)).start(folder)
        for place, content in self._files.items():
            if not (file := root / place).exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        command = [sys.executable, "-P", host.__file__, str(root), str(root / _ORDER)]
        player = _HostedPlayer(partial(Child, command, folder=folder), self.game, _HUNG_SECONDS)
        try:
            player.new_game(0)
        except RunError as error:
            raise RunError(
                with_stderr(f"{self.name} cannot start: {error}", player.stderr)
            ) from None
        return player

    def _check_program(self, words: list[str], root: Path, folder: Path) -> None:
        """One from elsewhere, such as an interpreter, needs arguments to reach the revision."""
        program, is_path = words[0], os.sep in words[0]
        if is_path and not (folder / program).is_file():
            hint = "" if self._build else "; give the command that makes it as build=[…]"
            raise RunError(f"{self.name} has no program {program}{hint}")
        if not is_path and (folder / program).is_file():
            raise RunError(f"{program} would not be the revision's; did you mean ./{program}?")
        if len(words) == 1 and not (is_path and (folder / program).is_relative_to(root)):
            raise RunError(f"{program} lies outside the repository, so no revision changes it")


class _HostedPlayer(JsonPlayer):
    """The host times each search by the engine's own clock, so the protocol costs it nothing."""

    settings: dict[str, str]
    _seconds = 0.0

    def seconds(self) -> float:
        return self._seconds

    def _ask(self, request: dict[str, Any], timeout: float) -> dict[str, Any]:
        answer = super()._ask(request, timeout)
        if "settings" in answer:  # the first
            self.clock, self.settings = answer["clock"], answer["settings"]
        else:
            self._seconds += answer["seconds"]
        return answer


class _Writer(pickle.Pickler):
    """Writes settings as a call of their class, so that the revision's own code builds them."""

    def __init__(self, file: io.BytesIO, checkout: Checkout) -> None:
        super().__init__(file)
        self._checkout, self.files = checkout, dict[str, bytes]()

    def persistent_id(self, value: Any) -> str | None:
        """A file is the revision's if it has it. Any other, such as a run's network, is sent."""
        if not isinstance(value, Path):
            return None
        if (place := self._checkout.place_of(value)) and (self._checkout.root() / place).exists():
            return str(place)
        if not value.is_file():
            return str(value.resolve())
        self.files[name := f"../files/{len(self.files)}/{value.name}"] = value.read_bytes()
        return name

    def reducer_override(self, value: Any) -> Any:
        """A default is left out, since the revision may lack that setting or have another."""
        kind: Any = type(value)
        if not (dataclasses.is_dataclass(kind) and Entry("", value).is_group):
            return NotImplemented
        given = {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(value)
            if field.init and not _is_default(getattr(value, field.name), field)
        }
        return partial(value.__class__, **given), ()


def _is_default(value: Any, field: dataclasses.Field[Any]) -> bool:
    default = field.default if field.default_factory is MISSING else field.default_factory()
    return (value == default) is True  # an array answers with an array


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED_FILES:,} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(names[:_NAMED_FILES]) + more
